"""Have a model build a room through the sidebar of a real window, and write the docs' screenshots of it.

Run it with the tests' Python, after .ci/parts/30-blender.sh. The prompts are typed with real keys, and
whatever the model asks is allowed.
"""

import argparse
import os
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from environment import ROOT

sys.path[:0] = [str(ROOT), str(ROOT / "tests")]
application, pictures = import_module("support.blender"), import_module("PIL.Image")

PROMPT = "Build a furnished bedroom, 4 by 5 metres"
SCREEN = (1400, 900)
STATE_HEIGHT = 400
TESTED = "connection = add_on('operators.connection'); connection.diagnosis and not connection.testing()"
TRANSCRIPT = """[
    *(f"{step.title}: {'done' if step.call and step.call.ok else 'failed'}" for step in newest().steps),
    newest().ending.error or newest().words,
    f"{newest().seconds:.0f} s",
]"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", required=True, metavar="URL", help="of the model's server")
    parser.add_argument("--model", default="", help="default: the one that CoreAI chooses")
    parser.add_argument("--prompt", action="append", help=f'once for each turn (default: "{PROMPT}")')
    parser.add_argument("--minutes", type=float, default=15, help="the longest that a turn may take")
    parser.add_argument("--out-dir", type=Path, default=ROOT / "docs" / "images", metavar="DIR")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        application.Window(application.Blender(folder), SCREEN) as window,
    ):
        window.open_tab()
        window.until(TESTED)
        states = [state(window)]
        connect(window, options.base_url, options.model, options.minutes)
        states.append(state(window))
        for prompt in options.prompt or [PROMPT]:
            converse(window, prompt, options.minutes)
        scene = built_scene(window)
        window.click("COREAI_MT_turn", "restore")
        window.until(application.ASKED)
        states.append(state(window))
    strip = pictures.new("RGB", (sum(each.width for each in states), STATE_HEIGHT))
    for number, each in enumerate(states):
        strip.paste(each, (number * each.width, 0))
    options.out_dir.mkdir(parents=True, exist_ok=True)
    for name, picture in (("sidebar.png", scene), ("sidebar-states.png", strip)):
        picture.save(options.out_dir / name, optimize=True)
        print(f"Wrote {options.out_dir / name}")


def connect(window: Any, url: str, model: str, minutes: float) -> None:
    window(f"""
        saved = add_on("preferences").current()
        saved.provider, saved.timeout = "openai-compatible", {round(minutes * 60)}
        saved.server.base_url, saved.server.model = {url!r}, {model!r}
        saved.server.api_key = {os.environ.get("COREAI_API_KEY", "")!r}
        add_on("operators.connection").test("Designer")
    """)
    window.until(TESTED)
    is_ready, found = window("connection.diagnosis.ok, connection.diagnosis.found")
    if not is_ready:
        sys.exit(found)
    window("fields().show_connection = False")
    print(found, flush=True)


def converse(window: Any, prompt: str, minutes: float) -> None:
    print(f"> {prompt}", flush=True)
    earlier, deadline = window("len(prompts())"), time.monotonic() + minutes * 60
    window.type(prompt)
    window.until(f"len(prompts()) > {earlier}")
    window.leave()
    while window("session().work is not None"):
        if time.monotonic() > deadline:
            sys.exit(f"The turn has taken over {minutes:g} minutes. Nothing was written.")
        if window(f"bool({application.ASKED})"):
            window.click("fill/answer/CHECKMARK")
        time.sleep(1)
    print(*window(TRANSCRIPT), sep="\n", flush=True)
    if window("newest().has_failed or newest().effect is None"):
        sys.exit("The turn failed, or changed nothing. Nothing was written.")


def built_scene(window: Any) -> Any:
    if window("area_of().spaces.active.region_3d.view_perspective") == "CAMERA":
        window.press("Home")
    else:
        window("bpy.ops.coreai.show_turn(card=session().chat('Designer').cards[0].number)")
    window.press("alt+a")
    window("bpy.context.preferences.system.viewport_aa = '8'")
    return still(window)


def state(window: Any) -> Any:
    whole = still(window)
    left, top, width, _ = window("corners()")
    return whole.crop((left, top, left + width, top + STATE_HEIGHT))


def still(window: Any) -> Any:
    """The screen, with the pointer on no button, once its thumbnails have loaded."""
    window.leave()
    for _ in range(2):
        window("mark('')")
        time.sleep(1)
    window.settle()
    return window.screen()


if __name__ == "__main__":
    main()
