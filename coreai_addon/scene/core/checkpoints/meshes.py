"""A mesh's geometry: its attributes as arrays, and for all else a BMesh, which is no part of the file."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import bmesh
import numpy as np

from .lists import object_of
from .state import Content

GEOMETRY = "geometry"
_TOPOLOGY = (".edge_verts", ".corner_vert", ".corner_edge")
# Blender adds and drops these as it likes while they are all zero.
_OPTIONAL = ("sharp_face", "sharp_edge", "material_index", "uv_seam", ".uv_seam")
# Reading the weights of so few vertices is quicker than finding out whether there are any.
_FEW = 256
_NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": np.bool_}


class _Attribute(NamedTuple):
    data_type: str
    domain: str
    # The property that holds an item's value, and all the values. Text has neither.
    name: str | None
    numbers: Any


@dataclass(frozen=True)
class MeshState(Content):
    """Two are equal if they differ only in what is selected or hidden."""

    # Hashes: of what takes the BMesh to put back, and of the attributes.
    structure: bytes
    values: bytes
    names: frozenset[str] = field(repr=False)
    # Only a state that may be gone back to has these.
    copy: Any = field(default=None, compare=False, repr=False)
    attributes: dict[str, _Attribute] = field(default_factory=dict, compare=False, repr=False)
    chosen: tuple[Any, ...] = field(default=(), compare=False, repr=False)


class Geometry:
    def read(self, mesh: Any) -> MeshState:
        structure, values = hashlib.sha256(), hashlib.sha256()
        mesh.polygons.foreach_get("loop_start", starts := np.empty(len(mesh.polygons), np.int32))
        structure.update(starts.tobytes() + str(len(mesh.vertices)).encode())
        for name in sorted(mesh.attributes.keys()):
            if name in _TOPOLOGY + _OPTIONAL or not name.startswith("."):
                numbers = _read(mesh.attributes[name]).numbers
                is_blank = (name in _OPTIONAL and not numbers.any()) or (
                    name in _TOPOLOGY and not numbers.size
                )
                if not is_blank:
                    digest = structure if name in _TOPOLOGY else values
                    digest.update(name.encode())
                    digest.update(numbers)
        if mesh.has_custom_normals and "custom_normal" not in mesh.attributes:
            mesh.corner_normals.foreach_get("vector", normals := np.empty(len(mesh.loops) * 3, np.float32))
            structure.update(normals.round(3).tobytes())
        if len(mesh.vertices) <= _FEW or has_vertex_groups(mesh):
            weights = [sorted((item.group, item.weight) for item in v.groups) for v in mesh.vertices]
            structure.update(repr(weights).encode())
        names = frozenset(name for name, _ in mesh.attributes.items() if not name.startswith("."))
        return MeshState(structure.digest(), values.digest(), names)

    def write(self, mesh: Any, wanted: MeshState, now: MeshState) -> None:
        # One that is added goes last, and the order of UV maps and colours counts.
        if wanted.structure != now.structure or wanted.attributes.keys() - {
            *mesh.attributes.keys(),
            *_OPTIONAL,
        }:
            _rebuild(mesh, wanted.copy)
        for name in set(mesh.attributes.keys()) - wanted.attributes.keys():
            with suppress(KeyError, RuntimeError):  # A UV map takes its own internal ones along.
                mesh.attributes.remove(mesh.attributes[name])
        for name, kept in wanted.attributes.items():
            with suppress(RuntimeError):  # Blender keeps the making of some internal ones to itself.
                attribute = mesh.attributes.get(name) or mesh.attributes.new(
                    name, kept.data_type, kept.domain
                )
                if kept.name and not np.array_equal(_read(attribute).numbers, kept.numbers):
                    attribute.data.foreach_set(kept.name, kept.numbers)
        _choose(mesh, wanted.chosen)
        if mesh.vertices:
            # In Blender 4.2, writing the attribute leaves the old bounds and normals cached.
            mesh.vertices[0].co = mesh.vertices[0].co
        mesh.update()


def _rebuild(mesh: Any, copy: Any) -> None:
    """Where the vertices differ from the first shape key, Blender moves all the keys by as much."""
    count, shapes = len(mesh.vertices), dict[str, Any]()
    for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        key.data.foreach_get("co", shapes.setdefault(key.name, np.empty(len(key.data) * 3, np.float32)))
    copy.to_mesh(mesh)
    for name, points in shapes.items() if len(mesh.vertices) == count else ():
        mesh.shape_keys.key_blocks[name].data.foreach_set("co", points)


def with_copy(state: MeshState, mesh: Any) -> MeshState:
    copy = bmesh.new()
    copy.from_mesh(mesh, face_normals=False, vertex_normals=False)
    attributes = {attribute.name: _read(attribute) for attribute in mesh.attributes}
    return replace(state, copy=copy, attributes=attributes, chosen=_chosen(mesh))


def _chosen(mesh: Any) -> tuple[Any, ...]:
    """Which attribute, colours and UV map are active, and which are rendered."""
    attributes, maps = mesh.attributes, mesh.uv_layers
    rendered = next((layer.name for layer in maps if layer.active_render), None)
    colors = attributes.active_color_name, attributes.default_color_name
    return (
        attributes.active and attributes.active.name,
        attributes.active_index,
        colors,
        maps.active_index,
        rendered,
    )


def _choose(mesh: Any, chosen: tuple[Any, ...]) -> None:
    active, index, colors, uv_index, rendered = chosen
    if chosen != _chosen(mesh):
        mesh.attributes.active_color_name, mesh.attributes.default_color_name = colors
        if rendered:
            mesh.uv_layers.active_index, mesh.uv_layers[rendered].active_render = uv_index, True
        if active:
            mesh.attributes.active = mesh.attributes[active]
        else:
            mesh.attributes.active_index = index


def has_vertex_groups(mesh: Any) -> bool:
    with object_of(mesh) as obj:
        return bool(obj.vertex_groups)


def _read(attribute: Any) -> _Attribute:
    items = attribute.data
    found = [prop for prop in items[0].bl_rna.properties if prop.type in _NUMBERS] if items else []
    if not found:
        return _Attribute(attribute.data_type, attribute.domain, None, np.empty(0))
    numbers: Any = np.empty(len(items) * max(found[0].array_length, 1), _NUMBERS[found[0].type])
    items.foreach_get(found[0].identifier, numbers)
    return _Attribute(attribute.data_type, attribute.domain, found[0].identifier, numbers)
