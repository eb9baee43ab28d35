"""Moving, turning, scaling and parenting."""

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ..animation import warnings
from ..core.edit import Edit
from ..core.space import Point
from ..core.view import SceneView
from ..modelling import modifiers
from ..objects import transforms
from ..objects.hierarchy import topmost
from ..objects.transforms import NOTHING, Pose
from ..rigging import dependencies
from .arguments import Matched, Posed, Targeted, mention
from .toolset import scene_tool, world_command


class Change(Posed, Matched):
    pass


@world_command.action(
    "change",
    group="transform",
    works_unlinked=lambda arguments, edit: True,
    common=True,
    hint='targetName, any transform fields, stringValue?: parent or "none"',
    examples={"Move Post up to z 2": {"targetName": "Post", "z": 2}},
    sample={"targetName": "Chair", "stringValue": "Table", "x": 1, "fz": 30, "scaleY": 2},
)
def change(arguments: Change, edit: Edit) -> Steps[str]:
    """Move, turn, scale or reparent an object. Only the given fields change.

    A new parent leaves the object where it is, and the other fields are applied after that. With
    Unity's axes it keeps its local numbers instead, unless `worldPositionStays` is set.
    """
    objects = arguments.found(edit)
    pose, world = arguments.pose, arguments.world_position_stays
    parent = edit.find(arguments.parent, "parent") if arguments.parent and not arguments.detaches else None
    if not arguments.parent and pose == Pose():
        raise ToolError("Nothing to change. Give x, y, z, fx, fy, fz, a scale, or a parent in stringValue.")
    if len(objects) > 1:
        objects = topmost([obj for obj in objects if obj != parent])
    for obj in objects:
        edit.touch(obj)
        if arguments.parent:
            transforms.reparent(edit, obj, parent, stay=world or not edit.space.unity)
        if parent and _may_lead(edit, obj):
            dependencies.require_no_loop([dependencies.Node(obj)], dependencies.Node(parent))
        if arguments.detaches:
            warnings.note_animated(edit, obj, "location", "rotation", "scale")
        apply_pose(edit, obj, pose, world)
        if len(objects) > 1:
            yield None
    return f"Changed {mention(objects)}."


def _may_lead(edit: Edit, obj: Object) -> bool:
    """Asked first, since to look for a loop at each link of a long chain would be quadratic."""
    return not edit.journal.is_fresh(obj) and bool(edit.relations.users(obj))


class SetTransform(Targeted):
    position: Point = Field(default=Point(), description="In world space.")
    rotation: Point = Field(default=Point(), description="Degrees, in world space.")
    scale: Point = Field(default=Point(), description="The object's own scale.")


@scene_tool.action(
    "set_transform",
    group="transform",
    common=True,
    hint="targetName, position?, rotation?, scale?",
    sample={"targetName": "Chair", "position": {"z": 2}, "rotation": {"z": 90}},
)
def set_transform(arguments: SetTransform, edit: Edit) -> JsonObject:
    """Set an object's world position, world rotation and own scale. Only the given parts change."""
    obj = edit.target(arguments.name)
    if arguments.position.parts == arguments.rotation.parts == arguments.scale.parts == NOTHING:
        raise ToolError('Nothing to set. Give position, rotation or scale, like {"x": 1, "y": 0, "z": 2}.')
    apply_pose(edit, obj, Pose(arguments.position.parts, arguments.rotation.parts), world=True)
    apply_pose(edit, obj, Pose(scale=arguments.scale.parts), world=False)
    return get_transform(arguments, edit)


@scene_tool.action(
    "get_transform", group="transform", reads=True, common=True, sample={"targetName": "Chair"}
)
def get_transform(arguments: Targeted, view: SceneView) -> JsonObject:
    """An object's world position, world rotation and own scale, and its local ones under a parent."""
    obj, space = view.find(arguments.name), view.space
    view.update_if_driven(obj)
    own_rotation = space.rotation_out(transforms.local_rotation(obj))
    plain = not (obj.parent or obj.constraints or obj.rigid_body)
    vectors = {
        "position": space.point_out(transforms.world_matrix(view, obj).to_translation()),
        "rotation": own_rotation if plain else space.rotation_out(transforms.world_rotation(view, obj)),
        "scale": space.scale_out(transforms.local_scale(obj)),
    }
    if obj.parent:
        vectors["localPosition"] = space.point_out(transforms.local_position(obj))
        vectors["localRotation"] = own_rotation
    described = {key: dict(zip("xyz", vector, strict=True)) for key, vector in vectors.items()}
    return {"name": obj.name, "parent": obj.parent.name if obj.parent else None, **described}


def apply_pose(edit: Edit, obj: Object, pose: Pose, world: bool) -> None:
    (transforms.apply_world if world else transforms.apply_local)(edit, obj, pose)
    if pose.scale != NOTHING and obj.modifiers:
        # An array's step stays in metres, so larger copies may overlap.
        modifiers.require_quick_booleans(edit, obj)
    parts = {"location": pose.position, "rotation": pose.rotation, "scale": pose.scale}
    if changed := [name for name, part in parts.items() if part != NOTHING]:
        warnings.note_animated(edit, obj, *changed)
        warnings.note_constrained(edit, obj)
