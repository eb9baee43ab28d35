"""Starts the background Blender, as the application or as the bpy module, whichever this process is."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import bpy

from ...agent.errors import ToolError
from ...processes.parent import Worker
from ...store.disk import cannot_write

ELSEWHERE = "set TMPDIR to another folder"
# It has factory settings and none of the user's add-ons, so it is told where our code and its libraries are.
_START = (
    "import json, os, sys; root, *more = json.loads(os.environ['COREAI_WORKER_PATH']);"
    "sys.path[:] = dict.fromkeys([*sys.path, *more]); sys.path.insert(0, root);"
    "import coreai_addon; sys.path.pop(0);"
    "from coreai_addon.scene.background.server import serve; serve()"
)


class BackgroundBlender:
    """The process, and a folder that holds all its temporary files and goes with it."""

    def __init__(self) -> None:
        try:
            self.folder = Path(tempfile.mkdtemp(prefix="coreai-background-"))
        except OSError as error:
            raise ToolError(cannot_write("temporary files", error, ELSEWHERE)) from None
        try:
            # A render takes every core, and the window must still answer.
            self.worker = Worker(_command(), _environment(self.folder), low_priority=not bpy.app.background)
        except OSError as error:
            self.folder.rmdir()
            raise ToolError(f"The background Blender did not start ({error}).") from None

    def end(self) -> None:
        self.worker.close(patience=0)
        shutil.rmtree(self.folder, ignore_errors=True)


def _command() -> list[str]:
    if getattr(bpy.app, "module", False) or not bpy.app.binary_path:
        # -P, so that a file of the user's in the working folder is not taken for a module.
        return [sys.executable, "-P", "-c", _START]
    options = ["--background", "--factory-startup", "--offline-mode", "--disable-crash-handler"]
    return [bpy.app.binary_path, *options, "--python-exit-code", "1", "--python-expr", _START]


def _environment(folder: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("BLENDER_USER_")}
    paths = [str(Path(__file__).parents[3]), *(str(path) for path in sys.path if Path(path).is_absolute())]
    return {
        **inherited,
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP", "COREAI_WORKER_FOLDER"), str(folder)),
        # Among the user's own, a Blender with no extension enabled might clear away their wheels.
        "BLENDER_USER_RESOURCES": str(folder),
        "COREAI_WORKER_PATH": json.dumps(paths),
    }
