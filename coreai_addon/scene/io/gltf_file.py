"""The JSON document of a .gltf or .glb file."""

import json
import shutil
import struct
from pathlib import Path
from typing import Any

# The magic, version and length of a .glb, and the length and type of its first chunk.
_HEAD = struct.Struct("<4sIII4s")
_MAGIC = b"glTF"


def read(path: Path) -> Any:
    """Raises ValueError or struct.error for a damaged file."""
    with path.open("rb") as file:
        magic, _, _, length, _ = _HEAD.unpack(head := file.read(_HEAD.size))
        return json.loads(file.read(length) if magic == _MAGIC else head + file.read())


def rewrite(path: Path, document: Any) -> None:
    """Replace the document, and keep the binary data."""
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    changed = path.with_name(f"{path.name}~")
    with path.open("rb") as source, changed.open("wb") as target:
        magic, version, total, length, kind = _HEAD.unpack(source.read(_HEAD.size))
        if magic == _MAGIC:
            target.write(_HEAD.pack(magic, version, total - length + len(text), len(text), kind) + text)
            source.seek(_HEAD.size + length)
            shutil.copyfileobj(source, target)
        else:
            target.write(text)
    changed.replace(path)
