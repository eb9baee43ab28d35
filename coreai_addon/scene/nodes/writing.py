"""Applies a patch to a node tree. The caller takes the checkpoint."""

from dataclasses import dataclass
from typing import Any

from ...agent.errors import ToolError
from ...tools.names import fold, quote, quote_all
from ..core import node_bakes
from ..core.checkpoints.lists import remove_grouped_keys
from ..core.view import SceneView
from . import adapting, catalog, effects, files, flow, interface, layout, properties, sockets, versions
from .lookup import Ends, Lookup
from .patch import NodeSpec, Patch
from .values import Sources
from .wiring import Entry, Wirer


@dataclass(frozen=True)
class _Wiring:
    """What is left to do for a node once all of them are there."""

    node: Any
    inputs: dict[Any, Any]
    partner: Any
    is_new: bool
    # Whether the patch leaves the type of its sockets open.
    is_untyped: bool


def apply(view: SceneView, sources: Sources, tree: Any, ends: Ends, patch: Patch) -> bool:
    """Says whether anything changed."""
    writer = _Writer(view, sources, tree, ends)
    writer.write(patch)
    return writer.changed or writer.wirer.changed


class _Writer:
    def __init__(self, view: SceneView, sources: Sources, tree: Any, ends: Ends) -> None:
        self.view, self.sources, self.tree = view, sources, tree
        self.nodes = Lookup(tree, ends)
        self.wirer = Wirer(view, sources, self.nodes)
        self.changed = False
        # The names of the nodes that the patch lists.
        self._listed: dict[str, None] = {}
        # Those of them that it gives a place.
        self._placed: set[str] = set()
        # Menu nodes and their properties. They have no choices until they are linked.
        self._menus: list[tuple[Any, dict[str, Any]]] = []

    def write(self, patch: Patch) -> None:
        zones = self._zones() if patch.remove else {}
        self._remove(patch)
        retyped = self._retyped(patch)
        old, used = set(self.tree.nodes.keys()), flow.in_use(self.tree)
        for in_out, specs in (("INPUT", patch.inputs), ("OUTPUT", patch.outputs)):
            for spec in specs:
                self.changed |= interface.declare(self.view, self.sources, self.tree, in_out, spec)
        wirings = [wiring for spec in patch.nodes for wiring in self._nodes(spec, old)]
        links = [[end.strip() for end in text.split("->")] for text in patch.links]
        self._pair_zones(wirings)
        self._require_whole(zones)
        self._adapt(wirings, links)
        for wiring in wirings:
            self.wirer.fill(wiring.node, wiring.inputs)
        for source, target in links:
            self.wirer.link(source, target)
        self.wirer.fill_menus()
        for node, given in self._menus:
            self.changed |= properties.write(self.view, self.sources, node, given)[0]
        for spec in patch.inputs:
            if spec.default is not None and interface.type_of(item := self._exposed(spec.name)) == "menu":
                self.changed |= interface.set_default(self.view, self.sources, item, spec.default)
        self._connect_loose_end(old)
        self._feed_other_engines()
        flow.in_order(self.tree)
        for wiring in wirings:
            if wiring.is_new and not any(fold(str(key)) == "scale" for key in wiring.inputs):
                versions.scale_by_radius(self.tree, wiring.node)
        self.wirer.require_valid_links(retyped)
        effects.note_idle(self.view, self.nodes, self._listed, used)
        if patch.inputs:
            effects.note_unread(self.view, self.tree, [self._exposed(spec.name) for spec in patch.inputs])
        effects.note_engine(self.view, self.tree, self._listed)
        effects.note_degrees(self.view, self.tree, self._listed)
        new = set(self.tree.nodes.keys()) - old
        self.changed |= bool(new)
        self.tree.nodes.foreach_set("select", [node.select and node.name in old for node in self.tree.nodes])
        if new - self._placed:
            layout.arrange(self.tree, new - self._placed)

    def _retyped(self, patch: Patch) -> set[str]:
        """The identifiers of the exposed sockets that get another type, and keep their links."""
        declared = (("INPUT", patch.inputs), ("OUTPUT", patch.outputs))
        found = (
            (interface.find(self.tree, side, spec.name), spec) for side, specs in declared for spec in specs
        )
        return {item.identifier for item, spec in found if item and interface.is_retyped(item, spec)}

    def _zones(self) -> dict[str, str]:
        """The names of the nodes that start them, with those of the nodes that end them."""
        ends = ((node.name, getattr(node, "paired_output", None)) for node in self.tree.nodes)
        return {start: end.name for start, end in ends if end}

    def _require_whole(self, zones: dict[str, str]) -> None:
        paired = {name for pair in self._zones().items() for name in pair} if zones else set()
        for name in (name for pair in zones.items() for name in pair):
            if name in self.tree.nodes and name not in paired and name not in self._listed:
                raise ToolError(f"{quote(name)} would be half of a zone. List it in remove too.")

    def _exposed(self, name: str) -> Any:
        return interface.require(self.tree, "INPUT", name)

    def _remove(self, patch: Patch) -> None:
        keyed = effects.animated_nodes(self.tree) if patch.replace or patch.remove else []
        if patch.replace:
            self.changed = bool(self.tree.nodes)
            node_bakes.require_none(self.tree)
            remove_grouped_keys(self.tree.nodes)
            self.tree.nodes.clear()
        for name in patch.remove:
            self.changed = True
            side, _, socket = name.partition(".")
            if side in ("input", "output") and socket and name not in self.tree.nodes:
                self.tree.interface.remove(interface.require(self.tree, side.upper(), socket))
            else:
                node_bakes.require_none(node := self.nodes.require(name))
                remove_grouped_keys([node])
                self.tree.nodes.remove(node)
        if lost := [name for name in keyed if name not in self.tree.nodes]:
            self.view.note(f"The keyframes and drivers of these nodes went with them: {quote_all(lost)}.")

    def _nodes(self, spec: NodeSpec, old: set[str]) -> list[_Wiring]:
        """The one that `spec` is for, and any that this version of Blender needs beside it."""
        node, given = self._existing(spec, old), dict(spec.properties)
        if node and node.name in self._listed:
            raise ToolError(f"Two nodes are called {quote(spec.key)}. Give each a name of its own.")
        if is_new := node is None:
            node, implied = self._add(spec)
            given = implied | given
        files.require_no_code(node)
        self._listed[node.name] = None
        others = []
        if replacement := versions.radius_for_scale(node, spec):
            others, spec = self._nodes(replacement[0], old), replacement[1]
        partner, inputs = given.pop("paired_output", None), {}
        given = versions.translate(node, given)
        if node.bl_idname == "FunctionNodeInputMenu" and "value" in given:
            self._menus.append((node, {"value": given.pop("value")}))
        for key, value in versions.translate(node, spec.inputs).items():
            # Many inputs of Blender 5 were properties before.
            if isinstance(key, str) and properties.known_as(node, key) and not _may_have_input(node, key):
                given[key] = value
            else:
                inputs[key] = value
        if given or (is_new and node.bl_idname == files.FILE_OUTPUT):
            changed, moved = properties.write(self.view, self.sources, node, given)
            self.changed |= changed
            inputs |= moved
        if "location" in given:
            self._placed.add(node.name)
        decider = adapting.type_property(node) if is_new else None
        is_untyped = bool(decider) and all(properties.known_as(node, key) != decider for key in given)
        return [*others, _Wiring(node, inputs, partner, is_new, is_untyped)]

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
            node, implied = catalog.add(self.tree, kind, loosely=True)
        if node is None:
            raise catalog.no_such_type(tree_kind, kind, self.sources.group_names(tree_kind))
        if node.bl_idname == files.FILE_OUTPUT:
            files.start_file_output(node)
        node.name = spec.key
        if node.name != spec.key:
            raise ToolError(f"The name {quote(spec.key)} is too long for a node, or is in use.")
        return node, implied

    def _adapt(self, wirings: list[_Wiring], links: list[list[str]]) -> None:
        new = {wiring.node.name: wiring for wiring in wirings if wiring.is_new}
        given: dict[str, list[Entry]] = {
            name: list(wiring.inputs.items())
            for name, wiring in new.items()
            if wiring.is_untyped or adapting.can_grow(wiring.node)
        }
        for source, target in links if given else ():
            node, key = self.nodes.split(target, make=False)
            if node and key and node.name in given:
                given[node.name].append((key, {"from": source}))
        adapting.adapt(self.wirer, self.nodes, given, {name for name in given if new[name].is_untyped})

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

    def _feed_other_engines(self) -> None:
        """Old files have an output for EEVEE and one for Cycles."""
        if not (self.nodes.meant_any_output and self.tree.is_embedded_data and self.tree.type == "SHADER"):
            return
        output, linked = self.nodes.existing_end("output"), set(self.wirer.linked)
        for other in {self.tree.get_output_node(engine) for engine in ("EEVEE", "CYCLES")} - {None, output}:
            for socket, twin in zip(output.inputs, other.inputs, strict=True):
                if (output.name, socket.identifier) in linked and (other.name, twin.identifier) not in linked:
                    self.wirer.plug(twin, [link.from_socket for link in socket.links])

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
        if (
            output
            and any(name == output.name for name, _ in self.wirer.linked)
            and output.inputs[0].is_linked
        ):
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
            self.wirer.plug(
                sockets.find(self.nodes.require("output").inputs, source.name) or inputs[0], [source]
            )


def _may_have_input(node: Any, key: str) -> bool:
    return bool(key in node.inputs or sockets.find(node.inputs, key))


def _runs_group(node: Any, name: str) -> bool:
    return bool((group := getattr(node, "node_tree", None)) and fold(group.name) == fold(name))
