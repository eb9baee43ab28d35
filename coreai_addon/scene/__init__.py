"""The only code in the package that touches Blender."""

import atexit
import sys

import bpy

# Once it is, Python is ending and nothing in this package can be used.
is_released = False


def _release_bpy() -> None:
    """Older bpy modules crash at exit unless `bpy` is freed, and `typing` caches classes that hold it."""
    global is_released
    is_released = True
    for name, module in list(sys.modules.items()):
        if name.startswith(__name__):
            vars(module).pop("bpy", None)


if not bpy.app.binary_path:
    atexit.register(_release_bpy)
