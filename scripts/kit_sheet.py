"""Render a contact sheet of the kit. Run it with a Python that has bpy and Pillow, as the tests' has."""

import argparse
import math
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import stills

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
bpy, mathutils, coreai = import_module("bpy"), import_module("mathutils"), import_module("coreai_addon")
Image, ImageDraw, ImageFont = (import_module(f"PIL.{name}") for name in ("Image", "ImageDraw", "ImageFont"))
read_header = import_module("coreai_addon.scene.kit.recipe").read_header

_FROM_ABOVE, _FROM_BELOW = (mathutils.Euler((math.radians(tilt), 0, math.radians(30))) for tilt in (70, 108))
# Each item's group and header.
_HEADERS = {
    path.stem: (path.parent.name, read_header(path.read_text(encoding="utf-8"), path.name))
    for path in sorted((ROOT / "coreai_addon" / "scene" / "kit" / "recipes").glob("*/*.lua"))
}
_LENS = 85


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("items", nargs="*", help="keys, key:style, or groups such as kitchen; default: all")
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "images" / "kit.jpg")
    parser.add_argument("--styles", action="store_true", help="show every style, not only the first")
    parser.add_argument("--detail", choices=("full", "low"), default="full")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--side", type=int, default=170, help="of one picture, in pixels")
    parser.add_argument("--columns", type=int, default=14)
    parser.add_argument("--samples", type=int, default=16)
    options = parser.parse_args()
    set_up_studio()
    shown = chosen(options.items, options.styles)
    side, columns = options.side, options.columns
    sheet = Image.new("RGB", (side * columns, side * math.ceil(len(shown) / columns)), "white")
    for number, (key, style) in enumerate(shown):
        picture = photograph(
            key, side, options.samples, style=style, detail=options.detail, seed=options.seed
        )
        label = f"{key}: {style}" if style else key
        ImageDraw.Draw(picture).text((6, side - 18), label, "#202020", ImageFont.load_default(13))
        sheet.paste(picture, (number % columns * side, number // columns * side))
    sheet.save(options.out, quality=84, optimize=True)


def chosen(wanted: list[str], every_style: bool) -> list[tuple[str, str | None]]:
    shown: list[tuple[str, str | None]] = []
    for key, (group, header) in _HEADERS.items():
        styles = header.styles
        if not wanted or {key, group} & set(wanted):
            shown += [(key, style) for style in (styles if every_style and styles else [None])]
        shown += [(key, style) for style in styles if f"{key}:{style}" in wanted]
    return shown


def set_up_studio() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    coreai.call(
        "world_command", action="spawn", prefabKey="plane", targetName="Floor", scale=900, color="#a9a49c"
    )
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.data.lens, scene.camera.data.clip_start = _LENS, 0.01
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.rotation_euler = (math.radians(48), 0, math.radians(-25))
    sun.data.energy, sun.data.angle, sun.data.color = 3, math.radians(14), (1, 0.95, 0.88)
    for obj in (scene.camera, sun):
        scene.collection.objects.link(obj)
    scene.world = bpy.data.worlds.new("Studio")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.48, 0.51, 0.56, 1)
    scene.view_settings.look = "AgX - Medium High Contrast"
    scene.render.use_persistent_data = True


def photograph(key: str, side: int, samples: int, **values: object) -> Any:
    coreai.call("world_command", action="spawn", prefabKey=key, targetName="Item", **values)
    scene, item = bpy.context.scene, bpy.data.objects["Item"]
    hangs = _HEADERS[key][1].mount == "ceiling"
    item.location.z = 2 if hangs else 0
    view = scene.camera.rotation_euler = _FROM_BELOW if hangs else _FROM_ABOVE
    to_camera = view.to_matrix().transposed()
    seen = [to_camera @ (vertex.co + item.location) for vertex in item.data.vertices]
    x, y = ((min(at[axis] for at in seen) + max(at[axis] for at in seen)) / 2 for axis in (0, 1))
    distance = max(max(abs(at.x - x), abs(at.y - y)) * 1.2 * _LENS / 18 + at.z for at in seen)
    # A little high in the picture, to leave room for the label.
    scene.camera.location = view.to_matrix() @ mathutils.Vector(
        (x, y - (distance - seen[0].z) * 0.012, distance)
    )
    picture = stills.render(side, side, samples, bounces=8)
    coreai.call("world_command", action="destroy", targetName="Item")
    return picture


if __name__ == "__main__":
    main()
