"""What must hold before one of RNA's functions is called. Each sees the converted arguments."""

from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools.names import quote, unknown
from . import policy, values
from .guard import Gate
from .handles import Handle

Given = dict[str, Any]
_MOST_POINTS = 100_000
_NODE_PREFIXES = ("ShaderNode", "GeometryNode", "FunctionNode", "Node")
_PLAIN_LISTS = ("inputs", "outputs", "internal_links", "panel_states")
_ATTRIBUTE_TYPES = ("FLOAT", "INT", "BOOLEAN", "FLOAT_VECTOR", "FLOAT2", "FLOAT_COLOR", "BYTE_COLOR")


def mesh_object(gate: Gate, handle: Handle, given: Given) -> None:
    if handle.block.type != "MESH":
        raise ToolError(f"{quote(handle.block.name)} is no mesh.")


def weights(gate: Gate, handle: Handle, given: Given) -> None:
    mesh_object(gate, handle, given)
    values.indices(given["index"], len(handle.block.data.vertices), "index")


def no_shape_keys(gate: Gate, handle: Handle, given: Given) -> None:
    if handle.block.shape_keys:
        raise ToolError(f"{handle} has shape keys. Fill a new mesh, and assign that to the object's data.")


def keep_slots(gate: Gate, handle: Handle, given: Given) -> None:
    """The objects of this data lose their slots along with it."""
    block = handle.block
    for user in bpy.data.user_map(subset=[block])[block] if block.users else ():  # type: ignore[call-arg]
        if isinstance(user, bpy.types.Object):
            gate.edit.touch(user)
    # Their faces' material indices change too.
    gate.edit.journal.checkpoint(block)


def new_modifier(gate: Gate, handle: Handle, given: Given) -> None:
    if given["type"] not in policy.MODIFIERS:
        raise ToolError(
            unknown("modifier type open to scripts named", given["type"], sorted(policy.MODIFIERS))
        )
    if handle.block.type not in ("MESH", "CURVE", "FONT", "SURFACE"):
        raise ToolError(f"{quote(handle.block.name)} is of type {handle.block.type}, and takes no modifiers.")


def removable_modifiers(gate: Gate, handle: Handle, given: Given) -> None:
    for modifier in [given["modifier"]] if "modifier" in given else handle.get():
        if modifier.type not in policy.MODIFIERS or any(
            getattr(modifier, key, 0) for key in ("bakes", "is_bind")
        ):
            raise ToolError(
                f"{quote(modifier.name)} may hold a cache or a binding that could not be put back."
            )


def new_constraint(gate: Gate, handle: Handle, given: Given) -> None:
    if given["type"] in policy.CLOSED_CONSTRAINTS:
        raise ToolError(f"A {given['type']} constraint reads other files, and is closed to scripts.")


def removable_constraint(gate: Gate, handle: Handle, given: Given) -> None:
    new_constraint(gate, handle, {"type": given["constraint"].type})


def new_attribute(gate: Gate, handle: Handle, given: Given) -> None:
    name = given.get("name", "UVMap")
    if not name or name.startswith(".") or name in ("position", "material_index", "custom_normal"):
        raise ToolError(f"{quote(name)} is a name that Blender keeps for itself.")
    if given.get("type", "FLOAT") not in _ATTRIBUTE_TYPES:
        raise ToolError(unknown("attribute type open to scripts named", given["type"], _ATTRIBUTE_TYPES))


def own_splines(gate: Gate, handle: Handle, given: Given) -> None:
    gate.require_made_here(
        handle.block, "Resizing or removing a spline", "Add a spline, or make a new curve."
    )


def more_points(gate: Gate, handle: Handle, given: Given) -> None:
    assert handle.parent is not None
    if (handle.parent.get().type == "BEZIER") != (handle.step == "bezier_points"):
        raise ToolError("A BEZIER spline has bezier_points, and any other has points.")
    if handle.parent not in gate.new_items:
        own_splines(gate, handle, given)
    if len(handle.get()) + given["count"] > _MOST_POINTS:
        raise ToolError(f"A spline may have at most {_MOST_POINTS:,} points.")


def node_types() -> list[str]:
    """Those that a script may add."""
    return [name for name in dir(bpy.types) if name.startswith(_NODE_PREFIXES) and _is_open_node(name)]


def new_node(gate: Gate, handle: Handle, given: Given) -> None:
    name = given["type"]
    if not hasattr(bpy.types, name):
        raise ToolError(unknown("node type", name, node_types()))
    if not _is_open_node(name):
        raise ToolError(f"{name} is closed to scripts, as are zones, and nodes that use files or code.")


def removable_nodes(gate: Gate, handle: Handle, given: Given) -> None:
    for node in [given["node"]] if "node" in given else handle.get():
        lists = (prop.identifier for prop in node.bl_rna.properties if prop.type == "COLLECTION")
        if not _is_open_node(node.bl_idname) or any(name not in _PLAIN_LISTS for name in lists):
            gate.require_made_here(handle.block, f"Removing {quote(node.name)}", "Mute it instead.")


def new_link(gate: Gate, handle: Handle, given: Given) -> None:
    ends = given["input"], given["output"]
    if any(end is None or end.id_data != handle.get().id_data for end in ends):
        raise ToolError("Both sockets must be in this node tree.")
    if ends[0].is_output == ends[1].is_output:
        raise ToolError("A link goes from one of a node's outputs to one of another's inputs.")
    if any(end.bl_idname == "NodeSocketVirtual" for end in ends):
        raise ToolError("That is the empty socket at the end. Add one with interface.new_socket first.")
    source, target = (end.node for end in (ends if ends[0].is_output else ends[::-1]))
    feeds: dict[Any, list[Any]] = {}
    for link in handle.get():
        feeds.setdefault(link.from_node, []).append(link.to_node)
    reached = [target]
    for node in reached:
        reached += feeds.pop(node, ())
    if source in reached:
        raise ToolError(f"That makes a cycle: {quote(target.name)} already leads to {quote(source.name)}.")
    given["verify_limits"] = True


def _is_open_node(name: str) -> bool:
    kind: Any = getattr(bpy.types, name, None)
    if not (isinstance(kind, type) and issubclass(kind, bpy.types.Node) and policy.is_open(kind)):
        return False
    is_zone = any(
        "paired_output" in other.bl_rna.properties
        for other in (kind, getattr(bpy.types, name.replace("Output", "Input"), kind))
    )
    return name.startswith(_NODE_PREFIXES) and not (is_zone or name.endswith("CustomGroup"))
