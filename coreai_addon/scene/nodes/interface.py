"""The inputs and outputs that a node group exposes."""

import math
import re
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from ...tools.names import choose, fold, quote
from ..core import rna
from ..core.view import SceneView
from . import values
from .patch import SocketSpec
from .values import Sources

_SUBTYPES = ("factor", "distance", "angle")
_NUMBERS = (bool, int, float)
_UNLIMITED = 1e9
# The second of two sockets called Scale is "Scale[1]".
_PLACE = re.compile(r"\[\d{1,2}\]$")
# Those of a socket's other properties that change what the group does, with what they are in a new one.
_READ = {
    "subtype": "NONE",
    "dimensions": 3,
    "default_input": "VALUE",
    "default_attribute_name": "",
    "attribute_domain": "POINT",
}


def exposed(tree: Any, in_out: str) -> list[Any]:
    """`in_out` is "INPUT" or "OUTPUT"."""
    return [item for item in tree.interface.items_tree if getattr(item, "in_out", None) == in_out]


def find(tree: Any, in_out: str, name: str) -> Any:
    found = exposed(tree, in_out)
    exact = (item for item in found if name in (item.name, item.identifier))
    alike = (item for item in found if fold(name_of(item, found)) == fold(name))
    return next(exact, None) or next(alike, None)


def name_of(item: Any, among: list[Any]) -> str:
    place = [other for other in among if other.name == item.name].index(item)
    return f"{item.name}[{place}]" if place else str(item.name)


def require(tree: Any, in_out: str, name: str) -> Any:
    names = [item.name for item in exposed(tree, in_out)]
    return find(tree, in_out, name) or choose(f"exposed {in_out.lower()}", name, names)


def type_of(item: Any) -> str:
    subtype = getattr(item, "subtype", "").lower()
    is_float = item.socket_type == "NodeSocketFloat"
    return str(
        subtype if is_float and subtype in _SUBTYPES else item.socket_type.removeprefix("NodeSocket").lower()
    )


def declare(view: SceneView, sources: Sources, tree: Any, in_out: str, spec: SocketSpec) -> bool:
    """Add a socket, or change the one of that name, and say whether anything changed."""
    item = find(tree, in_out, spec.name)
    before = item and describe(view, item)
    if item and is_retyped(item, spec):
        item = _retype(tree, item, spec)
    if is_new := item is None:
        item = _add(tree, in_out, spec)
    what = f"the exposed {in_out.lower()} {quote(spec.name)}"
    # A subtype decides the unit of the numbers below.
    is_set = rna.assign(view, item, spec.properties, what, without=("socket_type", "default_value", "name"))
    item = find(tree, in_out, item.identifier)
    for name, limit in (("min_value", spec.min), ("max_value", spec.max)):
        if limit is not None and not hasattr(item, name):
            raise ToolError(
                f"Only numbers and vectors have a min and a max, and {what} is a {type_of(item)}."
            )
        if limit is not None:
            setattr(
                item, name, int(limit) if item.socket_type == "NodeSocketInt" else limit * _unit(view, item)
            )
    # A menu has no choices until it is linked.
    if spec.default is not None and type_of(item) != "menu":
        set_default(view, sources, item, spec.default)
    if spec.description is not None:
        item.description = spec.description
    if is_new and tree.users:
        # The group's users took their values when the socket had no default yet. They take a copy's.
        copy = tree.interface.copy(item)
        tree.interface.remove(item)
        item = copy
    return is_set or describe(view, item) != before


def set_default(view: SceneView, sources: Sources, item: Any, given: Any) -> bool:
    what = f"the exposed input {quote(item.name)}"
    return rna.put(view, item, value_property(item), accepted(view, sources, item, given), what)


def describe(view: SceneView, item: Any) -> JsonObject:
    """As `declare` takes it."""
    row: JsonObject = {"name": item.name, "type": type_of(item)}
    if item.in_out == "INPUT":
        if hasattr(item, "default_value") and (default := plain(view, item, item)) not in (None, ""):
            row["default"] = default
        low, high = _limits(view, item)
        # Blender leaves a default outside its limits, and `declare` would refuse that.
        parts = row["default"] if type(row.get("default")) is list else [row.get("default")]
        numbers: list[Any] = [part for part in parts if type(part) in (int, float)]
        low, high = min([low, *numbers]), max([high, *numbers])
        row |= {key: limit for key, limit in (("min", low), ("max", high)) if abs(limit) < _UNLIMITED}
    others = {name: value for name, new in _READ.items() if (value := getattr(item, name, new)) != new}
    if row["type"] in _SUBTYPES or not others.get("subtype"):
        others.pop("subtype", None)
    if others:
        row["properties"] = others
    return row | ({"description": item.description} if item.description else {})


def is_retyped(item: Any, spec: SocketSpec) -> bool:
    return spec.type not in (None, type_of(item))


def _retype(tree: Any, item: Any, spec: SocketSpec) -> Any:
    """In place, so that it keeps its links, its panel, and its keys and values on the modifiers."""
    kind, side, key = str(spec.type), item.in_out, item.identifier
    default = getattr(item, "default_value", None)
    # Where a modifier keeps its inputs as custom properties, Blender resets one that changes its type.
    stacks: Any = (each for obj in bpy.data.objects for each in obj.modifiers)
    users = (each for each in stacks if each.type == "NODES" and each.node_group == tree)
    held = [(each, each.get(key)) for each in users if not hasattr(each, "properties")]
    if item.socket_type != _socket_type(kind):
        try:
            item.socket_type = _socket_type(kind)
        except TypeError:
            raise _cannot_expose(kind, spec) from None
    if (item := find(tree, side, key)).socket_type == "NodeSocketFloat":
        item.subtype = kind.upper() if kind in _SUBTYPES else "NONE"
        item = find(tree, side, key)
    if kind == "factor":
        item.min_value, item.max_value = 0, 1
    if type(default) in _NUMBERS and (number := type(getattr(item, "default_value", None))) in _NUMBERS:
        item.default_value = number(default)
        for modifier, value in held:
            if type(value) in _NUMBERS:
                modifier[key] = number(value)
    return item


def _socket_type(kind: str) -> str:
    return f"NodeSocket{'Float' if kind in _SUBTYPES else kind.title()}"


def _cannot_expose(kind: str, spec: SocketSpec) -> ToolError:
    return ToolError(f"This kind of graph cannot expose a {kind}, as {quote(spec.name)} is.")


def _add(tree: Any, in_out: str, spec: SocketSpec) -> Any:
    kind = spec.type or _type_for(spec.default)
    try:
        item = tree.interface.new_socket(
            _PLACE.sub("", spec.name), in_out=in_out, socket_type=_socket_type(kind)
        )
    except TypeError:
        raise _cannot_expose(kind, spec) from None
    if hasattr(item, "dimensions") and isinstance(spec.default, list) and len(spec.default) in (2, 4):
        item.dimensions = len(spec.default)
    if kind == "factor":
        item.min_value, item.max_value = 0, 1
    if kind in _SUBTYPES:
        item.subtype = kind.upper()
    # Its Python type goes with its subtype.
    return find(tree, in_out, item.identifier)


def _type_for(default: Any) -> str:
    if isinstance(default, list) and len(default) == 4:
        return "color"
    return {bool: "bool", str: "color", list: "vector"}.get(type(default), "float")


def value_property(item: Any) -> Any:
    """RNA's description of its value, with the unit that Blender 4.2 gives only to the socket."""
    if not hasattr(item, "default_value"):
        raise ToolError(f"{quote(item.name)} is a {type_of(item)}, which has no value. Link something to it.")
    name = (
        item.socket_type.replace("NodeSocket", "NodeTreeInterfaceSocket")
        + getattr(item, "subtype", "").title()
    )
    is_plain = type(item).__name__ == name.removesuffix(getattr(item, "subtype", "").title())
    kind: Any = getattr(bpy.types, name, type(item)) if is_plain else type(item)
    return kind.bl_rna.properties["default_value"]


def plain(view: SceneView, item: Any, holder: Any) -> Json:
    return values.as_text(prop := value_property(item), rna.plain(view, holder, prop))


def _unit(view: SceneView, item: Any) -> float:
    return rna.unit(view, value_property(item))


def _limits(view: SceneView, item: Any) -> tuple[float, float]:
    if not hasattr(item, "min_value"):
        return -math.inf, math.inf
    return rna.short(item.min_value / _unit(view, item)), rna.short(item.max_value / _unit(view, item))


def accepted(view: SceneView, sources: Sources, item: Any, given: Any) -> Any:
    low, high = _limits(view, item)
    for part in given if isinstance(given, list) else [given]:
        if type(part) in (int, float) and not low <= part <= high:
            limit = f"at least {low:g}" if part < low else f"at most {high:g}"
            raise ToolError(f"The exposed input {quote(item.name)} is {limit}, not {part!r:.30}.")
    value_property(item)
    return sources.image_name(given) if item.socket_type == "NodeSocketImage" else given
