"""Drivers: a number that is worked out from the frame and from other numbers."""

import math
from functools import partial
from typing import Any

import bpy
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Name
from ...tools.names import fold, quote
from ..animation import fcurves, keyframes
from ..components import surface
from ..core import refs
from ..core.edit import Edit
from ..core.space import rounded
from ..gate import paths
from ..modelling.editing import access
from ..rigging import bones, dependencies, drivable, drivers
from ..rigging.dependencies import Node
from ..rigging.drivable import Number
from ..rigging.drivers import Variable
from .arguments import Targeted
from .keyframe import use_euler
from .toolset import world_command

# The short names that other actions have, each with its property and its axis.
_SHORT = {
    f"{prefix}{axis}": (name, index)
    for prefix, name in (
        ("", "location"),
        ("f", "rotation_euler"),
        ("r", "rotation_euler"),
        ("scale", "scale"),
    )
    for index, axis in enumerate("xyz")
}
_CHANNELS = {"location": "LOC", "rotation_euler": "ROT", "scale": "SCALE"}


class Source(Arguments):
    name: Name
    object: Name
    path: Name | None = None
    bone: Name | None = None
    distance_to: Name | None = None


class Drive(Targeted):
    path: Name = Field(
        description="x, y, z, fx, fy, fz, scale, scaleX and so on, or Blender's path from the object: "
        '`data.energy`, `modifiers["Array"].count`, `data.shape_keys.key_blocks["Smile"].value`.'
    )
    expression: Name | None = Field(
        default=None,
        max_length=255,
        description=f"Of frame, pi, variables, + - * /, `a if b > c else d` and "
        f"{', '.join(drivers.FUNCTIONS.split())}.",
    )
    variables: list[Source] = Field(
        default=[],
        max_length=32,
        description="Each reads a path of an object or its bone, or its distanceTo another object. "
        "x, y and z are read in the world.",
    )
    bone: Name | None = Field(default=None, description=f"The path starts at this. {bones.MEANING}")
    remove: bool = Field(default=False, description="Take the driver off. The value stays as it is now.")


@world_command.action(
    "driver",
    group="relation",
    measures=True,
    hint="targetName, path, expression",
    lua={"driver": ("name", "path", "expression")},
    sample={
        "targetName": "Chair",
        "path": "fz",
        "expression": "frame * 2 + a * 90",
        "variables": [{"name": "a", "object": "Table", "path": "x"}],
    },
)
def driver(arguments: Drive, edit: Edit) -> Steps[str]:
    """Keep a number worked out from the frame or from other objects: a wheel's spin, a gear, a flicker.

    Lengths are metres and angles are degrees, both what it reads and what it sets. sin and its like take
    radians. It is a simple expression, which needs no Python.
    """
    if arguments.remove == bool(arguments.expression):
        raise ToolError('Give an expression, like "frame * 2", or else remove.')
    obj = edit.find(arguments.name)
    obj = bones.armature_of(edit, obj) if arguments.bone else obj
    is_busy = [obj] if obj.mode == "EDIT" or arguments.path.startswith("data") else []
    with access.object_mode(edit, is_busy):
        names = bones.names(obj, arguments.bone) if arguments.bone else [""]
        is_replaced = any(drivers.curves(_number(edit, Node(obj, name), arguments.path)) for name in names)
    what = f"{arguments.path} of {Node(obj, names[0])}" + (f" and {len(names) - 1} more" if names[1:] else "")
    if arguments.remove and not is_replaced:
        driven = [path for path, cause in fcurves.animated_paths(obj).items() if cause == "drivers"]
        raise ToolError(
            f"There is no driver on {what}. The object's own are on: {', '.join(driven) or 'nothing'}."
        )
    if is_replaced:
        yield from edit.approve(
            f"{'Remove' if arguments.remove else 'Replace'} the driver on {arguments.path} of", [obj]
        )
    with access.object_mode(edit, is_busy):
        changed = [_drive(arguments, edit, Node(obj, name)) for name in names]
    if arguments.remove:
        return f"Removed the driver on {what}."
    if not any(changed):
        return f"Nothing changed: {what} had that driver already."
    # A script is not told, and so saves an update of the scene for each driver.
    if edit.in_script:
        return f"A driver sets {what}."
    value = _shown(edit, Node(obj, names[0]), arguments.path)
    return f"A driver sets {what}. At frame {edit.scene.frame_current} it is {value}."


def _short(edit: Edit, node: Node, path: str) -> tuple[str, int] | None:
    """A bone's are along its own axes, whatever the call's are."""
    if (short := _SHORT.get(fold(path))) and not node.bone:
        return short[0], edit.space.swap(0, 1, 2)[short[1]]
    return short


def _is_negated(edit: Edit, node: Node, path: str) -> bool:
    return edit.space.unity and not node.bone and fold(path) in _SHORT


def _number(edit: Edit, node: Node, path: str) -> Number:
    owner = node.obj.pose.bones[node.bone] if node.bone else node.obj
    short = _short(edit, node, path)
    return drivable.find(owner, [(short[0], True), (short[1], False)] if short else paths.parse(path))


def _drive(arguments: Drive, edit: Edit, node: Node) -> bool:
    obj = edit.touch(node.obj)
    block = _number(edit, node, arguments.path).block
    if isinstance(block, bpy.types.Material):
        surface.own_materials(edit, obj)
    elif block != obj:
        edit.own_data(obj)
    number = _number(edit, node, arguments.path)
    holder, before = number.struct.id_data, list(map(drivers.describe, drivers.curves(number)))
    edit.journal.keep(number.block, number.path_from_block)
    keyframes.animation_of(edit, holder, number.block)
    if arguments.expression is None:
        drivers.remove(number)
        return True
    if number.name == "hide_viewport":
        edit.journal.keep_layer_state(obj)
    _use_rotation(edit, number)
    variables = [_variable(edit, source) for source in arguments.variables]
    _require_no_loop(edit, obj, number, variables)
    text = drivers.translated(
        edit, arguments.expression, variables, number.unit, _is_negated(edit, node, arguments.path)
    )
    if fcurves.animated_paths(holder).get(number.path) == "keyframes":
        edit.note(f"{number.name} of {quote(obj.name)} has keyframes, which the driver overrides.")
    drivers.write(number, drivers.capped(edit, obj, number, text), variables)
    edit.relations.pointers_changed()
    edit.afterwards.append(partial(_require_value, edit, refs.Ref(number.block), number.path))
    return before != list(map(drivers.describe, drivers.curves(number)))


def _use_rotation(edit: Edit, number: Number) -> None:
    """Blender ignores the Euler angles of what turns by a quaternion."""
    owner = number.struct
    if number.name != "rotation_euler" or len(owner.rotation_mode) == 3:
        return
    keyed = fcurves.animated_paths(owner.id_data)
    if any(owner.path_from_id(name) in keyed for name in ("rotation_quaternion", "rotation_axis_angle")):
        raise ToolError(f"{Node.of(owner)} has animation on its quaternion. Drive a new parent's rotation.")
    if isinstance(owner, bpy.types.Object):
        use_euler(edit, owner, "XYZ")
    else:
        owner.rotation_mode = "XYZ"


def _variable(edit: Edit, source: Source) -> Variable:
    obj = edit.find(source.object)
    obj = bones.armature_of(edit, obj) if source.bone else obj
    node = Node(obj, bones.one(obj, source.bone).name if source.bone else "")
    if source.distance_to and not source.path:
        return Variable(source.name, nodes=(node, Node(edit.find(source.distance_to))))
    if source.distance_to or not source.path:
        raise ToolError(f"Give the variable {quote(source.name)} either a path or a distanceTo.")
    number, is_negated = _number(edit, node, source.path), _is_negated(edit, node, source.path)
    if number.is_vector and number.index is None:
        raise ToolError(
            f"The variable {quote(source.name)} needs one number. Add an axis, as in {number.name}.x."
        )
    # An object's own Euler angles count whole turns, which its evaluated rotation does not.
    is_turn = number.name == "rotation_euler"
    is_evaluated = (
        len(number.struct.rotation_mode) != 3 or bool(node.bone) if is_turn else number.name == "location"
    )
    if is_evaluated and (short := _short(edit, node, source.path)):
        return Variable(source.name, None, (node,), f"{_CHANNELS[short[0]]}_{'XYZ'[short[1]]}", is_negated)
    return Variable(source.name, number, is_negated=is_negated)


def _is_place(number: Number) -> bool:
    is_movable = isinstance(number.struct, bpy.types.Object | bpy.types.PoseBone)
    return is_movable and number.name.startswith(dependencies.TRANSFORM_PATHS)


def _require_no_loop(edit: Edit, obj: bpy.types.Object, number: Number, variables: list[Variable]) -> None:
    is_place = _is_place(number)
    for variable in variables:
        read = variable.number
        if read and drivers.is_read_by(edit, obj, number, read):
            raise ToolError(
                f"That makes a loop: the variable {quote(variable.name)} reads the very number that it "
                "drives, or one that is driven by it. Drive the first from frame, or remove a driver."
            )
        if is_place and read and _is_place(read) and read.struct == read.block != number.block:
            dependencies.require_no_new_loop(edit, [Node.of(number.struct)], Node(read.block))
        for node in variable.nodes if is_place else ():
            if node == Node.of(number.struct):
                raise ToolError(
                    f"To read its own place, give {quote(variable.name)} a path such as location.x."
                )
            dependencies.require_no_new_loop(edit, [Node.of(number.struct)], node)


def _require_value(edit: Edit, holder: refs.Ref[Any], name: str) -> Steps[None]:
    """Blender switches a driver off for good once it has had no value."""
    yield None
    edit.view_layer.update()
    block: Any = holder.get()
    for each in (block, getattr(block, "node_tree", None)):
        for curve in getattr(getattr(each, "animation_data", None), "drivers", ()):
            if curve.data_path == name and not curve.driver.is_valid:
                raise ToolError(
                    f"The driver on {name} of {quote(block.name)} has no value at frame "
                    f"{edit.scene.frame_current}, as after a division by zero. Guard it: 1 / max(a, 0.01)."
                )


def _shown(edit: Edit, node: Node, path: str) -> str:
    edit.view_layer.update()
    number = _number(edit, node, path)
    if number.unit == "ROTATION":
        degrees = math.degrees(number.value)
        return f"{rounded([-degrees if _is_negated(edit, node, path) else degrees], 2)[0]} degrees"
    if number.unit == "LENGTH":
        return f"{rounded([number.value / edit.space.metre])[0]} m"
    return f"{number.value:.4g}"
