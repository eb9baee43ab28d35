"""What differs between the Blender application and the bpy module."""

import bpy

from ..agent.errors import UsageError
from ..models.address import is_loopback


def is_module() -> bool:
    return bool(bpy.app.module) if hasattr(bpy.app, "module") else not bpy.app.binary_path


def permit(url: str) -> None:
    """Refuse a host beyond this computer, unless the user lets Blender go online."""
    if not (is_module() or bpy.app.online_access or is_loopback(url)):
        raise UsageError(
            "Blender's online access is off, and this model server is not on this computer. Turn on "
            "Preferences > System > Network > Allow Online Access, or start Blender with --online-mode."
        )
