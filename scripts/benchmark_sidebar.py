"""Measure the installed add-on in a real Blender window: enabling, slices, Stop, and drawing a long chat.

Run it with the tests' Python, after .ci/parts/30-blender.sh. The model is a script. Times on the main
thread are its CPU time, so that other programs do not count. Stop is timed by the clock.
"""

import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

MAKE = """for i = 1, 10000 do
  coreai_world_spawn({prefab='cube', name='C' .. i, x=i % 100 * 1.5, y=i // 100 * 1.5, z=0.5})
end"""
REVERT = "reset(); bpy.ops.coreai.revert_turn()"
FINE = """
bpy.ops.mesh.primitive_grid_add(x_subdivisions=448, y_subdivisions=448, size=20, location=(0, 0, 0.2))
bpy.context.view_layer.objects.active.name = "Fine"
"""
ENABLE = """
import sys, time, addon_utils
name = "bl_ext.user_default.coreai"
start = time.thread_time()
addon_utils.enable(name, default_set=True)
print("enabled", (time.thread_time() - start) * 1000)
"""
METERS = """
import collections, gc, threading, time
from functools import partial
from bl_ext.user_default import coreai

slices, draws, ended = [], [], []
# Single calls into Blender or Python, which no slice can cut short. They are taken out of the slices' times.
apart, begun, in_slice = collections.defaultdict(list), [], []

def now():
    return time.thread_time() * 1000

def end(name):
    length = now() - begun.pop()
    if not begun:
        apart[name].append(length)
        in_slice.append(length)

def timed_apart(name, function, *given, **named):
    begun.append(now())
    try:
        return function(*given, **named)
    finally:
        end(name)

def set_apart(name, holder, function):
    plain = getattr(holder, function)
    setattr(holder, function, lambda *given, **named: timed_apart(name, plain, *given, **named))

def set_method_apart(name, kind, method):
    plain = kind.__getattribute__
    kind.__getattribute__ = lambda self, wanted: (
        partial(timed_apart, name, plain(self, wanted)) if wanted == method else plain(self, wanted)
    )

def collecting(phase, _):
    if threading.current_thread() is threading.main_thread():
        begun.append(now()) if phase == "start" else end("Python's garbage collection")

def metered(function, times):
    def wrapper(*given):
        in_slice.clear()
        start = now()
        result = function(*given)
        times.append(now() - start - sum(in_slice))
        return result
    return wrapper

set_apart("writing a restore point", add_on("coreai_addon.scene.io.backups"), "write")
set_apart("drawing a before or an after", add_on("operators.showing"), "take_picture")
set_apart("an undo step", add_on("operators.undo"), "push")
set_apart("a mesh's search tree", add_on("coreai_addon.scene.spatial.shapes"), "search_tree")
set_method_apart("updating a mesh", bpy.types.Mesh, "update")
set_method_apart("setting a mesh's normals", bpy.types.Mesh, "normals_split_custom_set")
set_method_apart("splitting a mesh into triangles", bpy.types.Mesh, "calc_loop_triangles")
set_method_apart("updating the scene", bpy.types.ViewLayer, "update")
set_method_apart("a ray through the scene", bpy.types.Scene, "ray_cast")
set_method_apart("removing data-blocks", bpy.types.BlendData, "batch_remove")
set_method_apart("listing who uses what", bpy.types.BlendData, "user_map")
gc.callbacks.append(collecting)
clock, chat = add_on("operators.clock"), add_on("panels.chat")
clock.tick, chat.draw = metered(clock.tick, slices), metered(chat.draw, draws)

def reset():
    slices.clear()
    apart.clear()

def send():
    reset()
    ended.clear()
    coreai.ask_in_background("Go", lambda reply: ended.append(time.perf_counter()))
"""
FILL = """
cards = add_on("operators.cards")
call = coreai.Call("world_command", {"action": "spawn", "targetName": "Box"}, True, "Spawned")
while len(session().chat("Designer").cards) < turns:
    number = len(session().chat("Designer").cards)
    words = cards.Text(f"Reply {number}. " + "Some words. " * 30)
    items = [cards.Step(call.name, call.arguments, call), words]
    effect = cards.Effect(mark=f"{number:x}", added={"count": 1, "names": ["Box"]})
    card = cards.Card(f"Prompt {number}", items=items, ending=cards.Ending(), effect=effect)
    session().marks[effect.mark] = add_on("coreai_addon.scene.core.marks").Mark("Scene", True)
    session().chat("Designer").show(card)
draws.clear()
"""


def main() -> None:
    root = Path(__file__).resolve().parents[1]
    sys.path[:0] = [str(root), str(root / "tests")]
    application, scripted = import_module("support.blender"), import_module("support.server")
    with tempfile.TemporaryDirectory() as folder, scripted.ModelServer(then="Done.") as server:
        blender = application.Blender(folder)
        enabling(blender)
        with application.Window(blender, **server.environment()) as window:
            window.open_tab()
            window(METERS)
            drawing(window)
            stopping(window, server, scripted)
            server.add(scripted.call("world_command", action="spawn", prefabKey="chair", targetName="Chair"))
            slicing(window, "A chair from the kit", "send()")
            slicing(window, "Reverting that", REVERT)
            # Without a graphics card, drawing after each slice would take most of the time.
            window("for area in main().screen.areas: area.type = 'TEXT_EDITOR'")
            for turns in (furnishing, outdoors, on_a_fine_mesh):
                window("earlier = set(bpy.data.objects)")
                turns(window, server, scripted)
                window("bpy.data.batch_remove([obj for obj in bpy.data.objects if obj not in earlier])")
            for name, call in large_calls(scripted).items():
                server.add(call)
                slicing(window, name, "send()")
                slicing(window, "Reverting that", REVERT)
            for name, call in calls_among_many(scripted).items():
                server.add(call)
                slicing(window, name, "send()")


def enabling(blender: Any) -> None:
    times = []
    for _ in range(5):
        output = blender.headless("--factory-startup", "--python-expr", ENABLE).stdout
        times.append(float(output.partition("enabled")[2].split()[0]))
    print(f"Enabling: {median(times):.0f} ms")


def drawing(window: Any) -> None:
    for turns in (5, 1000):
        window(f"turns = {turns}\n{FILL}")
        window.until("region().tag_redraw(); len(draws) > 20")
        first, *rest = window("draws")
        print(f"Drawing {turns:,} turns: {median(rest):.1f} ms, and {first:.1f} ms with new text to wrap")


def stopping(window: Any, server: Any, scripted: Any) -> None:
    spinning = scripted.call("execute_lua", code="while true do end")
    for name, reply in (("a silent server", scripted.Stall()), ("spinning Lua", spinning)):
        times = []
        for _ in range(5):
            server.add(reply)
            window("send()")
            while server.replies:
                time.sleep(0.1)
            time.sleep(0.5)
            window("stopped = time.perf_counter(); bpy.ops.coreai.stop()")
            times.append(window.until("ended and (ended[0] - stopped) * 1000"))
        print(f"Stop with {name}: median {median(times):.0f} ms, longest {max(times):.0f} ms")


def furnishing(window: Any, server: Any, scripted: Any) -> None:
    room, furnish, frame = (
        scripted.call("world_command", action=action, targetName="Bedroom")
        for action in ("room", "furnish", "frame")
    )
    server.add([room, furnish])
    slicing(window, "Furnishing a bedroom", "send()")
    server.add(frame)
    slicing(window, "Framing it", "send()")
    server.add(scripted.call("world_command", action="set_lighting", rig="daylight"))
    slicing(window, "Lighting it", "send()")


def outdoors(window: Any, server: Any, scripted: Any) -> None:
    server.add(scripted.call("world_command", action="landscape", kind="forest"))
    slicing(window, "Making a forest", "send()")
    standing_on("Forest", window, server, scripted)


def on_a_fine_mesh(window: Any, server: Any, scripted: Any) -> None:
    window(FINE)
    standing_on("Fine", window, server, scripted)


def standing_on(ground: str, window: Any, server: Any, scripted: Any) -> None:
    """A cube is sunk in the ground, checked, and then placed on it."""
    box = {"targetName": "Box"}
    spawn = scripted.call("world_command", action="spawn", prefabKey="cube", x=3, y=2, z=0.1, **box)
    server.add([spawn, scripted.call("scene_tool", action="check", **box)])
    slicing(window, f"Checking a cube in {ground}", "send()")
    server.add(scripted.call("world_command", action="place", relation="on", reference=ground, **box))
    slicing(window, f"Placing it on {ground}", "send()")


def large_calls(scripted: Any) -> dict[str, Any]:
    def copies(action: str, **fields: object) -> Any:
        return scripted.call("world_command", action=action, targetName="Cube", count=5000, **fields)

    return {
        "Arranging 5,000 copies": copies("arrange", layout="grid"),
        "Scattering 5,000 copies": [
            scripted.call("world_command", action="spawn", prefabKey="plane", targetName="Ground", scale=600),
            copies("scatter", reference="Ground"),
        ],
    }


def calls_among_many(scripted: Any) -> dict[str, Any]:
    floor = {"action": "spawn", "prefabKey": "plane", "targetName": "Floor", "scale": 600}
    return {
        "Making 10,000 cubes": scripted.call("execute_lua", code=MAKE),
        "A floor under them": scripted.call("world_command", **floor),
        "Checking them": scripted.call("scene_tool", action="check"),
        "Auditing them": scripted.call("scene_tool", action="audit"),
    }


def slicing(window: Any, name: str, code: str) -> None:
    """The automatic check is a part of each turn."""
    start = window(f"{code}; time.thread_time()")
    while window("session().work is not None"):
        time.sleep(0.2)
    if failed := window("[step.call.result for step in newest().steps if not step.call]"):
        sys.exit(f"{name} failed: {failed}")
    slices = sorted(length for length in window("slices") if length > 0.5)
    print(
        f"{name}: {len(slices):,} slices, median {median(slices):.1f} ms, longest {slices[-1]:.1f} ms, "
        f"{sum(length > 16 for length in slices)} over 16 ms; ours {sum(slices) / 1000:.1f} s "
        f"of {window('time.thread_time()') - start:.1f} s; {window('len(bpy.data.objects)'):,} objects",
        *(f"Longest for {step}: {max(times):.0f} ms" for step, times in window("apart").items()),
        sep="\n  ",
        flush=True,
    )


if __name__ == "__main__":
    main()
