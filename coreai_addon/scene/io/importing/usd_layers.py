"""What must be known of a USD file before Blender reads it: the layers that it names, and its frame rate.

Not every Blender with USD has its Python modules, so the text and the binary ("crate") forms are read here.
"""

import io
import mmap
import os
import re
import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ....agent.errors import ToolError
from ....tools.names import quote
from . import usd_crate

SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
# USD picks a reader by the ending, so only a name with one of these is opened as a layer.
_LAYER = re.compile(r"\.(usd[acz]?|abc|mtlx|sdf)(?=$|\[|:SDF_FORMAT_ARGS:)", re.IGNORECASE)
# They overlap, so that an @ in a comment or a string cannot hide the path after it.
_ASSET_PATH = re.compile(rb"@@@(?=(.{1,4096}?)@@@)|@(?=([^@\n]+)@)")
# With a folder, which a mere name of an image lacks, and with no <UDIM> or package.
_PICTURE = re.compile(r"[^<\[\n]*/[^<\[\n/]+\.(png|jpe?g|exr|hdr|tga|tiff?|bmp|webp)", re.IGNORECASE)
_RATES = ("timeCodesPerSecond", "framesPerSecond")
_DEFAULT_RATE = 24.0


def reached(path: Path) -> Iterator[Path]:
    """Each layer that `path` may open, directly or through others. One is read only after it is given."""
    queue, seen = [path], {path}
    for layer in queue:
        for name in _named(layer):
            if "`" in name[:1]:
                raise ToolError(
                    f"{quote(layer.name)} computes the name of a file, so it cannot be held to the allowed "
                    "folders. The user can flatten it with usdcat."
                )
            if found := _LAYER.search(name):
                for candidate in _candidates(layer, name[: found.end()]):
                    yield candidate
                    if (plain := Path(os.path.normpath(candidate))) not in seen and plain.is_file():
                        seen.add(plain)
                        queue.append(plain)


def missing_pictures(path: Path) -> list[str]:
    """Blender's importer passes over these in silence. A package has its own inside it."""
    layers = [
        layer for layer in (path, *reached(path)) if layer.suffix.lower() != ".usdz" and layer.is_file()
    ]
    named = ((layer, name) for layer in dict.fromkeys(layers) for name in _named(layer))
    pictures = (layer.parent / name for layer, name in named if _PICTURE.fullmatch(name))
    return sorted({picture.name for picture in pictures if not os.path.exists(picture)})  # noqa: PTH110


def frame_rate(path: Path) -> float:
    """The time codes in a second. Blender takes each for one frame."""
    with _damage_reported(path), _layers(path) as layers:
        data = next(layers, b"")
        if usd_crate.is_crate(data):
            numbers = usd_crate.numbers(data, _RATES)
        else:
            found = (re.search(rb"\b%b\s*=\s*([\d.]+)" % name.encode(), data) for name in _RATES)
            numbers = [float(match[1]) for match in found if match]
    return next((number for number in numbers if number > 0), _DEFAULT_RATE)


def _candidates(layer: Path, name: str) -> Iterator[Path]:
    for spelt in {name, name.replace("\\", "/")}:
        yield (beside := layer.parent / spelt)
        # A name without a leading dot is also looked for in the working folder.
        if not spelt.startswith(("./", "../")) and not beside.exists() and Path(spelt).exists():
            yield Path(spelt).absolute()


def _named(path: Path) -> set[str]:
    """All that could be an asset path in it. In a crate, that is any text."""
    names: set[str] = set()
    with _damage_reported(path), _layers(path) as layers:
        for data in layers:
            if usd_crate.is_crate(data):
                names.update(token for token in usd_crate.tokens(data) if "\n" not in token)
            else:
                names.update(os.fsdecode(match[1] or match[2]) for match in _ASSET_PATH.finditer(data))
    return names


@contextmanager
def _layers(path: Path) -> Iterator[Iterator[Any]]:
    """The bytes of the file, or of each layer in a package, whose first is its root."""
    if not path.stat().st_size:
        yield iter(())
    elif path.suffix.lower() == ".usdz":
        yield _packaged(path)
    else:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            yield iter([data])


def _packaged(source: Path | io.BytesIO) -> Iterator[bytes]:
    with zipfile.ZipFile(source) as package:
        for member in package.infolist():
            # USD reads only members that are stored uncompressed.
            if _LAYER.search(member.filename) and member.compress_type == zipfile.ZIP_STORED:
                data = package.read(member)
                yield from _packaged(io.BytesIO(data)) if member.filename.lower().endswith("z") else [data]


@contextmanager
def _damage_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, OverflowError, RuntimeError, struct.error, zipfile.BadZipFile):
        raise ToolError(f"Blender cannot read {quote(path.name)}: it is damaged, or no USD.") from None
