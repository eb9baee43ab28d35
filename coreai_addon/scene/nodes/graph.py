"""Builds node trees as expressions. Sockets go by identifier or place, since their names change."""

from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any

import bpy

from ...agent.steps import Steps, at_once
from ..core.edit import Edit, outcome
from ..core.refs import alive
from . import layout

# An output socket or a constant.
Value = Any
_TAG = "coreai_group"


class Graph:
    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def add(self, kind: str, inputs: Mapping[Any, Value] | None = None, **properties: Any) -> Any:
        node = self.tree.nodes.new(kind)
        node.select = False
        for name, value in properties.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            self.feed(node.inputs[key] if isinstance(key, int) else socket(node, key), value)
        return node

    def feed(self, target: Any, value: Value) -> None:
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, target)
        else:
            target.default_value = value

    def input(self, name: str, kind: str, default: Value = None) -> Value:
        """A new input of the group, of a kind such as "Float"."""
        declared = self.tree.interface.new_socket(name, in_out="INPUT", socket_type=f"NodeSocket{kind}")
        if default is not None:
            declared.default_value = default
        return self._only("NodeGroupInput").outputs[-2]

    def output(self, name: str, kind: str, value: Value) -> None:
        self.tree.interface.new_socket(name, in_out="OUTPUT", socket_type=f"NodeSocket{kind}")
        self.feed(self._only("NodeGroupOutput").inputs[-2], value)

    def math(self, operation: str, *operands: Value) -> Value:
        return self.add("ShaderNodeMath", dict(enumerate(operands)), operation=operation).outputs[0]

    def vector(self, operation: str, *operands: Value) -> Value:
        node = self.add("ShaderNodeVectorMath", dict(enumerate(operands)), operation=operation)
        return node.outputs[1 if operation in ("LENGTH", "DOT_PRODUCT") else 0]

    def split(self, vector: Value) -> list[Value]:
        return list(self.add("ShaderNodeSeparateXYZ", {0: vector}).outputs)

    def combine(self, *parts: Value) -> Value:
        return self.add("ShaderNodeCombineXYZ", dict(enumerate(parts))).outputs[0]

    def mix(self, factor: Value, first: Value, second: Value, blend: str = "MIX") -> Value:
        """Of two colours or vectors."""
        inputs = {"Factor_Float": factor, "A_Color": first, "B_Color": second}
        return self.add("ShaderNodeMix", inputs, data_type="RGBA", blend_type=blend).outputs[2]

    def remap(self, value: Value, low: float, high: float, to_low: Value = 0, to_high: Value = 1) -> Value:
        return self.add("ShaderNodeMapRange", dict(enumerate((value, low, high, to_low, to_high)))).outputs[0]

    def noise(self, where: Value, scale: float, detail: float = 2, roughness: float = 0.6) -> Value:
        inputs = {"Vector": where, "Scale": scale, "Detail": detail, "Roughness": roughness}
        return self.add("ShaderNodeTexNoise", inputs).outputs[0]

    def arrange(self) -> None:
        """Lay the nodes out in columns, for whoever opens the tree."""
        layout.arrange(self.tree)

    def _only(self, kind: str) -> Any:
        return next((node for node in self.tree.nodes if node.bl_idname == kind), None) or self.add(kind)


def socket(node: Any, identifier: str) -> Any:
    return next((found for found in node.inputs if found.identifier == identifier), None)


def shared_group(edit: Edit, name: str, kind: Any, build: Callable[[Graph], None]) -> Any:
    """Our node group of this name, built if the file does not have it yet."""
    return at_once(shared_group_in_steps(edit, name, kind, build))


def shared_group_in_steps(
    edit: Edit, name: str, kind: Any, build: Callable[[Graph], Steps[None] | None]
) -> Steps[Any]:
    group = edit.cached(_our_groups).get(name)
    if group is None or not alive(group):
        group = bpy.data.node_groups.new(name, kind)
        for _ in chain(outcome(build(Graph(group))), layout.arrange_in_steps(group)):
            yield None
            # Nothing uses it yet, so a purge takes it. Its nodes would not know, and must not be touched.
            if not alive(group):
                raise ReferenceError(name)
        group[_TAG] = name
        edit.cached(_our_groups)[name] = group
    return group


def group_name(group: Any) -> str | None:
    """The name that `shared_group` knows a node group by, whatever the user has renamed it to."""
    return group.get(_TAG) if group else None


def _our_groups(edit: Edit) -> dict[str | None, Any]:
    return {group_name(group): group for group in bpy.data.node_groups if not group.library}
