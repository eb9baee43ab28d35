"""Which model servers the Blender application may talk to."""

from ..agent.errors import UsageError
from ..models.address import is_loopback
from .core import online


def permit(url: str) -> None:
    """Refuse a host beyond this computer, unless the user lets Blender go online."""
    if not (online.is_allowed() or is_loopback(url)):
        raise UsageError(
            "Blender's online access is off, and this model server is not on this computer. Turn on "
            "Preferences > System > Network > Allow Online Access, or start Blender with --online-mode."
        )
