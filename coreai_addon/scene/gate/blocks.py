"""Making, copying and removing data-blocks."""

from typing import Any

import bpy
from bpy.types import Collection, Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote, quote_all
from ..core import cost, refs
from ..core.journal import has_freed_name
from ..objects.delete import delete
from . import files, policy
from .guard import Gate
from .handles import Handle
from .members import unlink_collection
from .values import require

# Shape keys go with their mesh, and brushes are Blender's own tools.
_NO_HINDRANCE = (bpy.types.Key, bpy.types.Brush)


def new_block(gate: Gate, handle: Handle, arguments: dict[str, Any]) -> Any:
    if arguments["name"].startswith(".~"):
        raise ToolError(f"{quote(arguments['name'])} cannot be a name.")
    if handle.step == "node_groups" and arguments["type"] not in policy.WRITABLE:
        raise ToolError('type takes "GeometryNodeTree", "ShaderNodeTree" or "CompositorNodeTree".')
    if handle.step == "images":
        files.require_small(arguments)
    gate.edit.budget.spend_objects(1)
    block = handle.get().new(**arguments)
    if isinstance(block, bpy.types.Material | bpy.types.World) and block.node_tree is None:
        block.use_nodes = True
    if isinstance(block, Object):
        refs.ours.add(block.session_uid)
        gate.edit.touched.add(block)
        gate.edit.budget.spend_growth(block, 0)
    if block.name != arguments["name"]:
        gate.edit.note(f"{quote(arguments['name'])} is in use or too long, so it became {quote(block.name)}.")
    return block


def copy(gate: Gate, handle: Handle) -> Any:
    block = handle.get()
    if handle.parent or block.override_library or isinstance(block, bpy.types.Scene | bpy.types.Image):
        raise ToolError(f"{handle} cannot be copied by a script.")
    if not isinstance(block, Object):
        gate.edit.budget.spend_objects(1)
        if isinstance(block, bpy.types.Mesh):
            gate.edit.budget.spend_faces(len(block.vertices), block.name, "Let the objects share one mesh.")
        return block.copy()
    if block.rigid_body or block.rigid_body_constraint or block.particle_systems:
        raise ToolError(f"{handle} has physics. Copy it with coreai_world_duplicate.")
    gate.edit.budget.spend_copy(block)
    obj = block.copy()
    refs.ours.add(obj.session_uid)
    gate.edit.touched.add(obj)
    gate.weight.trial.copied(block, obj)
    gate.weight.added(obj)
    if obj.parent:
        gate.edit.relations.parented(obj, obj.parent)
    return obj


def mesh_of(gate: Gate, handle: Handle, object: Any, **_: Any) -> Any:
    """`meshes.new_from_object`."""
    obj = require(object, Object)
    gate.edit.budget.spend_faces(cost.measure(obj.original) + 1, obj.name, "Use a lighter object.")
    return bpy.data.meshes.new_from_object(obj)


def user_remap(gate: Gate, handle: Handle, new_id: Any) -> None:
    """For materials and images, which bear on no object's weight."""
    old, new = handle.get(), require(new_id, type(handle.get()))
    users = [user for user in bpy.data.user_map(subset=[old])[old] if not has_freed_name(user)]  # type: ignore[call-arg]
    if stuck := [user.name for user in users if not _lets_go(user, old)]:
        raise ToolError(f"{handle} is used by {quote_all(sorted(stuck))}. Replace it there first.")
    for user in users:
        _replace(gate, user, old, new)


def remove_block(gate: Gate, handle: Handle, item: Any, do_unlink: Any = True) -> Steps[None]:
    kind = getattr(bpy.types, handle.prop.fixed_type.identifier)
    block = require(item, kind)
    if item.parent or block.library or block.override_library:
        raise ToolError(f"{item} is linked, or part of another data-block, and cannot be removed.")
    yield from gate.approve("Delete", block)
    block = require(item, kind)
    if isinstance(block, Object):
        yield from delete(gate.edit, [block])
        return
    if isinstance(block, Collection) and (block.objects or block.children):
        raise ToolError(f"{item} is not empty. Move or remove what it holds first.")
    everyone = bpy.data.user_map(subset=[block])[block]  # type: ignore[call-arg]
    users = [user for user in everyone if not (has_freed_name(user) or isinstance(user, _NO_HINDRANCE))]
    if stuck := [user.name for user in users if not _lets_go(user, block)]:
        raise ToolError(f"{item} is used by {quote_all(sorted(stuck))}. Unlink or replace it there first.")
    for user in users:
        if isinstance(block, Collection):
            parent = getattr(user, "collection", user)
            unlink_collection(gate, gate.handles.of_block(parent).attribute(parent, "children"), item)
        else:
            _replace(gate, user, block, None)
    gate.edit.journal.remove_on_commit(block)


def _replace(gate: Gate, user: Any, old: Any, new: Any) -> None:
    if hasattr(user, "materials"):
        gate.edit.journal.checkpoint(user, "materials")
        for place in [place for place, material in enumerate(user.materials) if material == old]:
            user.materials[place] = new
    for struct, name in _pointers(user, old):
        gate.edit.journal.set(struct, name, new, user)


def _pointers(user: Any, block: Any) -> list[tuple[Any, str]]:
    """The slots, nodes and scenes that show `block`, and can do without."""
    slots = [slot for slot in getattr(user, "material_slots", ()) if slot.link == "OBJECT"]
    tree: Any = user if isinstance(user, bpy.types.ShaderNodeTree) else getattr(user, "node_tree", None)
    pairs = [(slot, "material") for slot in slots] + [
        (node, "image") for node in (tree.nodes if tree else ())
    ]
    return [(held, name) for held, name in (*pairs, (user, "world")) if getattr(held, name, None) == block]


def _is_local(block: Any) -> bool:
    return not (block.library or block.override_library)


def _lets_go(user: Any, block: Any) -> bool:
    if not (_is_local(user) and policy.is_open(type(user))):
        return False
    if isinstance(block, Collection):
        return block in getattr(getattr(user, "collection", user), "children", ())[:]
    return block in getattr(user, "materials", ())[:] or bool(_pointers(user, block))
