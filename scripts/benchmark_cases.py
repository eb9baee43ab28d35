"""One case of benchmark.py, in a process of its own: CASE COUNT OUT.json."""

import gc
import json
import random
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import benchmark_growth

bpy: Any = import_module("bpy")
bmesh: Any = import_module("bmesh")
coreai: Any = import_module("coreai_addon")

Figures = dict[str, float]
COLORS = [(1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 0, 1)]
SCRIPT = """
local colors = {'red', 'lime', 'blue', 'yellow'}
coreai_world_spawn({prefab = 'empty', name = 'Root'})
for i = 0, %d - 1 do
  local name = 'Box' .. i
  coreai_world_spawn({prefab = 'cube', name = name, x = i %% 100 * 2, y = i // 100 * 2, parent = 'Root'})
  coreai_world_set_color(name, colors[i %% 4 + 1])
end
"""


def call(tool: str, **arguments: object) -> None:
    done = coreai.call(tool, **arguments)
    if not done:
        sys.exit(done.result)


def material(color: tuple[int, ...]) -> Any:
    made = bpy.data.materials.new("Color")
    made.use_nodes = True
    made.diffuse_color = made.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = color
    return made


def with_lua(count: int) -> None:
    call("execute_lua", code=SCRIPT % count)


def by_hand(count: int) -> None:
    """The floor: copies of one template mesh for each colour, and no update until the end."""
    cube = bmesh.new()
    cube.loops.layers.uv.new("UVMap")
    bmesh.ops.create_cube(cube, size=1, calc_uvs=True)
    templates = [bpy.data.meshes.new("~template") for _ in COLORS]
    for template, color in zip(templates, COLORS, strict=True):
        cube.to_mesh(template)
        template.materials.append(material(color))
    link, new = bpy.context.scene.collection.objects.link, bpy.data.objects.new
    root = new("Root", None)
    link(root)
    for number in range(count):
        mesh = templates[number % 4].copy()
        mesh.name = name = f"Box{number}"
        obj = new(name, mesh)
        obj.location = (number % 100 * 2, number // 100 * 2, 0)
        obj.parent = root
        link(obj)
    bpy.data.batch_remove(templates)


def with_operators(count: int) -> None:
    materials = [material(color) for color in COLORS]
    bpy.ops.object.empty_add()
    root = bpy.context.object
    for number in range(count):
        bpy.ops.mesh.primitive_cube_add(size=1, location=(number % 100 * 2, number // 100 * 2, 0))
        obj = bpy.context.object
        obj.name, obj.parent = f"Box{number}", root
        obj.data.materials.append(materials[number % 4])


def megabytes() -> float:
    gc.collect()
    process = import_module("psutil").Process()
    return float(sum(member.memory_info().rss for member in [process, *process.children()]) / 2**20)


def processor_seconds() -> float:
    """Of all threads, and of the Lua process."""
    children = import_module("psutil").Process().children()
    return time.process_time() + float(sum(sum(child.cpu_times()[:2]) for child in children))


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def build(builder: Callable[[int], None], count: int) -> Figures:
    builder(4)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    before = megabytes()
    started = processor_seconds()
    builder(count)
    bpy.context.view_layer.update()
    seconds = processor_seconds() - started
    assert len(bpy.data.objects) == count + 1
    return {"seconds": seconds, "megabytes": megabytes() - before}


def change(count: int) -> Figures:
    """Objects that CoreAI did not make, picked at random. The mean includes building the name index."""
    by_hand(count)
    bpy.context.view_layer.update()
    call("world_command", action="change", targetName="Root", z=1)
    names = [f"Box{number}" for number in random.Random(1).choices(range(count), k=1000)]
    times = [timed(partial(call, "world_command", action="change", targetName=name, z=1)) for name in names]
    return {"seconds": statistics.mean(times)}


def bodies(count: int) -> Figures:
    for size in (4, count):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        with_lua(size)
        bpy.context.view_layer.update()
        code = f"for i = 0, {size - 1} do coreai_component_set_number('Box' .. i, 'rigidbody', 'mass', 2) end"
        seconds = timed(partial(call, "execute_lua", code=code))
    return {"seconds": seconds, "updated": seconds + timed(bpy.context.view_layer.update)}


def snapshot(count: int) -> Figures:
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    by_hand(count)
    scene = bpy.context.scene
    scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "FXAA"
    scene.render.resolution_x, scene.render.resolution_y = 768, 432
    scene.view_settings.view_transform = "Standard"
    ours = partial(call, "camera_snapshot")
    pairs = [(timed(ours), timed(bpy.ops.render.render)) for _ in range(8)][2:]
    return dict(zip(("ours", "bare"), map(statistics.median, zip(*pairs, strict=True)), strict=True))


def turns(count: int) -> Figures:
    """Turns of two rounds against a scripted loopback server, beside bare requests of the same bodies."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    scripted = import_module("support.server")
    by_hand(100)
    with scripted.ModelServer() as server, import_module("httpx").Client(trust_env=False) as client:
        agent = (
            coreai.AgentBuilder.from_role("Designer")
            .with_settings(auto_check=False)
            .with_model(scripted.MODEL, base_url=server.url)
            .build()
        )
        ours, bare = [], []
        for turn in range(count + 100):
            if turn == 100:
                first = megabytes()
            replies = [scripted.call("world_command", action="change", targetName="Root", z=turn), "Done."]
            server.add(*replies, *replies)
            agent.new_chat()
            ours.append(timed(partial(agent.ask, "Move it up")) / 2)
            assert bpy.data.objects["Root"].location.z == turn
            for body in server.requests[:2]:
                bare.append(timed(partial(client.post, f"{server.url}/v1/chat/completions", json=body)))
            server.requests.clear()
            server.seen.clear()
        times = {"round_ms": statistics.median(ours) * 1e3, "bare_ms": statistics.median(bare) * 1e3}
        return times | {"first_mb": first, "last_mb": megabytes()}


CASES: dict[str, Callable[[int], Figures]] = {
    "lua": partial(build, with_lua),
    "floor": partial(build, by_hand),
    "operators": partial(build, with_operators),
    "bodies": bodies,
    "change": change,
    "snapshot": snapshot,
    "turns": turns,
    **{name: partial(benchmark_growth.measure, job) for name, job in benchmark_growth.JOBS.items()},
}

if __name__ == "__main__":
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    Path(sys.argv[3]).write_text(json.dumps(CASES[sys.argv[1]](int(sys.argv[2]))))
