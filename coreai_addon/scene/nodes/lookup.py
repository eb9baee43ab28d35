"""Finds the nodes and sockets that a patch names, as in "noise" and "noise.Color"."""

from collections.abc import Collection
from typing import Any, NamedTuple

from ...agent.errors import ToolError
from ...tools.names import fold, quote, unknown
from . import catalog, sockets


class Ends(NamedTuple):
    """The types of the nodes that "input" and "output" stand for. They are made when first named."""

    input: str | None
    output: str


GROUP_ENDS = Ends("NodeGroupInput", "NodeGroupOutput")


class Lookup:
    def __init__(self, tree: Any, ends: Ends) -> None:
        self.tree, self.ends = tree, ends
        self._aliases: dict[str, str] = {}
        # Whether the output was asked for as such, and not by the name of one engine's.
        self.meant_any_output = False

    def find(self, name: str, by_type: Collection[str] | None = None) -> Any:
        """A type serves where just one node, among those in `by_type`, has it: names may be translated."""
        nodes = self.tree.nodes
        if node := nodes.get(self._aliases.get(name, name)):
            return node
        wanted = fold(name)
        if catalog.is_end(name) or wanted == "output":
            self.meant_any_output = True
            return self.existing_end("output") or self._add_end("output")
        if self.ends.input and (
            wanted == "input" or self.ends.input in catalog.meant(self.tree.bl_idname, name)
        ):
            return self.existing_end("input") or self._add_end("input")
        among = [node for node in nodes if by_type is None or node.name in by_type]
        found = [node for node in among if wanted in (fold(node.name), fold(node.label))]
        found = found or [node for node in among if catalog.is_of_type(node, name)]
        return found[0] if len(found) == 1 else None

    def require(self, name: str, advice: str = "read_nodes shows the names.") -> Any:
        if node := self.find(name):
            return node
        if fold(name) == "input":
            raise ToolError("This graph exposes no inputs. Declare them in the call's inputs.")
        raise ToolError(unknown("node", name, self.tree.nodes.keys(), advice))

    def existing_end(self, side: str) -> Any:
        found = [node for node in self.tree.nodes if node.bl_idname == getattr(self.ends, side)]
        return max(found, key=lambda node: getattr(node, "is_active_output", False), default=None)

    def adopt_output(self, name: str, among: Collection[str]) -> Any:
        """The output node, if it is one of `among`. From now on it also goes by `name`."""
        if (node := self.existing_end("output")) and node.name in among:
            self._aliases[name], self.meant_any_output = node.name, True
            return node
        return None

    def socket(self, text: str, side: str, other: Any, parts: tuple[Any, str | None] | None = None) -> Any:
        """Among a node's "inputs" or "outputs". Where `text` names only the node, one that suits `other`."""
        node, key = parts or self.split(text)
        if node is None:
            node = self.require(
                text.rpartition(".")[0] or text, "Names are of this call's nodes, or as read_nodes shows."
            )
        if key is not None:
            return sockets.require(node, side, key)
        if socket := sockets.best_fit(getattr(node, side), other):
            return socket
        raise ToolError(f"The node {quote(node.name)} has no {side}. A link runs from an output to an input.")

    def names_an_output(self, text: str, target: Any) -> bool:
        """Whether text that could be a value for `target` is a link."""
        if node := self.tree.nodes.get(text):
            is_other = node != target.node and target.type not in ("STRING", "MENU")
            return is_other and any(socket.type == target.type for socket in sockets.shown(node.outputs))
        if text.startswith("input.") and self.ends.input and target.type not in ("STRING", "IMAGE"):
            return True
        node, key = self.split(text) if "." in text else (None, None)
        return bool(node and key is not None and sockets.find(node.outputs, key))

    def split(self, text: str, make: bool = True) -> tuple[Any, str | None]:
        """The node and the socket's name, each of which may hold dots. `make` allows adding an end."""
        cuts = [len(text), *(place for place in reversed(range(min(len(text), 300))) if text[place] == ".")]
        for find in (self.tree.nodes.get, self.find) if make else (self.tree.nodes.get,):
            for cut in cuts:
                if node := find(text[:cut]):
                    return node, text[cut + 1 :] if cut < len(text) else None
        return None, None

    def _add_end(self, side: str) -> Any:
        node = self.tree.nodes.new(getattr(self.ends, side))
        node.name, node.select = side, False
        return node
