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


class Job(NamedTuple):
    title: str
    small: int
    # Lua, in which N is the size. Without `work`, a scripted model spawns N cubes in one reply.
    setup: str = ""
    work: str = ""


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
    return {"seconds": seconds}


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
