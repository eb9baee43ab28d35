"""Runs inside the Blender application, and carries out the Python that a test sends down a pipe."""

import ast
import json
import os
import select
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
buttons = import_module("buttons")
requests, answers = (int(word) for word in sys.argv[sys.argv.index("--") + 1 :])
requests, answers = os.fdopen(requests), os.fdopen(answers, "w")


def main():
    return bpy.context.window_manager.windows[0]


def area_of(kind="VIEW_3D"):
    return next(area for area in main().screen.areas if area.type == kind)


def region(kind="UI"):
    return next(region for region in area_of().regions if region.type == kind)


def inside(kind="WINDOW"):
    return bpy.context.temp_override(window=main(), area=area_of(), region=region(kind))


def corners(kind="UI"):
    """A region's left, top, width and height on the screen."""
    window, found = main(), region(kind)
    return window.x + found.x, window.height - found.y - found.height, found.width, found.height


def mark(wanted):
    buttons.mark(wanted)
    # Without a graphics card, drawing every area would take most of the tests' time.
    if any(area.type == "VIEW_3D" for area in main().screen.areas):
        region().tag_redraw()
    else:
        add_on("operators.windows").redraw_all()


def scroll(pixels):
    # There may be no sidebar, or nothing to scroll.
    with suppress(StopIteration, RuntimeError), inside("UI"):
        bpy.ops.view2d.pan(deltay=pixels)


def copied():
    return bpy.context.window_manager.clipboard


def add_on(module):
    return import_module(f"bl_ext.user_default.coreai.{module}")


def session():
    return add_on("operators.runtime").session()


def fields():
    return bpy.context.window_manager.coreai


def prompts():
    return [card.prompt for card in session().chat("Designer").cards]


def newest():
    return session().chat("Designer").cards[-1]


def names():
    return sorted(bpy.context.scene.objects.keys())


def run(code):
    tree = ast.parse(code)
    last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else ast.Constant(None)
    exec(compile(tree, "<test>", "exec"), globals())
    return eval(compile(ast.fix_missing_locations(ast.Expression(last)), "<test>", "eval"), globals())  # noqa: S307


def poll():
    if select.select([requests], [], [], 0)[0]:
        line = requests.readline()
        if not line:
            os._exit(1)
        try:
            answer = {"value": run(json.loads(line))}
        except Exception:  # noqa: BLE001 - the test raises it
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer, default=repr), file=answers, flush=True)
    return 0.002


bpy.app.timers.register(poll, persistent=True)
