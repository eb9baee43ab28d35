"""Gives nodes' inputs their values and their links."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from ...agent.errors import ToolError
from ...tools.colors import parse_color
from ...tools.names import quote
from ..core import rna
from ..core.view import SceneView
from . import sockets, values
from .lookup import Lookup
from .values import Sources

# A socket's name or place, and what a patch gives it.
Entry = tuple[Any, Any]
# Text for these may be a value as well as a link.
_TAKE_TEXT = ("STRING", "MENU", "OBJECT", "COLLECTION", "MATERIAL", "IMAGE", "TEXTURE", "FONT", "SOUND")


class Wirer:
    def __init__(self, view: SceneView, sources: Sources, nodes: Lookup) -> None:
        self._view, self._sources, self._nodes, self._tree = view, sources, nodes, nodes.tree
        self.changed = False
        # The inputs that the patch has linked, by their nodes' names and their identifiers.
        self.linked: set[tuple[str, str]] = set()
        self._menus: list[tuple[Any, str, Any]] = []

    def fill(self, node: Any, inputs: dict[Any, Any]) -> None:
        entries: Iterable[Entry] = inputs.items()
        if len(inputs) > 1 and any(socket.type == "MENU" for socket in node.inputs):
            # A menu decides which other inputs there are.
            is_menu = {key: getattr(sockets.find(node.inputs, key), "type", "") == "MENU" for key in inputs}
            entries = sorted(entries, key=lambda entry: not is_menu[entry[0]])
        filled: dict[str, Any] = {}
        for key, whole in entries:
            for socket, given in self._spread(sockets.require(node, "inputs", key), key, whole):
                is_again = socket.identifier in filled
                if is_again and not socket.is_multi_input:
                    raise ToolError(
                        f"{quote(str(filled[socket.identifier]))} and {quote(str(key))} are the same input "
                        f"of {quote(node.name)}. It has: {sockets.listed(node.inputs)}."
                    )
                filled[socket.identifier] = key
                self._fill(socket, given, self._feeding(socket) if is_again else [])

    def fill_menus(self) -> None:
        """Those that get their choices over links, and so had none at first."""
        for node, identifier, given in self._menus:
            socket = next(each for each in node.inputs if each.identifier == identifier)
            self.changed |= values.write(self._view, self._sources, socket, given)

    def link(self, source: str, target: str) -> None:
        output = self.output(source, None)
        socket = self._nodes.socket(target, "inputs", output)
        if socket.is_multi_input:
            others, output = self._feeding(socket), self.output(source, socket)
            return self.plug(socket, others if output in others else [*others, output])
        # A second link to a Mix Shader's "Shader" is for the second input of that name.
        twins = [each for each in sockets.namesakes(socket) if each != socket]
        for each in (socket, *twins):
            output = self.output(source, each)
            if (each.node.name, each.identifier) not in self.linked or self._feeding(each) == [output]:
                return self.plug(each, [output])
        raise ToolError(f"{_named(socket)} takes one link, and this call gives it two.")

    def output(self, text: str, target: Any) -> Any:
        node, key = self._nodes.split(text)
        if node and key and node.type == "R_LAYERS" and not sockets.find(node.outputs, key):
            self._sources.render_pass(node, key)
        return self._nodes.socket(text, "outputs", target, (node, key))

    def plug(self, socket: Any, outputs: list[Any]) -> None:
        """Have just these feed `socket`, in this order."""
        if len(outputs) > 1 and not socket.is_multi_input:
            raise ToolError(f"{_named(socket)} takes one link, not {len(outputs)}.")
        links = self._links_into(socket)
        if len(links) != len(outputs) or not all(map(_carries, links, outputs)):
            self.changed = True
            for link in links:
                self._tree.links.remove(link)
            # Blender takes the newest link first.
            for output in reversed(outputs):
                self._tree.links.new(output, socket)
        if outputs:
            self.linked.add((socket.node.name, socket.identifier))

    def as_links(self, socket: Any, given: Any) -> list[str] | None:
        """The outputs that `given` names, or None where it is a value. There may be no `socket` yet."""
        if isinstance(given, dict):
            return _links_in(given)
        if isinstance(given, list):
            if self._is_node_and_output(given):
                return [f"{given[0]}.{given[1]}"]
            return given if all(isinstance(end, str) for end in given) else None
        if not isinstance(given, str):
            return None
        kind = socket.type if socket else "RGBA"
        if kind in _TAKE_TEXT:
            return [given] if self._nodes.names_an_output(given, socket) else None
        if given in self._tree.nodes:
            return [given]
        with suppress(ValueError):
            parse_color(given) if kind == "RGBA" and given.isalpha() else float(given)
            return None
        return None if given.startswith("#") else [given]

    def require_valid_links(self, retyped: Collection[str]) -> None:
        """Those of the patch, and those of the exposed sockets whose identifiers are in `retyped`."""
        for link in self._tree.links:
            source, target = link.from_socket, link.to_socket
            is_lost = source.type == "SHADER" and target.type != "SHADER"
            if (is_lost or not link.is_valid) and (
                (link.to_node.name, target.identifier) in self.linked
                or (link.from_node.type == "GROUP_INPUT" and source.identifier in retyped)
                or (link.to_node.type == "GROUP_OUTPUT" and target.identifier in retyped)
            ):
                cause = (
                    "it varies over the geometry where one value is needed, or leaves a zone by the side"
                    if sockets.are_compatible(source, target)
                    else f"it is a {_kind(source)}, and the input takes a {_kind(target)}"
                )
                raise ToolError(f"{_named(source)} cannot feed {_named(target)}: {cause}.")

    def _fill(self, socket: Any, given: Any, kept: list[Any]) -> None:
        if (ends := self.as_links(socket, given)) is None and given is not None:
            if socket.type == "MENU" and not rna.choices(socket, socket.bl_rna.properties["default_value"]):
                self._menus.append((socket.node, socket.identifier, given))
            else:
                self.changed |= values.write(self._view, self._sources, socket, given)
        if ends or socket.is_linked:
            self.plug(socket, [*kept, *(self.output(end, socket) for end in ends or ())])

    def _spread(self, socket: Any, key: Any, given: Any) -> list[Entry]:
        """The sockets that a list is for, where several have the name that it is given under."""
        if isinstance(key, str) and (isinstance(given, list) or str(given).startswith("#")):
            alike = sockets.namesakes(socket)
            is_several = type(given) is list and 1 < len(given) <= len(alike)
            is_numbers = all(type(part) in (int, float) for part in given)
            if is_numbers or given[:1] == "#":
                # Color Balance has a number and a colour of each name.
                color = next((each for each in alike if each.type == "RGBA"), None)
                if color and socket.type == "VALUE":
                    return [(color, given)]
                is_several &= socket.type == "VALUE"
            if is_several and not self._is_node_and_output(given):
                return list(zip(alike, given, strict=False))
        return [(socket, given)]

    def _is_node_and_output(self, given: Any) -> bool:
        if len(given) != 2 or not isinstance(given[0], str) or type(given[1]) is not str:
            return False
        node = self._nodes.find(given[0]) if "." not in given[1] else None
        return bool(node and given[1] not in self._tree.nodes and sockets.find(node.outputs, given[1]))

    def _feeding(self, socket: Any) -> list[Any]:
        return [link.from_socket for link in self._links_into(socket)]

    def _links_into(self, socket: Any) -> list[Any]:
        links = (link for link in (self._tree.links if socket.is_linked else ()) if link.to_socket == socket)
        return sorted(links, key=lambda link: -link.multi_input_sort_id)


def _carries(link: Any, output: Any) -> bool:
    """Also by way of reroutes, or from another Group Input node, neither of which reading shows."""
    seen = set()
    while link and not link.is_muted and (source := link.from_socket) not in seen:
        is_input = source.node.type == output.node.type == "GROUP_INPUT"
        if source == output or (is_input and source.identifier == output.identifier):
            return True
        seen.add(source)
        link = next(iter(source.node.inputs[0].links), None) if source.node.type == "REROUTE" else None
    return False


def _links_in(given: dict[str, Any]) -> list[str] | None:
    source = given.get("from", given.get("link", given.get("node")))
    if source is None:
        return None if given else []
    if (socket := given.get("socket", given.get("output"))) is not None:
        return [f"{source}.{socket}"]
    return [str(end) for end in (source if type(source) is list else [source])]


def _named(socket: Any) -> str:
    return f"{quote(socket.name)} of {quote(socket.node.name)}"


def _kind(socket: Any) -> str:
    return {"VALUE": "number", "INT": "number", "RGBA": "colour"}.get(socket.type, socket.type.lower())
