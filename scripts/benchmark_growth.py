"""The cases of benchmark.py that must cost no more than 15 times as much for ten times the job."""

import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

_ROW = "for i = 1, N do coreai_world_spawn{prefab = 'cube', name = 'C' .. i, x = 100 + 2 * i} end"
_CHAIN = """for i = 1, N do
  coreai_world_spawn{prefab = 'cube', name = 'C' .. i, x = 1, parent = i > 1 and 'C' .. i - 1 or nil}
end"""

_BONES = """local bones = {}
for i = 1, N do
  bones[i] = {name = 'B' .. i, head = {0, 0, i}, tail = {0, 0, i + 1}, parent = i > 1 and 'B' .. i - 1 or nil}
end
coreai_world_armature('Rope', {bones = bones})"""
_DRIVERS = """for i = 2, N do
  local leader = {name = 'a', object = 'C' .. i - 1, path = 'PATH'}
  coreai_world_driver('C' .. i, 'PATH', '-a', {variables = {leader}})
end"""


def _bare_keys(bpy: Any, count: int) -> None:
    obj = bpy.data.objects.new("Bare", None)
    for frame in range(1, count + 1):
        obj.location.z = frame
        obj.keyframe_insert("location", frame=frame)


def _bare_bones(bpy: Any, count: int) -> None:
    rig = bpy.data.objects.new("Bare", bpy.data.armatures.new("Bare"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for number in range(count):
        bone = rig.data.edit_bones.new(f"B{number}")
        bone.head, bone.tail, bone.parent, parent = (0, 0, number), (0, 0, number + 1), parent, bone
    bpy.ops.object.mode_set(mode="OBJECT")


class Job(NamedTuple):
    title: str
    small: int
    # Lua, in which N is the size. Without `work`, a scripted model spawns N cubes in one reply.
    setup: str = ""
    work: str = ""
    # The same job in plain bpy, where Blender's own time grows faster than the job.
    bare: Callable[[Any, int], None] | None = None


JOBS = {
    "duplicate": Job(
        "unnamed `duplicate`s",
        200,
        "coreai_world_spawn{prefab = 'cube', name = 'A'}",
        "for i = 1, N do coreai_world_duplicate('A') end",
    ),
    "rename": Job("`rename`s", 200, _ROW, "for i = 1, N do coreai_world_rename('C' .. i, 'D' .. i) end"),
    "place": Job(
        "things placed on one surface",
        25,
        f"coreai_world_spawn{{prefab = 'plane', name = 'Floor', scale = 60}} {_ROW}",
        "for i = 1, N do coreai_world_place('C' .. i, 'on', 'Floor') end",
    ),
    "chain": Job("objects spawned in a chain of parents", 100, work=_CHAIN),
    "reading": Job(
        "links of a chain listed, checked and dropped",
        100,
        _CHAIN,
        "coreai_world_list_objects() coreai_scene_check() coreai_world_drop('C1')",
    ),
    "colliders": Job(
        "colliders along a chain",
        100,
        _CHAIN,
        "for i = 1, N do coreai_component_add('C' .. i, 'boxcollider') end",
    ),
    "small_bodies": Job(
        "small bodies on stand-ins",
        50,
        "for i = 1, N do coreai_world_spawn{prefab = 'cube', name = 'C' .. i, x = i, scale = 0.05} end",
        "coreai_world_add_physics('C*')",
    ),
    "constraints": Job(
        "constraints along a chain",
        80,
        _ROW,
        "for i = 2, N do coreai_world_constraint('C' .. i, 'damped_track', {reference = 'C' .. i - 1}) end",
    ),
    "drivers": Job("drivers of places along a chain", 40, _ROW, _DRIVERS.replace("PATH", "z")),
    "gears": Job("drivers of angles along a chain", 40, _ROW, _DRIVERS.replace("PATH", "fz")),
    "bones": Job("bones in a chain", 100, work=_BONES, bare=_bare_bones),
    "poses": Job(
        "`pose`s along a chain",
        50,
        _BONES,
        "for i = 1, N do coreai_world_pose('Rope', {bone = 'B' .. i, fx = 3}) end",
    ),
    "keyed_poses": Job(
        "keyed `pose`s along a chain",
        30,
        _BONES,
        "for i = 1, N do coreai_world_pose('Rope', {bone = 'B' .. i, fx = 3, frame = 5}) end",
    ),
    "keys": Job(
        "`keyframe`s on one object",
        200,
        "coreai_world_spawn{prefab = 'cube', name = 'A'}",
        "for i = 1, N do coreai_world_keyframe('A', i, {z = i}) end",
        _bare_keys,
    ),
    "calls": Job("calls in one reply", 200),
}


def measure(job: Job, count: int) -> dict[str, float]:
    """The main thread's processor time, after a warm-up."""
    bpy: Any = import_module("bpy")
    for size in (4, count):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        _lua(job.setup, size)
        bpy.context.view_layer.update()
        seconds = _timed(partial(_lua, job.work, size)) if job.work else _one_reply(size)
    if job.bare is None:
        return {"seconds": seconds}
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return {"seconds": seconds, "bare": _timed(partial(job.bare, bpy, count))}


def _lua(code: str, size: int) -> None:
    done = import_module("coreai_addon").call("execute_lua", code=f"local N = {size} {code}")
    if not done:
        sys.exit(done.result)


def _one_reply(size: int) -> float:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    scripted = import_module("support.server")
    spawn = partial(scripted.call, "world_command", action="spawn", prefabKey="cube")
    with scripted.ModelServer() as server:
        server.add([spawn(targetName=f"C{number}", x=2 * number) for number in range(size)], "Done.")
        builder = import_module("coreai_addon").AgentBuilder.from_role("Designer")
        agent = (
            builder.with_settings(auto_check=False).with_model(scripted.MODEL, base_url=server.url).build()
        )
        seconds = _timed(partial(agent.ask, "Build"))
    assert len(import_module("bpy").data.objects) == size
    return seconds


def _timed(work: Callable[[], object]) -> float:
    started = time.thread_time()
    work()
    return time.thread_time() - started
