"""Images, fonts and strips. Each file that they read lies in an allowed folder."""

from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools import folders
from . import values
from .guard import Gate
from .handles import Handle

_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".tga", ".bmp", ".exr", ".hdr")
_MOVIES = (".mp4", ".mov", ".mkv", ".webm", ".avi")
_SOUNDS = (".wav", ".ogg", ".mp3", ".flac")
_SUFFIXES = {
    "images": _PICTURES,
    "fonts": (".ttf", ".otf", ".woff", ".woff2"),
    "new_image": _PICTURES,
    "new_movie": _MOVIES,
    "new_sound": _SOUNDS + _MOVIES,
}
_LONGEST_SIDE = 8192


def load(gate: Gate, handle: Handle, filepath: Any, check_existing: Any = False) -> Any:
    path, blocks = _allowed(gate, filepath, str(handle.step)), handle.get()
    same = (block for block in blocks if bpy.path.abspath(block.filepath) == path)
    return (check_existing and next(same, None)) or blocks.load(path)


def strip_file(method: str, gate: Gate, handle: Handle, given: dict[str, Any]) -> None:
    given["filepath"] = _allowed(gate, given["filepath"], method)


def require_small(image: dict[str, Any]) -> None:
    if max(image["width"], image["height"]) > _LONGEST_SIDE or image.get("tiled") or image.get("stereo3d"):
        raise ToolError(f"A new image is a single one, of up to {_LONGEST_SIDE:,} pixels a side.")


def paint(gate: Gate, handle: Handle, pixels: Any) -> None:
    gate.require_own(handle, "Painting an image")
    image = handle.get()
    count = image.size[0] * image.size[1] * image.channels
    image.pixels.foreach_set(values.numbers(pixels, count, "pixels"))
    # Or they would be lost when the file is closed.
    image.pack()


def pack(gate: Gate, handle: Handle) -> None:
    gate.require_own(handle, "Packing an image")
    if (image := handle.get()).source == "FILE":
        image.pack()


def _allowed(gate: Gate, filepath: Any, kind: str) -> str:
    name = values.text(filepath).removeprefix("//")
    return str(folders.readable(name, gate.edit.settings.allowed_folders, _SUFFIXES[kind]))
