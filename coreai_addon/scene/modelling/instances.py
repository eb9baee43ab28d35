"""Makes an object's instances real."""

from typing import Any

import bpy
from bpy.types import Object
from mathutils import Matrix

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core import names_in_use
from ..core.edit import Edit
from ..objects import collections
from .merge import mesh_instances


def make_real(edit: Edit, obj: Object, stem: str) -> Steps[list[Object]]:
    """An object for each mesh that `obj` instances, with its modifiers applied. Like ones share a mesh."""
    edit.view_layer.update()
    graph: Any = edit.view_layer.depsgraph
    shown: Any = obj.evaluated_get(graph)
    count = sum(1 for _ in mesh_instances(graph, {obj}))
    if not count:
        raise ToolError(f"{quote(obj.name)} shows no instances. Separate it by loose parts.")
    if (
        obj.type == "MESH"
        and shown.data.polygons
        and (obj.show_instancer_for_render or not shown.is_instancer)
    ):
        raise ToolError(
            f"{quote(obj.name)} has faces of its own beside its instances. Join it, and separate by loose."
        )
    edit.budget.require_objects(count)
    meshes: dict[int, Any] = {}
    copies: list[tuple[Any, Matrix]] = []
    # An instance lasts only until the next is listed.
    for item in mesh_instances(graph, {obj}):
        if (key := item.object.data.as_pointer()) not in meshes:
            edit.budget.spend_faces(len(item.object.data.polygons), obj.name, "Use lighter copies.")
            meshes[key] = _mesh_of(item.object)
        copies.append((meshes[key], item.matrix_world.copy()))
    made, collection = [], collections.home_of(edit, obj)
    for number, (mesh, matrix) in enumerate(copies, 1):
        made.append(edit.new_object(names_in_use.for_helper(edit, stem, str(number)), mesh, collection))
        made[-1].matrix_basis = matrix
        yield None
    return made


def _mesh_of(instance: Any) -> Any:
    mesh = bpy.data.meshes.new_from_object(instance)
    # A slot's material may be the object's own.
    for place, slot in enumerate(instance.material_slots[: len(mesh.materials)]):
        mesh.materials[place] = slot.material and slot.material.original
    return mesh
