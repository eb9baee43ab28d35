"""Reads a node tree into the form in which a patch would write it, without what is as in a new node."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from ..core import rna
from ..core.scratch import scratch_data
from ..core.view import SceneView
from . import adapting, catalog, flow, interface, properties, sockets, values, versions
from .lookup import GROUP_ENDS, Lookup

# They hold nothing that changes the result.
_LEFT_OUT = ("NodeFrame", "NodeReroute", "NodeComment")


class Reader:
    def __init__(self, view: SceneView, tree: Any) -> None:
        self._view, self._tree = view, tree
        self._lookup = Lookup(tree, GROUP_ENDS._replace(input=None))
        self._links = defaultdict[Any, list[Any]](list)
        for link in sorted(tree.links, key=lambda link: -link.multi_input_sort_id):
            if not link.is_muted and link.from_socket.enabled:
                self._links[link.to_socket].append(link)
        named = tree.nodes.get("input")
        # All the Group Input nodes are one, "input", unless another node has that name.
        self._has_alias = named is None or named.type == "GROUP_INPUT"
        self.nodes = [node for node in self._ordered() if not self._is_left_out(node)]
        self._new = _as_new(view, tree.bl_idname, {node.bl_idname for node in self.nodes})

    def row(self, node: Any) -> JsonObject:
        new_properties, new_inputs = self._new.get(node.bl_idname, ({"label": "", "mute": False}, {}))
        # Writing works these two out from the links where they are not given.
        decider = adapting.type_property(node)
        stated = "Scale" if node.bl_idname == "GeometryNodeCurveToMesh" else None
        own = {
            key: value
            for key, value in properties.read(self._view, node).items()
            if value != new_properties.get(key) or key == decider
        }
        inputs, usable = {}, sockets.shown(node.inputs)
        for socket in usable:
            value = self._feed(socket) or self._value(socket)
            if value is not None and (value != new_inputs.get(socket.identifier) or socket.name == stated):
                inputs[sockets.name_of(socket, usable)] = value
        parts = {"name": node.name, "type": node.bl_idname, "properties": own, "inputs": inputs}
        return {key: part for key, part in parts.items() if part}

    def _ordered(self) -> list[Any]:
        try:
            return [self._tree.nodes[name] for name in flow.in_order(self._tree)]
        except ToolError as cycle:
            self._view.note(str(cycle))
            return list(self._tree.nodes)

    def _is_left_out(self, node: Any) -> bool:
        return node.bl_idname in _LEFT_OUT or (node.type == "GROUP_INPUT" and self._has_alias)

    def _value(self, socket: Any) -> Json:
        value = values.read(self._view, socket)
        is_like_link = (
            isinstance(value, str) and socket.type != "RGBA" and self._lookup.names_an_output(value, socket)
        )
        return (
            {"value": value} if is_like_link or str(value).startswith("input.") else _literal(socket, value)
        )

    def _feed(self, socket: Any) -> Json:
        ends = [self._name(source) for link in self._links[socket] if (source := self._source(link))]
        return ends if len(ends) > 1 else next(iter(ends), None)

    def _source(self, link: Any) -> Any:
        """The output at the start of any reroutes."""
        for _ in self._tree.nodes:
            if link.from_node.type != "REROUTE":
                return link.from_socket
            if not (link := next(iter(self._links[link.from_node.inputs[0]]), None)):
                break
        return None

    def _name(self, output: Any) -> str:
        node = output.node
        name = "input" if self._is_left_out(node) else node.name
        return f"{name}.{sockets.name_of(output, sockets.shown(node.outputs))}"


def exposed(view: SceneView, tree: Any) -> JsonObject:
    sides = {side: interface.exposed(tree, side[:-1].upper()) for side in ("inputs", "outputs")}
    return {
        side: [interface.describe(view, item) | {"name": interface.name_of(item, found)} for item in found]
        for side, found in sides.items()
        if found
    }


def describe_type(view: SceneView, tree_kind: str, name: str, given: dict[str, Any]) -> JsonObject | None:
    """The sockets and properties of a new node with the `given` properties. None if there is no such type."""
    with _scratch(tree_kind) as tree:
        node, implied = catalog.add(tree, name, loosely=True)
        if node is None:
            return None
        rna.assign(view, node, versions.translate(node, implied | given), f"a {node.bl_label} node")
        known, inputs, outputs = rna.settable(node), sockets.shown(node.inputs), sockets.shown(node.outputs)
        now = {key: value for key, value in properties.read(view, node).items() if "_mapping." not in key}
        return {
            "type": node.bl_idname,
            "description": node.bl_rna.description,
            "properties": {
                key: f"{value!r}; {rna.takes(node, known[key])}" if key in known else value
                for key, value in now.items()
                if key not in ("label", "mute")
            },
            "inputs": {sockets.name_of(socket, inputs): _about(view, socket) for socket in inputs},
            "outputs": {sockets.name_of(socket, outputs): socket.type.lower() for socket in outputs},
        }


def _literal(socket: Any, value: Json) -> Json:
    return {"value": value} if value and values.is_unusual(socket, value) else value


def _about(view: SceneView, socket: Any) -> str:
    prop = socket.bl_rna.properties.get("default_value")
    if prop is None or socket.hide_value:
        return f"{socket.type.lower()}, by {'any number of links' if socket.is_multi_input else 'a link'}"
    return f"{values.read(view, socket)!r}; {rna.takes(socket, prop)}"


def _as_new(view: SceneView, tree_kind: str, kinds: set[str]) -> dict[str, tuple[JsonObject, JsonObject]]:
    """The properties and inputs that a new node of each type has."""
    found = {}
    with _scratch(tree_kind) as tree:
        for kind in kinds:
            # An add-on's node would run its code. Blender 4.2 takes render layers only in a scene's own tree.
            if kind in catalog.meant(tree_kind, kind) and kind != "CompositorNodeRLayers":
                with suppress(RuntimeError):
                    node = tree.nodes.new(kind)
                    inputs = {
                        socket.identifier: _literal(socket, values.read(view, socket))
                        for socket in node.inputs
                    }
                    found[kind] = properties.read(view, node), inputs
    return found


@contextmanager
def _scratch(tree_kind: str) -> Iterator[Any]:
    """A tree outside the open file."""
    data: Any = bpy.data
    fonts = set(data.fonts)
    with scratch_data() as scratch:
        tree = scratch.node_groups.new("", tree_kind)
        try:
            yield tree
        finally:
            # Some nodes count as users of the scene, or load Blender's own font into the open file.
            tree.nodes.clear()
    for font in set(data.fonts) - fonts:
        data.fonts.remove(font)
