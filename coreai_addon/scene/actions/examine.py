"""Describing objects, and checking a scene for faults, in words and numbers."""

import numpy as np

from ...agent import jsondata
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ...tools.paging import Paged, page
from .. import checking
from ..animation import fcurves
from ..checking.findings import Scope
from ..core.edit import Edit
from ..objects import helper_objects, transforms
from ..shading import description
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Reader
from .arguments import Targeted, Targets
from .component import present
from .toolset import scene_tool

_LISTED = 20


@scene_tool.action("inspect", group="query", reads=True, sample={"targetName": "Chair"})
def inspect(arguments: Targeted, edit: Edit) -> JsonObject:
    """An object's world bounds and size with its children, and its materials, modifiers and components."""
    obj, space = edit.find(arguments.name), edit.space
    position, rotation = (
        transforms.world_matrix(edit, obj).to_translation(),
        transforms.world_rotation(edit, obj),
    )
    described: JsonObject = {
        "name": obj.name,
        "type": obj.type.lower(),
        "position": space.point_out(position),
        "rotation": space.rotation_out(rotation),
        "scale": space.scale_out(transforms.local_scale(obj)),
    }
    shape = Reader(edit).whole(obj, dressed=True)
    if len(shape.triangles):
        low, high, size = (
            space.point_out(vector) for vector in np.array((shape.low, shape.high, shape.size)).tolist()
        )
        described |= {"bounds": {"min": low, "max": high}, "size": size, "triangles": len(shape.triangles)}
    children = [child.name for child in edit.relations.children(obj) if not helper_objects.is_helper(child)]
    family = edit.relations.family(obj)
    slots = (slot for part in family for slot in part.material_slots)
    used = list(dict.fromkeys(slot.material for slot in slots if slot.material))
    described |= {
        "materials": [description.describe(material, family) for material in used[:_LISTED]],
        "modifiers": [{"name": modifier.name, "type": modifier.type.lower()} for modifier in obj.modifiers],
        "components": present(edit, obj),
        "collections": [collection.name for collection, _ in edit.relations.collections(obj)],
    }
    if_any = {
        "parent": obj.parent and obj.parent.name,
        "children": children[:_LISTED],
        "moreChildren": max(len(children) - _LISTED, 0),
        "constraints": [constraint.type.lower() for constraint in obj.constraints],
        "animated": list(fcurves.animated_paths(obj))[:_LISTED],
        "hidden": not obj.visible_get(view_layer=edit.view_layer),
        "linked": obj.library is not None,
    }
    return described | {key: value for key, value in if_any.items() if value}


class Check(Paged, Targets):
    pass


@scene_tool.action(
    "check",
    group="query",
    reads=True,
    hint="targetNames?: finds what floats or overlaps",
    lua={"check": ("names",)},
    sample={},
)
def check(arguments: Check, edit: Edit) -> Steps[JsonObject]:
    """Name what floats, sinks, intersects, coincides or is out of frame, each with the call that mends it.

    With no targets it checks the whole scene. Parts of one group may overlap, and whatever touches
    something that is held up counts as held up. It stops at 100 findings. What may well be meant,
    such as a hovering gem or a bedded rock, is listed apart under `possible`, with no mend.
    """
    index = yield from SceneIndex.in_steps(edit)
    scope = Scope(edit, index, arguments.found(edit) or None)
    everything = yield from checking.find(scope)
    findings = [found for found in everything if not found.doubt]
    possible = [found.row(edit) for found in everything if found.doubt]
    room = 10**9 if edit.in_script else edit.settings.max_result_chars - 200 - len(jsondata.dumps(possible))
    result = {"checked": len(scope.parts)} | page(
        "findings", findings, lambda found: found.row(edit), arguments, room
    )
    if len(findings) == checking.MOST_FINDINGS:
        edit.note("There may be more. Mend these, and check again.")
    if findings:
        edit.note("Leave what is meant. Parts that share a parent may overlap.")
    return result | {"possible": possible} if possible else result
