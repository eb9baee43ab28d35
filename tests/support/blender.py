"""The real Blender application with the built zip installed, and its window on a private X display."""

import itertools
import json
import os
import select
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import PIL.ImageGrab

from support.real_parts import missing

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("COREAI_CACHE") or Path.home() / ".cache" / "coreai")
PATIENCE = 120
# Code to run in the window.
ASKED = "session().work and session().work.approvals.question"
IMPORT = "from bl_ext.user_default import coreai"
_CHROOT = """
    root=$1 shared=$2; shift 2
    mkdir -p "$root$shared" && mount --bind "$shared" "$root$shared" &&
    mount -t proc proc "$root/proc" && mount --rbind /dev "$root/dev" &&
    exec chroot "$root" "$@"
"""
_FIRST_RUN = """
import bpy
bpy.ops.extensions.package_install_files(filepath={archive!r}, repo="user_default", enable_on_install=True)
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.show_tooltips = False
bpy.context.preferences.view.use_save_prompt = False
bpy.context.preferences.inputs.mouse_double_click_time = 1
bpy.context.preferences.system.viewport_aa = "OFF"
bpy.ops.wm.save_userpref()
"""


def build(folder, *platforms):
    options = [f"--platform={platform}" for platform in platforms]
    script = ROOT / "scripts" / "build_extension.py"
    subprocess.run([sys.executable, script, f"--out-dir={folder}", *options], check=True, capture_output=True)
    return sorted(Path(folder).glob("*.zip"))


class Blender:
    """An installation whose settings, data and files are all under `folder`."""

    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        if own := os.environ.get("COREAI_TEST_BLENDER"):
            self._way_in, self.command = [], [own]
        elif (CACHE / "trixie/usr/bin/blender").exists() and os.geteuid() == 0:
            self._way_in = ["unshare", "-m", "sh", "-c", _CHROOT, "sh", CACHE / "trixie", self.folder]
            self.command = self.beside("/usr/bin/blender")
        else:
            missing("Set COREAI_TEST_BLENDER to Blender 4.2 or later, or run .ci/parts/30-blender.sh.")
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "LANG": "C.UTF-8",
            "BLENDER_USER_RESOURCES": str(self.folder / "blender"),
            "COREAI_HOME": str(self.folder / "home"),
            "COREAI_LOCAL_SERVERS": "",
            "MESA_SHADER_CACHE_DIR": str(self.folder / "shaders"),
        }
        (self.folder / "blender").mkdir(exist_ok=True)
        (self.archive,) = build(self.folder / "dist", "linux-x64")
        code = _FIRST_RUN.format(archive=str(self.archive))
        installed = self.headless("--python-exit-code", "1", "--python-expr", code)
        assert installed.returncode == 0, installed.stdout + installed.stderr

    def beside(self, *command):
        """`command`, run where this Blender's files are."""
        return [str(word) for word in (*self._way_in, *command)]

    def headless(self, *arguments, **variables):
        return subprocess.run(
            [*self.command, "--background", *arguments],
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )


class Window:
    """Keys and clicks are real X events. `window(code)` runs Python there, with the helpers of probe.py."""

    def __init__(self, blender, size=(800, 620), **variables):
        if not (shutil.which("Xvfb") and shutil.which("xdotool")):
            missing("The window tests need Xvfb and xdotool.")
        self.folder = blender.folder
        self._display = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "{}x{}x24".format(*size)],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        display = f":{self._display.stdout.readline().strip()}"
        # In place of the desktop, which would open a viewer or a browser.
        opener, self._opened = self.folder / "xdg-open", self.folder / "opened.txt"
        opener.write_text(f'#!/bin/sh\necho "$1" >> "{self._opened}"\n')
        opener.chmod(0o755)
        self._opened.write_text("")
        desktop = {"PATH": f"{self.folder}:{os.environ['PATH']}", "BROWSER": str(opener), "DISPLAY": display}
        self.environment = blender.environment | desktop | variables
        # The file and the line that draw each button that has been clicked.
        self.pressed = set()
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        shutil.copy(Path(__file__).with_name("buttons.py"), self.folder)
        probe = shutil.copy(Path(__file__).with_name("probe.py"), self.folder)
        arguments = ["-noaudio", "-p", 0, 0, *size, "--python", probe, "--", their_in, their_out]
        self._log = self.folder / f"blender{display[1:]}.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*blender.command, *map(str, arguments)],
                env=self.environment,
                pass_fds=(their_in, their_out),
                stdout=log,
                stderr=log,
            )
        os.close(their_in)
        os.close(their_out)
        self._requests, self._answers = os.fdopen(our_out, "w"), os.fdopen(our_in)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self._display.terminate()
        self.process.wait()
        self._display.communicate()
        self._answers.close()
        self._requests.close()

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def __call__(self, code):
        print(json.dumps(textwrap.dedent(code)), file=self._requests, flush=True)
        answered = select.select([self._answers], [], [], PATIENCE)[0]
        line = self._answers.readline() if answered else ""
        assert line, f"Blender has crashed or hangs:\n{self.log}"
        answer = json.loads(line)
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def until(self, code):
        deadline = time.monotonic() + PATIENCE
        while not (value := self(code)):
            assert time.monotonic() < deadline, f"Never true: {code}\n{self.log}"
        return value

    def until_idle(self):
        self.until("session().work is None")

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, check=True)
        self.settle()

    def settle(self):
        """Each answer takes a pass of Blender's main loop, which handles events and then draws."""
        for _ in range(3):
            self("None")

    def open_tab(self):
        self.point_at("WINDOW")
        self("with inside(): area_of().spaces.active.show_region_ui = True")
        self.until("region().width > 1 and region().active_panel_category != 'UNSUPPORTED'")
        self("region().active_panel_category = 'CoreAI'; region().tag_redraw()")
        self.until("add_on('operators.runtime')._session is not None")
        self.settle()

    def point_at(self, kind):
        left, top, width, height = self(f"corners({kind!r})")
        self.xdotool("mousemove", left + width // 3, top + height // 2)

    def press(self, keys):
        """Press keys with the pointer over the 3D view."""
        self.leave()
        self.xdotool("key", keys)

    def click(self, *path, nth=0, offset=(0, 0)):
        """Press a button, named as `buttons.mark` takes it, and then each further one in the menu that opens.

        `nth` counts from the top among those of that name.
        """
        self(f"mark({path[0]!r})")
        clicked = []
        for wanted, following in itertools.pairwise([*path, None]):
            x, y = self._find(wanted, nth, clicked)
            clicked.append((x, y))
            (source,) = self("list(buttons.sources)")
            if offset == (0, 0):
                self.pressed.add(tuple(source))
            if following:
                # A menu is drawn once, as it opens.
                self(f"buttons.mark({following!r})")
            self.xdotool("mousemove", x + offset[0], y + offset[1])
            self.xdotool("click", 1)
            nth = 0
        self("buttons.mark('')")

    def _find(self, wanted, nth, clicked):
        """The menus that are open still show their marks, at the places `clicked`."""
        deadline, scrolls = time.monotonic() + PATIENCE, itertools.cycle((10**6, -400, -400, -400))
        while True:
            self("None")
            # Asked first, or a button that is drawn just after the picture is taken would seem out of sight.
            is_drawn = self("bool(buttons.sources)")
            self("None")
            red, green, blue = np.asarray(self.screen(), np.int16).transpose(2, 0, 1)
            marked = (red - green > 70) & (blue - green > 70) & (abs(red - blue) < 50)
            for x, y in clicked:
                marked[y - 10 : y + 10, x - 8 : x + 14] = False
            rows = np.flatnonzero(marked.sum(axis=1) > 8)
            found = [run for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(run) > 8]
            if len(found) > nth:
                y = int(found[nth].mean())
                return int(marked[y].argmax()) + 6, y
            assert time.monotonic() < deadline, f"There is no {wanted} on the screen.\n{self.log}"
            if is_drawn and not clicked:
                self(f"scroll({next(scrolls)})")

    def type(self, prompt, then="Return"):
        self.click("prompt")
        self.xdotool("type", "--delay", 5, prompt)
        if then:
            self.xdotool("key", then)

    def leave(self):
        """Move the pointer away, which closes the popup that waits for the next prompt."""
        self.point_at("WINDOW")
        self.until("not main().modal_operators")

    def screen(self, kind=None):
        """A picture of the screen, or of a region of the 3D view."""
        picture = PIL.ImageGrab.grab(xdisplay=self.environment["DISPLAY"])
        if kind is None:
            return picture
        left, top, width, height = self(f"corners({kind!r})")
        return picture.crop((left, top, left + width, top + height))

    def opened(self, ending):
        """Wait until Blender has asked the desktop to open a file or an address that ends so."""
        self.until(f"open({str(self._opened)!r}).read().rstrip().endswith({ending!r})")
        self._opened.write_text("")
