"""Makes a blueprint's mesh, or finds the one that an equal item has."""

import hashlib
import math
import zlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh
from pydantic import BaseModel, ValidationError

from ...agent.steps import Steps
from ...tools.colors import parse_color
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..core.refs import alive
from ..shading import coordinates, materials, presets
from ..spatial import long_arrays
from .blueprint import Blueprint
from .parts import Finish
from .pieces import Array, Shading
from .values import Values

KEY = "coreai_kit_mesh"
VERSION = 1
MAIN = "main"
_SHARP = math.radians(50)


class Made(BaseModel):
    """How a mesh was when we made it."""

    version: int
    # Stands for the recipe and all its values.
    source: str
    fingerprint: int
    # For each slot: what it is for, and the tag of the material that it got.
    slots: list[tuple[str, str]]


def record(mesh: Any) -> Made | None:
    if KEY not in mesh:
        return None
    try:
        made = Made.model_validate_json(mesh[KEY])
    except ValidationError:
        return None
    return made if made and made.version <= VERSION else None


def is_as_made(mesh: Any) -> bool:
    made = record(mesh)
    return made is not None and not mesh.is_editmode and made.fingerprint == fingerprint(mesh)


def mesh_for(edit: Edit, blueprint: Blueprint, values: Values) -> Steps[Mesh]:
    main, *others = blueprint.finishes
    worn = [(yield from _main_material(edit, main, values))]
    for finish in others:
        worn.append((yield from _material(edit, finish)))
    described = repr((blueprint.inputs, values.color, values.material, edit.space.metre))
    source = hashlib.sha256((blueprint.recipe.code + described).encode(errors="replace")).hexdigest()[:20]
    for equal in filter(alive, reversed(edit.cached(_by_source).get(source, []))):
        if list(equal.materials) == worn and not has_freed_name(equal) and is_as_made(equal):
            return equal
    faces = sum(len(piece.sizes) for piece, _ in blueprint.pieces)
    edit.budget.spend_faces(faces, blueprint.recipe.key, 'Make fewer, or give detail "low".')
    mesh = bpy.data.meshes.new(blueprint.recipe.key.replace("_", " ").title())
    yield from _fill(mesh, blueprint, edit.space.metre)
    for material in worn:
        mesh.materials.append(material)
    roles = [MAIN, *(str(zlib.crc32(repr(finish).encode())) for finish in others)]
    slots = list(zip(roles, map(materials.tag, worn), strict=True))
    mesh[KEY] = Made(
        version=VERSION, source=source, fingerprint=fingerprint(mesh), slots=slots
    ).model_dump_json()
    edit.cached(_by_source).setdefault(source, []).append(mesh)
    return mesh


def _by_source(edit: Edit) -> dict[str, list[Mesh]]:
    found: dict[str, list[Mesh]] = {}
    for mesh in bpy.data.meshes:
        if not mesh.library and (made := record(mesh)):
            found.setdefault(made.source, []).append(mesh)
    return found


def _main_material(edit: Edit, finish: Finish, values: Values) -> Steps[Material]:
    color = parse_color(values.color) if values.color else None
    if values.material:
        return presets.resolve_in_steps(edit, values.material, presets.Finish(color))
    return _material(edit, finish.model_copy(update={"color": color, "name": None}) if color else finish)


def _material(edit: Edit, finish: Finish) -> Steps[Material]:
    wanted = presets.Finish(finish.color, finish.roughness, emission=finish.glow, size=finish.size)
    return presets.shared_in_steps(edit, finish.material, wanted, finish.name)


def _fill(mesh: Any, blueprint: Blueprint, metre: float) -> Steps[None]:
    pieces = [piece for piece, _ in blueprint.pieces]
    firsts = np.cumsum([0, *(len(piece.points) for piece in pieces[:-1])])
    points = np.concatenate([piece.points for piece in pieces]) * metre
    corners = np.concatenate([piece.corners + first for piece, first in zip(pieces, firsts, strict=True)])
    sizes, counts = np.concatenate([piece.sizes for piece in pieces]), [len(piece.sizes) for piece in pieces]
    uvs = np.concatenate([piece.uvs for piece in pieces])
    slots = {finish: slot for slot, finish in enumerate(blueprint.finishes)}
    mesh.vertices.add(len(points))
    mesh.loops.add(len(corners))
    mesh.polygons.add(len(sizes))
    _write(mesh, "position", "FLOAT_VECTOR", "POINT", points)
    _write(mesh, ".corner_vert", "INT", "CORNER", corners)
    mesh.polygons.foreach_set("loop_start", (np.cumsum(sizes) - sizes).astype(np.int32))
    mesh.update(calc_edges=True)
    yield None
    _write(
        mesh,
        "material_index",
        "INT",
        "FACE",
        np.repeat([slots[each] for _, each in blueprint.pieces], counts),
    )
    mesh.uv_layers.new(name="UVMap", do_init=False)
    _write(mesh, "UVMap", "FLOAT2", "CORNER", uvs)
    _write(mesh, coordinates.GRAIN, "FLOAT_VECTOR", "CORNER", np.c_[uvs * metre, np.ones(len(uvs))])
    yield None
    yield from _shade(mesh, np.repeat([int(piece.shading) for piece in pieces], counts), corners, sizes)


def _shade(mesh: Any, shading: Array, corners: Array, sizes: Array) -> Steps[None]:
    mesh.set_sharp_from_angle(angle=_SHARP)
    sharp = _read(mesh.attributes["sharp_edge"].data, "value", bool)
    edges = _read(mesh.attributes[".corner_edge"].data, "value", np.int32)
    sharp[edges[np.repeat(shading == Shading.SMOOTH, sizes)]] = False
    _write(mesh, "sharp_edge", "BOOLEAN", "EDGE", sharp)
    _write(mesh, "sharp_face", "BOOLEAN", "FACE", shading == Shading.FLAT)
    mesh.update()
    yield None
    # Normals are weighted by area, so that a flat side stays flat up to its rounded edge.
    plain = _read(mesh.corner_normals, "vector", np.float32, 3)
    _, fans = np.unique(corners * 8.0 + plain @ np.array((0.31, 0.53, 0.79)), return_inverse=True)
    yield None
    areas = _read(mesh.polygons, "area", np.float32).astype(float)[:, None]
    weighted = np.repeat(_read(mesh.polygon_normals, "vector", np.float32, 3) * areas, sizes, axis=0)
    sums = np.stack([np.bincount(fans, weighted[:, axis]) for axis in range(3)], axis=1)
    sums = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30)
    yield None
    # One tuple for each fan is far quicker for Blender to read than an array's rows.
    normals = yield from long_arrays.listed(sums)
    by_corner = []
    for rows in long_arrays.blocks(len(fans)):
        by_corner += [normals[fan] for fan in fans[rows].tolist()]
        yield None
    mesh.normals_split_custom_set(by_corner)
    yield None
    del by_corner
    yield None
    del normals
    yield None


def _write(mesh: Any, name: str, kind: str, domain: str, values: Array) -> None:
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
    dtype = {"INT": np.int32, "BOOLEAN": bool}.get(kind, np.float32)
    attribute.data.foreach_set("vector" if values.ndim > 1 else "value", values.astype(dtype).ravel())


def _read(items: Any, name: str, dtype: Any, width: int = 1) -> Array:
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def fingerprint(mesh: Any) -> int:
    """Changes with its shape, its UVs, which face has which slot, and anything that is added to it."""
    checked = {"position": 3, "UVMap": 2, ".corner_vert": 1, "material_index": 1}
    incidental = (".", "sharp_", "custom_normal", *checked)
    added = sorted(each.name for each in mesh.attributes if not each.name.startswith(incidental))
    total = zlib.crc32(repr((added, len(mesh.uv_layers), bool(mesh.shape_keys))).encode())
    for name, width in checked.items():
        if attribute := mesh.attributes.get(name):
            field, dtype = ("vector", np.float32) if width > 1 else ("value", np.int32)
            values = _read(attribute.data, field, dtype, width)
            total = zlib.crc32(values.tobytes(), total) if values.any() else total
    return total
