"""Measure how many of 20 one-object requests the starter model gets right, judged on the scene."""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import starter
from environment import ROOT, dependencies, prepare

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Case:
    prompt: str
    shape: str
    name: str | None = None
    color: Triple | None = None
    location: Triple | None = None
    size: Triple | None = None


RED, BLUE, YELLOW, WHITE, BLACK = (1, 0, 0), (0, 0, 1), (1, 1, 0), (1, 1, 1), (0, 0, 0)
CYAN, MAGENTA = (0, 1, 1), (1, 0, 1)
CASES = (
    Case("add a red cube named Box", "cube", "Box", RED),
    Case("Create a blue sphere called Marble", "sphere", "Marble", BLUE),
    Case("I need a yellow cylinder. Name it Pillar.", "cylinder", "Pillar", YELLOW),
    Case("make a white plane named Floor", "plane", "Floor", WHITE),
    Case("Spawn a black capsule called Player", "capsule", "Player", BLACK),
    Case("add a cube", "cube"),
    Case("Could you put a sphere in the scene, please?", "sphere"),
    Case("new cylinder: Barrel", "cylinder", "Barrel"),
    Case("Give me a cyan cube", "cube", color=CYAN),
    Case("a magenta ball named Berry", "sphere", "Berry", MAGENTA),
    Case("Add a sphere named Sun with the colour #ffff00", "sphere", "Sun", YELLOW),
    Case("Insert a cube called Crate_01", "cube", "Crate_01"),
    Case("Place a cube named Step at x 4", "cube", "Step", location=(4, 0, 0)),
    Case("add a sphere named Moon at z = 5", "sphere", "Moon", location=(0, 0, 5)),
    Case("Put a red cylinder called Buoy at x -2, y 6", "cylinder", "Buoy", RED, (-2, 6, 0)),
    Case("Create a cube named Marker at (1, 2, 3)", "cube", "Marker", location=(1, 2, 3)),
    Case("Add a cube named Block with scale 3", "cube", "Block", size=(3, 3, 3)),
    Case("make a blue sphere named Planet, 2 metres across", "sphere", "Planet", BLUE, size=(2, 2, 2)),
    Case("Add a plane called Ground that is 10 m wide and 10 m deep", "plane", "Ground", size=(10, 10, 0)),
    Case("Erstelle einen roten Würfel namens Kiste", "cube", "Kiste", RED),
)
# The share of its bounding box that each shape fills.
FILL = {"cube": 1, "sphere": math.pi / 6, "cylinder": math.pi / 4, "capsule": 5 * math.pi / 24, "plane": 0}


def main() -> int:
    if find_spec("bpy") is None:
        return subprocess.run([prepare("demo", dependencies()), __file__]).returncode
    starter.fetch()
    with tempfile.TemporaryDirectory() as home, starter.ollama_server() as url:
        os.environ.update(COREAI_HOME=home, BLENDER_USER_RESOURCES=home)
        measure(CASES, url, starter.MODEL)
    return 0


def measure(cases: Sequence[Case], url: str, model: str) -> int:
    sys.path.insert(0, str(ROOT))
    bpy, coreai = import_module("bpy"), import_module("coreai_addon")
    right = 0
    for number, case in enumerate(cases):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        started = time.monotonic()
        reply = coreai.ask(case.prompt, base_url=url, model=model, project=str(number), max_rounds=6)
        bpy.context.view_layer.update()
        wrong = [*faults(case, list(bpy.context.scene.objects)), *([] if reply.ok else ["the turn failed"])]
        right += not wrong
        print(
            f"{time.monotonic() - started:5.1f} s  {case.prompt}: {', '.join(wrong) or 'right'}", flush=True
        )
    print(f"{right} of {len(cases)} right")
    return right


def faults(case: Case, objects: list[Any]) -> Iterator[str]:
    if len(objects) != 1 or objects[0].type != "MESH":
        yield f"not one mesh but {[obj.name for obj in objects]}"
        return
    (obj,) = objects
    if (shape := _shape(obj)) != case.shape:
        yield f"a {shape}"
    if case.name not in (None, obj.name):
        yield f"named {obj.name}"
    color = obj.active_material.diffuse_color[:3] if obj.active_material else (0.8, 0.8, 0.8)
    found = {"color": color, "location": obj.matrix_world.translation, "size": obj.dimensions}
    for what, value in found.items():
        if (wanted := getattr(case, what)) and math.dist(wanted, value) > 0.05:
            yield f"{what} {[round(part, 2) for part in value]}"


def _shape(obj: Any) -> str:
    mesh = import_module("bmesh").new()
    mesh.from_mesh(obj.data)
    box = math.prod(max(axis) - min(axis) for axis in zip(*(v.co for v in mesh.verts), strict=True))
    fill = mesh.calc_volume() / box if box else 0
    return min(FILL, key=lambda shape: abs(FILL[shape] - fill))


if __name__ == "__main__":
    sys.exit(main())
