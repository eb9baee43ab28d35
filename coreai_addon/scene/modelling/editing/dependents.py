"""What reads an object's own numbers, or its geometry in its own space, and so notices a new origin."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import bpy
from bpy.types import ID, Object, Scene, World

from ...core import references
from ...core.users import Users
from ...shading import appearance
from .. import modifiers

# The first measure from the object's origin, the others along its axes or in its units.
_ABOUT_THE_ORIGIN = (
    *("MIRROR", "SCREW", "SIMPLE_DEFORM", "CAST", "WAVE", "DISPLACE", "NODES", "HOOK"),
    *("SURFACE_DEFORM", "MESH_DEFORM", "LAPLACIANDEFORM", "MESH_CACHE", "MESH_SEQUENCE_CACHE"),
)
_IN_ITS_UNITS = (
    *("ARRAY", "BEVEL", "SOLIDIFY", "WIREFRAME", "REMESH", "WELD", "SKIN"),
    *("CLOTH", "FLUID", "SOFT_BODY", "PARTICLE_SYSTEM"),
)
# For each channel, how a driver's variable says that it reads it: by a path, or by a kind of transform.
_READ_AS = {
    "location": ("location", "delta_location", "LOC"),
    "rotation": ("rotation_", "delta_rotation", "dimensions", "ROT"),
    "scale": ("scale", "delta_scale", "SCALE"),
}


def own(obj: Any, channels: Sequence[str]) -> list[str]:
    """The names of its modifiers and materials that measure in its space."""
    kinds = _ABOUT_THE_ORIGIN if list(channels) == ["location"] else _ABOUT_THE_ORIGIN + _IN_ITS_UNITS
    spared = modifiers.at_true_size(obj) if list(channels) == ["scale"] else set()
    names = [each.name for each in modifiers.own(obj) if each.type in kinds and each.name not in spared]
    return names + [slot.name for slot in obj.material_slots if _measures_in_object(slot.material)]


def _measures_in_object(material: Any) -> bool:
    """Its pattern would change size. Those of our presets are in groups, which allow for the scale."""
    tree = material and appearance.node_tree(material)
    nodes = (node for node in (tree.nodes if tree else ()) if node.type == "TEX_COORD" and not node.object)
    return any(node.outputs["Object"].is_linked for node in nodes)


def readers(users: Users, obj: Object) -> list[Any]:
    """The other objects and the worlds that use `obj`, through any nodes, particles or collections."""
    found: dict[ID, None] = {}
    blocks: list[ID] = [obj]
    for block in blocks:
        for user in users.of(block):
            if isinstance(user, World) or (isinstance(user, Object) and not _sees_the_world(user, block)):
                found[user] = None
            elif not isinstance(user, Object | Scene) and user not in blocks:
                blocks.append(user)
    return [user for user in found if user != obj]


def _sees_the_world(user: Any, block: ID) -> bool:
    """Whether `user` is only a child, an instance of a collection or cut by a boolean, and so stays."""
    is_plain = block in (user.parent, user.instance_collection)
    if is_plain and not (user.modifiers or user.constraints or user.pose):
        return True
    ties = [tie.struct for tie in references.within(user) if tie.target == block]
    return bool(ties) and all(tie == user or isinstance(tie, bpy.types.BooleanModifier) for tie in ties)


def driven(users: Users, obj: Object, channels: Collection[str]) -> list[str]:
    """The names of the data-blocks with a driver that reads one of these channels of `obj`."""
    starts = ("matrix_", *(start for channel in channels for start in _READ_AS[channel]))
    blocks = dict.fromkeys([obj, *users.of(obj)])
    return [block.name for block in blocks if any(read.startswith(starts) for read in _reads(block, obj))]


def _reads(block: Any, obj: Object) -> Iterator[str]:
    for owner in (block, getattr(block, "node_tree", None)):
        animation = getattr(owner, "animation_data", None)
        curves = (curve for curve in (animation.drivers if animation else ()) if not curve.mute)
        for variable in (variable for curve in curves for variable in curve.driver.variables):
            for target in (target for target in variable.targets if target.id == obj):
                by_type = {"SINGLE_PROP": target.data_path, "TRANSFORMS": target.transform_type}
                yield by_type.get(variable.type, variable.type)
