"""Makes the result of modifiers the mesh itself, with its shape keys."""

import hashlib
from collections.abc import Collection, Sequence
from typing import Any

import bmesh
import numpy as np
from bpy.types import Object

from ....agent.errors import ToolError
from ....agent.steps import Steps
from ....tools.names import quote, quote_all
from ...core.checkpoints import checkpoint
from ...core.edit import Edit
from .. import sculpting
from ..modifier_kinds import DEFORMING
from . import access, arrays, evaluating, seams, working

_OFFSETS = "coreai_key_{}"
# In all shape keys together. That is 240 MB, and each key takes an evaluation.
_MOST_KEY_VERTICES = 20_000_000
_KEY_VERTICES_A_STEP = 200_000


def key_shapes(edit: Edit, obj: Object, names: Collection[str]) -> Steps[list[Any]]:
    """What the modifiers of these names make of each shape key after the first, for `apply`."""
    _require_sculpt_kept(obj, names)
    shapes: list[Any] = []
    if (count := len(_keys(obj)) - 1) < 1:
        return shapes
    with access.object_mode(edit, [obj]), evaluating.of_modifiers(edit, obj, names) as evaluation:
        before, vertices = _fingerprint(obj), len(evaluation.shown().data.vertices)
    if count * vertices > _MOST_KEY_VERTICES:
        raise ToolError(
            f"Each of the {count:,} shape keys of {quote(obj.name)} would have {vertices:,} vertices, and "
            f"the limit in all is {_MOST_KEY_VERTICES:,}. Use fewer levels, or leave the modifiers on."
        )
    # Making a stand-in costs about as much as one key does.
    at_once = max(_KEY_VERTICES_A_STEP // max(vertices, 1), 2)
    while True:
        yield f"Applying modifiers: shape key {len(shapes) + 1} of {count}"
        with access.object_mode(edit, [obj]):
            if _fingerprint(obj) != before:
                raise ToolError(f"The user changed {quote(obj.name)} meanwhile. Apply its modifiers again.")
            with evaluating.of_modifiers(edit, obj, names) as evaluation:
                for key in _keys(obj)[len(shapes) + 1 :][:at_once]:
                    shapes.append(evaluation.shape(arrays.vectors(key.data, "co")))
                    _require_same_vertices(obj, key, len(shapes[-1]), vertices)
        if len(shapes) == count:
            return shapes


def apply(edit: Edit, obj: Any, names: Collection[str], shapes: list[Any]) -> None:
    """Write what the modifiers of these names make into the mesh. They stay on the object."""
    with evaluating.of_modifiers(edit, obj, names) as evaluation, evaluation.result() as result:
        for key, shape in zip(_keys(obj)[1:], shapes, strict=True):
            _require_same_vertices(obj, key, len(shape), len(result.vertices))
        if any(each.type == "BOOLEAN" and each.name in names for each in obj.modifiers):
            seams.sharpen(result, evaluation.obj.data)
        if sculpting.multires(obj):
            _move(access.own_mesh(edit, [obj]), arrays.vectors(result.vertices, "co"), shapes)
        else:
            _replace(edit, [obj], result, shapes)


def _require_sculpt_kept(obj: Object, names: Collection[str]) -> None:
    """A sculpt follows the vertices under it, so what only moves those can be applied."""
    if multires := sculpting.multires(obj):
        under = obj.modifiers[: obj.modifiers.find(multires.name)]
        harmless = {each.name for each in under if each.type in DEFORMING}
        if others := [name for name in names if name not in harmless]:
            sculpting.require_none(obj, f"Applying {quote_all(others)}")


def _require_same_vertices(obj: Object, key: Any, count: int, of_basis: int) -> None:
    if count != of_basis:
        raise ToolError(
            f"The modifiers give the shape key {quote(key.name)} of {quote(obj.name)} other "
            "vertices than the basis, so it would be lost. Leave them on; export applies them."
        )


def _fingerprint(obj: Any) -> Any:
    digest = hashlib.sha256(arrays.builtin(obj.data, ".corner_vert"))
    for key in _keys(obj):
        digest.update(arrays.vectors(key.data, "co").tobytes())
    return digest.digest(), checkpoint.read(obj, "modifiers")


def decimate(edit: Edit, sharers: Sequence[Object], triangles: int) -> None:
    """Shape keys and normals go through as attributes, which Blender blends as it does UVs and weights."""
    obj = sharers[0]
    with evaluating.stand_in(edit, obj, ()) as evaluation:
        mesh, keys = evaluation.obj.data, _keys(obj)[1:]
        for number, key in enumerate(keys):
            offsets = arrays.vectors(key.data, "co") - arrays.vectors(mesh.vertices, "co")
            _attach(mesh, _OFFSETS.format(number), "POINT", offsets)
        if mesh.has_custom_normals:
            _attach(mesh, working.CORNER_NORMAL, "CORNER", arrays.vectors(mesh.corner_normals, "vector"))
        collapse = evaluation.obj.modifiers.new("Decimate", "DECIMATE")
        collapse.ratio = triangles / access.triangles(mesh)
        reduced = evaluation.shown()
        for _ in range(3):
            # Far above the count, there was nothing more to collapse.
            if not 0 < (excess := access.triangles(reduced.data) - triangles) <= max(triangles // 20, 12):
                break
            collapse.ratio -= (excess + 1) / access.triangles(mesh)
            reduced = evaluation.shown()
        with evaluation.result() as result:
            # A collapse flattens thin parts into triangles that lie back to back, which is no valid mesh.
            result.validate(clean_customdata=False)
            shapes = []
            for number in range(len(keys)):
                kept = result.attributes[_OFFSETS.format(number)]
                shapes.append(arrays.vectors(result.vertices, "co") + arrays.vectors(kept.data, "vector"))
                result.attributes.remove(kept)
            _replace(edit, sharers, result, shapes)


def _keys(obj: Any) -> list[Any]:
    return obj.data.shape_keys.key_blocks[:] if obj.data.shape_keys else []


def _attach(mesh: Any, name: str, domain: str, values: Any) -> None:
    arrays.write(mesh.attributes.new(name, "FLOAT_VECTOR", domain).data, "vector", values)


def _replace(edit: Edit, sharers: Sequence[Object], result: Any, shapes: list[Any]) -> None:
    """In place, so that the mesh and its shape keys keep their identity, animation and drivers."""
    obj, mesh = sharers[0], access.own_mesh(edit, sharers)
    before = len(mesh.vertices)
    _adopt_materials(obj, result)
    bm = bmesh.new()
    try:
        bm.from_mesh(result)
        bm.to_mesh(mesh)
    finally:
        bm.free()
    _move(mesh, arrays.vectors(result.vertices, "co"), shapes)
    if len(mesh.vertices) != before:
        access.note_renumbering(edit, obj)


def _move(mesh: Any, points: Any, shapes: list[Any]) -> None:
    keys = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    for key, shape in zip(keys, [points, *shapes], strict=False):
        arrays.write(key.data, "co", shape)
    arrays.write(mesh.vertices, "co", points)
    working.restore_normals(mesh)
    mesh.update()


def _adopt_materials(obj: Any, result: Any) -> None:
    """A boolean or a node group may bring materials of its own, and in another order."""
    shown = [slot.material for slot in obj.material_slots]
    places = []
    for slot, material in enumerate(result.materials):
        if slot < len(shown) and material in (shown[slot], obj.data.materials[slot]):
            places.append(slot)
            continue
        if material is None and obj.material_slots:
            # A cutter with no material. The faces that it leaves look like the rest.
            places.append(0)
            continue
        if material not in shown:
            shown.append(material)
            obj.data.materials.append(material)
        places.append(shown.index(material))
    if places:
        slots = arrays.scalars(result.polygons, "material_index").clip(0, len(places) - 1)
        result.polygons.foreach_set("material_index", np.array(places, np.int32)[slots])
