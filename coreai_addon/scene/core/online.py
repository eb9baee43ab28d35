"""Blender's Allow Online Access."""

import bpy


def is_allowed() -> bool:
    """The bpy module has no such preference that a user could have set."""
    return is_module() or bool(bpy.app.online_access)


def is_module() -> bool:
    return bool(bpy.app.module) if hasattr(bpy.app, "module") else not bpy.app.binary_path
