"""Bakes of simulation zones and Bake nodes. They live on the modifier, where no checkpoint can read them."""

import ctypes
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools.names import quote

SIMULATION = "GeometryNodeSimulationOutput"
_BAKING = (SIMULATION, "GeometryNodeBake")
# Of Blender's NodesModifierBake: its id, its first and last frame, and the address of the packed data.
_LAYOUT = struct.Struct("i20xii16xP")


def require_none(*holders: Any) -> None:
    """Before these modifiers, nodes or node groups are removed, or are given another group.

    Blender frees a bake as soon as its modifier no longer reaches its node. Other structs may be given too.
    """
    for modifier, bake in _bakes(holders):
        if _is_packed(bake) or _is_on_disk(modifier, bake):
            raise ToolError(
                f"{quote(modifier.name)} on {quote(modifier.id_data.name)} holds a bake, which would be lost "
                "for good. Leave its baked nodes in place, or ask the user to delete the bake."
            )


def simulates(modifier: Any) -> bool:
    return any(bake.node and bake.node.bl_idname == SIMULATION for bake in getattr(modifier, "bakes", ()))


def _bakes(holders: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    for holder in holders:
        if isinstance(holder, bpy.types.NodesModifier):
            yield from ((holder, bake) for bake in holder.bakes)
        elif isinstance(holder, bpy.types.Node | bpy.types.NodeTree) and (nodes := _baking_nodes(holder)):
            for modifier in _running(holder.id_data):
                yield from ((modifier, bake) for bake in modifier.bakes if bake.node in nodes)


def _baking_nodes(holder: Any) -> list[Any]:
    is_tree = isinstance(holder, bpy.types.NodeTree)
    nodes, opened = holder.nodes[:] if is_tree else [holder], set()
    for node in nodes:
        if node.bl_idname == "GeometryNodeGroup" and node.node_tree and node.node_tree not in opened:
            opened.add(node.node_tree)
            nodes += node.node_tree.nodes[:]
    return [node for node in nodes if node.bl_idname in _BAKING]


def _running(tree: Any) -> Iterator[Any]:
    modifiers: Any = (each for obj in bpy.data.objects for each in obj.modifiers if each.type == "NODES")
    return (each for each in modifiers if each.node_group and each.node_group.contains_tree(tree))


def _is_on_disk(modifier: Any, bake: Any) -> bool:
    """Its files would stay, but a node that is put back gets another id, and does not find them."""
    if not (folder := bake.directory if bake.use_custom_path else modifier.bake_directory):
        return False
    path = Path(bpy.path.abspath(folder, library=modifier.id_data.library))
    return any((path if bake.use_custom_path else path / str(bake.bake_id)).glob("meta/*.json"))


def _is_packed(bake: Any) -> bool:
    """RNA does not tell, so this reads the struct. If that is not laid out as expected, assume the worst."""
    if not hasattr(bake, "bake_target"):  # Blender 4.2 bakes only to disk.
        return False
    *known, packed = _LAYOUT.unpack(ctypes.string_at(bake.as_pointer(), _LAYOUT.size))
    return bool(packed) or known != [bake.bake_id, bake.frame_start, bake.frame_end]
