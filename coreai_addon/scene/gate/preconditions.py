"""What must hold before one of RNA's functions is called. Each sees the converted arguments."""

from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools.names import quote, unknown
from ..core import animated, node_bakes
from ..core.checkpoints import meshes
from ..core.refs import Ref
from . import policy, values, versions
from .guard import Gate
from .handles import Handle

Given = dict[str, Any]
_MOST_POINTS = 100_000
_NODE_PREFIXES = ("ShaderNode", "GeometryNode", "FunctionNode", "CompositorNode", "Node")
_PLAIN_LISTS = ("inputs", "outputs", "internal_links", "panel_states")
_ATTRIBUTE_TYPES = ("FLOAT", "INT", "BOOLEAN", "FLOAT_VECTOR", "FLOAT2", "FLOAT_COLOR", "BYTE_COLOR")


def own(gate: Gate, handle: Handle, given: Given) -> None:
    gate.require_own(handle, "That")
    if given.get("name") == "":
        raise ToolError("A name cannot be empty.")


def whole_block(gate: Gate, handle: Handle, given: Given) -> None:
    if handle.parent:
        raise ToolError(f"{handle} is part of another data-block.")


def own_item(gate: Gate, handle: Handle, given: Given) -> None:
    """Its first argument is what it removes or moves."""
    items = [item for item in given.values() if isinstance(item, bpy.types.bpy_struct)]
    if not items or any(item.id_data != handle.get().id_data for item in items):
        raise ToolError(f"That is no item of {handle}.")
    _require_own(gate, handle, items[0], "That", "Mute or hide it instead.")


def removable_strips(gate: Gate, handle: Handle, given: Given) -> None:
    """Of an NLA track, or one of them. Only a plain clip can be made anew."""
    item = next(iter(given.values()))
    for strip in item.strips if isinstance(item, bpy.types.NlaTrack) else [item]:
        if strip.type != "CLIP" or not strip.action or strip.fcurves:
            what = f"Removing {quote(strip.name)}, which is no plain clip,"
            _require_own(gate, handle, item, what, "Mute it instead.")


def new_strip(gate: Gate, handle: Handle, given: Given) -> None:
    inputs = [given.get(key) for key in ("seq1", "seq2", "input1", "input2")]
    if any(strip and strip.id_data != handle.block for strip in inputs):
        raise ToolError("An effect's inputs must be strips of the same scene.")


def few_steps(gate: Gate, handle: Handle, given: Given) -> None:
    if given.get("resolution", 0) * handle.get().point_count_u > _MOST_POINTS * 10:
        raise ToolError("Use a lower resolution.")


def hooked(gate: Gate, handle: Handle, given: Given) -> None:
    gate.require_own(handle, "Hooking other vertices", "Add the hook and its vertices in one script.")
    values.indices(given["indices"], _points(handle.block), "indices")


def _points(obj: Any) -> int:
    """How many, as hooks count them: a Bezier point is three, with its handles."""
    if obj.type in ("CURVE", "SURFACE"):
        return sum(len(spline.points) + 3 * len(spline.bezier_points) for spline in obj.data.splines)
    if obj.type not in ("MESH", "LATTICE"):
        raise ToolError(f"{quote(obj.name)} is no mesh, curve or lattice.")
    return len(obj.data.vertices if obj.type == "MESH" else obj.data.points)


def takes_shape_keys(gate: Gate, handle: Handle, given: Given) -> None:
    if handle.block.type not in ("MESH", "LATTICE"):
        raise ToolError(f"{quote(handle.block.name)} is no mesh or lattice. Hooks can move a curve's points.")


def later_shape_key(gate: Gate, handle: Handle, given: Given) -> None:
    takes_shape_keys(gate, handle, given)
    keys = handle.block.data.shape_keys
    if not keys or given["key"] not in keys.key_blocks[1:]:
        raise ToolError(f"That must be one of the shape keys of {handle}, and not the first.")
    _require_own(gate, handle, given["key"], "Removing a shape key", "Mute it instead.")


def removable_attribute(gate: Gate, handle: Handle, given: Given) -> None:
    new_attribute(gate, handle, {"name": next(iter(given.values())).name})


def mesh_object(gate: Gate, handle: Handle, given: Given) -> None:
    if handle.block.type != "MESH":
        raise ToolError(f"{quote(handle.block.name)} is no mesh.")


def weights(gate: Gate, handle: Handle, given: Given) -> None:
    mesh_object(gate, handle, given)
    values.indices(given["index"], len(handle.block.data.vertices), "index")


def clearable(gate: Gate, handle: Handle, given: Given) -> None:
    advice = "Fill a new mesh, and assign that to the object's data."
    if handle.block.shape_keys:
        raise ToolError(f"{handle} has shape keys. {advice}")
    if meshes.has_vertex_groups(handle.block):
        gate.require_own(handle, "Clearing a mesh, and with it its vertex groups,", advice)


def keep_slots(gate: Gate, handle: Handle, given: Given) -> None:
    """The objects of this data lose their slots along with it."""
    block = handle.block
    if not gate.made_here(block):
        # An open checkpoint may be from before the slots were added.
        gate.edit.journal.seal()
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
    if handle.block.type not in ("MESH", "CURVE", "FONT", "SURFACE", "LATTICE"):
        raise ToolError(f"{quote(handle.block.name)} is of type {handle.block.type}, and takes no modifiers.")
    if given["type"] == "SKIN":
        gate.require_own(gate.handles.of_block(handle.block.data), "A skin, which lives on the mesh,")
    if given["type"] == "COLLISION" and handle.block.field is None:
        versions.give_field(gate, handle.block)


def removable_modifiers(gate: Gate, handle: Handle, given: Given) -> None:
    for modifier in [given["modifier"]] if "modifier" in given else handle.get():
        is_bound = any(getattr(modifier, key, 0) for key in ("bakes", "is_bind"))
        if is_bound or modifier.type not in policy.PLAIN_MODIFIERS:
            what = f"Removing or moving {quote(modifier.name)}, which may hold a cache or a binding,"
            _require_own(gate, handle, modifier, what, "Use coreai_world_modifier.")


def new_constraint(gate: Gate, handle: Handle, given: Given) -> None:
    if given["type"] in policy.CLOSED_CONSTRAINTS:
        raise ToolError(f"A {given['type']} constraint reads other files, and is closed to scripts.")


def removable_constraint(gate: Gate, handle: Handle, given: Given) -> None:
    for constraint in [given["constraint"]] if given else handle.get():
        new_constraint(gate, handle, {"type": constraint.type})


def new_attribute(gate: Gate, handle: Handle, given: Given) -> None:
    name = given.get("name", "UVMap")
    if not name or name.startswith(".") or name in ("position", "material_index", "custom_normal"):
        raise ToolError(f"{quote(name)} is a name that Blender keeps for itself.")
    if given.get("type", "FLOAT") not in _ATTRIBUTE_TYPES:
        raise ToolError(unknown("attribute type open to scripts named", given["type"], _ATTRIBUTE_TYPES))


def own_splines(gate: Gate, handle: Handle, given: Given) -> None:
    gate.require_own(handle, "Resizing or removing a spline", "Add a spline, or make a new curve.")


def more_points(gate: Gate, handle: Handle, given: Given) -> None:
    assert handle.parent is not None
    if (handle.parent.get().type == "BEZIER") != (handle.step == "bezier_points"):
        raise ToolError("A BEZIER spline has bezier_points, and any other has points.")
    own_splines(gate, handle, given)
    if len(handle.get()) + given["count"] > _MOST_POINTS:
        raise ToolError(f"A spline may have at most {_MOST_POINTS:,} points.")


def node_types() -> list[str]:
    """Those that a script may add."""
    return [name for name in dir(bpy.types) if name.startswith(_NODE_PREFIXES) and _is_open_node(name)]


def new_node(gate: Gate, handle: Handle, given: Given) -> None:
    if isinstance(handle.block, bpy.types.CompositorNodeTree):
        gate.edit.journal.checkpoint(handle.block)
    name = given["type"] = versions.node_type(handle.get().id_data, given["type"])
    if not hasattr(bpy.types, name):
        raise ToolError(unknown("node type", name, node_types()))
    if not _is_open_node(name):
        raise ToolError(f"{name} is closed to scripts, as are all nodes that use files or code.")


def keep_selection(gate: Gate, handle: Handle, nodes: list[Any]) -> None:
    """No checkpoint holds it, since every click of the user's changes it."""
    block = handle.block
    paths = (("" if node.id_data == block else "node_tree.") + node.path_from_id("select") for node in nodes)
    old = animated.read({(Ref(block), path): None for path in paths})
    # At once, while the nodes have these names, and again when those that were removed are back.
    gate.edit.journal.on_undo(block, lambda _: animated.write(old))
    gate.edit.journal.on_undo_together(block, lambda _: animated.write(old))


def removable_nodes(gate: Gate, handle: Handle, given: Given) -> None:
    nodes = [given["node"]] if "node" in given else handle.get()[:]
    node_bakes.require_none(*nodes)
    keep_selection(gate, handle, nodes)
    for node in nodes:
        lists = (prop.identifier for prop in node.bl_rna.properties if prop.type == "COLLECTION")
        is_plain = all(name in _PLAIN_LISTS for name in lists) and not hasattr(node, "paired_output")
        if not (is_plain and _is_open_node(node.bl_idname)):
            _require_own(gate, handle, node, f"Removing {quote(node.name)}", "Mute it instead.")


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


def pairing(gate: Gate, handle: Handle, given: Given) -> None:
    gate.require_own(handle, "Pairing a zone's ends")
    output = next(iter(given.values()))
    if output is None or output.id_data != handle.get().id_data:
        raise ToolError("Both ends of a zone must be in one node tree.")


def new_socket(gate: Gate, handle: Handle, given: Given) -> None:
    if not given["name"]:
        raise ToolError("A name cannot be empty.")
    if (parent := given.get("parent")) and parent.id_data != handle.get().id_data:
        raise ToolError("That panel belongs to another node group.")


def _is_open_node(name: str) -> bool:
    kind: Any = getattr(bpy.types, name, None)
    if not (isinstance(kind, type) and issubclass(kind, bpy.types.Node) and policy.is_open(kind)):
        return False
    return name.startswith(_NODE_PREFIXES) and not name.endswith("CustomGroup")


def _require_own(gate: Gate, handle: Handle, item: Any, what: str, otherwise: str) -> None:
    found = gate.handles.at_home(item, handle) if policy.is_open(type(item)) else None
    gate.require_own(found or handle, what, otherwise)
