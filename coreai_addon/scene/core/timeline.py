"""Frames and seconds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import bpy
from bpy.types import Scene
from pydantic import Field

from . import animated

Frame = Annotated[int, Field(ge=0, le=1_000_000)]
# The playhead may also stand before 0, where no range can.
AnyFrame = Annotated[int, Field(ge=-1_000_000, le=1_000_000)]


def fps(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def go_to(scene: Scene, frame: int, subframe: float = 0) -> None:
    """Where a body's Animated switch changes, Blender may read the cache too soon. A second look is right."""
    for _ in range(2 if scene.rigidbody_world else 1):
        scene.frame_set(frame, subframe=subframe)


@contextmanager
def keeping_frame(scene: Scene) -> Iterator[None]:
    """For a block that steps through frames. Values that the user has not keyed yet come back too."""
    # Until it is updated, a scene that no window has drawn yet is not simulated.
    shown = bpy.context.view_layer
    (shown if shown and shown.id_data == scene else scene.view_layers[0]).update()
    frame, subframe = scene.frame_current, scene.frame_subframe
    posed = animated.present_values()
    try:
        yield
    finally:
        go_to(scene, frame, subframe)
        if subframe:
            # That has rounded it, which a rollback would take for a change of the user's.
            scene.frame_subframe = subframe
        animated.write(posed)
