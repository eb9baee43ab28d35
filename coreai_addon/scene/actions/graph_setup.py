"""Gets a graph ready to be written: makes it, puts it on its object, or copies it."""

from dataclasses import replace
from functools import partial
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import fold, quote
from ..assets import node_groups
from ..core import authorship, refs, rna
from ..core.checkpoints.lists import remove_grouped_keys
from ..core.edit import Edit
from ..modelling import modifiers
from ..nodes import catalog, interface, items, layout
from ..nodes.graph import group_name
from ..nodes.lookup import Lookup
from ..nodes.patch import Patch
from ..nodes.values import Sources
from ..objects import transforms
from ..shading import materials, presets, slots, textures
from .graph_target import CONTROLS_TAG, TREES, GraphTarget, Home, node_modifiers

_SHADER_OUTPUTS = {
    "Surface": "NodeSocketShader",
    "Volume": "NodeSocketShader",
    "Displacement": "NodeSocketVector",
}
# The outputs of Render Layers that are not called what their passes are.
_PASSES = {"use_pass_z": ("depth",), "use_pass_ambient_occlusion": ("ao",)}


def make(edit: Edit, target: GraphTarget, patch: Patch) -> Home:
    """An empty graph."""
    kind, scene = target.resolved_kind(), edit.scene
    if target.group or kind == "geometry":
        group = _new_group(str(target.group or target.name), TREES[kind])
        if kind == "geometry" and (target.name or not patch.outputs):
            _give_sockets(group, "Geometry", "NodeSocketGeometry", "INPUT", "OUTPUT")
            group.is_modifier = True
        return Home(kind, group)
    if kind == "compositor":
        return Home(kind, _make_compositor(edit))
    if kind == "world":
        owner: Any = bpy.data.worlds.new("World")
        edit.journal.set(scene, "world", owner)
    else:
        owner = bpy.data.materials.new(str(target.material or target.name))
    if owner.node_tree is None:
        owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return Home(kind, owner)


def dress(edit: Edit, target: GraphTarget, home: Home) -> Steps[tuple[Home, bool]]:
    """Have the object wear the material. Also says whether that is new."""
    worn = slots.of(presets.surfaces(edit, [edit.find(str(target.name))]))
    wearing = [slot for slot in worn if slot.material == home.owner]
    if not wearing:
        yield from slots.fill(edit, worn, home.owner)
    elif not target.material:
        # Other objects that wear it must not change.
        home = replace(home, owner=(yield from slots.own_together(edit, wearing)))
    return home, not wearing


def attach(edit: Edit, target: GraphTarget, home: Home) -> Home:
    """Give the object a modifier that runs the group."""
    obj = edit.target(str(target.name))
    if not hasattr(obj.data, "materials") or obj.type == "META":
        raise ToolError(
            f"{quote(obj.name)} is of type {obj.type}, which takes no geometry nodes. Name a mesh."
        )
    name = target.modifier or home.owner.name
    modifier: Any = next(
        (each for each in node_modifiers(obj) if each.name == name and not each.node_group), None
    )
    is_scaled = any(abs(part - 1) > 1e-4 for part in transforms.world_matrix(edit, obj).to_scale()[:])
    if modifier is None:
        modifier = modifiers.add(edit, obj, "NODES", name) if is_scaled else obj.modifiers.new(name, "NODES")
    modifier.node_group = home.owner
    return replace(home, modifier=modifier)


def open_for_writing(edit: Edit, home: Home, patch: Patch) -> Home:
    """Take the checkpoints, or refuse. There must be no `yield` between this and the writing."""
    require_local(home.owner)
    require_local(home.block)
    if group_name(home.block) and isinstance(home.block, bpy.types.NodeTree):
        raise ToolError(
            f"{quote(home.block.name)} serves CoreAI's own presets. Use it as a node in a new graph."
        )
    if isinstance(home.owner, bpy.types.Material):
        materials.claim(edit, home.owner)
    _checkpoint(edit, home.owner)
    if (wrapper := home.wrapper) and refs.is_shared(wrapper.node_tree):
        wrapper.node_tree = wrapper.node_tree.copy()
    _checkpoint(edit, home.block)
    if not (edit.journal.is_fresh(home.block) or _can_be_restored(home, patch)):
        old = home.block
        copy = _swap_for_copy(edit, old)
        home = replace(home, owner=copy) if home.owner == old else home
    _switch_on(edit, home)
    if patch.replace or patch.remove:
        selected = {node.name: node.select for node in home.outer_tree.nodes}
        edit.journal.on_undo_last(home.owner, partial(_select, selected), tidies=True)
    if patch.replace and home.tree == home.block and not home.is_scene_compositor:
        _drop_sockets(home, patch)
    if patch.inputs and home.is_scene_compositor:
        raise ToolError(
            "The scene's compositor cannot expose inputs. Write a group, and use it there as a node."
        )
    if (patch.inputs or patch.outputs) and home.tree != home.block:
        _wrap(home, patch)
    return home


def require_local(block: Any) -> None:
    if block.library or block.override_library:
        raise ToolError(f"{quote(block.name)} is linked from a library file. The user can make it local.")


def link_wrapper(home: Home) -> None:
    """Lead to the material's output just what the group gives: an idle Volume would cost render time."""
    tree, wrapper = home.outer_tree, home.wrapper
    outer = next(node for node in tree.nodes if node != wrapper)
    inner = Lookup(home.tree, home.ends).existing_end("output")
    for socket in inner.inputs if inner else ():
        if socket.is_linked and (target := outer.inputs.get(socket.name)) and not target.is_linked:
            tree.links.new(wrapper.outputs[socket.name], target)


def _checkpoint(edit: Edit, block: Any) -> None:
    edit.journal.checkpoint(
        block, *(("", "node_tree", "render") if isinstance(block, bpy.types.Scene) else ())
    )


def _select(selected: dict[str, bool], owner: Any) -> Steps[list[str]]:
    """A checkpoint holds no selection, and a node that it brings back is selected."""
    for node in getattr(owner, "node_tree", owner).nodes:
        node.select = selected.get(node.name, node.select)
    yield None
    return []


def _make_compositor(edit: Edit) -> Any:
    scene: Any = edit.scene
    if bpy.app.version < (5, 0):
        # Nothing can take this tree from the scene again, so a rollback leaves it there, empty and off.
        scene.use_nodes = True
        scene.node_tree.nodes.clear()
        scene.use_nodes = False
        return scene
    group = _new_group("Compositor", catalog.COMPOSITOR)
    _give_sockets(group, "Image", "NodeSocketColor", "OUTPUT")
    if not hasattr(scene, "compositor_effects"):
        edit.journal.set(scene, "compositing_node_group", group)
    elif effect := scene.compositor_effects.active:
        edit.journal.set(effect, "node_group", group)
    else:
        effect = scene.compositor_effects.new("Compositor")
        effect.node_group = group
        edit.journal.on_undo(scene, partial(_remove_effect, effect.name))
    return group


def _remove_effect(name: str, scene: Any) -> None:
    if effect := scene.compositor_effects.get(name):
        scene.compositor_effects.remove(effect)


def _switch_on(edit: Edit, home: Home) -> None:
    owner = home.owner
    if bpy.app.version < (5, 0) and not getattr(owner, "use_nodes", True):
        owner.use_nodes = True
    if home.is_scene_compositor and not edit.scene.render.use_compositing:
        edit.journal.set(edit.scene.render, "use_compositing", True)


def _new_group(name: str, kind: Any) -> Any:
    return bpy.data.node_groups.new(name, kind)


def _give_sockets(group: Any, name: str, kind: str, *sides: str) -> None:
    for side in sides:
        group.interface.new_socket(name, in_out=side, socket_type=kind)


def _drop_sockets(home: Home, patch: Patch) -> None:
    """An input that is declared again keeps its values on the modifiers that run the group."""
    tree = home.tree
    for side, declared in (("INPUT", patch.inputs), ("OUTPUT", patch.outputs)):
        kept = [interface.find(tree, side, spec.name) for spec in declared]
        for place, item in enumerate(interface.exposed(tree, side) if declared or side == "INPUT" else ()):
            if item not in kept and not (place == 0 and interface.type_of(item) == "geometry"):
                tree.interface.remove(item)


def _wrap(home: Home, patch: Patch) -> None:
    tree = home.outer_tree
    if patch.outputs:
        raise ToolError("Only a group has outputs of its own. Leave outputs out, or name a group.")
    if tree.nodes and not patch.replace:
        raise ToolError(f"To expose inputs of {home}, write its whole graph, with replace set.")
    group = _new_group(home.owner.name, catalog.SHADER)
    group[CONTROLS_TAG] = True
    output_type = home.ends.output
    remove_grouped_keys(tree.nodes)
    tree.nodes.clear()
    node, output = tree.nodes.new("ShaderNodeGroup"), tree.nodes.new(output_type)
    for name, kind in _SHADER_OUTPUTS.items():
        if name in output.inputs:
            _give_sockets(group, name, kind, "OUTPUT")
    node.node_tree, node.width = group, 220
    tree.links.new(node.outputs[0], output.inputs[0])
    layout.arrange(tree)


def _can_be_restored(home: Home, patch: Patch) -> bool:
    """A checkpoint cannot bring back a socket's identifier, or a zone, or take a tree away again."""
    tree = home.tree
    if tree is None or isinstance(home.block, bpy.types.Scene):
        return tree is not None
    if tree == home.block:
        declared = (("INPUT", patch.inputs), ("OUTPUT", patch.outputs))
        found = ((interface.find(tree, side, spec.name), spec) for side, specs in declared for spec in specs)
        if patch.replace or any(item and interface.is_retyped(item, spec) for item, spec in found):
            return False
    if any(name not in tree.nodes for name in patch.remove):
        return False
    is_loose = patch.replace or any(spec.properties for spec in patch.nodes)
    at_risk = tree.nodes if is_loose else [tree.nodes[name] for name in patch.remove]
    return not any(items.lists_of(node.__class__) or hasattr(node, "paired_output") for node in at_risk)


def _swap_for_copy(edit: Edit, old: Any) -> Any:
    """`old` stays whole for a rollback, and goes when the edits become final."""
    for user in bpy.data.user_map(subset=[old])[old]:  # type: ignore[call-arg]
        edit.journal.checkpoint(user, *(("materials",) if hasattr(user, "materials") else ()))
    name, copy = old.name, old.copy()
    copy.use_fake_user = old.use_fake_user
    if old.asset_data:
        copy.asset_mark()
        copy.asset_data = old.asset_data
    if is_users_data(edit, old):
        refs.reworked.add(copy.session_uid)
    old.user_remap(copy)
    edit.journal.remove_on_commit(old)
    copy.name = name
    edit.forget()
    return copy


def is_users_data(edit: Edit, block: Any) -> bool:
    """Whether the user made `block`, or has worked on it since an agent did."""
    if authorship.is_reworked(block):
        return True
    is_recorded = block.session_uid in refs.fingerprints or refs.Ref(block) in edit.journal.edited_again
    return not (is_recorded or block in edit.journal.made_since())


def sources(edit: Edit) -> Sources:
    return Sources(
        partial(textures.load, edit), node_groups.fetch, node_groups.names, partial(_use_pass, edit)
    )


def _use_pass(edit: Edit, node: Any, name: str) -> None:
    if not (layer := node.scene and node.scene.view_layers.get(node.layer)):
        return
    for switch, prop in rna.settable(layer).items():
        names = (fold(prop.name), fold(switch.removeprefix("use_pass_")), *_PASSES.get(switch, ()))
        if switch.startswith("use_pass_") and fold(name) in names and not getattr(layer, switch):
            edit.journal.set(layer, switch, True)
            edit.note(f"The view layer's {prop.name} pass is now on.")
