"""Where `reload_scene` goes back to."""

import bpy


def remember(scene: bpy.types.Scene) -> None:
    pass
