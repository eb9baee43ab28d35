"""Describing objects, and checking a scene for faults, in words and numbers."""

from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from pydantic import Field

from ...agent import jsondata
from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import choose, quote
from ...tools.paging import Paged, page
from .. import checking
from ..animation import fcurves
from ..checking.findings import Scope
from ..checking.inspecting import blocks, parts
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..core.space import rounded
from ..gate import custom
from ..kit import items
from ..modelling import modifiers
from ..objects import helper_objects, transforms
from ..shading import description
from ..spatial.reader import Reader
from ..spatial.scene_index import SceneIndex
from .arguments import Targets
from .component import present
from .toolset import scene_tool

_LONGEST_TEXT = 200


class Inspect(Paged):
    name: Name | None = Field(
        default=None,
        alias="targetName",
        description="An object, or else a collection or a material. Without any field, the scene.",
    )
    material: Name | None = Field(default=None, description="A material, whatever else has its name.")
    collection: Name | None = Field(default=None, description="A collection, likewise.")
    bone: Name | None = Field(default=None, description="One of the armature's, with its pose.")
    modifier: Name | None = Field(default=None, description="One of the object's, with all its settings.")
    constraint: Name | None = Field(default=None, description="One of the object's or the bone's, likewise.")


@scene_tool.action(
    "inspect",
    group="query",
    reads=True,
    hint="targetName?",
    lua={"inspect": ("name",)},
    sample={"targetName": "Chair"},
)
def inspect(arguments: Inspect, edit: Edit) -> Steps[JsonObject]:
    """Describe an object, a collection, a material, or with no fields the scene and its render settings.

    An object comes with its world bounds and size, materials, modifiers, constraints, components, and its
    bones, splines, lens or shape keys. Settings at Blender's defaults are left out. `offset` pages bones.
    """
    name, part = arguments.name or "", arguments.bone or arguments.modifier or arguments.constraint
    if len([given for given in (name, arguments.material, arguments.collection) if given]) > 1:
        raise ToolError("Give only one of targetName, material and collection.")
    if part and not name:
        raise ToolError(f"Give the object that has {quote(part)} as targetName.")
    if part and name:
        return _part(arguments, edit, edit.find(name))
    is_other = name and name not in bpy.data.objects
    if group := arguments.collection or (is_other and name in bpy.data.collections and name):
        return blocks.collection(edit, _named("collection", bpy.data.collections, group))
    if look := arguments.material or (is_other and name in bpy.data.materials and name):
        return (yield from blocks.material(edit, _named("material", bpy.data.materials, look)))
    if not name or (is_other and name == edit.scene.name):
        return (yield from blocks.scene(edit))
    described = yield from _object(edit, obj := edit.find(name))
    return described | _bones(arguments, edit, obj, described) if obj.type == "ARMATURE" else described


def _named(what: str, items: Any, name: str) -> Any:
    names = [item.name for item in items if not has_freed_name(item)]
    return items[choose(what, name, names, "" if names else "There are none.")]


def _part(arguments: Inspect, edit: Edit, obj: Any) -> JsonObject:
    edit.update_if_driven(obj)
    owner, where = obj, f"of {quote(obj.name)} named"
    if arguments.modifier and (arguments.bone or arguments.constraint):
        raise ToolError("Give modifier without bone and constraint.")
    if arguments.bone:
        if obj.type != "ARMATURE":
            raise ToolError(f"{quote(obj.name)} is no armature, and so has no bones.")
        edit.view_layer.update()
        name = choose(f"bone {where}", arguments.bone, parts.bone_names(obj))
        if not arguments.constraint or name not in obj.pose.bones:
            return parts.bone(edit, obj, name, in_full=True)
        owner, where = obj.pose.bones[name], f"of {quote(name)} named"
    if arguments.modifier:
        found = _named(f"modifier {where}", owner.modifiers, arguments.modifier)
    else:
        found = _named(f"constraint {where}", owner.constraints, str(arguments.constraint))
    return {"name": found.name, "type": found.type.lower(), "properties": parts.settings(edit, found, True)}


def _bones(arguments: Inspect, edit: Edit, rig: Object, described: JsonObject) -> JsonObject:
    edit.view_layer.update()
    room = 10**9 if edit.in_script else edit.settings.max_result_chars - len(jsondata.dumps(described))
    found = page("bones", parts.bone_names(rig), partial(parts.bone, edit, rig), arguments, room)
    return {"totalBones": found.pop("total"), **found}


def _object(edit: Edit, obj: Object) -> Steps[JsonObject]:
    space = edit.space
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
    shape = yield from Reader(edit).whole_in_steps(obj, dressed=True)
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
        "materials": [description.describe(material, family) for material in used[: parts.MOST_LISTED]],
        "modifiers": [{"name": modifier.name, "type": modifier.type.lower()} for modifier in obj.modifiers],
        "components": present(edit, obj),
        "collections": [collection.name for collection, _ in edit.relations.collections(obj)],
    }
    if_any = {
        "parent": obj.parent and obj.parent.name,
        "children": children[: parts.MOST_LISTED],
        "moreChildren": max(len(children) - parts.MOST_LISTED, 0),
        "constraints": [constraint.type.lower() for constraint in obj.constraints],
        "constraintSettings": {each.name: parts.settings(edit, each) for each in obj.constraints},
        "modifierSettings": {each.name: parts.settings(edit, each) for each in modifiers.own(obj)},
        "parentBone": obj.parent_type == "BONE" and obj.parent_bone,
        "disabledInRenders": obj.hide_render,
        "animated": list(fcurves.animated_paths(obj))[: parts.MOST_LISTED],
        "hidden": not obj.visible_get(view_layer=edit.view_layer),
        "linked": obj.library is not None,
        "customProperties": {key: _plain(obj, key) for key in custom.keys(obj)[: parts.MOST_LISTED]},
        "kit": items.summary(obj),
    }
    return described | parts.present(if_any) | parts.slots(obj) | parts.data(edit, obj)


def _plain(obj: Object, key: str) -> Json:
    value = custom.read(obj, key)
    if hasattr(value, "to_list"):
        return rounded(value.to_list()[: parts.MOST_LISTED])
    if isinstance(value, float):
        return rounded([value])[0]
    return value if isinstance(value, int) else str(getattr(value, "name", value))[:_LONGEST_TEXT]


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
    yield from scope.release()
    if len(findings) == checking.MOST_FINDINGS:
        edit.note("There may be more. Mend these, and check again.")
    if findings:
        edit.note("Leave what is meant. Parts that share a parent may overlap.")
    return result | {"possible": possible} if possible else result
