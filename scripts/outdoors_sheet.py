"""Render a sheet of landscapes. Run it with a Python that has bpy and Pillow, as the tests' has."""

import argparse
import math
import sys
import time
from functools import partial
from importlib import import_module
from pathlib import Path

import stills

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
bpy, coreai = import_module("bpy"), import_module("coreai_addon")
Image, ImageDraw, ImageFont = (import_module(f"PIL.{name}") for name in ("Image", "ImageDraw", "ImageFont"))
SHOWN = (
    "mountain lake,village,beach,desert,garden,island,forest,river,park,street,meadow,mountains,oasis,"
    "snowy cabin,autumn park:sunset,campsite:night"
)
world = partial(coreai.call, "world_command")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("kinds", nargs="*", default=SHOWN.split(","), help="kind, or kind:rig; default: all")
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "images" / "outdoors.jpg")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--width", type=int, default=360, help="of one picture, in pixels")
    parser.add_argument("--columns", type=int, default=4)
    parser.add_argument("--samples", type=int, default=8)
    options = parser.parse_args()
    width, height, columns = options.width, options.width * 9 // 16, options.columns
    sheet = Image.new("RGB", (width * columns, height * math.ceil(len(options.kinds) / columns)), "white")
    for number, wanted in enumerate(options.kinds):
        kind, _, rig = wanted.partition(":")
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        started = time.process_time()
        world(action="landscape", kind=kind, seed=options.seed)
        print(f"{kind}: {len(bpy.data.objects)} objects in {time.process_time() - started:.1f} s")
        world(action="frame")
        world(action="set_lighting", rig=rig or "daylight")
        picture = stills.render(width, height, options.samples, bounces=8)
        label = wanted.replace(":", ", ")
        ImageDraw.Draw(picture).text(
            (6, height - 19), label, "white", ImageFont.load_default(13), stroke_width=1, stroke_fill="black"
        )
        sheet.paste(picture, (number % columns * width, number // columns * height))
        sheet.save(options.out, quality=84, optimize=True)


if __name__ == "__main__":
    main()
