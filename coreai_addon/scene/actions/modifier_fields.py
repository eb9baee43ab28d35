"""The fields of `modifier`, and what the short ones mean for the commonest kinds."""

from collections.abc import Callable
from typing import Any, Literal

import bpy
from bpy.types import Object
from pydantic import Field, model_validator

from ...agent.errors import ToolError
from ...tools.arguments import Coordinate, Name, spellings
from ...tools.names import quote
from ..core import authorship, cost, refs, rna
from ..core.edit import Edit
from ..core.view import SceneView
from ..modelling import bevel, modifiers
from ..modelling.editing import seams
from ..modelling.modifier_kinds import Kind, property_names
from ..modelling.modifiers import DETAIL
from ..objects import transforms
from ..objects.hierarchy import is_within
from .arguments import Targeted

# Displacement moves vertices, so a mesh with fewer faces than this is cut finer first.
_COARSE = 1000


class Modify(Targeted):
    kind: Kind | None = None
    amount: Coordinate | None = Field(
        default=None, description="Metres: a bevel's radius, solidify's thickness, displace's height."
    )
    count: int | None = Field(
        default=None,
        ge=1,
        le=1000,
        description="A bevel's segments, subdivision's levels, an array's copies.",
    )
    x: Coordinate | None = Field(default=None, description="An array's step in metres, along its own axes.")
    y: Coordinate | None = None
    z: Coordinate | None = None
    axis: Literal["x", "y", "z"] | None = Field(default=None, description="The axis that a mirror flips.")
    reference: Name | None = Field(
        default=None, description="A boolean's cutter, a mirror's centre, or another kind's object."
    )
    operation: Literal["difference", "union", "intersect"] | None = None
    size: float | None = Field(default=None, gt=0, le=10_000, description="Metres across displace's bumps.")
    remove: bool = Field(default=False, description="Take the modifier off.")
    properties: rna.Properties = Field(
        default={}, description="By Blender's names, in metres and degrees. Objects go by their names."
    )
    modifier_name: Name | None = Field(default=None, description="Which one. A new name adds another.")
    index: int | None = Field(default=None, ge=0, description="Its place in the stack. 0 is first.")

    @model_validator(mode="before")
    @classmethod
    def _refuse_stray_properties(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in spellings(cls) and given[key] is not None and key in property_names():
                raise ValueError(f"{key} is one of Blender's properties, so put it within properties")
        return given


def find_or_add(
    arguments: Modify,
    edit: Edit,
    obj: Object,
    kind: str,
    name: str,
    fits: Callable[[Any], bool] = bool,
    **defaults: Any,
) -> Any:
    """The one that the call names, or else the last of the kind that `fits`, whatever the artist calls it."""
    if arguments.modifier_name:
        found = obj.modifiers.get(name := arguments.modifier_name)
    else:
        found = next((each for each in modifiers.own(obj)[::-1] if each.type == kind and fits(each)), None)
    if found is None:
        found = modifiers.add(edit, obj, kind, name)
        if arguments.modifier_name not in (None, found.name):
            raise ToolError(f"The name {quote(name)} is too long for a modifier. Choose a shorter one.")
        _set(edit, found, **defaults)
    return found


def _set(edit: Edit, struct: Any, **values: Any) -> None:
    for attribute, value in values.items():
        if value is not None:
            edit.journal.set(struct, attribute, value)


def _units(view: SceneView, metres: float | None) -> float | None:
    return None if metres is None else metres * view.space.metre


def _bevel(arguments: Modify, edit: Edit, obj: Object) -> Any:
    if (arguments.count or 1) > 16 or (arguments.amount is not None and arguments.amount <= 0):
        raise ToolError("A bevel has an amount above 0, and a count of at most 16 segments.")
    found = find_or_add(arguments, edit, obj, "BEVEL", bevel.NAME, **bevel.defaults(edit))
    _set(edit, found, width=_units(edit, arguments.amount), segments=arguments.count)
    return found


def _subdivision(arguments: Modify, edit: Edit, obj: Object) -> Any:
    if (arguments.count or 1) > 6:
        raise ToolError("Each level of subdivision makes four times the faces. Use a count of at most 6.")
    found = find_or_add(
        arguments,
        edit,
        obj,
        "SUBSURF",
        "Subdivision",
        lambda each: each.name != DETAIL,
        levels=2,
        render_levels=2,
    )
    _set(edit, found, levels=arguments.count, render_levels=arguments.count)
    return found


def _array(arguments: Modify, edit: Edit, obj: Object) -> Any:
    step = edit.space.point_in((arguments.x, arguments.y, arguments.z))
    direction = _direction(step)

    def runs_that_way(array: Any) -> bool:
        relative = array.relative_offset_displace * array.use_relative_offset
        return direction in (
            "",
            _direction(relative + array.constant_offset_displace * array.use_constant_offset),
        )

    found = find_or_add(arguments, edit, obj, "ARRAY", f"Array {direction or 'X'}", runs_that_way)
    _set(edit, found, count=arguments.count, fit_type=arguments.count and "FIXED_COUNT")
    if direction:
        _set(edit, found, use_relative_offset=False, use_constant_offset=True, constant_offset_displace=step)
    return found


def _direction(step: Any) -> str:
    return "".join(letter for axis, letter in enumerate("XYZ") if step[axis])


def _mirror(arguments: Modify, edit: Edit, obj: Object) -> Any:
    centre = _other(edit, obj, arguments.reference) if arguments.reference else None
    flipped = edit.space.swap(*(axis == (arguments.axis or "x") for axis in "xyz"))

    def flips_that_axis(mirror: Any) -> bool:
        return arguments.axis is None or mirror.use_axis[flipped.index(True)]

    found = find_or_add(
        arguments, edit, obj, "MIRROR", f"Mirror {_direction(flipped)}", flips_that_axis, use_axis=flipped
    )
    _set(edit, found, mirror_object=centre)
    edit.relations.pointers_changed()
    return found


def _solidify(arguments: Modify, edit: Edit, obj: Object) -> Any:
    found = find_or_add(
        arguments, edit, obj, "SOLIDIFY", "Solidify", thickness=_units(edit, 0.02), use_even_offset=True
    )
    _set(edit, found, thickness=_units(edit, arguments.amount))
    return found


def _boolean(arguments: Modify, edit: Edit, obj: Object) -> Any:
    operation = arguments.operation and arguments.operation.upper()
    if arguments.reference is None:
        found = find_or_add(arguments, edit, obj, "BOOLEAN", "Boolean")
        is_given = found.object or found.collection or {"object", "collection"} & arguments.properties.keys()
        if not is_given or not (
            arguments.properties or arguments.modifier_name or arguments.index is not None
        ):
            raise ToolError("A boolean needs reference: the name of the mesh to cut with.")
        _set(edit, found, operation=operation)
        return found
    cutter = edit.touch(_other(edit, obj, arguments.reference))
    if cutter.type != "MESH":
        raise ToolError(f"{quote(cutter.name)} is no mesh, so it cannot cut. Join a group's parts into one.")
    _require_not_cut_by(obj, cutter)
    # First, since it may update the scene, and the boolean is not yet known to be quick.
    if cutter.parent is None and not is_within(edit, obj, cutter):
        transforms.reparent(edit, cutter, obj)
    for each in (obj, cutter):
        is_own = isinstance(each.data, bpy.types.Mesh) and not refs.is_shared(each.data)
        if is_own and each.mode == "OBJECT" and not authorship.is_users_work(each):
            seams.flatten(edit.own_data(each))
    name = f"Boolean {cutter.name}"
    found = find_or_add(arguments, edit, obj, "BOOLEAN", name, lambda each: each.object == cutter)
    _set(edit, found, object=cutter, operation=operation)
    _set(edit, cutter, hide_render=True, display_type="WIRE")
    edit.relations.pointers_changed()
    return found


def require_no_cycle(modifier: Any) -> None:
    if modifier.type == "BOOLEAN" and modifier.object:
        _require_not_cut_by(modifier.id_data, modifier.object)


def _require_not_cut_by(obj: Object, cutter: Object) -> None:
    if obj in _cutters(cutter):
        raise ToolError(f"{quote(obj.name)} already cuts {quote(cutter.name)}. Remove that boolean first.")


def _booleans(obj: Object) -> list[Any]:
    return [each for each in obj.modifiers if each.type == "BOOLEAN"]


def _cutters(obj: Object) -> list[Object]:
    found = [obj]
    for each in found:
        found += {cut.object for cut in _booleans(each) if cut.object} - set(found)
    return found


def _other(view: SceneView, obj: Object, name: str) -> Object:
    other = view.find(name, "reference")
    if other == obj:
        raise ToolError(f"reference must be another object than {quote(obj.name)}.")
    return other


def _displace(arguments: Modify, edit: Edit, obj: Object) -> Any:
    is_new = all(each.type != "DISPLACE" for each in obj.modifiers)
    if is_new and (faces := max(cost.faces(obj), 1)) < _COARSE:
        levels = next(level for level in range(1, 7) if faces * 4**level >= 4 * _COARSE)
        finer = {"subdivision_type": "SIMPLE", "levels": levels, "render_levels": levels}
        if DETAIL not in obj.modifiers:
            _set(edit, modifiers.add(edit, obj, "SUBSURF", DETAIL), **finer)
    found = find_or_add(arguments, edit, obj, "DISPLACE", "Displace", strength=_units(edit, 0.2))
    _set(edit, found, strength=_units(edit, arguments.amount))
    if (found.texture is None and "texture" not in arguments.properties) or arguments.size:
        noise: Any = bpy.data.textures.new(obj.name, "CLOUDS")
        noise.noise_scale, noise.noise_depth = _units(edit, arguments.size or 0.5), 3
        if found.texture:
            edit.journal.remove_if_unused_on_commit(found.texture)
        _set(edit, found, texture=noise)
    return found


# For each kind with short fields: what finds or adds the modifier and sets them, and those fields.
SHORTHANDS: dict[str, tuple[Callable[[Modify, Edit, Object], Any], tuple[str, ...]]] = {
    "bevel": (_bevel, ("amount", "count")),
    "subdivision": (_subdivision, ("count",)),
    "array": (_array, ("count", "x", "y", "z")),
    "mirror": (_mirror, ("axis", "reference")),
    "solidify": (_solidify, ("amount",)),
    "boolean": (_boolean, ("reference", "operation")),
    "displace": (_displace, ("amount", "size")),
}
