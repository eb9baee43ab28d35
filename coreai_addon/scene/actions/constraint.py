"""Constraints, on objects and on bones."""

from itertools import product
from typing import Any

import numpy as np
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import fold, quote, quote_all
from ..core import rna
from ..core.checkpoints import fields
from ..core.edit import Edit
from ..modelling.editing import access
from ..physics import bodies
from ..rigging import bones, constraints
from ..rigging.dependencies import Node
from .arguments import Targeted
from .toolset import world_command


class Constrain(Targeted):
    kind: Name = Field(
        description="Any of Blender's types, such as track_to, damped_track, copy_location, copy_rotation, "
        "child_of, limit_rotation, limit_distance, floor, shrinkwrap, stretch_to or ik."
    )
    reference: Name | None = Field(default=None, description="The object that it follows.")
    reference_bone: Name | None = Field(
        default=None, description="A bone of the reference, or without one of the same armature."
    )
    bone: Name | None = Field(default=None, description=f"Constrain a bone of the target. {bones.MEANING}")
    look: bool = Field(default=False, description="A head or an eye tracks with its front, not its tip.")
    properties: rna.Properties = Field(
        default={},
        description='Blender\'s settings in metres and degrees, like `{"influence": 0.5, "use_z": false}`.',
    )
    constraint_name: Name | None = Field(default=None, description="Tells several of one kind apart.")
    remove: bool = Field(default=False, description="Take the constraint off.")


@world_command.action(
    "constraint",
    group="relation",
    measures=True,
    lua={"constraint": ("name", "kind")},
    sample={"targetName": "Chair", "kind": "track_to", "reference": "Table"},
)
def constraint(arguments: Constrain, edit: Edit) -> Steps[str]:
    """Make an object or a bone keep tracking, copying or following another, or keep within limits.

    A second call of the same kind changes that constraint. Tracking aims a camera's or a light's lens, a
    bone's tip, or another object's front. child_of leaves the object where it is. ik takes two bones unless
    `chain_count` is set.
    """
    obj: Any = edit.find(arguments.name)
    kind = constraints.type_named(arguments.kind)
    if arguments.bone:
        obj = bones.armature_of(edit, obj)
    names = bones.names(obj, arguments.bone) if arguments.bone else []
    what = f"the bone{'s' * (len(names) > 1)} {quote_all(names, 4)}" if names else quote(obj.name)
    # A bone that was added in Edit Mode has no pose yet.
    present = [obj.pose.bones[name] for name in names if name in obj.pose.bones] if names else [obj]
    if any(constraints.find(owner, kind, arguments.constraint_name) for owner in present):
        verb = "Remove" if arguments.remove else "Change"
        yield from edit.approve(f"{verb} the {kind} constraint of{f' {what} in' if names else ''}", [obj])
    with access.object_mode(edit, [obj] if obj.mode == "EDIT" and names else []):
        edit.touch(obj)
        owners = [obj.pose.bones[name] for name in names] or [obj]
        if arguments.remove:
            _remove(arguments, edit, owners, kind)
            return f"Removed the {kind} constraint of {what}."
        before = _places(edit, obj)
        made = [_set_up(arguments, edit, owner, kind) for owner in owners]
        if not any(changed for _, changed in made):
            return f"Nothing changed: {what} had that {kind} constraint already."
        _note_effect(edit, obj, [each for each, _ in made], before)
    return f"The {kind} constraint {quote(made[0][0].name)} is on {what}."


def _set_up(arguments: Constrain, edit: Edit, owner: Any, kind: str) -> tuple[Any, bool]:
    """The constraint, and whether it is new or has changed."""
    found = constraints.find(owner, kind, arguments.constraint_name)
    before = found and fields.read(found)
    found = found or constraints.add(edit, owner, kind, arguments.constraint_name)
    if arguments.reference or arguments.reference_bone:
        target = edit.find(arguments.reference, "reference") if arguments.reference else owner.id_data
        constraints.point_at(edit, found, target, arguments.reference_bone)
    if arguments.look:
        constraints.choose_axes(edit, owner, found, looks=True)
    rna.assign(edit, found, arguments.properties, f"the {kind} constraint", without=("name",))
    _switch_on_limits(found, arguments.properties)
    constraints.require_sound(owner, found, edit)
    if getattr(found, "set_inverse_pending", False):
        # Blender writes the inverse when it evaluates, and that must be within this call.
        edit.view_layer.update()
    return found, fields.read(found) != before


def _switch_on_limits(found: Any, given: dict[str, Any]) -> None:
    """A limit does nothing until its switch is on, and one who gives a limit means it to work."""
    named = set(map(fold, given))
    for end, axis in product(("min", "max"), "xyz"):
        for switch in (f"use_{end}_{axis}", f"use_limit_{axis}") if end + axis in named else ():
            if hasattr(found, switch) and fold(switch) not in named:
                setattr(found, switch, True)


def _remove(arguments: Constrain, edit: Edit, owners: list[Any], kind: str) -> None:
    found = [(owner, constraints.find(owner, kind, arguments.constraint_name)) for owner in owners]
    if not any(each for _, each in found):
        present = [f"{each.name} ({each.type})" for each in owners[0].constraints]
        raise ToolError(
            f"There is no such {kind} constraint on {Node.of(owners[0])}. "
            f"It has {quote_all(present) or 'none'}."
        )
    for owner, each in found:
        if each:
            constraints.remove(edit, owner, each)


def _places(edit: Edit, obj: Any) -> Any:
    """Not in a script, where updating the scene for each of many calls would take too long."""
    if edit.in_script:
        return None
    edit.view_layer.update()
    return np.array([obj.matrix_world, *(bone.matrix for bone in (obj.pose.bones if obj.pose else ()))])


def _note_effect(edit: Edit, obj: Any, made: list[Any], before: Any) -> None:
    after = _places(edit, obj)
    if not all(each.is_valid for each in made) and after is not None:
        edit.note("Blender holds it to be incomplete, so it does nothing yet. Give the rest in properties.")
    elif not all(each.enabled and each.influence for each in made):
        edit.note("It is off, or its influence is 0, so it does nothing.")
    elif after is not None and np.allclose(before, after, atol=1e-5):
        edit.note("Nothing has moved at this frame.")
    if bodies.is_dynamic(bodies.body(edit, obj)):
        edit.note("Its rigidbody overrides constraints unless isKinematic is set.")
