"""Applies a patch to a node tree. The caller takes the checkpoint."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...agent.errors import ToolError
from ...tools.colors import parse_color
from ...tools.names import quote, quote_all
from ..core.view import SceneView
from . import catalog, files, flow, interface, layout, properties, sockets, values
from .lookup import Ends, Lookup
from .patch import NodeSpec, Patch
from .values import Sources

# Text for these may be a value as well as a link.
_TAKE_TEXT = ("STRING", "MENU", "OBJECT", "COLLECTION", "MATERIAL", "IMAGE", "TEXTURE", "FONT", "SOUND")


@dataclass(frozen=True)
class _Wiring:
    node: Any
    inputs: dict[Any, Any]
    partner: Any


def apply(view: SceneView, sources: Sources, tree: Any, ends: Ends, patch: Patch) -> bool:
    """Says whether anything changed."""
    writer = _Writer(view, sources, tree, ends)
    writer.write(patch)
    return writer.changed


class _Writer:
    def __init__(self, view: SceneView, sources: Sources, tree: Any, ends: Ends) -> None:
        self.view, self.sources, self.tree = view, sources, tree
        self.nodes = Lookup(tree, ends)
        self.changed = False
        # The nodes that the patch lists, and the inputs that it links, by name.
        self._listed: dict[str, None] = {}
        self._linked: set[tuple[str, str]] = set()

    def write(self, patch: Patch) -> None:
        self._remove(patch)
        old, used = set(self.tree.nodes.keys()), flow.in_use(self.tree)
        for in_out, specs in (("INPUT", patch.inputs), ("OUTPUT", patch.outputs)):
            for spec in specs:
                self.changed |= interface.declare(self.view, self.sources, self.tree, in_out, spec)
        wirings = [self._node(spec, old) for spec in patch.nodes]
        self._pair_zones(wirings)
        for wiring in wirings:
            self._fill(wiring.node, wiring.inputs)
        for text in patch.links:
            self._link(*(end.strip() for end in text.split("->")))
        for spec in patch.inputs:
            if spec.default is not None and interface.type_of(item := self._exposed(spec.name)) == "menu":
                self.changed |= interface.set_default(self.view, self.sources, item, spec.default)
        self._connect_loose_end(old)
        flow.in_order(self.tree)
        self._require_valid_links()
        self._note_idle(used)
        if new := set(self.tree.nodes.keys()) - old:
            self.changed = True
            layout.arrange(self.tree, new)

    def _exposed(self, name: str) -> Any:
        return interface.require(self.tree, "INPUT", name)

    def _remove(self, patch: Patch) -> None:
        if patch.replace:
            self.changed = bool(self.tree.nodes)
            self.tree.nodes.clear()
        for name in patch.remove:
            self.changed = True
            side, _, socket = name.partition(".")
            if side in ("input", "output") and socket and name not in self.tree.nodes:
                self.tree.interface.remove(interface.require(self.tree, side.upper(), socket))
            else:
                self.tree.nodes.remove(self.nodes.require(name))

    def _node(self, spec: NodeSpec, old: set[str]) -> _Wiring:
        node, given = self._existing(spec, old), dict(spec.properties)
        if node and node.name in self._listed:
            raise ToolError(f"Two nodes are called {quote(spec.key)}. Give each a name of its own.")
        if is_new := node is None:
            node, implied = self._add(spec)
            given = implied | given
        files.require_no_code(node)
        self._listed[node.name] = None
        partner, inputs = given.pop("paired_output", None), {}
        for key, value in spec.inputs.items():
            # Many inputs of Blender 5 were properties before.
            if isinstance(key, str) and properties.known_as(node, key) and not _may_have_input(node, key):
                given[key] = value
            else:
                inputs[key] = value
        if given or (is_new and node.bl_idname == files.FILE_OUTPUT):
            changed, moved = properties.write(self.view, self.sources, node, given)
            self.changed |= changed
            inputs |= moved
        return _Wiring(node, inputs, partner)

    def _existing(self, spec: NodeSpec, old: set[str]) -> Any:
        """The node that `spec` changes, or None where it is a new one."""
        node = self.tree.nodes.get(spec.key)
        if not spec.type:
            return node or self.nodes.find(spec.key, by_type=old)
        if catalog.is_end(spec.type):
            is_end = node and node.bl_idname in catalog.ENDS
            # A graph that is written onto another ends in the same output.
            return node if is_end else self.nodes.adopt_output(spec.key, old - self._listed.keys())
        if node and not (catalog.is_of_type(node, spec.type) or _runs_group(node, spec.type)):
            raise ToolError(
                f"There is already a node {quote(node.name)}, of type {node.bl_label}. "
                "Choose another name, or also list it in remove."
            )
        return node

    def _add(self, spec: NodeSpec) -> tuple[Any, dict[str, Any]]:
        kind, tree_kind = str(spec.type or spec.name), self.tree.bl_idname
        node, implied = catalog.add(self.tree, self.nodes.ends.output if catalog.is_end(kind) else kind)
        if node is None and (group := self.sources.group(tree_kind, kind)):
            node = self.tree.nodes.new(catalog.group_type(tree_kind))
            properties.use_group(node, group)
        if node is None and not spec.type:
            self.nodes.require(kind, "To add it, give its type.")
        if node is None:
            raise catalog.no_such_type(tree_kind, kind, self.sources.group_names(tree_kind))
        if node.bl_idname == files.FILE_OUTPUT:
            files.start_file_output(node)
        node.name, node.select = spec.key, False
        if node.name != spec.key:
            raise ToolError(f"The name {quote(spec.key)} is too long for a node, or is in use.")
        return node, implied

    def _pair_zones(self, wirings: list[_Wiring]) -> None:
        for wiring in wirings:
            node = wiring.node
            if getattr(node, "paired_output", True) is not None:
                continue
            kind = node.bl_idname.replace("Input", "Output")
            taken = [getattr(other, "paired_output", None) for other in self.tree.nodes]
            free = [other for other in self.tree.nodes if other.bl_idname == kind and other not in taken]
            partner = self.nodes.require(str(wiring.partner)) if wiring.partner else None
            if not (partner in free if partner else len(free) == 1):
                raise ToolError(
                    f"{quote(node.name)} starts a zone, which needs a {kind} of its own to end it. "
                    "Where there are several, name it as the property paired_output."
                )
            node.pair_with_output(partner or free[0])

    def _fill(self, node: Any, inputs: dict[Any, Any]) -> None:
        # A menu decides which other inputs there are.
        menus = [key for key in inputs if getattr(sockets.find(node.inputs, key), "type", "") == "MENU"]
        for key in dict.fromkeys([*menus, *inputs]):
            socket, given = sockets.require(node, "inputs", key), inputs[key]
            if (ends := self._as_links(socket, given)) is None and given is not None:
                given = given.get("value", given) if isinstance(given, dict) else given
                self.changed |= values.write(self.view, self.sources, socket, given)
            self._plug(socket, [self.nodes.socket(end, "outputs", socket) for end in ends or ()])

    def _as_links(self, socket: Any, given: Any) -> list[str] | None:
        """The outputs that `given` names, or None where it is a value."""
        if isinstance(given, dict) and "from" in given:
            return [str(end) for end in (given["from"] if type(given["from"]) is list else [given["from"]])]
        if isinstance(given, list):
            return given if all(isinstance(end, str) for end in given) else None
        if not isinstance(given, str):
            return [] if given == {} else None
        if socket.type in _TAKE_TEXT:
            return [given] if self.nodes.names_an_output(given, socket) else None
        if socket.type == "RGBA" and given not in self.tree.nodes:
            with suppress(ValueError):
                parse_color(given)
                return None
        return None if given.startswith("#") else [given]

    def _plug(self, socket: Any, outputs: list[Any]) -> None:
        """Have just these feed `socket`, in this order."""
        if len(outputs) > 1 and not socket.is_multi_input:
            raise ToolError(
                f"{quote(socket.name)} of {quote(socket.node.name)} takes one link, not {len(outputs)}."
            )
        links = _links_into(self.tree, socket)
        if [link.from_socket for link in links if not link.is_muted] != outputs or len(links) != len(outputs):
            self.changed = True
            for link in links:
                self.tree.links.remove(link)
            # Blender takes the newest link first.
            for output in reversed(outputs):
                self.tree.links.new(output, socket)
        if outputs:
            self._linked.add((socket.node.name, socket.identifier))

    def _link(self, source: str, target: str) -> None:
        output = self.nodes.socket(source, "outputs", None)
        socket = self.nodes.socket(target, "inputs", output)
        output = self.nodes.socket(source, "outputs", socket)
        others = (
            [link.from_socket for link in _links_into(self.tree, socket)] if socket.is_multi_input else []
        )
        self._plug(socket, others if output in others else [*others, output])

    def _connect_loose_end(self, old: set[str]) -> None:
        """The one last node of a whole graph that names no output can only be meant for it."""
        fed = flow.feeders(self.tree)
        sources = {name for names in fed.values() for name in names}
        loose = [self.tree.nodes[name] for name in self._listed if name not in sources and name not in old]
        output = self.nodes.existing_end("output")
        reads_old = any(
            name in old and self.tree.nodes[name].bl_idname != self.nodes.ends.input
            for listed in self._listed
            for name in fed[listed]
        )
        if output and any(name == output.name for name, _ in self._linked) and output.inputs[0].is_linked:
            return
        if (
            len(loose := [node for node in loose if node.outputs]) != 1
            or reads_old
            or old & self._listed.keys()
        ):
            return
        inputs = sockets.shown(self.nodes.require("output").inputs)
        source = inputs and sockets.best_fit(loose[0].outputs, inputs[0])
        if source and source.type == inputs[0].type:
            self._plug(sockets.find(self.nodes.require("output").inputs, source.name) or inputs[0], [source])

    def _require_valid_links(self) -> None:
        for link in self.tree.links:
            source, target = link.from_socket, link.to_socket
            is_lost = source.type == "SHADER" and target.type != "SHADER"
            if (is_lost or not link.is_valid) and (link.to_node.name, target.identifier) in self._linked:
                cause = (
                    "it varies over the geometry where one value is needed, or leaves a zone by the side"
                    if sockets.are_compatible(source, target)
                    else f"it is a {_kind(source)}, and the input takes a {_kind(target)}"
                )
                raise ToolError(
                    f"{quote(source.name)} of {quote(link.from_node.name)} cannot feed "
                    f"{quote(target.name)} of {quote(link.to_node.name)}: {cause}."
                )

    def _note_idle(self, used_before: set[str]) -> None:
        used = flow.in_use(self.tree)
        output = self.nodes.existing_end("output")
        if not (output and any(socket.is_linked for socket in output.inputs)):
            self.view.note('Nothing feeds the output, so the graph gives nothing. Link a node to "output".')
        elif idle := [name for name in self._listed if name not in used]:
            self.view.note(
                f"These nodes have no effect, as nothing leads from them to the output: {quote_all(idle)}."
            )
        if cut := sorted(
            name for name in used_before - used if self.tree.nodes[name].bl_idname != self.nodes.ends.input
        ):
            self.view.note(
                f"These nodes no longer lead to the output, and are still there: {quote_all(cut)}."
            )


def _links_into(tree: Any, socket: Any) -> list[Any]:
    links = (link for link in (tree.links if socket.is_linked else ()) if link.to_socket == socket)
    return sorted(links, key=lambda link: -link.multi_input_sort_id)


def _may_have_input(node: Any, key: str) -> bool:
    return bool(key in node.inputs or sockets.find(node.inputs, key))


def _runs_group(node: Any, name: str) -> bool:
    return bool((group := getattr(node, "node_tree", None)) and group.name == name)


def _kind(socket: Any) -> str:
    return {"VALUE": "number", "INT": "number", "RGBA": "colour"}.get(socket.type, socket.type.lower())
