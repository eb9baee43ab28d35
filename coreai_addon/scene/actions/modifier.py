"""Modifiers, left for the artist to edit."""

from collections.abc import Callable
from typing import Any, Literal

import bpy
from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...tools.arguments import Coordinate, Name
from ...tools.names import quote, unknown
from ..core import cost
from ..core.edit import Edit
from ..core.view import SceneView
from ..modelling import bevel, modifiers
from ..objects import transforms
from ..objects.hierarchy import is_within
from .arguments import Targeted
from .toolset import world_command

Kind = Literal["bevel", "subdivision", "array", "mirror", "solidify", "boolean", "displace"]
# Displacement moves vertices, so a mesh with fewer faces than this is cut finer first.
_COARSE = 1000
_DETAIL = "Displace Detail"


class Modify(Targeted):
    kind: Kind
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
    reference: Name | None = Field(default=None, description="A boolean's cutter, or a mirror's centre.")
    operation: Literal["difference", "union", "intersect"] | None = None
    size: float | None = Field(default=None, gt=0, le=10_000, description="Metres across displace's bumps.")
    remove: bool = Field(default=False, description="Take the modifier off.")


@world_command.action(
    "modifier",
    group="mesh",
    hint="kind: bevel|subdivision|array|mirror|solidify|boolean|displace",
    sample={"targetName": "Chair", "kind": "boolean", "reference": "Table"},
)
def modifier(arguments: Modify, edit: Edit) -> str:
    """Add a modifier to a mesh, or change the one of that kind that it has.

    Lengths are metres, whatever the object's scale is or becomes. Each cutter, and each direction of
    an array, has a modifier of its own. A cutter becomes a wireframe child that is not rendered.
    """
    obj = edit.target(arguments.name)
    if obj.type != "MESH":
        raise ToolError(f"{quote(obj.name)} is no mesh. Name a mesh, or join a group's parts into one.")
    apply, takes = _KINDS[arguments.kind]
    foreign = arguments.model_fields_set - {"name", "kind", "remove", *takes}
    if extra := sorted(field for field in foreign if getattr(arguments, field)):
        raise ToolError(f"{arguments.kind} takes {', '.join(takes)}, and not {', '.join(extra)}.")
    if arguments.remove:
        _remove(arguments, edit, obj)
        return f"Removed the {arguments.kind} modifier of {quote(obj.name)}."
    with modifiers.limited(edit, obj):
        apply(arguments, edit, obj)
    if arguments.kind in ("subdivision", "displace") and _looks_faceted(obj):
        edit.note("It is shaded flat. For a soft look, use smooth with an angle of 180.")
    return f"{quote(obj.name)} has the {arguments.kind} modifier."


def _looks_faceted(obj: Any) -> bool:
    faces = obj.data.polygons
    return bool(faces) and not faces[0].use_smooth and bevel.find(obj) is None


def _remove(arguments: Modify, edit: Edit, obj: Object) -> None:
    prefix = arguments.kind.title()
    found: list[Any] = [
        each for each in obj.modifiers if each.name.startswith(prefix) and each.type in _TYPES
    ]
    if arguments.kind == "boolean" and arguments.reference:
        found = [each for each in found if each.object == edit.find(arguments.reference, "cutter")]
    if not found:
        raise ToolError(unknown(f"modifier on {quote(obj.name)} named", prefix, obj.modifiers.keys()))
    for each in found:
        modifiers.remove(edit, obj, each)


_TYPES = ("BEVEL", "SUBSURF", "ARRAY", "MIRROR", "SOLIDIFY", "BOOLEAN", "DISPLACE")


def _find_or_add(
    edit: Edit, obj: Object, kind: str, name: str, fits: Callable[[Any], bool] = bool, **defaults: Any
) -> Any:
    """The last modifier of the kind that `fits`, whatever the artist calls it."""
    found = next((each for each in reversed(obj.modifiers[:]) if each.type == kind and fits(each)), None)
    if found is None:
        found = modifiers.add(edit, obj, kind, name)
        _set(edit, found, **defaults)
    return found


def _set(edit: Edit, struct: Any, **values: Any) -> None:
    for attribute, value in values.items():
        if value is not None:
            edit.journal.set(struct, attribute, value)


def _units(view: SceneView, metres: float | None) -> float | None:
    return None if metres is None else metres * view.space.metre


def _bevel(arguments: Modify, edit: Edit, obj: Object) -> None:
    if (arguments.count or 1) > 16 or (arguments.amount is not None and arguments.amount <= 0):
        raise ToolError("A bevel has an amount above 0, and a count of at most 16 segments.")
    bevel.bevel(edit, obj, arguments.amount, arguments.count)


def _subdivision(arguments: Modify, edit: Edit, obj: Object) -> None:
    if (arguments.count or 1) > 6:
        raise ToolError("Each level of subdivision makes four times the faces. Use a count of at most 6.")
    found = _find_or_add(
        edit, obj, "SUBSURF", "Subdivision", lambda each: each.name != _DETAIL, levels=2, render_levels=2
    )
    _set(edit, found, levels=arguments.count, render_levels=arguments.count)


def _array(arguments: Modify, edit: Edit, obj: Object) -> None:
    step = edit.space.point_in((arguments.x, arguments.y, arguments.z))
    direction = _direction(step)

    def runs_that_way(array: Any) -> bool:
        relative = array.relative_offset_displace * array.use_relative_offset
        return direction in (
            "",
            _direction(relative + array.constant_offset_displace * array.use_constant_offset),
        )

    found = _find_or_add(edit, obj, "ARRAY", f"Array {direction or 'X'}", runs_that_way)
    _set(edit, found, count=arguments.count, fit_type=arguments.count and "FIXED_COUNT")
    if direction:
        _set(edit, found, use_relative_offset=False, use_constant_offset=True, constant_offset_displace=step)


def _direction(step: Any) -> str:
    return "".join(letter for axis, letter in enumerate("XYZ") if step[axis])


def _mirror(arguments: Modify, edit: Edit, obj: Object) -> None:
    centre = _other(edit, obj, arguments.reference) if arguments.reference else None
    flipped = edit.space.swap(*(axis == (arguments.axis or "x") for axis in "xyz"))

    def flips_that_axis(mirror: Any) -> bool:
        return arguments.axis is None or mirror.use_axis[flipped.index(True)]

    found = _find_or_add(
        edit, obj, "MIRROR", f"Mirror {_direction(flipped)}", flips_that_axis, use_axis=flipped
    )
    _set(edit, found, mirror_object=centre)
    edit.relations.pointers_changed()


def _solidify(arguments: Modify, edit: Edit, obj: Object) -> None:
    found = _find_or_add(
        edit, obj, "SOLIDIFY", "Solidify", thickness=_units(edit, 0.02), use_even_offset=True
    )
    _set(edit, found, thickness=_units(edit, arguments.amount))


def _boolean(arguments: Modify, edit: Edit, obj: Object) -> None:
    if arguments.reference is None:
        raise ToolError("A boolean needs reference: the name of the mesh to cut with.")
    cutter = edit.touch(_other(edit, obj, arguments.reference))
    if cutter.type != "MESH":
        raise ToolError(f"{quote(cutter.name)} is no mesh, so it cannot cut. Join a group's parts into one.")
    if obj in _cutters(cutter):
        raise ToolError(f"{quote(obj.name)} already cuts {quote(cutter.name)}. Remove that boolean first.")
    # First, since it may update the scene, and the boolean is not yet known to be quick.
    if cutter.parent is None and not is_within(edit, obj, cutter):
        transforms.reparent(edit, cutter, obj)
    found = next((each for each in _booleans(obj) if each.object == cutter), None)
    found = found or modifiers.add(edit, obj, "BOOLEAN", f"Boolean {cutter.name}")
    _set(edit, found, object=cutter, operation=arguments.operation and arguments.operation.upper())
    _set(edit, cutter, hide_render=True, display_type="WIRE")
    edit.relations.pointers_changed()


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


def _displace(arguments: Modify, edit: Edit, obj: Object) -> None:
    is_new = all(each.type != "DISPLACE" for each in obj.modifiers)
    if is_new and (faces := max(cost.faces(obj), 1)) < _COARSE:
        levels = next(level for level in range(1, 7) if faces * 4**level >= 4 * _COARSE)
        finer = {"subdivision_type": "SIMPLE", "levels": levels, "render_levels": levels}
        _find_or_add(edit, obj, "SUBSURF", _DETAIL, lambda each: each.name == _DETAIL, **finer)
    found = _find_or_add(edit, obj, "DISPLACE", "Displace", strength=_units(edit, 0.2))
    _set(edit, found, strength=_units(edit, arguments.amount))
    if found.texture is None or arguments.size:
        noise: Any = bpy.data.textures.new(obj.name, "CLOUDS")
        noise.noise_scale, noise.noise_depth = _units(edit, arguments.size or 0.5), 3
        if found.texture:
            edit.journal.remove_if_unused_on_commit(found.texture)
        _set(edit, found, texture=noise)


_KINDS: dict[str, tuple[Callable[[Modify, Edit, Object], None], tuple[str, ...]]] = {
    "bevel": (_bevel, ("amount", "count")),
    "subdivision": (_subdivision, ("count",)),
    "array": (_array, ("count", "x", "y", "z")),
    "mirror": (_mirror, ("axis", "reference")),
    "solidify": (_solidify, ("amount",)),
    "boolean": (_boolean, ("reference", "operation")),
    "displace": (_displace, ("amount", "size")),
}
