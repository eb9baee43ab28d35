"""Tells a row that `along_curve` made. Its place is its curve's, and its look is its original's."""

from typing import Any

from .graph import group_name

NAME = "Copies along Curve"


def modifier_of(obj: Any) -> Any:
    nodes = (each for each in obj.modifiers if each.type == "NODES")
    return next((each for each in nodes if group_name(each.node_group) == NAME), None)


def input_of(modifier: Any, name: str) -> Any:
    identifier = modifier.node_group.interface.items_tree[name].identifier
    if hasattr(modifier, "properties"):
        return getattr(modifier.properties.inputs, identifier).value
    return modifier[identifier]


def curve_of(obj: Any) -> Any:
    return (modifier := modifier_of(obj)) and input_of(modifier, "Curve")


def original_of(obj: Any) -> Any:
    return (modifier := modifier_of(obj)) and input_of(modifier, "Origin")
