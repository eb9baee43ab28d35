"""Pictures of the user's own 3D view."""

from pathlib import Path

from .edit import Edit


def capture(edit: Edit, path: Path, width: int, height: int) -> bool:
    """Write a JPEG of the 3D view to `path`. False where there is no window with one."""
    return False
