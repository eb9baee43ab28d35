"""Joining objects into one mesh."""

from collections.abc import Sequence
from typing import Any

import bmesh
import bpy
from bpy.types import Material, Mesh, Object
from mathutils import Matrix
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import quote
from .. import deletion, helpers, index, transforms
from ..edit import Edit
from ..modelling import stack
from ..targets import Targets
from ..toolset import world_command

_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")


class Join(Targets):
    name: Name = Field(alias="targetName", description="The result. If it exists, it is joined too.")


@world_command.action("join", hint="targetNames", lua={"join": ("name", "names")})
def join(arguments: Join, edit: Edit) -> Steps[str]:
    """Replace objects, and all under them, by one mesh with their materials. Modifiers are applied.

    Its origin, parent and collection are those of the first. Lights, cameras and hidden parts
    stay, as its children.
    """
    yield from edit.approve("Join", _members(arguments, edit))
    members = _members(arguments, edit)
    parts = [
        obj
        for obj in members
        if obj.type in _SURFACES and not (obj.hide_render or obj.hide_viewport) and not helpers.is_helper(obj)
    ]
    if not parts:
        raise ToolError("There is nothing with a surface to join. Name meshes in targetNames, or a group.")
    edit.leave_edit_mode(members)
    location, turn, _ = transforms.world_matrix(edit, members[0]).decompose()
    frame = Matrix.LocRotScale(location, turn, None)
    mesh = yield from _merged(edit, arguments.name, parts, frame)
    doomed = dict.fromkeys([*parts, *filter(_is_scaffolding, members)])
    parent = members[0].parent
    while parent in doomed:
        parent = parent.parent
    collection = next(
        (held for held, scene in edit.links.collections(members[0]) if scene in (None, edit.scene)), None
    )
    kept = [obj for obj in members if obj not in doomed and obj.parent in doomed]
    if any(obj.animation_data or obj.rigid_body for obj in doomed):
        edit.note("The parts' animation and physics are not carried over.")
    for obj in kept:
        transforms.reparent(edit, edit.touch(obj), None)
    yield from deletion.delete(edit, list(doomed))
    joined = edit.new_object(arguments.name, mesh, collection)
    joined.matrix_basis = frame
    mesh.name = arguments.name
    transforms.reparent(edit, joined, parent)
    for obj in kept:
        transforms.reparent(edit, obj, joined)
    return f"Joined {len(parts):,} parts into {quote(joined.name)}."


def _members(arguments: Join, edit: Edit) -> list[Object]:
    is_new = arguments.names and not index.find(edit.scene, arguments.name)
    roots = Targets(targetNames=arguments.names).found(edit) if is_new else arguments.found(edit)
    return list(dict.fromkeys(obj for root in roots for obj in edit.links.family(root)))


def _is_scaffolding(obj: Object) -> bool:
    """An empty that only groups, or a boolean's cutter."""
    return (obj.type == "EMPTY" and not obj.instance_collection) or (
        obj.hide_render and obj.display_type == "WIRE"
    )


def _merged(edit: Edit, name: str, parts: Sequence[Object], frame: Matrix) -> Steps[Mesh]:
    edit.view_layer.update()
    depsgraph = edit.view_layer.depsgraph
    assert depsgraph is not None
    whole = bmesh.new()
    slots: dict[Material | None, int] = {}
    normals: list[Any] = []
    custom = False
    for part in parts:
        evaluated = part.evaluated_get(depsgraph)
        piece = evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=depsgraph)
        try:
            if len(whole.faces) + len(piece.polygons) > stack.MOST_FACES:
                raise ToolError(
                    f"A joined mesh has at most {stack.MOST_FACES:,} faces. Join fewer at a time."
                )
            custom |= piece.has_custom_normals
            normals += _carry(piece, frame.inverted() @ evaluated.matrix_world)
            used = [held.material and held.material.original for held in evaluated.material_slots] or [None]
            places = [slots.setdefault(material, len(slots)) for material in used]
            for face in piece.polygons:
                face.material_index = places[min(face.material_index, len(places) - 1)]
            whole.from_mesh(piece)
        finally:
            evaluated.to_mesh_clear()
        yield None
    mesh = edit.journal.made(bpy.data.meshes.new(name))
    for material in slots if any(slots) else ():
        mesh.materials.append(material)
    whole.to_mesh(mesh)
    whole.free()
    if custom:
        mesh.normals_split_custom_set(normals)
    return mesh


def _carry(piece: Mesh, matrix: Matrix) -> list[Any]:
    """Transform `piece`, and give its corners' normals as they looked."""
    turn = matrix.to_3x3().inverted_safe().transposed()
    normals = [(turn @ corner.vector).normalized() for corner in piece.corner_normals]
    piece.transform(matrix)
    if piece.uv_layers.active:
        piece.uv_layers.active.name = "UVMap"
    if not matrix.is_negative:
        return normals
    # A mirrored part would be inside out. Flipping keeps each face's first corner and reverses the rest.
    order = [
        corner
        for face in piece.polygons
        for first, *rest in [face.loop_indices]
        for corner in (first, *rest[::-1])
    ]
    piece.flip_normals()
    return [normals[corner] for corner in order]
