"""Discards a rigid body bake in a way that can be taken back.

Blender can neither copy a bake nor keep one aside. But simulating the same scene gives the same result, so a
rollback bakes again, and holds the outcome against where the bodies ended before.
"""

from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import bpy
import numpy as np

from ...agent.steps import Steps
from . import bullet, timeline
from .journal import Journal
from .view import SceneView


class Ending(NamedTuple):
    frame: int
    # Of each moving body, by its session_uid.
    matrices: dict[int, Any]


# By scene. A view's own cache would not do: it is dropped while the bodies are still changed.
_endings: WeakKeyDictionary[SceneView, dict[int, Ending]] = WeakKeyDictionary()


def is_baked(scene: Any) -> bool:
    return bool(scene.rigidbody_world and scene.rigidbody_world.point_cache.is_baked)


def watch(view: SceneView) -> None:
    """Note how the bake ends. Call it before a change to a body, after which the bake would show wrongly."""
    if is_baked(view.scene):
        _first_ending(view)


def discard(view: SceneView, journal: Journal) -> None:
    journal.on_undo_last(view.scene, partial(_bake_again, _first_ending(view)))
    _operate(view.scene, bpy.ops.ptcache.free_bake)


def _first_ending(view: SceneView) -> Ending:
    scene: Any = view.scene
    endings = _endings.setdefault(view, {})
    if scene.session_uid not in endings:
        endings[scene.session_uid] = _ending(scene, scene.rigidbody_world.point_cache.frame_end)
    return endings[scene.session_uid]


def _bake_again(ending: Ending, scene: Any) -> Steps[list[str]]:
    if bullet.members(scene) is None or is_baked(scene):
        return []
    # Freeing a bake only unlocks the cache, which may be whole still.
    _operate(scene, bpy.ops.ptcache.bake_from_cache)
    with timeline.keeping_frame(scene):
        # Until a start has counted the bodies again, Blender shows nothing of the cache.
        yield from bullet.play(scene, scene.rigidbody_world.point_cache.frame_start)
    if _ends_so(scene, ending):
        return []
    _operate(scene, bpy.ops.ptcache.free_bake)
    with timeline.keeping_frame(scene):
        yield from bullet.play(scene, scene.rigidbody_world.point_cache.frame_end)
        _operate(scene, bpy.ops.ptcache.bake_from_cache)
    return [] if _ends_so(scene, ending) else ["the physics bake, which came out differently"]


def _ending(scene: Any, frame: int) -> Ending:
    with timeline.keeping_frame(scene):
        scene.frame_set(frame)
        bodies = bullet.members(scene).all_objects if bullet.members(scene) else ()
        moving = (obj for obj in bodies if obj.rigid_body and obj.rigid_body.type == "ACTIVE")
        return Ending(frame, {obj.session_uid: np.array(obj.matrix_world) for obj in moving})


def _ends_so(scene: Any, ending: Ending) -> bool:
    before, now = ending.matrices, _ending(scene, ending.frame).matrices
    return all(np.allclose(before[uid], now[uid], atol=1e-4) for uid in before.keys() & now.keys())


def _operate(scene: Any, operator: Any) -> None:
    with bpy.context.temp_override(scene=scene, point_cache=scene.rigidbody_world.point_cache):
        operator()
