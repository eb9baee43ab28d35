"""Lets a script that was written for one version of Blender run on another."""

from typing import Any

import bpy

from ...agent.steps import Steps
from ...tools.names import quote
from .guard import Gate
from .handles import Handle

_SAME = (
    ("Scene", "node_tree", "compositing_node_group"),
    ("SequenceEditor", "sequences", "strips"),
    ("SequenceEditor", "sequences_all", "strips_all"),
    ("parameters", "seq1", "input1"),
    ("parameters", "seq2", "input2"),
)
_OTHER_NAMES = {(kind, a): b for kind, old, new in _SAME for a, b in ((old, new), (new, old))}
_ENDS = "CompositorNodeRLayers", "CompositorNodeComposite"


def own_name(struct: Any, name: Any) -> Any:
    """What this version calls the property that another calls `name`."""
    other = _OTHER_NAMES.get((type(struct).__name__, name))
    return other if other and other in struct.bl_rna.properties else name


def own_keywords(named: dict[str, Any], given: dict[str, Any], parameters: Any) -> dict[str, Any]:
    """Of `new_effect`, whose strips end at a frame in Blender 4 and have a length in 5."""
    named = {
        key if key in parameters else _OTHER_NAMES.get(("parameters", key), key): value
        for key, value in named.items()
    }
    start = (given | named).get("frame_start")
    for old, new, sign in (("frame_end", "length", -1), ("length", "frame_end", 1)):
        if new in parameters and type(start) is type(named.get(old)) is int:
            named[new] = named.pop(old) + sign * start
            break
    return named


def give_tree(gate: Gate, handle: Handle) -> None:
    """What `use_nodes = true` does to a scene, a material, a light or a world that has no node tree yet."""
    block = handle.get()
    if hasattr(block, "compositing_node_group"):
        groups: Any = bpy.data.node_groups
        tree = groups.new("Compositor", "CompositorNodeTree")
        layers, output = tree.nodes.new(_ENDS[0]), tree.nodes.new(node_type(tree, _ENDS[1]))
        layers.location, output.location, output.name = (-300, 0), (300, 0), "Composite"
        tree.links.new(layers.outputs[0], output.inputs[0])
        with gate.changing(handle):
            block.compositing_node_group = tree
        return
    # Nothing can take the tree away again, so that a rollback has to start from one that is switched off.
    block.use_nodes = True
    block.use_nodes = False
    gate.edit.journal.seal()
    if not gate.made_here(block):
        gate.edit.journal.on_undo_last(block, _tree_is_left)
    with gate.changing(handle):
        block.use_nodes = True


def node_type(tree: Any, name: str) -> str:
    """Blender 5's compositor ends in its group's output, and shares nodes with the shaders."""
    if hasattr(bpy.types, name) or not name.startswith("CompositorNode"):
        return name
    if name == _ENDS[1]:
        if not any(getattr(item, "in_out", "") == "OUTPUT" for item in tree.interface.items_tree):
            tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        return "NodeGroupOutput"
    shared = name.replace("CompositorNode", "ShaderNode")
    return shared if hasattr(bpy.types, shared) else name


def give_field(gate: Gate, obj: Any) -> None:
    """An object has no force field settings until an operator has first been used on it."""
    shown_as = obj.empty_display_type
    with bpy.context.temp_override(object=obj, active_object=obj):
        bpy.ops.object.forcefield_toggle()
    obj.field.type, obj.empty_display_type = "NONE", shown_as
    gate.edit.journal.seal()


def _tree_is_left(block: Any) -> Steps[list[str]]:
    yield None
    return [f"the lack of a node tree in {quote(block.name)}, which keeps an unused one"]
