"""Which form of a mesh its body collides by: as it was modelled, or after its modifiers.

When Blender rebuilds the simulation it does not wait for geometry that is being evaluated, and may crash
on reading even its bounds. So a new body of a mesh that may change is on a stand-in, and of any other
only a result that is the same at every frame is used.
"""

from collections.abc import Iterable
from typing import Any

from ...tools.names import quote
from ..animation import fcurves
from ..core.edit import Edit
from ..core.relations import object_pointers
from ..core.view import SceneView
from ..modelling import true_scale

_RESHAPING = ("ARRAY", "MIRROR", "SOLIDIFY", "SCREW")
_STATIC = (*_RESHAPING, "BEVEL", "SUBSURF", "WEIGHTED_NORMAL", "TRIANGULATE", "WELD", "EDGE_SPLIT")
_MOVING_THE_SURFACE = (*_RESHAPING, "BOOLEAN", "DISPLACE", "ARMATURE", "CLOTH", "LATTICE", "CURVE")


def choose(edit: Edit, holder: Any) -> None:
    is_reshaped = any(modifier.type in _RESHAPING for modifier in holder.modifiers)
    source = "FINAL" if is_reshaped and is_static(holder) else "BASE"
    if holder.rigid_body.mesh_source != source:
        edit.journal.set(holder.rigid_body, "mesh_source", source)


def note_instances(view: SceneView, obj: Any) -> None:
    if obj.type == "MESH" and (obj.instance_type != "NONE" or any(map(_may_instance, obj.modifiers))):
        view.note(
            f"Instances on {quote(obj.name)} do not collide. If it shows any, join it first, "
            "or for a body each separate it by instances."
        )


def note_approximation(view: SceneView, obj: Any, holder: Any) -> None:
    if obj.type != "MESH":
        return
    note_instances(view, obj)
    is_altered = obj.data.shape_keys or any(each.type in _MOVING_THE_SURFACE for each in obj.modifiers)
    if holder != obj and not is_static(obj, [each for each in obj.modifiers if not true_scale.role(each)]):
        view.note(f"{quote(obj.name)} collides by the shape that it has now, however that changes with time.")
    elif holder == obj and is_altered and holder.rigid_body.mesh_source == "BASE":
        view.note(
            f"A hull or a mesh collider of {quote(obj.name)} ignores its modifiers and shape keys. "
            "For the shape that shows, join it first, or give it a boxcollider."
        )


def is_static(obj: Any, modifiers: Iterable[Any] | None = None) -> bool:
    """modifiers: those that count. By default, all."""
    if obj.data.shape_keys or obj.data.animation_data:
        return False
    if any(path.startswith("modifiers") for path in fcurves.animated_paths(obj)):
        return False
    counted = obj.modifiers if modifiers is None else modifiers
    return all(each.type in _STATIC and not any(object_pointers(each)) for each in counted)


def _may_instance(modifier: Any) -> bool:
    tree = modifier.node_group if modifier.type == "NODES" else None
    return tree is not None and any("Instance" in node.bl_idname for node in tree.nodes)
