"""The real Blender application with the built zip installed, and its window on a private X display."""

import json
import os
import select
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from support.real_parts import missing

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("COREAI_CACHE") or Path.home() / ".cache" / "coreai")
PATIENCE = 120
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

    def __init__(self, blender, size=(1000, 700), **variables):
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
        self.environment = blender.environment | {"DISPLAY": display, **variables}
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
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

    def find(self, wanted, across=0.25, near=100):
        """Point at the sidebar's button, `across` its width, whose property or command holds `wanted`.

        The search spreads from `near` pixels down the sidebar. Gives how far down the button is.
        """
        left, top, width, height = self("corners()")
        for y in 2 * sorted(range(near % 15 + 30, height, 15), key=lambda y: abs(y - near)):
            self.xdotool("mousemove", left + int(width * across), top + y)
            if wanted in self("under_pointer()"):
                return y
        raise AssertionError(f"The sidebar has no {wanted}.\n{self.log}")

    def click(self, wanted, across=0.25, near=100):
        self.find(wanted, across, near)
        self.xdotool("click", 1)

    def click_at(self, right, down):
        """In pixels from the sidebar's corner, for a menu, which Blender does not name to a script."""
        left, top, width, _ = self("corners()")
        self.xdotool("mousemove", left + right % width, top + down)
        self.xdotool("click", 1)

    def type(self, prompt, then="Return"):
        self.click("prompt")
        self.xdotool("type", "--delay", 20, prompt)
        if then:
            self.xdotool("key", then)

    def leave(self):
        """Move the pointer away, which closes the popup that waits for the next prompt."""
        self.point_at("WINDOW")
        self.until("not main().modal_operators")

    def screenshot(self, path, kind=None):
        crop = ["-crop", "{2}x{3}+{0}+{1}".format(*self(f"corners({kind!r})")), "+repage"] if kind else []
        self.settle()
        subprocess.run(["import", "-window", "root", *crop, path], env=self.environment, check=True)
