"""Makes the result of modifiers the mesh itself, with its shape keys."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Object

from ....agent.errors import ToolError
from ....tools.names import quote
from ...core.edit import Edit
from ...nodes.graph import Graph
from .. import true_scale
from ..modifiers import MOST_FACES
from . import access, arrays, seams, working

_OFFSETS = "coreai_key_{}"


def apply(edit: Edit, obj: Object, names: Collection[str]) -> None:
    """Write what the modifiers of these names make into the mesh. They stay on the object."""
    with _stand_in(edit, obj, names) as (stand_in, evaluate):
        shapes = []
        for key in _keys(obj)[1:]:
            arrays.write(stand_in.data.vertices, "co", arrays.vectors(key.data, "co"))
            shapes.append(arrays.vectors(evaluate().data.vertices, "co"))
        if shapes:
            arrays.write(stand_in.data.vertices, "co", arrays.vectors(_keys(obj)[0].data, "co"))
        with _result(obj, stand_in, evaluate()) as result:
            for key, shape in zip(_keys(obj)[1:], shapes, strict=True):
                if len(shape) != len(result.vertices):
                    raise ToolError(
                        f"The modifiers give the shape key {quote(key.name)} of {quote(obj.name)} other "
                        "vertices than the basis, so it would be lost. Leave them on; export applies them."
                    )
            if any(each.type == "BOOLEAN" and each.name in names for each in obj.modifiers):
                seams.sharpen(result, stand_in.data)
            _replace(edit, [obj], result, shapes)


def decimate(edit: Edit, sharers: Sequence[Object], triangles: int) -> None:
    """Shape keys and normals go through as attributes, which Blender blends as it does UVs and weights."""
    obj = sharers[0]
    with _stand_in(edit, obj, ()) as (stand_in, evaluate):
        mesh, keys = stand_in.data, _keys(obj)[1:]
        for number, key in enumerate(keys):
            offsets = arrays.vectors(key.data, "co") - arrays.vectors(mesh.vertices, "co")
            _attach(mesh, _OFFSETS.format(number), "POINT", offsets)
        if mesh.has_custom_normals:
            _attach(mesh, working.CORNER_NORMAL, "CORNER", arrays.vectors(mesh.corner_normals, "vector"))
        collapse = stand_in.modifiers.new("Decimate", "DECIMATE")
        collapse.ratio = triangles / access.triangles(mesh)
        reduced = evaluate()
        for _ in range(3):
            # Far above the count, there was nothing more to collapse.
            if not 0 < (excess := access.triangles(reduced.data) - triangles) <= max(triangles // 20, 12):
                break
            collapse.ratio -= (excess + 1) / access.triangles(mesh)
            reduced = evaluate()
        with _result(obj, stand_in, reduced) as result:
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


@contextmanager
def _stand_in(edit: Edit, obj: Any, names: Collection[str]) -> Iterator[tuple[Any, Callable[[], Any]]]:
    """A visible copy with only those modifiers and no shape keys, and a function that evaluates it."""
    copy, mesh = obj.copy(), access.copy_without_keys(obj.data)
    # In a scene of its own, so that Blender does not go over the whole of the user's for each object.
    scene: Any = bpy.data.scenes.new("Apply")
    made = [copy, mesh, scene]
    scene.frame_current, scene.render.fps = edit.scene.frame_current, edit.scene.render.fps
    scene.collection.objects.link(copy)
    try:
        copy.data, copy.hide_viewport = mesh, False
        copy.animation_data_clear()
        if keys := _keys(obj):
            arrays.write(mesh.vertices, "co", arrays.vectors(keys[0].data, "co"))
        for modifier in copy.modifiers:
            modifier.show_viewport = modifier.name in names or bool(names and true_scale.role(modifier))
        if any(each.type == "NODES" and each.name in names for each in copy.modifiers):
            made.append(_realiser())
            copy.modifiers.new("Realize", "NODES").node_group = made[-1]

        def evaluate() -> Any:
            mesh.update()
            scene.view_layers[0].update()
            return copy.evaluated_get(scene.view_layers[0].depsgraph)

        yield copy, evaluate
    finally:
        bpy.data.batch_remove(made)


def _realiser() -> Any:
    graph = Graph(bpy.data.node_groups.new("Realize", "GeometryNodeTree"))  # type: ignore[arg-type]
    realised = graph.add("GeometryNodeRealizeInstances", {0: graph.input("Geometry", "Geometry")})
    graph.output("Geometry", "Geometry", realised.outputs[0])
    return graph.tree


@contextmanager
def _result(obj: Object, stand_in: Any, evaluated: Any) -> Iterator[Any]:
    if not evaluated.data.vertices:
        raise ToolError(f"That would leave {quote(obj.name)} with no mesh at all. Look at its modifiers.")
    if (count := len(evaluated.data.polygons)) > MOST_FACES:
        raise ToolError(f"{quote(obj.name)} would have {count:,} faces, and the limit is {MOST_FACES:,}.")
    depsgraph = stand_in.users_scene[0].view_layers[0].depsgraph
    mesh = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph)
    try:
        yield mesh
    finally:
        bpy.data.meshes.remove(mesh)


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
    points = arrays.vectors(result.vertices, "co")
    for key, shape in zip(_keys(obj), [points, *shapes], strict=False):
        arrays.write(key.data, "co", shape)
    arrays.write(mesh.vertices, "co", points)
    working.restore_normals(mesh)
    mesh.update()
    if len(points) != before:
        access.note_renumbering(edit, obj)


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
