"""The methods that the gate lets in. Any other is closed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
from bpy.types import bpy_prop_collection

from . import actions, animating, blocks, bones, files, geometry, members, policy, preconditions, wrapped
from .guard import Gate
from .handles import Handle


@dataclass(frozen=True)
class Method:
    # Called with the gate, the handle and the script's arguments. Without it, RNA's function is called.
    run: Callable[..., Any] | None = None
    reads: bool = False
    # Sees the converted arguments of RNA's function, and raises to refuse them.
    check: Callable[[Gate, Handle, dict[str, Any]], object] | None = None
    # What the user is asked, before the name of their data-block.
    asks: str = ""
    # It also changes the object's data.
    reaches_data: bool = False
    # It works on the evaluated scene.
    evaluates: bool = False


_READS, _EDITS = Method(reads=True), Method()
_REMOVE_BLOCK = Method(blocks.remove_block)
_BLOCK_LISTS = (
    "Objects Curves Materials Lights Cameras Worlds Collections Actions NodeTrees Textures Lattices Probes "
    "Particles LineStyles"
)
_OWN, _OWN_ITEM = Method(check=preconditions.own), Method(check=preconditions.own_item)
_STRIPS = {
    **dict.fromkeys(("new_effect", "new_scene"), Method(check=preconditions.new_strip)),
    **{
        name: Method(check=partial(files.strip_file, name))
        for name in ("new_image", "new_movie", "new_sound")
    },
    "remove": _OWN_ITEM,
}


def _removes(what: str, check: Any = None) -> Method:
    return Method(asks=f"Remove {what} of", check=check)


# By the family of the struct or of the list. `calling` adds get, keys and the like to all.
METHODS: dict[str, dict[str, Method]] = {
    **{f"BlendData{kind}": {"new": _EDITS, "remove": _REMOVE_BLOCK} for kind in _BLOCK_LISTS.split()},
    "BlendDataMeshes": {"new": _EDITS, "new_from_object": Method(blocks.mesh_of), "remove": _REMOVE_BLOCK},
    "BlendDataImages": {"new": _EDITS, "load": Method(files.load), "remove": _REMOVE_BLOCK},
    "BlendDataFonts": {"load": Method(files.load)},
    "Image": {
        "pack": Method(files.pack),
        "update": Method(wrapped.tag, reads=True),
        "user_remap": Method(blocks.user_remap),
    },
    "Material": {"user_remap": Method(blocks.user_remap)},
    "Camera": {"view_frame": _READS},
    "AssetTags": {"new": _EDITS, "remove": _EDITS},
    **dict.fromkeys(("StripsTopLevel", "SequencesTopLevel"), _STRIPS),
    "bpy_struct": {
        "keyframe_insert": Method(animating.keyframe_insert),
        "keyframe_delete": Method(animating.keyframe_delete),
        "driver_add": Method(animating.driver_add),
        "driver_remove": Method(animating.driver_remove),
    },
    "bpy_prop_collection": {
        "foreach_get": Method(geometry.foreach_get, reads=True),
        "foreach_set": Method(geometry.foreach_set),
    },
    "ID": {
        "copy": Method(blocks.copy),
        "id_properties_ui": Method(wrapped.custom_settings),
        "update_tag": Method(wrapped.tag, reads=True),
        "animation_data_create": _EDITS,
        "asset_mark": Method(check=preconditions.whole_block),
        "animation_data_clear": _removes("the animation"),
    },
    "Object": {
        **dict.fromkeys(("select_get", "hide_get", "visible_get", "find_armature", "convert_space"), _READS),
        **dict.fromkeys(("ray_cast", "closest_point_on_mesh"), Method(reads=True, evaluates=True)),
        "shape_key_remove": Method(reaches_data=True, check=preconditions.later_shape_key),
        "evaluated_get": Method(wrapped.evaluated, reads=True),
        "to_mesh": Method(wrapped.to_mesh, reads=True),
        "to_mesh_clear": Method(lambda gate, handle: None, reads=True),
        "select_set": Method(members.select_set),
        "hide_set": Method(members.hide_set),
        "shape_key_add": Method(reaches_data=True, check=preconditions.takes_shape_keys),
    },
    "Scene": {
        "frame_set": Method(wrapped.frame_set),
        "ray_cast": Method(wrapped.ray_cast, reads=True),
        "sequence_editor_create": Method(wrapped.sequence_editor),
    },
    "ViewLayers": {"new": _EDITS, "remove": _OWN_ITEM},
    "Linesets": {"new": _EDITS, "remove": _OWN_ITEM},
    **{family: {"add": _EDITS} for family in ("AOVs", "Lightgroups")},
    "PoseBone": {"id_properties_ui": Method(wrapped.custom_settings)},
    "BoneCollections": {"new": _EDITS, "remove": _OWN_ITEM},
    "BoneCollection": {
        "assign": Method(partial(bones.assign, True)),
        "unassign": Method(partial(bones.assign, False)),
    },
    "ViewLayer": {"update": Method(wrapped.update, reads=True)},
    "TimelineMarkers": {"new": _EDITS, **dict.fromkeys(("remove", "clear"), _removes("markers"))},
    "CollectionObjects": {"link": Method(members.link_object), "unlink": Method(members.unlink_object)},
    "CollectionChildren": {
        "link": Method(members.link_collection),
        "unlink": Method(members.unlink_collection),
    },
    "ObjectModifiers": {
        "new": Method(check=preconditions.new_modifier),
        "remove": _removes("a modifier", preconditions.removable_modifiers),
        "clear": _removes("a modifier", preconditions.removable_modifiers),
        "move": Method(check=preconditions.removable_modifiers),
    },
    **{
        family: {
            "new": Method(check=preconditions.new_constraint),
            "remove": _removes("a constraint", preconditions.removable_constraint),
            "clear": _removes("a constraint", preconditions.removable_constraint),
            "move": _EDITS,
        }
        for family in ("ObjectConstraints", "PoseBoneConstraints")
    },
    "ArmatureConstraintTargets": {"new": _EDITS},
    "HookModifier": {"vertex_indices_set": Method(check=preconditions.hooked)},
    "VertexGroups": {
        "new": Method(reaches_data=True, check=preconditions.mesh_object),
        **dict.fromkeys(
            ("remove", "clear"),
            Method(reaches_data=True, check=preconditions.mesh_object, asks="Remove a vertex group of"),
        ),
    },
    "VertexGroup": {
        "weight": _READS,
        "add": Method(reaches_data=True, check=preconditions.weights, asks="Change the weights of"),
        "remove": Method(reaches_data=True, check=preconditions.weights, asks="Change the weights of"),
    },
    "Mesh": {
        "from_pydata": Method(geometry.from_pydata),
        "shade_smooth": Method(partial(geometry.shade, True)),
        "shade_flat": Method(partial(geometry.shade, False)),
        "update": Method(wrapped.tag, reads=True),
        "calc_loop_triangles": _READS,
        "set_sharp_from_angle": Method(asks="Change the shape of"),
        **dict.fromkeys(("validate", "transform", "flip_normals"), Method(asks="Change the shape of")),
        "clear_geometry": Method(asks="Change the shape of", check=preconditions.clearable),
    },
    "IDMaterials": {
        "append": _EDITS,
        **dict.fromkeys(("clear", "pop"), _removes("materials", preconditions.keep_slots)),
    },
    **{
        family: {
            "new": Method(check=preconditions.new_attribute),
            "remove": Method(check=preconditions.removable_attribute),
        }
        for family in ("UVLoopLayers", "AttributeGroup", "AttributeGroupMesh")
    },
    "Spline": {"calc_length": Method(reads=True, check=preconditions.few_steps)},
    "CurveSplines": {
        "new": _EDITS,
        **dict.fromkeys(("remove", "clear"), Method(check=preconditions.own_splines)),
    },
    **{
        family: {"add": Method(check=preconditions.more_points)}
        for family in ("SplinePoints", "SplineBezierPoints")
    },
    "Nodes": {
        "new": Method(check=preconditions.new_node),
        "remove": _removes("nodes", preconditions.removable_nodes),
        "clear": _removes("nodes", preconditions.removable_nodes),
    },
    "NodeLinks": {"new": Method(check=preconditions.new_link), "remove": _EDITS, "clear": _removes("nodes")},
    "Node": {"pair_with_output": Method(check=preconditions.pairing)},
    "NodeItems": {"new": _OWN, "clear": _OWN, "remove": _OWN},
    "NodeTreeInterface": {
        "new_socket": Method(check=preconditions.new_socket),
        "new_panel": Method(check=preconditions.new_socket),
        "clear": _OWN,
        **dict.fromkeys(("remove", "move", "move_to_parent"), _OWN_ITEM),
    },
    "ColorRamp": {"evaluate": _READS},
    "ColorRampElements": {"new": _EDITS, "remove": _EDITS},
    "CurveMapping": {"update": _EDITS, "initialize": _EDITS},
    "ShaderNodeTree": {"get_output_node": _READS},
    "Curve": {"transform": Method(asks="Change the shape of")},
    "CurveMapPoints": {"new": Method(wrapped.new_point)},
    "FCurve": {"evaluate": _READS, "range": _READS, "update": _EDITS},
    "FCurveKeyframePoints": {
        **dict.fromkeys(("insert", "sort", "handles_recalc"), _EDITS),
        "add": Method(check=actions.more_keyframes),
        **dict.fromkeys(("remove", "clear"), _removes("keyframes")),
    },
    "Action": {"fcurve_ensure_for_datablock": Method(actions.ensure_curve)},
    **{family: {"new": _OWN} for family in ("ActionSlots", "ActionLayers", "ActionStrips")},
    "ActionKeyframeStrip": {"channelbag": Method(wrapped.channelbag)},
    "NlaTracks": {"new": _EDITS, "remove": _removes("an NLA track", preconditions.removable_strips)},
    "NlaStrips": {
        "new": Method(check=actions.new_strip),
        "remove": _removes("an NLA strip", preconditions.removable_strips),
    },
    "FCurveModifiers": {"new": _EDITS, "remove": _EDITS},
    **{
        family: {"find": _READS, "new": Method(actions.new_curve), "remove": _removes("keyframes")}
        for family in ("ActionFCurves", "ActionChannelbagFCurves")
    },
    "AnimDataDrivers": {"find": _READS, "remove": _removes("a driver")},
    "ChannelDriverVariables": {"new": _EDITS, "remove": _EDITS},
}
# Python's own, which `calling` answers.
LOOKUPS = ("get", "keys", "values", "items", "find")
LOOKUP = Method(reads=True)


def families(handle: Handle, value: Any) -> tuple[str, ...]:
    if not isinstance(value, bpy_prop_collection):
        return policy.lineage(type(value))
    own = handle.prop.srna if handle.prop else None
    if own and str(handle.step).endswith("_items") and "nodes" in handle.route:
        return ("NodeItems", "bpy_prop_collection")
    return (own.identifier, "bpy_prop_collection") if own else ("bpy_prop_collection",)


def find(handle: Handle, value: Any, name: str) -> Method | None:
    for family in families(handle, value):
        if (method := METHODS.get(family, {}).get(name)) and (method.run or hasattr(value, name)):
            return method
    has_keys = isinstance(value, bpy_prop_collection | bpy.types.ID | bpy.types.PoseBone | bpy.types.Modifier)
    return LOOKUP if has_keys and name in LOOKUPS else None


def names(handle: Handle, value: Any) -> list[str]:
    own = [name for family in families(handle, value) for name in METHODS.get(family, ())]
    return [name for name in (*own, *LOOKUPS) if find(handle, value, name)]
