"""The methods that the gate lets in. Any other is closed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
from bpy.types import bpy_prop_collection

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote_all, unknown
from . import animating, blocks, custom, geometry, members, policy, preconditions, values
from .guard import Gate
from .handles import EVALUATED, Handle

_LAST_FRAME = 1_000_000
_CUSTOM_SETTINGS = (
    "min",
    "max",
    "soft_min",
    "soft_max",
    "default",
    "description",
    "subtype",
    "step",
    "precision",
)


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


def _update(gate: Gate, handle: Handle) -> Steps[None]:
    yield from gate.settle()
    handle.get().update()


def _frame_set(gate: Gate, handle: Handle, frame: Any, subframe: Any = 0.0) -> Steps[None]:
    if type(frame) is not int or abs(frame) > _LAST_FRAME or not values.is_number(subframe):
        raise ToolError(f"frame_set takes a whole number within {_LAST_FRAME:,} of 0.")
    if handle.get() != gate.edit.scene:
        raise ToolError("frame_set is only for bpy.context.scene.")
    yield from gate.settle()
    with gate.changing(handle):
        handle.get().frame_set(frame, subframe=subframe)


def _custom_settings(gate: Gate, handle: Handle, key: Any, **settings: Any) -> Steps[None]:
    """What `id_properties_ui(key).update(...)` does."""
    yield from gate.prepare(handle)
    if not custom.has(handle.get(), values.text(key)):
        raise ToolError(unknown("custom property", key, custom.keys(handle.get())))
    if any(isinstance(value, Handle) for value in settings.values()) or settings.keys() - set(
        _CUSTOM_SETTINGS
    ):
        raise ToolError(f"update takes plain values for {quote_all(_CUSTOM_SETTINGS, 12)}.")
    with gate.changing(handle):
        handle.get().id_properties_ui(key).update(**settings)


def _evaluated(gate: Gate, handle: Handle, depsgraph: Any) -> Steps[Handle]:
    yield from gate.settle()
    return handle.evaluated()


def _to_mesh(gate: Gate, handle: Handle, **_: Any) -> Steps[Handle]:
    if handle.get().type != "MESH":
        raise ToolError("to_mesh is only for a mesh object here.")
    if handle.part != EVALUATED:
        handle = yield from _evaluated(gate, handle, None)
    return handle.attribute(handle.get(), "data")


def _ray_cast(
    gate: Gate, handle: Handle, depsgraph: Any, origin: Any, direction: Any, distance: Any = 1e12
) -> Steps[list[Any]]:
    yield from gate.settle()
    ray = values.numbers(origin, 3, "origin"), values.numbers(direction, 3, "direction")
    graph = bpy.context.evaluated_depsgraph_get()
    scene: Any = gate.edit.scene
    *hit, obj, matrix = scene.ray_cast(graph, *ray, distance=distance)
    return [*hit, obj and obj.original, matrix]


def _new_point(gate: Gate, handle: Handle, position: Any, value: Any) -> Steps[Any]:
    """Blender would select it, which no checkpoint holds."""
    place = values.numbers([position, value], 2, "new")
    yield from gate.prepare(handle)
    points = handle.get()
    selected = [point.select for point in points]
    with gate.changing(handle):
        new = points.new(*place)
    for point, was_selected in zip(points, [*selected, False], strict=True):
        point.select = was_selected
    return new


def _tag(gate: Gate, handle: Handle, **_: Any) -> None:
    handle.block.update_tag()


_READS, _EDITS = Method(reads=True), Method()
_REMOVE_BLOCK = Method(blocks.remove_block)
_BLOCK_LISTS = "Objects Meshes Curves Materials Lights Cameras Worlds Collections Actions NodeTrees Textures"


def _removes(what: str, check: Any = None) -> Method:
    return Method(asks=f"Remove {what} of", check=check)


# By the family of the struct or of the list. `calling` adds get, keys and the like to all.
METHODS: dict[str, dict[str, Method]] = {
    **{f"BlendData{kind}": {"new": _EDITS, "remove": _REMOVE_BLOCK} for kind in _BLOCK_LISTS.split()},
    "BlendDataImages": {"load": Method(blocks.load_image), "remove": _REMOVE_BLOCK},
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
        "id_properties_ui": Method(_custom_settings),
        "update_tag": Method(_tag, reads=True),
        "animation_data_create": _EDITS,
        "animation_data_clear": _removes("the animation"),
    },
    "Object": {
        **dict.fromkeys(
            ("select_get", "hide_get", "visible_get", "ray_cast", "closest_point_on_mesh"), _READS
        ),
        "evaluated_get": Method(_evaluated, reads=True),
        "to_mesh": Method(_to_mesh, reads=True),
        "to_mesh_clear": Method(lambda gate, handle: None, reads=True),
        "select_set": Method(members.select_set),
        "hide_set": Method(members.hide_set),
        "shape_key_add": Method(reaches_data=True, check=preconditions.mesh_object),
    },
    "Scene": {"frame_set": Method(_frame_set), "ray_cast": Method(_ray_cast, reads=True)},
    "PoseBone": {"id_properties_ui": Method(_custom_settings)},
    "ViewLayer": {"update": Method(_update, reads=True)},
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
            "move": _EDITS,
        }
        for family in ("ObjectConstraints", "PoseBoneConstraints")
    },
    "VertexGroups": {"new": Method(reaches_data=True, check=preconditions.mesh_object)},
    "VertexGroup": {
        "weight": _READS,
        "add": Method(reaches_data=True, check=preconditions.weights, asks="Change the weights of"),
        "remove": Method(reaches_data=True, check=preconditions.weights, asks="Change the weights of"),
    },
    "Mesh": {
        "from_pydata": Method(geometry.from_pydata),
        "shade_smooth": Method(partial(geometry.shade, True)),
        "shade_flat": Method(partial(geometry.shade, False)),
        "update": Method(_tag, reads=True),
        **dict.fromkeys(("validate", "transform", "flip_normals"), Method(asks="Change the shape of")),
        "clear_geometry": Method(asks="Change the shape of", check=preconditions.no_shape_keys),
    },
    "IDMaterials": {
        "append": _EDITS,
        **dict.fromkeys(("clear", "pop"), Method(check=preconditions.keep_slots)),
    },
    "UVLoopLayers": {"new": Method(check=preconditions.new_attribute)},
    **{
        family: {"new": Method(check=preconditions.new_attribute)}
        for family in ("AttributeGroup", "AttributeGroupMesh")
    },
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
    "NodeTreeInterface": {"new_socket": _EDITS},
    "ColorRamp": {"evaluate": _READS},
    "ColorRampElements": {"new": _EDITS, "remove": _EDITS},
    "CurveMapping": {"update": _EDITS},
    "CurveMapPoints": {"new": Method(_new_point)},
    "FCurve": {"evaluate": _READS, "range": _READS, "update": _EDITS},
    "FCurveKeyframePoints": {"insert": _EDITS, **dict.fromkeys(("remove", "clear"), _removes("keyframes"))},
    "FCurveModifiers": {"new": _EDITS, "remove": _EDITS},
    **{
        family: {"find": _READS, "remove": _removes("keyframes")}
        for family in ("ActionFCurves", "ActionChannelbagFCurves")
    },
    "AnimDataDrivers": {"find": _READS},
    "ChannelDriverVariables": {"new": _EDITS},
}
# Python's own, which `calling` answers.
LOOKUPS = ("get", "keys", "values", "items", "find")
LOOKUP = Method(reads=True)


def families(handle: Handle, value: Any) -> tuple[str, ...]:
    if not isinstance(value, bpy_prop_collection):
        return policy.lineage(type(value))
    own = handle.prop.srna if handle.prop else None
    return (own.identifier, "bpy_prop_collection") if own else ("bpy_prop_collection",)


def find(handle: Handle, value: Any, name: str) -> Method | None:
    for family in families(handle, value):
        if method := METHODS.get(family, {}).get(name):
            return method
    has_keys = isinstance(value, bpy_prop_collection | bpy.types.ID | bpy.types.PoseBone | bpy.types.Modifier)
    return LOOKUP if has_keys and name in LOOKUPS else None


def names(handle: Handle, value: Any) -> list[str]:
    own = [name for family in families(handle, value) for name in METHODS.get(family, ())]
    return [*own, *(name for name in LOOKUPS if find(handle, value, name) is LOOKUP)]
