"""The further files that a model names. Blender's importers would read them wherever they are."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ....agent.errors import ToolError
from ....tools import folders
from ....tools.names import quote
from ...core.view import SceneView
from .. import gltf_file
from . import usd_layers

_MATERIAL_LIBRARY = re.compile(rb"[\x00-\x20]*mtllib[\x00-\x20]+(.*)", re.DOTALL)
_CONTINUED = re.compile(rb"\\\s*$")


def require_allowed(view: SceneView, path: Path) -> None:
    """Refuse a model that is made of files outside the allowed folders."""
    suffix = path.suffix.lower()
    if suffix in usd_layers.SUFFIXES:
        parts = usd_layers.reached(path)
    else:
        names = {".glb": _gltf_parts, ".gltf": _gltf_parts, ".obj": _obj_parts}.get(suffix)
        parts = (path.parent / spelt for name in (names(path) if names else ()) for spelt in _spellings(name))
    for part in parts:
        if not folders.allows(part, view.settings.allowed_folders):
            raise ToolError(
                f"{quote(path.name)} needs {quote(str(part))}, which is outside the allowed folders. "
                f"{folders.HOW_TO_ALLOW}"
            )


def _spellings(name: str) -> set[str]:
    return {name, name.replace("\\", "/")}


def _gltf_parts(path: Path) -> Iterator[str]:
    try:
        document = gltf_file.read(path)
        addresses = [part.get("uri") for key in ("buffers", "images") for part in document.get(key, ())]
        for address in addresses:
            if address is not None and not (address.startswith("data:") and ";base64," in address):
                yield unquote(address.replace("\\", "/"))
    except (ValueError, struct.error, AttributeError, TypeError, RecursionError):
        raise ToolError(f"Blender cannot read {quote(path.name)}: it is damaged, or no glTF.") from None


def _obj_parts(path: Path) -> Iterator[str]:
    # Blender also reads this one, unasked.
    yield path.with_suffix(".mtl").name
    with path.open("rb") as file:
        parts = []
        for line in file:
            if b"\\" in line and _CONTINUED.search(line):
                parts.append(_CONTINUED.sub(lambda found: b" " * len(found[0]), line))
                continue
            if found := _MATERIAL_LIBRARY.match(b"".join([*parts, line]) if parts else line):
                yield found[1].strip().strip(b'"').partition(b"\0")[0].decode(errors="surrogateescape")
            parts = []
