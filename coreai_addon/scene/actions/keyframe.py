"""Animating with keyframes."""

import math
from collections.abc import Callable
from typing import Any

from bpy.types import Material, Object
from mathutils import Euler
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import quote
from ..animation import fcurves, keyframes, warnings
from ..animation.keyframes import Channel, Interpolation
from ..components import catalog, surface
from ..components.declaration import Property
from ..core.edit import Edit
from ..core.space import Partial, merged
from ..core.timeline import Frame
from ..objects import component_state, transforms
from ..objects.transforms import NOTHING, Pose
from ..physics import bodies, ranges
from .arguments import Targeted, Transformed
from .component import Properties
from .toolset import world_command

_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


class Keyframe(Transformed, Targeted):
    frame: Frame
    active: bool | None = Field(default=None, description="Whether it and its children show.")
    type: Name | None = Field(default=None, alias="componentType", description="Whose `properties` they are.")
    properties: Properties = Field(default={}, description='Like `{"intensity": 0}`.')
    interpolation: Interpolation = Field(
        default="smooth", description="How it goes on from this key to the next."
    )


@world_command.action(
    "keyframe",
    group="animation",
    hint="targetName, frame, transform or component fields",
    sample={"targetName": "Chair", "frame": 10, "z": 2},
)
def keyframe(arguments: Keyframe, edit: Edit) -> Steps[str]:
    """Key a transform, visibility or a component's properties at a frame.

    The first key of something also keys its present value at the scene's first frame, so one call makes a
    motion. With no values, the present transform is keyed.
    """
    obj, pose = edit.target(arguments.name), arguments.pose
    yield from _key_properties(arguments, edit, obj)
    for member in edit.relations.family(obj) if arguments.active is not None else ():
        yield from _key_visibility(arguments, edit, edit.touch(member))
    if pose != Pose() or not (arguments.properties or arguments.active is not None):
        yield from _key_pose(arguments, edit, obj)
    extend_timeline(edit, arguments.frame)
    return f"Keyed {quote(obj.name)} at frame {arguments.frame}."


def extend_timeline(edit: Edit, frame: int) -> None:
    if frame > edit.scene.frame_end:
        edit.journal.set(edit.scene, "frame_end", frame)
        ranges.reach_scene_end(edit)
        edit.note("The timeline was made longer, to reach the last key.")


def _key(
    arguments: Keyframe, edit: Edit, channels: Callable[[], list[Channel]], change: Callable[[], object]
) -> Steps[None]:
    return keyframes.record(edit, channels, change, arguments.frame, arguments.interpolation)


def _key_visibility(arguments: Keyframe, edit: Edit, obj: Object) -> Steps[None]:
    switches = [Channel(obj, "hide_viewport"), Channel(obj, "hide_render")]

    def change() -> None:
        for switch in switches:
            switch.set(edit, not arguments.active)

    return _key(arguments, edit, lambda: switches, change)


def _key_pose(arguments: Keyframe, edit: Edit, obj: Object) -> Steps[None]:
    pose = arguments.pose
    if pose.rotation != NOTHING:
        use_euler(edit, obj, "YXZ" if edit.space.unity else "XYZ")
    parts = {
        "location": Pose(position=pose.position),
        _ROTATIONS.get(obj.rotation_mode, "rotation_euler"): Pose(rotation=pose.rotation),
        "scale": Pose(scale=pose.scale),
    }
    for attribute, part in parts.items():
        if part != Pose() or pose == Pose():
            yield from _key_part(arguments, edit, Channel(obj, attribute), part)
    warnings.note_constrained(edit, obj)
    note_simulated(edit, obj)


def _key_part(arguments: Keyframe, edit: Edit, channel: Channel, part: Pose) -> Steps[None]:
    def change() -> None:
        obj = channel.struct
        if part != Pose():
            # The axes that are left out keep the value that they have at that frame.
            channel.show(edit, arguments.frame)
        if edit.space.unity and obj.rotation_mode == "YXZ" and part.rotation != NOTHING:
            channel.set(edit, _unity_turn(obj.rotation_euler, part.rotation))
        else:
            transforms.apply_local(edit, obj, part)

    return _key(arguments, edit, lambda: [channel], change)


def _unity_turn(now: Euler, given: Partial) -> list[float]:
    """Angle for angle, since by way of a matrix a whole turn would be none."""
    x, y, z = merged(given, [-math.degrees(angle) for angle in (now.x, now.z, now.y)])
    return [-math.radians(angle) for angle in (x, z, y)]


def use_euler(edit: Edit, obj: Object, order: Any) -> None:
    """Only Euler angles can hold whole turns. A rotation that has keys is left as it is."""
    if obj.rotation_mode != order and not any("rotation" in path for path in fcurves.animated_paths(obj)):
        turn = transforms.local_rotation(obj).to_matrix().to_euler(order)
        edit.journal.set(obj, "rotation_mode", order)
        transforms.set_rotation(edit, obj, turn)


def note_simulated(edit: Edit, obj: Object) -> None:
    body = bodies.body(edit, obj)
    if bodies.is_dynamic(body):
        edit.note(f"The rigidbody of {quote(obj.name)} overrides its keyframes unless isKinematic is set.")
    elif body and not body.kinematic:
        component_state.write(edit, obj, follows=True)


def _key_properties(arguments: Keyframe, edit: Edit, obj: Object) -> Steps[None]:
    if bool(arguments.type) != bool(arguments.properties):
        raise ToolError('Give componentType and properties together, like "light" and {"intensity": 0}.')
    if not arguments.type:
        return
    component = catalog.named(arguments.type)
    values = component.parse(arguments.properties)
    yield from component.before_change(edit)
    holder = yield from component.ensure(edit, obj)
    for name, value in values.items():
        prop = component.named(name)
        if prop.channels is None:
            able = ", ".join(other.name for other in component.properties if other.channels) or "none"
            raise ToolError(f"{component.name}.{name} cannot have keyframes. These can: {able}.")
        yield from _key_property(arguments, edit, holder, prop, value)


def _key_property(arguments: Keyframe, edit: Edit, holder: Object, prop: Property, value: Any) -> Steps[None]:
    listed = prop.channels
    assert listed is not None
    if all(isinstance(channel.owner or channel.struct, Material) for channel in listed(edit, holder)):
        surface.own_materials(edit, holder)
    if not listed(edit, holder):
        raise ToolError(
            f"{quote(holder.name)} has no {prop.name} to animate as it is. Set that property first."
        )
    return _key(arguments, edit, lambda: listed(edit, holder), lambda: prop.set(edit, holder, value))
