"""Opens and saves .blend files for headless runs."""

from pathlib import Path

import bpy

from ...agent.errors import ToolError, UsageError
from ...store.disk import cannot_write
from ..core import file_data


def start_empty() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def open_blend(path: Path) -> None:
    """Scripts and Python drivers in the file stay off."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Check the path of the .blend.")
    try:
        # Without its interface, it would be saved with the factory's workspaces in place of the user's.
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=True, use_scripts=False)
    except RuntimeError as error:
        raise UsageError(
            f"Blender {bpy.app.version_string} cannot open {path} ({reason(error)}). It is damaged, "
            "no .blend, or from a newer Blender. Try its backup (.blend1), or a newer Blender."
        ) from None


def newer_version() -> str | None:
    """The Blender that wrote the open file, if it is newer than this one."""
    major, minor = bpy.data.version[:2]
    return f"{major}.{minor}" if (major, minor) > bpy.app.version[:2] else None


def save_blend(path: Path) -> None:
    """Blender writes beside `path` and then renames, so a failure leaves the old file whole."""
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()), copy=True, check_existing=False)
    except RuntimeError as error:
        raise UsageError(cannot_write(path, error, "choose a folder that can be written")) from None


def reason(error: Exception) -> str:
    """Blender's report, on one line."""
    return " ".join(str(error).removeprefix("Error:").split())


def project_id() -> str | None:
    """The id that ties this file to its memory and chats."""
    try:
        found = file_data.read("project")
    except ToolError:
        return None  # Damaged or newer data must not keep the tools that never read it from working.
    return found if isinstance(found, str) else None
