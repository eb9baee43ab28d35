"""A mesh's vertex groups, and the modifier by which an armature moves it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import bpy

from ...tools.names import quote
from ..core.edit import Edit

# These look better on the bent mesh than bent along with it.
_AFTER_BENDING = ("SUBSURF", "WEIGHTED_NORMAL", "CLOTH", "COLLISION")


def modifier_of(obj: Any) -> Any:
    return next((each for each in obj.modifiers if each.type == "ARMATURE"), None)


def has_weights(obj: Any, rig: Any) -> bool:
    return any(group.name in rig.data.bones for group in obj.vertex_groups)


def read(obj: Any, names: Collection[str]) -> list[dict[str, float]]:
    groups = {group.index: group.name for group in obj.vertex_groups if group.name in names}
    return [
        {groups[each.group]: round(each.weight, 3) for each in vertex.groups if each.group in groups}
        for vertex in obj.data.vertices
    ]


def write(obj: Any, weights: Mapping[int, Mapping[str, float]], replaced: Collection[str]) -> None:
    """Give vertices these weights, in place of those in the `replaced` groups. Checkpoint the mesh first."""
    vertices = list(weights)
    for group in (group for group in obj.vertex_groups if group.name in replaced):
        group.remove(vertices)
    alike: defaultdict[str, defaultdict[float, list[int]]] = defaultdict(lambda: defaultdict(list))
    for vertex, shares in weights.items():
        for name, share in shares.items():
            alike[name][round(share, 3)].append(vertex)
    for name, by_share in alike.items():
        group = obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name)
        for share, members in by_share.items():
            group.add(members, share, "REPLACE")
    obj.data.update()


def deform_by(edit: Edit, obj: Any, rig: Any) -> None:
    if (modifier := modifier_of(obj)) is None:
        stack = obj.modifiers[:]
        while stack and stack[-1].type in _AFTER_BENDING:
            stack.pop()
        name = obj.modifiers.new("Armature", "ARMATURE").name
        if (place := obj.modifiers.find(name)) > len(stack):
            obj.modifiers.move(place, len(stack))
        modifier = obj.modifiers[name]
    modifier.object, modifier.use_vertex_groups = rig, True
    add_opposite_groups(obj, rig)
    edit.relations.pointers_changed()


def add_opposite_groups(obj: Any, rig: Any) -> None:
    """The half that a Mirror modifier makes gets the opposite bone's weights only if that has a group."""
    present = set(obj.vertex_groups.keys()) if _is_mirrored(obj) else set()
    for name in sorted(set(map(bpy.utils.flip_name, present)) - present):
        if name in rig.data.bones:
            obj.vertex_groups.new(name=name)


def note_one_sided(edit: Edit, meshes: Iterable[Any], changed: Collection[str]) -> None:
    """Before bones are split or renamed."""
    if any(bpy.utils.flip_name(name) not in changed for name in changed):
        for obj in filter(_is_mirrored, meshes):
            edit.note(f"{quote(obj.name)} has a Mirror modifier, so the opposite bone needs to match.")


def _is_mirrored(obj: Any) -> bool:
    return any(each.type == "MIRROR" for each in obj.modifiers)
