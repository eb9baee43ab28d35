"""Joining objects into one mesh."""

from collections.abc import Container, Sequence
from contextlib import suppress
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
from ..core import name_index
from ..core.edit import Edit
from ..core.view import SceneView
from ..modelling import modifiers
from ..objects import helper_objects, transforms
from ..objects.delete import delete
from .arguments import Targets
from .toolset import world_command

_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")


class Join(Targets):
    name: Name | None = Field(
        default=None, alias="targetName", description="The result. If it exists, it is joined too."
    )


@world_command.action(
    "join",
    group="mesh",
    hint="targetNames",
    lua={"join": ("name", "names")},
    sample={"targetName": "Chair", "targetNames": ["Table"]},
)
def join(arguments: Join, edit: Edit) -> Steps[str]:
    """Replace objects, and all under them, by one mesh with their materials. Modifiers are applied.

    Its origin, parent and collection are those of the first. Lights, cameras and hidden parts
    stay, as its children.
    """
    yield from edit.approve("Join", list(_replaced(edit, _members(arguments, edit))))
    members = _members(arguments, edit)
    doomed = _replaced(edit, members)
    parts, name = list(filter(_is_part, doomed)), arguments.name or members[0].name
    edit.leave_edit_mode(members)
    location, turn, _ = transforms.world_matrix(edit, members[0]).decompose()
    frame = Matrix.LocRotScale(location, turn, None)
    mesh = yield from _merged(edit, name, parts, frame)
    parent = members[0].parent
    while parent in doomed:
        parent = parent.parent
    collection = next(
        (held for held, scene in edit.relations.collections(members[0]) if scene in (None, edit.scene)), None
    )
    kept = [obj for obj in members if obj not in doomed and obj.parent in doomed]
    if any(obj.animation_data or obj.rigid_body for obj in doomed):
        edit.note("The parts' animation and physics are not carried over.")
    if any(obj.vertex_groups or (obj != members[0] and _custom_keys(obj)) for obj in doomed):
        edit.note("Vertex groups, and the custom properties of all but the first, are not carried over.")
    for obj in kept:
        transforms.reparent(edit, edit.touch(obj), None)
    pointers = [pointer for obj in doomed for pointer in _pointers_from_outside(edit, obj, doomed)]
    yield from delete(edit, list(doomed))
    joined = edit.new_object(name, mesh, collection)
    joined.matrix_basis = frame
    mesh.name = name
    _copy_custom(members[0], joined)
    for struct, attribute in pointers:
        if getattr(struct, attribute) is None:
            edit.journal.set(struct, attribute, joined)
    if pointers:
        edit.relations.pointers_changed()
    transforms.reparent(edit, joined, parent)
    for obj in kept:
        transforms.reparent(edit, obj, joined)
    return f"Joined {len(parts):,} parts into {quote(joined.name)}."


def _members(arguments: Join, edit: Edit) -> list[Object]:
    is_new = arguments.names and arguments.name and not name_index.find(edit.scene, arguments.name)
    roots = Targets(targetNames=arguments.names).found(edit) if is_new else arguments.found(edit)
    return list(dict.fromkeys(obj for root in roots for obj in edit.relations.family(root)))


def _replaced(view: SceneView, members: list[Object]) -> dict[Object, None]:
    """The members that the joined mesh takes the place of."""
    parts = dict.fromkeys(filter(_is_part, members))
    if not parts:
        raise ToolError("There is nothing with a surface to join. Name meshes in targetNames, or a group.")
    replaced = parts | dict.fromkeys(obj for obj in members if _is_scaffolding(view, obj, parts))
    for obj in replaced:
        if loss := _loss(obj):
            raise ToolError(
                f"Joining would lose the {loss} of {quote(obj.name)}. "
                "Leave it out, or keep the objects together by giving them one parent."
            )
    return replaced


def _is_part(obj: Object) -> bool:
    return obj.type in _SURFACES and not (
        obj.hide_render or obj.hide_viewport or helper_objects.is_helper(obj)
    )


def _is_scaffolding(view: SceneView, obj: Object, parts: Container[Object]) -> bool:
    """An empty that only groups, or a boolean's cutter that nothing else needs."""
    if obj.hide_render and obj.display_type == "WIRE":
        return not _pointers_from_outside(view, obj, parts)
    return obj.type == "EMPTY" and not obj.instance_collection


def _loss(obj: Object) -> str | None:
    if getattr(obj.data, "shape_keys", None):
        return "shape keys"
    if obj.vertex_groups and obj.find_armature():
        return "armature weights"
    return "asset mark" if obj.asset_data or (obj.data and obj.data.asset_data) else None


def _pointers_from_outside(view: SceneView, obj: Object, inside: Container[Object]) -> list[tuple[Any, str]]:
    return [
        (struct, attribute)
        for struct, attribute in view.relations.pointers(obj)
        if struct.id_data not in inside and not helper_objects.is_helper(struct.id_data)
    ]


def _custom_keys(obj: Any) -> list[str]:
    """The user's custom properties. Ours describe components, which are not carried over."""
    return [key for key, _ in obj.items() if not key.startswith(("coreai_", "cycles"))]


def _copy_custom(source: Any, joined: Any) -> None:
    for key in _custom_keys(source):
        joined[key] = source[key]
        with suppress(TypeError):  # A group of properties has no range or tooltip.
            joined.id_properties_ui(key).update_from(source.id_properties_ui(key))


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
            if len(whole.faces) + len(piece.polygons) > modifiers.MOST_FACES:
                raise ToolError(
                    f"A joined mesh has at most {modifiers.MOST_FACES:,} faces. Join fewer at a time."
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
    mesh = bpy.data.meshes.new(name)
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
