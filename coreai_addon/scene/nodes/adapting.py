"""Fits a new node to what it is given, as the editor does when a link is dragged to it.

A Switch that is given geometry switches geometry, and a zone that is given "Size" carries a "Size".
"""

import difflib
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ...agent.errors import ToolError
from ...tools.names import fold
from . import files, items, sockets
from .lookup import Lookup
from .wiring import Entry, Wirer

_NUMBERS = ("VALUE", "INT", "BOOLEAN")
# What `data_type` may be called for a type of socket, where that is not its own name.
_DATA_TYPES = {"VALUE": "FLOAT", "VECTOR": "FLOAT_VECTOR", "RGBA": "FLOAT_COLOR", "ROTATION": "QUATERNION"}


def type_property(node: Any) -> str | None:
    """The one that decides the types of its sockets. Compare's is left out, as it decides the operations."""
    known = node.bl_rna.properties
    return next(
        (name for name in ("data_type", "input_type") if name in known and "operation" not in known), None
    )


def can_grow(node: Any) -> bool:
    owner = getattr(node, "paired_output", None) or node
    return len(items.lists_of(owner.__class__)) == 1 and node.bl_idname != files.FILE_OUTPUT


def adapt(wirer: Wirer, nodes: Lookup, given: dict[str, list[Entry]], untyped: set[str]) -> None:
    """`given` has the inputs of the nodes that may change, by name. Those in `untyped` may change type."""
    for name in _sources_first(wirer, nodes, given):
        node = nodes.tree.nodes[name]
        if can_grow(node):
            _grow(wirer, node, given[name])
        if name in untyped:
            _retype(wirer, node, given[name])


def _sources_first(wirer: Wirer, nodes: Lookup, given: dict[str, list[Entry]]) -> list[str]:
    feeders = {}
    for name, entries in given.items():
        ends = (end for _, value in entries for end in wirer.as_links(None, value) or ())
        sources = (nodes.split(end, make=False)[0] for end in ends)
        feeders[name] = [source.name for source in sources if source and source.name in given]
    with suppress(CycleError):  # It is reported once the links are made.
        return list(TopologicalSorter(feeders).static_order())
    return list(given)


def _grow(wirer: Wirer, node: Any, entries: list[Entry]) -> None:
    owner = getattr(node, "paired_output", None) or node
    (name,) = items.lists_of(owner.__class__)
    rows, keys = items.read(owner, name), [key for key, _ in entries if isinstance(key, str)]
    if node.type == "INDEX_SWITCH":
        places = [int(key) + 1 for key in keys if key.isdecimal() and len(key) < 4]
        items.write(owner, name, max([len(rows), *places]))
        return
    known = [fold(socket.name) for socket in node.inputs]
    # What is close to a name that is there is more likely misspelt than new.
    new = {
        key: value
        for key, value in entries
        if key in keys
        and not (sockets.find(node.inputs, key) or difflib.get_close_matches(fold(key), known, cutoff=0.8))
    }
    if new and node.type == "MENU_SWITCH":
        items.write(owner, name, [*(row for row in rows if row in keys), *new])
    elif new:
        more = [{"name": key, "type": _kind_of(wirer, None, value) or "VALUE"} for key, value in new.items()]
        items.write(owner, name, [*rows, *more])


def _retype(wirer: Wirer, node: Any, entries: list[Entry]) -> None:
    name = str(type_property(node))
    before = getattr(node, name)
    for key, value in entries:
        socket = sockets.find(node.inputs, key)
        kind = socket and _kind_of(wirer, socket, value)
        if not kind or kind == socket.type or (kind in _NUMBERS and socket.type != "GEOMETRY"):
            continue
        if kind == "VECTOR" and getattr(node, "blend_type", "MIX") != "MIX":
            kind = "RGBA"
        for data_type in (kind, _DATA_TYPES.get(kind, kind), *["FLOAT_VECTOR"] * (kind == "RGBA")):
            with suppress(TypeError):  # This node does not have it.
                setattr(node, name, data_type)
                # A Mix's Factor stays a number whatever it mixes.
                if getattr(sockets.find(node.inputs, key), "type", "VALUE") != "VALUE" or kind in _NUMBERS:
                    return
                setattr(node, name, before)


def _kind_of(wirer: Wirer, socket: Any, value: Any) -> str | None:
    """The type of socket that suits `value`."""
    if ends := wirer.as_links(socket, value):
        with suppress(ToolError):  # It is reported when the link is made.
            return str(wirer.output(ends[0], socket).type)
        return None
    if isinstance(value, list):
        return {3: "VECTOR", 4: "RGBA"}.get(len(value))
    if isinstance(value, str):
        return "RGBA" if value.startswith("#") else None
    return {bool: "BOOLEAN", int: "VALUE", float: "VALUE"}.get(type(value))
