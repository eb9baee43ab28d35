"""Changes that no transform, bone or shape key holds, such as cloth or a zoom: a copy for each frame."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ....agent.errors import ToolError
from ....tools.names import quote
from . import meshes
from .parts import Part, Parts

_MOST_POINTS, _POINTS_PER_COPY, _BYTES_PER_POINT = 100_000_000, 500, 50
# Of one part: its data at the start of a motion, and at each place in the frames where that changes.
Snapshots = dict[int, Any]


class Recorder:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._taken: defaultdict[Part, Snapshots] = defaultdict(dict)
        self._digests: dict[Part, Hashable] = {}
        self._points = 0

    def take(self, place: int, depsgraph: Any, updated: set[Any], deformed: set[Any]) -> None:
        if not self._parts.format.changing:
            return
        for part, evaluated in self._candidates(depsgraph, updated, deformed):
            if part not in self._digests:
                self._digests[part] = _digest(part.data)
            if (digest := _digest(evaluated.data)) != self._digests[part]:
                self._digests[part] = digest
                self._taken[part][place] = copy = self._parts.library.new(evaluated)
                self._require_room(part, copy)

    def finish(self) -> dict[Part, Snapshots]:
        finished = {}
        for part, taken in self._taken.items():
            if not (isinstance(part.data, bpy.types.Volume) and taken.keys() == {0}):
                # It shares its data with no other part, since each copy takes that name in turn.
                part.data = part.data.copy() if part.data else _emptied(next(iter(taken.values())))
                finished[part] = {0: taken.get(0) or part.data.copy()} | taken
        return finished

    def _candidates(
        self, depsgraph: Any, updated: set[Any], deformed: set[Any]
    ) -> Iterator[tuple[Part, Any]]:
        if not (deformed or any(obj.type in ("LIGHT", "CAMERA") for obj in updated)):
            return
        for key, owner, item in self._parts.everything(depsgraph):
            kind, part = item.object.type, self._parts.drawn.get(key)
            # A mesh may be empty at the current frame.
            if part is None and key is owner and kind in ("MESH", "LIGHT", "CAMERA"):
                part = owner
            if part is None or part.rig or part.shape_keys or kind not in self._parts.format.changing:
                continue
            is_same_kind = part.data is None or part.data.id_type == item.object.data.id_type
            touched = updated if kind in ("LIGHT", "CAMERA") else deformed
            if is_same_kind and (owner.source in touched or item.object.original in touched):
                yield part, item.object

    def _require_room(self, part: Part, copy: Any) -> None:
        self._points += _POINTS_PER_COPY + len(getattr(copy, "vertices", getattr(copy, "points", ())))
        if isinstance(copy, bpy.types.Volume):
            self._points += Path(copy.filepath).stat().st_size // _BYTES_PER_POINT
        if self._points > _MOST_POINTS:
            raise ToolError(
                f"Too much deforms for too long, such as {quote(part.name)}. Export fewer objects, shorten "
                "the frame range, or set animation to false."
            )


def follow_baking(taken: dict[Part, Snapshots], before: dict[Part, Any]) -> None:
    """Where a part got new UVs and materials, its copies get them too. That needs the same vertices."""
    for part, snapshots in taken.items():
        if part.data == before[part]:
            continue
        shapes = {place: meshes.positions(data.vertices) for place, data in snapshots.items()}
        snapshots.clear()
        if all(len(shape) == len(part.data.vertices) for shape in shapes.values()):
            for place, shape in shapes.items():
                snapshots[place] = copy = part.data.copy()
                copy.vertices.foreach_set("co", shape.ravel())


def copies(taken: dict[Part, Snapshots]) -> Sequence[Any]:
    return [data for snapshots in taken.values() for data in snapshots.values()]


def _emptied(mesh: Any) -> Any:
    copy = mesh.copy()
    copy.clear_geometry()
    return copy


def _digest(data: Any) -> Hashable:
    """Equal for equal data. A volume's grids cannot be read, so it is always new."""
    if data is None or (isinstance(data, bpy.types.Mesh) and not data.vertices):
        return None
    if isinstance(data, bpy.types.Volume):
        return object()
    if isinstance(data, bpy.types.Light):
        return repr(_settings(data))
    if isinstance(data, bpy.types.Camera):
        return repr([_settings(data), _settings(data.dof)])
    digest = hashlib.sha256()
    lists: list[Any]
    if isinstance(data, bpy.types.Curve):
        lists = [points for spline in data.splines for points in (spline.points, spline.bezier_points)]
    else:
        named = {each.name: each for each in data.attributes if not each.name.startswith(".")}
        lists = [named[name].data for name in sorted(named.keys() - {"material_index"})]
    for items in filter(len, lists):
        for each in items[0].bl_rna.properties:
            if each.type == "FLOAT" and each.identifier != "color_srgb":
                numbers = np.empty(len(items) * max(each.array_length, 1), np.float32)
                items.foreach_get(each.identifier, numbers)
                digest.update(numbers.tobytes())
    return digest.digest()


def _settings(struct: Any) -> list[Any]:
    names = (each.identifier for each in struct.bl_rna.properties if each.type == "FLOAT")
    return [np.array(getattr(struct, name)).tolist() for name in names]
