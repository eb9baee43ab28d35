"""Making meshes and props go with an armature's bones."""

from typing import Any, Literal

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps, at_once
from ...tools.arguments import Name
from ...tools.names import quote, quote_all
from .. import background
from ..animation import warnings
from ..core.edit import Edit
from ..modelling.editing import access
from ..modelling.editing.selection import Selection
from ..objects import hierarchy, matrices, transforms
from ..rigging import bones, dependencies, skin, tips, vertices, weights
from ..rigging.dependencies import Node
from ..spatial import contact
from ..spatial.reader import Reader, is_scenery
from .arguments import Targeted, Targets, families, mention
from .keyframe import note_simulated
from .toolset import world_command

# Vertices times bones. Automatic weights for this many take about a fifth of a second.
_QUICK = 50_000
_MOST_VERTICES = 500_000
_MOST_SECONDS = 300
_ALONG = {"head": 0, "middle": 0.5, "tail": 1}


class Bind(Targets):
    reference: Name = Field(description="The armature.")
    weights: Literal["automatic", "rigid"] = Field(
        default="automatic",
        description="automatic bends smoothly, like skin. rigid gives each loose part to its nearest bone.",
    )
    bone: Name | None = Field(default=None, description=f"Use only these bones. {bones.MEANING}")
    select: Selection | None = Field(
        default=None, description="Weight only these vertices, chosen as in edit_mesh. The rest keep theirs."
    )


@world_command.action(
    "bind",
    group="rig",
    measures=True,
    hint="targetNames, reference",
    lua={"bind": ("names", "reference")},
    sample={"targetName": "Chair", "reference": "Table", "weights": "automatic"},
)
def bind(arguments: Bind, edit: Edit) -> Steps[str]:
    """Skin meshes to an armature: weight them, so that its bones move them.

    A group is bound with all its parts. Each mesh gets vertex groups and an Armature modifier, and is
    weighted to the bones as they stand at rest.
    """
    rig = bones.armature_of(edit, edit.find(arguments.reference, "reference"))
    roots = [obj for obj in arguments.found(edit) if obj != rig]
    members = dict.fromkeys((yield from families(edit, roots)))
    parts = [obj for obj in members if obj in roots or (is_scenery(obj) and not _rides_on(obj, rig))]
    meshes: list[Any] = [obj for obj in parts if obj.type == "MESH"]
    if not meshes:
        raise ToolError("Name meshes in targetNames. Anything else goes on a bone with attach.")
    if (count := sum(len(obj.data.vertices) for obj in meshes)) > _MOST_VERTICES:
        raise ToolError(
            f"That is {count:,} vertices, and the limit is {_MOST_VERTICES:,}. Decimate it first."
        )
    weighted = [obj for obj in meshes if skin.has_weights(obj, rig) or skin.modifier_of(obj)]
    yield from edit.approve("Replace the skin weights of", weighted)
    with access.object_mode(edit, [*meshes, rig]):
        names = _deforming(arguments, edit, rig)
        if len(names) > 1 or not arguments.bone:
            weights.require_bones_near(edit, meshes, rig, names)
    found = yield from _weights(arguments, edit, meshes, rig, names)
    with access.object_mode(edit, [*meshes, rig]):
        changed = [_skin(arguments, edit, obj, rig, own) for obj, own in zip(meshes, found, strict=True)]
        _carry(edit, roots, meshes, rig)
    if not any(changed):
        return f"Nothing changed: {mention(meshes)} had those weights already."
    used = {name for own in found for shares in own for name in shares}
    _note_faults(arguments, edit, rig, parts, [name for name in names if name not in used])
    return f"Bound {mention(meshes)} to {quote(rig.name)}, by the bones {quote_all(sorted(used), 12)}."


def _rides_on(obj: Object, rig: Object) -> bool:
    return any(each.parent == rig and each.parent_type == "BONE" for each in [obj, *hierarchy.ancestors(obj)])


def _deforming(arguments: Bind, edit: Edit, rig: Any) -> list[str]:
    given = bones.names(rig, arguments.bone) if arguments.bone else rig.data.bones.keys()
    if not (names := [name for name in given if rig.data.bones[name].use_deform]):
        raise ToolError(
            f"Nothing can be weighted to {quote_all(given) or quote(rig.name)}: no bone there deforms. "
            "Use armature to add one, or to set a bone's deform."
        )
    return names


def _weights(
    arguments: Bind, edit: Edit, meshes: list[Any], rig: Any, names: list[str]
) -> Steps[list[weights.Weights]]:
    if arguments.weights == "rigid" or len(names) == 1:
        return [weights.rigid(edit, obj, rig, names) for obj in meshes]
    request = weights.Automatic(meshes=[obj.name for obj in meshes], rig=rig.name, bones=names)
    if sum(len(obj.data.vertices) for obj in meshes) * len(names) <= _QUICK:
        with access.object_mode(edit, [*meshes, rig]):
            return weights.automatic(request, edit)
    found: list[weights.Weights] = yield from background.run(
        edit, weights.automatic, request, doing="Weighting", seconds=_MOST_SECONDS
    )
    return found


def _skin(arguments: Bind, edit: Edit, obj: Any, rig: Any, found: weights.Weights) -> bool:
    if len(found) != len(obj.data.vertices):
        raise ToolError(f"The user changed {quote(obj.name)} meanwhile. Bind it again.")
    chosen = vertices.chosen(edit, obj, arguments.select) if arguments.select else range(len(found))
    old = skin.modifier_of(obj)
    names, was_bound = set(rig.data.bones.keys()), old and old.object == rig
    before = was_bound and skin.read(obj, names)
    if before and arguments.bone and arguments.select:
        kept = {name for shares in found for name in shares}
        if lost := sorted({name for vertex in chosen for name in before[vertex]} - kept):
            edit.note(
                f"Those vertices no longer follow {quote_all(lost)}. Name those bones too if they are to. "
                "armature's split cuts a bone and keeps its neighbours' weights."
            )
    edit.own_data(edit.touch(obj))
    skin.write(obj, {vertex: found[vertex] for vertex in chosen}, names)
    skin.deform_by(edit, obj, rig)
    return not was_bound or before != skin.read(obj, names)


def _carry(edit: Edit, roots: list[Object], meshes: list[Object], rig: Object) -> None:
    """Under the armature, so that moving it moves them. One on a bone would be moved twice."""
    for obj in hierarchy.topmost(roots):
        if _rides_on(obj, rig):
            transforms.reparent(edit, edit.touch(obj), None)
        if not (hierarchy.is_within(edit, obj, rig) or hierarchy.is_within(edit, rig, obj)):
            transforms.reparent(edit, edit.touch(obj), rig)
    for obj in meshes:
        if obj.parent_type == "ARMATURE":
            edit.journal.set(obj, "parent_type", "OBJECT")


def _note_faults(arguments: Bind, edit: Edit, rig: Any, parts: list[Object], idle: list[str]) -> None:
    if others := [obj.name for obj in parts if obj.type not in ("MESH", "EMPTY", "ARMATURE")]:
        edit.note(f"These are no meshes, and need attach to go with a bone: {quote_all(others)}.")
    if idle and arguments.weights == "automatic" and not arguments.select:
        edit.note(f"These bones got no vertices: {quote_all(idle)}. A mesh bends only where it has some.")
    if any(bone.matrix_basis != Matrix.Identity(4) for bone in rig.pose.bones):
        edit.note("The armature is posed, so the meshes have moved from where they stood into that pose.")


class Attach(Targeted):
    reference: Name = Field(description="The armature, or the character.")
    bone: Name = Field(description='A bone, or "selected" for the one that the user has selected.')
    at: Literal["head", "middle", "tail", "top"] | None = Field(
        default=None,
        description="Move its origin to that point of the bone. top stands it on the character's surface "
        "above the bone, as a hat or a saddle. Default: it stays where it is.",
    )
    align: bool = Field(default=False, description="Turn it so that its up points along the bone.")


@world_command.action(
    "attach",
    group="rig",
    measures=True,
    sample={"targetName": "Chair", "reference": "Table", "bone": "Hand", "at": "middle"},
)
def attach(arguments: Attach, edit: Edit) -> str:
    """Put a prop, such as a sword or a hat, on a character's bone, so that it goes with that bone.

    It keeps its size. To take it off, change its parent to "none".
    """
    obj, rig = (
        edit.target(arguments.name),
        bones.armature_of(edit, edit.find(arguments.reference, "reference")),
    )
    with access.object_mode(edit, [rig] if rig.mode == "EDIT" else []):
        bone = bones.one(rig, arguments.bone)
        dependencies.require_no_loop([Node(obj)], Node(rig, bone.name))
        if obj.find_armature() == rig and obj.parent_type != "BONE":
            raise ToolError(f"{quote(obj.name)} is bound to {quote(rig.name)}. Use bind with that bone.")
        was, before = (obj.parent, obj.parent_type, obj.parent_bone), transforms.world_matrix(edit, obj)
        transforms.reparent(edit, obj, rig, bone=bone.name)
        world, tip = transforms.world_matrix(edit, rig) @ matrices.bone_matrix(edit, bone), tips.of(bone)
        head, tail = world.translation, world @ tip
        if arguments.align:
            upright = Vector((0, 0, 1)).rotation_difference(tip)
            transforms.set_world_rotation(edit, obj, world.to_quaternion() @ upright)
        if arguments.at == "top":
            _stand_on_top(edit, obj, bone, head.lerp(tail, 0.5))
        elif arguments.at:
            transforms.move_by(edit, obj, head.lerp(tail, _ALONG[arguments.at]) - before.translation)
        place = f"the bone {quote(bone.name)} of {quote(rig.name)}"
        if was == (rig, "BONE", bone.name) and np.allclose(
            np.array(before), np.array(transforms.world_matrix(edit, obj)), atol=1e-5
        ):
            return f"Nothing changed: {quote(obj.name)} was on {place} already."
    if arguments.at or arguments.align:
        warnings.note_animated(edit, obj, "location", "rotation")
    # Not in a script, where updating the scene for each of many parts would take too long.
    if not (arguments.at or edit.in_script):
        _note_distance(edit, obj, head, tail)
    note_simulated(edit, obj)
    spot = edit.space.point_out(transforms.world_matrix(edit, obj).to_translation())
    return f"{quote(obj.name)} is on {place}{f', at {spot}' if arguments.at else ''}."


def _stand_on_top(edit: Edit, obj: Object, bone: Any, spot: Vector) -> None:
    """Above the middle of the skin that goes with the bone, or else above `spot`."""
    edit.view_layer.update()
    rig, reader, own = bone.id_data, Reader(edit), set(edit.relations.family(obj))
    bound: list[Any] = [
        each for each in edit.scene.objects if each.type == "MESH" and each.find_armature() == rig
    ]
    posing = rig.matrix_world @ bone.matrix @ (rig.matrix_world @ bone.bone.matrix_local).inverted_safe()
    carried = [
        posing @ each.matrix_world @ vertex.co
        for each in bound
        for vertex, weights in zip(each.data.vertices, skin.read(each, [bone.name]), strict=True)
        if weights.get(bone.name, 0) > 0.5
    ]
    spot = Vector(np.mean(carried, axis=0)) if carried else spot
    shapes = (reader.own(each) for each in {*bound, *edit.relations.family(rig)} - own if is_scenery(each))
    hits = [hit for shape in shapes if shape and (hit := at_once(contact.top(shape, spot.x, spot.y)))]
    if not hits:
        raise ToolError("The character has no surface above that bone. Give another at.")
    prop = reader.whole(obj)
    base = Vector((*prop.center[:2], prop.low[2]))
    transforms.move_by(edit, obj, Vector((spot.x, spot.y, max(hit.height for hit in hits))) - base)


def _note_distance(edit: Edit, obj: Object, head: Vector, tail: Vector) -> None:
    shape = Reader(edit).whole(obj)
    gap = min(np.linalg.norm(end - np.clip(end, shape.low, shape.high)) for end in np.array([head, tail]))
    if gap > max(shape.span, (tail - head).length):
        edit.note(
            f'It stayed where it was, {gap / edit.space.metre:.2f} m from the bone. at "middle" moves it.'
        )
