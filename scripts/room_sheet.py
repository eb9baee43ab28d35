"""Render each kind of room, cut open. Run it with a Python that has bpy and Pillow, as the tests' has."""

import argparse
import math
from importlib import import_module
from pathlib import Path
from typing import Any

import stills
from measure_rooms import KINDS, OUTLINES, bpy, furnish

Image, ImageDraw, ImageFont = (import_module(f"PIL.{name}") for name in ("Image", "ImageDraw", "ImageFont"))
mathutils = import_module("mathutils")
cutaway = import_module("coreai_addon.scene.render.cutaway")
Journal = import_module("coreai_addon.scene.core.journal").Journal
SceneView = import_module("coreai_addon.scene.core.view").SceneView
Settings = import_module("coreai_addon.agent.settings").Settings

_SHOWN = [
    f"{kind}:{seed}" for seed, kind in zip((2, 1, 3, 3, 0, 5, 2, 0, 4, 0, 0, 1, 3), KINDS, strict=False)
]
_SHOWN += ["living_room:2:L"]
_VIEW = mathutils.Euler((math.radians(57), 0, math.radians(33)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("rooms", nargs="*", default=_SHOWN, help="kind, kind:seed or kind:seed:outline")
    parser.add_argument(
        "--out", type=Path, default=Path(__file__).parents[1] / "docs" / "images" / "rooms.jpg"
    )
    parser.add_argument("--width", type=int, default=500, help="of one picture, in pixels")
    parser.add_argument("--columns", type=int, default=3)
    parser.add_argument("--samples", type=int, default=8)
    options = parser.parse_args()
    width, height, columns = options.width, options.width * 4 // 5, options.columns
    sheet = Image.new("RGB", (width * columns, height * math.ceil(len(options.rooms) / columns)), "white")
    for number, wanted in enumerate(options.rooms):
        given = str(wanted).split(":")
        kind, seed, outline = given + ["", "0", OUTLINES[1]][len(given) :]
        furnish(kind, outline, int(seed))
        picture = photograph(width, height, options.samples)
        ImageDraw.Draw(picture).text(
            (8, height - 22), f"{kind}, seed {seed}", "#202020", ImageFont.load_default(15)
        )
        sheet.paste(picture, (number % columns * width, number // columns * height))
        sheet.save(options.out, quality=85, optimize=True)


def photograph(width: int, height: int, samples: int) -> Any:
    scene, turn = bpy.context.scene, _VIEW.to_matrix()
    bpy.context.view_layer.update()
    parts = [
        part
        for part in bpy.data.objects["Room"].children
        if not part.name.endswith(("Ceiling", "Front", "Right"))
    ]
    seen = [(part.matrix_world @ vertex.co) @ turn for part in parts for vertex in part.data.vertices]
    (left, right), (low, high) = (
        (min(at[axis] for at in seen), max(at[axis] for at in seen)) for axis in (0, 1)
    )
    camera = scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.data.type, camera.data.ortho_scale = (
        "ORTHO",
        max(right - left, (high - low) * width / height) * 1.03,
    )
    camera.location, camera.rotation_euler = (
        turn @ mathutils.Vector(((left + right) / 2, (low + high) / 2, 50)),
        _VIEW,
    )
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.rotation_euler, sun.data.energy, sun.data.angle = (math.radians(42), 0, math.radians(62)), 1.6, 0.5
    for obj in (camera, sun):
        scene.collection.objects.link(obj)
    cutaway.open_rooms(SceneView(scene, Settings()), Journal(), camera)
    scene.world = bpy.data.worlds.new("Studio")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.72, 0.76, 0.84, 1)
    scene.view_settings.look = "AgX - Medium High Contrast"
    return stills.render(width, height, samples, bounces=5)


if __name__ == "__main__":
    main()
