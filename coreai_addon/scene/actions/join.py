"""Joining objects into one mesh."""

from collections.abc import Collection, Container
from typing import Any

from bpy.types import Object
from mathutils import Matrix
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import quote, quote_all
from ..core import name_index
from ..core.edit import Edit
from ..core.view import SceneView
from ..modelling import sculpting
from ..modelling.merge import merge
from ..objects import collections, helper_objects, succession, transforms, uses
from ..objects.delete import release, require_gone, take_out
from .arguments import Targets
from .toolset import world_command

_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")
_ADVICE = "Leave it out, or keep the objects together by giving them one parent."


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

    Its origin, parent and collection are those of the first. What the parts instance on themselves
    is joined too. Lights, cameras, hidden parts and instances of collections stay, as its children.
    """
    yield from edit.approve("Join", list(_replaced(edit, _members(arguments, edit))))
    members = _members(arguments, edit)
    doomed = _replaced(edit, members)
    parts, name = list(filter(_is_part, doomed)), arguments.name or members[0].name
    edit.leave_edit_mode(members)
    origin = transforms.world_matrix(edit, members[0]).to_translation()
    frame = Matrix.LocRotScale(origin, transforms.world_rotation(edit, members[0]), None)
    mesh, instances = yield from merge(edit, name, parts, frame)
    parent = members[0].parent
    rider = members[0]
    while parent in doomed:
        rider, parent = parent, parent.parent
    bone = rider.parent_bone if rider.parent_type == "BONE" else ""
    homes = [held for held, _ in edit.relations.collections(members[0]) if held in _homes(edit)]
    kept = [obj for obj in members if obj not in doomed and obj.parent in doomed]
    _note_losses(edit, doomed, members[0], kept)
    spaces = {obj: transforms.parent_space(edit, obj) for obj in kept}
    used = {use.reference.target for use in uses.of(edit, doomed)}
    places = {obj: transforms.world_matrix(edit, obj) for obj in doomed if obj in used}
    gone = yield from take_out(edit, list(doomed))
    for obj in doomed:
        if obj.name == name:
            require_gone(obj, "Give the result a new name in targetName, and the parts in targetNames.")
    joined = edit.new_object(name, mesh, next(iter(homes), None))
    for home in homes[1:]:
        edit.link(joined, home)
    joined.matrix_basis = frame
    mesh.name = name
    succession.copy_look(members[0] if members[0] in parts else parts[0], joined)
    succession.copy_custom(members[0], joined, _custom_keys(members[0]))
    transforms.reparent(edit, joined, parent, bone=bone)
    for obj in kept:
        transforms.reparent(edit, edit.touch(obj), joined, space=spaces[obj])
    places = {obj: places.get(obj, frame) for obj in gone}
    succession.hand_over(edit, places, joined, _ADVICE)
    yield from release(edit, gone)
    also = f" and {instances:,} instances" if instances else ""
    return f"Joined {len(parts):,} parts{also} into {quote(joined.name)}."


def _homes(view: SceneView) -> set[Any]:
    """Without the rigid body world's collection, which would make a body of the result."""
    world = view.scene.rigidbody_world
    return view.cached(collections.editable) - {world and world.collection}


def _note_losses(view: SceneView, doomed: Collection[Object], first: Object, kept: list[Object]) -> None:
    if any(obj.animation_data or obj.rigid_body for obj in doomed):
        view.note("The parts' animation and physics are not carried over.")
    if any(obj.constraints or obj.particle_systems for obj in doomed):
        view.note("The parts' constraints and particle systems are not carried over.")
    if any(obj.vertex_groups or (obj != first and _custom_keys(obj)) for obj in doomed):
        view.note("Vertex groups, and the custom properties of all but the first, are not carried over.")
    holders = {held for obj in doomed for held, _ in view.relations.collections(obj)}
    if instances := [obj.name for obj in view.scene.objects if _shows_any(obj, holders)]:
        view.note(
            f"These are instances of a collection of the parts, and change too: {quote_all(instances)}."
        )
    if shown := [obj.name for obj in kept if obj.instance_collection]:
        view.note(f"Instances of collections stay as they are, as its children: {quote_all(shown)}.")


def _shows_any(obj: Object, collections: set[Any]) -> bool:
    shown = obj.instance_collection
    return shown is not None and not collections.isdisjoint([shown, *shown.children_recursive])


def _members(arguments: Join, edit: Edit) -> list[Object]:
    is_new = arguments.names and arguments.name and not name_index.find(edit.scene, arguments.name)
    roots = Targets(targetNames=arguments.names).found(edit) if is_new else arguments.found(edit)
    members = dict.fromkeys(obj for root in roots for obj in edit.relations.family(root))
    # A child may be in another scene only.
    return [obj for obj in members if edit.held(obj.name) or name_index.find(edit.scene, obj.name) == obj]


def _replaced(view: SceneView, members: list[Object]) -> dict[Object, None]:
    """The members that the joined mesh takes the place of."""
    parts = dict.fromkeys(filter(_is_part, members))
    if not parts:
        raise ToolError("There is nothing with a surface to join. Name meshes in targetNames, or a group.")
    replaced = parts | dict.fromkeys(obj for obj in members if _is_scaffolding(view, obj, parts))
    for obj in parts:
        sculpting.require_shown(obj)
    for obj in replaced:
        if loss := _loss(obj):
            raise ToolError(f"Joining would lose the {loss} of {quote(obj.name)}. {_ADVICE}")
    return replaced


def _is_part(obj: Object) -> bool:
    return obj.type in _SURFACES and not (
        obj.hide_render or obj.hide_viewport or helper_objects.is_helper(obj)
    )


def _is_scaffolding(view: SceneView, obj: Object, parts: Container[Object]) -> bool:
    """An empty that only groups, or a boolean's cutter, if nothing else needs it."""
    is_cutter = obj.hide_render and obj.display_type == "WIRE"
    is_empty = obj.type == "EMPTY" and not obj.instance_collection
    return (is_cutter or is_empty) and all(use.owner in parts for use in uses.of(view, [obj]))


def _loss(obj: Object) -> str | None:
    if getattr(obj.data, "shape_keys", None):
        return "shape keys"
    if obj.vertex_groups and obj.find_armature():
        return "armature weights"
    return "asset mark" if obj.asset_data or (obj.data and obj.data.asset_data) else None


def _custom_keys(obj: Any) -> list[str]:
    """The user's custom properties. Ours describe components, which are not carried over."""
    return [key for key, _ in obj.items() if not key.startswith(("coreai_", "cycles"))]
