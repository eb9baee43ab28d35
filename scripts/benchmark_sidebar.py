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

MAKE = "for i = 1, 10000 do coreai_world_spawn({prefab='cube', name='C' .. i, x=i}) end"
ENABLE = """
import sys, time, addon_utils
name = "bl_ext.user_default.coreai"
start = time.thread_time()
addon_utils.enable(name, default_set=True)
print("enabled", (time.thread_time() - start) * 1000)
"""
METERS = """
import time
from bl_ext.user_default import coreai

def metered(function, times):
    def wrapper(*given, **named):
        start = time.thread_time()
        try:
            return function(*given, **named)
        finally:
            times.append((time.thread_time() - start) * 1000)
    return wrapper

slices, draws, ended = [], [], []
clock, chat = add_on("operators.clock"), add_on("panels.chat")
clock.serve_slice, chat.draw = metered(clock.serve_slice, slices), metered(chat.draw, draws)
add_on("preferences").current().auto_check = False

def send():
    slices.clear()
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
    session().chat("Designer").show(cards.Card(f"Prompt {number}", items=items, ending=cards.Ending()))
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
            # Drawing so many objects without a graphics card would take most of the time.
            window("area_of().spaces.active.show_object_viewport_mesh = False")
            server.add(scripted.call("execute_lua", code=MAKE))
            slicing(window)


def enabling(blender: Any) -> None:
    times = []
    for _ in range(5):
        output = blender.headless("--factory-startup", "--python-expr", ENABLE).stdout
        times.append(float(output.partition("enabled")[2].split()[0]))
    print(f"Enabling: {median(times):.0f} ms")


def drawing(window: Any) -> None:
    for messages in (10, 1000):
        window(f"turns = {messages // 2}\n{FILL}")
        window.until("region().tag_redraw(); len(draws) > 20")
        first, *rest = window("draws")
        print(
            f"Drawing {messages:,} messages: {median(rest):.1f} ms, and {first:.1f} ms with new text to wrap"
        )


def stopping(window: Any, server: Any, scripted: Any) -> None:
    spinning = scripted.call("execute_lua", code="while true do end")
    for name, reply in (("a silent server", scripted.Stall()), ("spinning Lua", spinning)):
        times = []
        for _ in range(5):
            server.add(reply)
            window("send()")
            window.until("session().work.card.seconds > 1")
            window("stopped = time.perf_counter(); bpy.ops.coreai.stop()")
            times.append(window.until("ended and (ended[0] - stopped) * 1000"))
        print(f"Stop with {name}: median {median(times):.0f} ms, longest {max(times):.0f} ms")


def slicing(window: Any) -> None:
    for name, code in (("Making", "send()"), ("Reverting", "slices.clear(); bpy.ops.coreai.revert_turn()")):
        start = window(f"{code}; time.thread_time()")
        while window("session().work is not None"):
            time.sleep(0.2)
        slices = sorted(length for length in window("slices") if length > 0.5)
        print(
            f"{name} 10,000 cubes: {len(slices):,} slices, "
            f"median {median(slices):.1f} ms, longest {slices[-1]:.1f} ms, "
            f"{sum(length > 16 for length in slices)} over 16 ms; ours {sum(slices) / 1000:.1f} s "
            f"of {window('time.thread_time()') - start:.1f} s; {window('len(bpy.data.objects)'):,} objects"
        )


if __name__ == "__main__":
    main()
