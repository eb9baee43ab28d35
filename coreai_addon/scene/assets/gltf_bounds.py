"""How large a glTF model is, from the limits that its document states. Nothing is imported."""

import struct
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from mathutils import Matrix, Quaternion, Vector

from ..io import gltf_file
from ..objects.bounds import Box

# A .gltf may have its pictures inside the document.
_LARGEST_TEXT = 16 * 2**20
_Y_UP_TO_Z_UP = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))
_DAMAGED = (OSError, ValueError, struct.error, LookupError, TypeError, AttributeError, RecursionError)


def box(path: Path) -> Box | None:
    """In metres, with Z up. None for another format, a damaged file, or a mesh that bones may move."""
    try:
        suffix = path.suffix.lower()
        if suffix != ".glb" and (suffix != ".gltf" or path.stat().st_size > _LARGEST_TEXT):
            return None
        document = gltf_file.read(path)
        return None if document.get("skins") else Box.around(_corners(document))
    except _DAMAGED:
        return None


def _corners(document: Any) -> Iterator[Vector]:
    queue = [(number, _Y_UP_TO_Z_UP) for number in document["scenes"][document.get("scene", 0)]["nodes"]]
    for count, (number, outer) in enumerate(queue):
        if count >= len(document["nodes"]):
            raise ValueError("The nodes go in a circle.")
        node = document["nodes"][number]
        matrix = outer @ _matrix(node)
        queue += [(child, matrix) for child in node.get("children", ())]
        for primitive in document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
            positions = document["accessors"][primitive["attributes"]["POSITION"]]
            if positions.get("normalized"):
                raise ValueError("The limits are not in metres.")
            ends = zip(positions["min"], positions["max"], strict=True)
            yield from (matrix @ Vector(corner) for corner in product(*ends))


def _matrix(node: Any) -> Matrix:
    if columns := node.get("matrix"):
        return Matrix([columns[row::4] for row in range(4)])
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    return Matrix.LocRotScale(node.get("translation"), Quaternion((w, x, y, z)), node.get("scale"))
