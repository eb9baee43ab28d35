"""Discards a rigid body bake in a way that can be taken back.

Blender can neither copy a bake nor keep one aside, and simulating again gives another result if the scene
has changed since. So its frames are read first, and a rollback leads the bodies along them and bakes that.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import bpy
import numpy as np
from mathutils import Matrix

from ...agent.steps import Steps
from . import animated, bullet, timeline
from .journal import Journal
from .view import SceneView

_KINEMATIC = "rigid_body.kinematic"


@dataclass
class _Record:
    last_frame: int
    # By session_uid: all that the world holds, and those of them that move.
    members: list[int]
    bodies: list[int]
    # Their matrices: at the last frame, and then at every frame, once that has been read.
    ending: Any
    frames: dict[int, Any] = field(default_factory=dict)


# By scene. A view's own cache would not do: it is dropped while the bodies are still changed.
_records: WeakKeyDictionary[SceneView, dict[int, _Record]] = WeakKeyDictionary()


def is_baked(scene: Any) -> bool:
    return bool(scene.rigidbody_world and scene.rigidbody_world.point_cache.is_baked)


def watch(view: SceneView) -> None:
    """Note how the bake ends. Call it before a change to a body, after which the bake may show wrongly."""
    if is_baked(view.scene):
        _record(view)


def copy_of(view: SceneView, obj: Any) -> Any:
    """A copy of an object. That of a body is a body too, and so a change to the bake's members."""
    if obj.rigid_body:
        watch(view)
    return obj.copy()


def read(view: SceneView) -> Steps[None]:
    """Keep all its frames. Call it before a body leaves: a bake knows its bodies by their order alone."""
    scene: Any = view.scene
    if not is_baked(scene) or (record := _record(view)).frames:
        return
    frames, first, members = {}, scene.rigidbody_world.point_cache.frame_start, _members(scene)
    with timeline.keeping_frame(scene):
        if members != record.members and members[: len(record.members)] == record.members:
            yield from _count_bodies(scene)
        if not _ends_as(scene, record):
            return
        # Backwards, so that cloth and the like do not simulate meanwhile.
        for frame in range(record.last_frame, first - 1, -1):
            timeline.go_to(scene, frame)
            frames[frame] = _matrices(scene, record.bodies)
            yield f"Keeping the baked physics: frame {frame}"
    record.frames = frames


def discard(view: SceneView, journal: Journal) -> Steps[None]:
    yield from read(view)
    journal.on_undo_last(view.scene, partial(_bake_again, _record(view)))
    _operate(view.scene, bpy.ops.ptcache.free_bake)


def _record(view: SceneView) -> _Record:
    scene: Any = view.scene
    records = _records.setdefault(view, {})
    if scene.session_uid not in records:
        cache, bodies = scene.rigidbody_world.point_cache, list(_moving(scene))
        # A bake from the cache ends where playing had got to.
        last = min(cache.frame_end, cache.frame_start + max(bullet.cached_frames(cache) - 1, 0))
        records[scene.session_uid] = _Record(last, _members(scene), bodies, _at(scene, last, bodies))
    return records[scene.session_uid]


def _bake_again(record: _Record, scene: Any) -> Steps[list[str]]:
    if bullet.members(scene) is None or is_baked(scene):
        return []
    first = scene.rigidbody_world.point_cache.frame_start
    if record.frames:
        # The first frame shows where a body stands, and so had shown what the call did to it.
        record.frames[first] = _at(scene, first, record.bodies)
    with timeline.keeping_frame(scene):
        with _led_along(scene, record) as lead:
            yield from bullet.play(scene, record.last_frame, lead)
            _operate(scene, bpy.ops.ptcache.bake_from_cache)
        yield from _count_bodies(scene)
    return [] if _ends_as(scene, record) else ["the physics bake, which came out differently"]


def _count_bodies(scene: Any) -> Steps[None]:
    """Once their number has changed, Blender shows nothing of the cache until the simulation starts again."""
    return bullet.play(scene, scene.rigidbody_world.point_cache.frame_start)


@contextmanager
def _led_along(scene: Any, record: _Record) -> Iterator[bullet.BeforeFrame]:
    """Bodies whose frames could not be read are left to the simulation."""
    moving = _moving(scene)
    leaders: dict[int, Any] = {}

    def lead(frame: int) -> None:
        for number, leader in leaders.items():
            leader.matrix_basis = Matrix(record.frames.get(frame, record.ending)[number].tolist())

    with ExitStack() as afterwards:
        afterwards.callback(lambda: bpy.data.batch_remove(list(leaders.values())))
        for number, uid in enumerate(record.bodies if record.frames else ()):
            if (obj := moving.get(uid)) and not obj.library:
                leaders[number] = bpy.data.objects.new(".Bake", None)
                _follow(obj, leaders[number], afterwards)
        yield lead


def _follow(obj: Any, leader: Any, afterwards: ExitStack) -> None:
    animation = obj.animation_data
    curves = [*animated.playing_curves(animation), *animation.drivers] if animation else []
    switches = [(curve, "mute") for curve in curves if curve.data_path == _KINEMATIC]
    for struct, name in [*switches, (obj.rigid_body, "kinematic")]:
        afterwards.callback(setattr, struct, name, getattr(struct, name))
        setattr(struct, name, True)
    if active := obj.constraints.active:
        afterwards.callback(setattr, obj.constraints, "active", active)
    tie = obj.constraints.new("COPY_TRANSFORMS")
    afterwards.callback(obj.constraints.remove, tie)
    tie.target = leader


def _members(scene: Any) -> list[int]:
    return [obj.session_uid for obj in bullet.members(scene).all_objects] if bullet.members(scene) else []


def _moving(scene: Any) -> dict[int, Any]:
    bodies = bullet.members(scene).all_objects if bullet.members(scene) else ()
    return {obj.session_uid: obj for obj in bodies if obj.rigid_body and obj.rigid_body.type == "ACTIVE"}


def _matrices(scene: Any, bodies: list[int]) -> Any:
    """NaN for a body that no longer moves."""
    moving, gone = _moving(scene), np.full((4, 4), np.nan)
    return np.array([moving[uid].matrix_world if uid in moving else gone for uid in bodies], np.float32)


def _at(scene: Any, frame: int, bodies: list[int]) -> Any:
    with timeline.keeping_frame(scene):
        timeline.go_to(scene, frame)
        return _matrices(scene, bodies)


def _ends_as(scene: Any, record: _Record) -> bool:
    """Scale aside, which is no part of a bake."""
    now, before = (_placed(each) for each in (_at(scene, record.last_frame, record.bodies), record.ending))
    return bool(np.allclose(now, before, atol=1e-4))


def _placed(matrices: Any) -> Any:
    placed = matrices.reshape(-1, 4, 4)[:, :3].copy()
    placed[:, :, :3] /= np.maximum(np.linalg.norm(placed[:, :, :3], axis=1, keepdims=True), 1e-12)
    return placed


def _operate(scene: Any, operator: Any) -> None:
    with bpy.context.temp_override(scene=scene, point_cache=scene.rigidbody_world.point_cache):
        operator()
