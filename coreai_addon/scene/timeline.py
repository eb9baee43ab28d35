"""Frames and seconds."""

from bpy.types import Scene


def fps(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base
