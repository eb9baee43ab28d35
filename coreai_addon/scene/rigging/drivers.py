"""Drivers whose expressions Blender works out itself. One that would need Python is never written."""

import bisect
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools.names import quote, unknown
from ..animation import rest
from ..background import trial
from ..core import cost
from ..core.checkpoints.lists import object_of
from ..core.view import SceneView
from ..modelling import modifiers
from .dependencies import Node
from .drivable import Number
from .upstream import Upstream

FUNCTIONS = (
    "sin cos tan asin acos atan atan2 radians degrees abs min max clamp lerp smoothstep floor ceil round "
    "trunc int sqrt pow exp log fmod"
)
_WORDS = ("frame", "pi", "True", "False", "if", "else", "and", "or", "not", "fabs", *FUNCTIONS.split())
_WORD = re.compile(r"(?<![\w.])[A-Za-z_]\w*")


@dataclass(frozen=True)
class Variable:
    name: str
    # Either a property, or the place of one thing along a channel such as LOC_X, or the distance of two.
    number: Number | None = None
    nodes: tuple[Node, ...] = ()
    channel: str = ""
    # Unity's turns go the other way.
    is_negated: bool = False

    @property
    def unit(self) -> str:
        if self.number:
            return self.number.unit
        return {"ROT": "ROTATION", "SCA": "NONE"}.get(self.channel[:3], "LENGTH")


def curves(number: Number) -> list[Any]:
    animation = number.struct.id_data.animation_data
    found = (
        (animation.drivers.find(number.path, index=index) for index in number.indices) if animation else ()
    )
    return list(filter(None, found))


def is_read_by(view: SceneView, obj: Any, number: Number, reader: Number) -> bool:
    """Whether `reader` is `number`, or is worked out from it by a line of drivers. `obj` has `number`."""
    wanted = {(number.struct.id_data, number.path, index) for index in number.indices}
    read = reader.struct.id_data, reader.path, reader.indices[0]
    return view.cached(_upstream).reaches(read, wanted, obj)


def _upstream(view: SceneView) -> Upstream:
    return Upstream(view, _sources)


def _sources(link: tuple[Any, str, int]) -> list[tuple[Any, str, int]]:
    holder, path, index = link
    curve = holder.animation_data and holder.animation_data.drivers.find(path, index=index)
    read = (each for each in curve.driver.variables if each.type == "SINGLE_PROP") if curve else ()
    return [_source(each.targets[0]) for each in read if each.targets[0].id]


def _source(target: Any) -> tuple[Any, str, int]:
    """What a variable reads, as a driver of it would name it."""
    holder, path = target.id, target.data_path
    for inner in ("data", "shape_keys", "node_tree"):
        if path.startswith(f"{inner}.") and (block := getattr(holder, inner, None)):
            holder, path = block, path.removeprefix(f"{inner}.")
    part = re.fullmatch(r"(.*)\[(\d+)\]", path)
    return (holder, part[1], int(part[2])) if part else (holder, path, 0)


def translated(
    view: SceneView, expression: str, variables: Sequence[Variable], unit: str, negate: bool
) -> str:
    """From metres and degrees to Blender's own numbers."""
    known = {variable.name: variable for variable in variables}
    for word in _WORD.findall(expression):
        if word not in known and word not in _WORDS:
            advice = (
                f"Add it to variables, or use frame, pi and the functions {FUNCTIONS.replace(' ', ', ')}."
            )
            raise ToolError(unknown("variable or function", word, [*known, *_WORDS], advice))
    metre = view.space.metre

    def inward(word: re.Match[str]) -> str:
        if (variable := known.get(word[0])) is None:
            return word[0]
        if variable.unit == "ROTATION":
            return f"degrees({'-' * variable.is_negated}{word[0]})"
        return f"({word[0]} / {metre:g})" if variable.unit == "LENGTH" and metre != 1 else word[0]

    _require_simple(expression, list(known))
    text = _WORD.sub(inward, expression)
    if unit == "ROTATION":
        return f"{'-' * negate}radians({text})"
    return f"({text}) * {metre:g}" if unit == "LENGTH" and metre != 1 else text


def capped(view: SceneView, obj: Any, number: Number, expression: str) -> str:
    """A count that makes geometry gets a ceiling, since no call can try every frame."""
    struct, prop = number.struct, number.prop
    modifier = next((each for each in obj.modifiers if number.path.startswith(each.path_from_id())), None)
    if modifier and number.block == obj and trial.needs_trial(modifier):
        raise ToolError(
            f"What the modifier {quote(modifier.name)} makes cannot be told beforehand, so a driver on it "
            "could hang Blender. Drive an object that it reads, or use a Scene Time node."
        )
    if not (prop and prop.type == "INT") or isinstance(number.block, bpy.types.Material):
        return expression
    if prop.is_array or prop.hard_max <= 1:
        return expression
    others = [each for each in _driven_counts(obj) if each != (struct, number.name)]
    # Each further one multiplies what the first may make.
    most = max(cost.faces(obj), 1) * 4 if others else modifiers.MOST_FACES
    present = getattr(struct, number.name)

    def is_too_heavy(value: int) -> bool:
        setattr(struct, number.name, value)
        return max(cost.faces(obj), cost.estimate(obj)) > most

    ceiling = bisect.bisect_left(
        range(prop.soft_max + 1), True, lo=min(present, prop.soft_max), key=is_too_heavy
    )
    setattr(struct, number.name, present)
    ceiling = max(ceiling - 1, present)
    view.note(f"{number.name} is held to at most {ceiling:,}, so that no frame is too heavy.")
    return f"min({expression}, {ceiling})"


def write(number: Number, expression: str, variables: Sequence[Variable]) -> None:
    """In place of any that it has. The caller takes the checkpoint."""
    _require_simple(expression, [variable.name for variable in variables])
    holder = number.struct.id_data
    remove(number)
    for index in number.indices:
        curve = holder.animation_data.drivers.new(number.path, index=index)
        curve.driver.type = "SCRIPTED"
        for variable in variables:
            _add_variable(curve.driver, variable)
        curve.driver.expression = expression
    holder.update_tag()


def remove(number: Number) -> None:
    for curve in curves(number):
        number.struct.id_data.animation_data.drivers.remove(curve)


def describe(curve: Any) -> Any:
    """What tells one driver from another."""
    targets = (
        (variable.name, variable.type, each.id, each.data_path, each.bone_target, each.transform_type)
        for variable in curve.driver.variables
        for each in variable.targets
    )
    return curve.driver.type, curve.driver.expression, curve.mute, list(targets)


def _driven_counts(obj: Any) -> list[tuple[Any, str]]:
    paths = (
        (block, curve.data_path)
        for block in filter(None, (obj, obj.data))
        for curve in getattr(block.animation_data, "drivers", ())
    )
    found = (each for block, path in paths for each in rest.find(block, [path]))
    return [(struct, name) for struct, name in found if struct.bl_rna.properties[name].type == "INT"]


def _add_variable(driver: Any, given: Variable) -> None:
    variable = driver.variables.new()
    variable.name = given.name
    if number := given.number:
        target = variable.targets[0]
        target.id_type, target.id = number.block.id_type, number.block
        target.data_path = number.path_from_block + ("" if number.index is None else f"[{number.index}]")
        return
    variable.type = "TRANSFORMS" if given.channel else "LOC_DIFF"
    for target, node in zip(variable.targets, given.nodes, strict=True):
        target.id, target.bone_target = node
        if given.channel:
            target.transform_type = given.channel
            target.transform_space = "WORLD_SPACE" if given.unit == "LENGTH" else "LOCAL_SPACE"


def _require_simple(expression: str, names: Sequence[str]) -> None:
    """Ask Blender, on an object that is in no scene and so is never evaluated."""
    if taken := [name for name in names if name in _WORDS or names.count(name) > 1]:
        raise ToolError(f"The variable name {quote(taken[0])} is taken. Choose another.")
    with object_of(None) as spare:
        driver = spare.animation_data_create().drivers.new("pass_index").driver
        driver.type = "SCRIPTED"
        for name in names:
            variable = driver.variables.new()
            variable.name = name
            if not variable.is_name_valid or variable.name != name:
                raise ToolError(f"{quote(name)} cannot be a variable's name. Use a short word, such as a.")
        driver.expression = expression
        if driver.expression != expression:
            raise ToolError("The expression is too long for Blender, which keeps 255 characters. Shorten it.")
        if not driver.is_simple_expression:
            raise ToolError(
                f"{quote(expression)} is no simple expression, and Python is never run. Use numbers, frame, "
                "variables, + - * /, comparisons, `a if b else c` and functions: pow(a, b) for a power, and "
                "fmod(a, b) for a remainder."
            )
