"""The values of a group's exposed inputs where it is used: on a modifier, or on a group node."""

from types import SimpleNamespace
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from ...tools.names import choose, quote
from ..core import rna
from ..core.view import SceneView
from . import interface, values
from .values import Sources


def read(view: SceneView, user: Any) -> JsonObject:
    inputs = interface.exposed(_group_of(user), "INPUT")
    return {
        interface.name_of(item, inputs): _value(view, user, item)
        for item in inputs
        if hasattr(item, "default_value")
    }


def write(view: SceneView, sources: Sources, user: Any, name: str, given: Any) -> bool:
    """Says whether that changed it. On a modifier, {"attribute": name} reads a vertex group or the like."""
    item = interface.require(_group_of(user), "INPUT", name)
    before = _value(view, user, item)
    if isinstance(user, bpy.types.Node):
        values.write(view, sources, _socket(user, item), interface.accepted(view, sources, item, given))
    elif isinstance(given, dict) and "attribute" in given:
        _use_attribute(user, item, str(given["attribute"]))
    else:
        _set_on_modifier(view, user, item, interface.accepted(view, sources, item, given))
        if isinstance(before, dict):
            _use_attribute(user, item, None)
    user.id_data.update_tag()
    return bool(_value(view, user, item) != before)


def _group_of(user: Any) -> Any:
    return user.node_group if user.type == "NODES" else user.node_tree


def _socket(node: Any, item: Any) -> Any:
    return next(socket for socket in node.inputs if socket.identifier == item.identifier)


def _slot(modifier: Any, item: Any) -> Any:
    """None in those versions of Blender that keep a modifier's inputs as custom properties."""
    return (
        getattr(modifier.properties.inputs, item.identifier, None)
        if hasattr(modifier, "properties")
        else None
    )


def _value(view: SceneView, user: Any, item: Any) -> Json:
    key = item.identifier
    if isinstance(user, bpy.types.Node):
        return values.read(view, _socket(user, item))
    if slot := _slot(user, item):
        is_attribute = getattr(slot, "type", "") == "ATTRIBUTE"
        return {"attribute": slot.attribute_name} if is_attribute else values.read(view, slot, "value")
    if hasattr(user, "properties") or key not in user:
        return None
    if user.get(f"{key}_use_attribute"):
        return {"attribute": user[f"{key}_attribute_name"]}
    if interface.type_of(item) == "menu":
        return next((name for name, number in _menu(user, item).items() if number == user[key]), None)
    return interface.plain(view, item, SimpleNamespace(default_value=user[key]))


def _set_on_modifier(view: SceneView, modifier: Any, item: Any, given: Any) -> None:
    what = f"the input {quote(item.name)}"
    if slot := _slot(modifier, item):
        rna.put(view, slot, slot.bl_rna.properties["value"], given, what)
    elif interface.type_of(item) == "menu":
        menu = _menu(modifier, item)
        modifier[item.identifier] = menu[choose(f"choice for {what}", str(given), menu)]
    else:
        value = rna.checked(view, item, interface.value_property(item), given, what)
        if isinstance(value, list):
            # A new list would be one of doubles, and lose its range.
            modifier[item.identifier][:] = value
        else:
            modifier[item.identifier] = float(value) if item.socket_type == "NodeSocketFloat" else value


def _menu(modifier: Any, item: Any) -> dict[str, int]:
    choices = modifier.id_properties_ui(item.identifier).as_dict().get("items", ())
    return {choice[1]: choice[-1] for choice in choices}


def _use_attribute(modifier: Any, item: Any, name: str | None) -> None:
    key, slot = item.identifier, _slot(modifier, item)
    if hasattr(slot, "attribute_name"):
        slot.type, slot.attribute_name = "ATTRIBUTE" if name else "VALUE", name or ""
    elif not hasattr(modifier, "properties") and f"{key}_use_attribute" in modifier:
        modifier[f"{key}_use_attribute"], modifier[f"{key}_attribute_name"] = bool(name), name or ""
    else:
        raise ToolError(f"{quote(item.name)} cannot be read from an attribute. Give it a value.")
