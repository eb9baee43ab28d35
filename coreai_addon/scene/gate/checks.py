"""The properties that need more than their type and range checked, or more than a checkpoint kept."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools import folders
from ...tools.names import quote
from ..background.trial import FACES_AN_INSTANCE
from ..core import cost, name_index, node_bakes, rna
from ..rigging import constraints
from . import geometry, members, policy, preconditions
from .actions import play
from .guard import Gate
from .handles import Handle

# Given the struct's handle, the struct and the value. Gives the value to write.
Check = Callable[[Gate, Handle, Any, Any], Any]
_LAST_SUBFRAME = 0.999


def _output_path(gate: Gate, handle: Handle, render: Any, path: str) -> str:
    if "{" in path:
        raise ToolError("An output path may not hold a {template}.")
    beside_file = path.startswith("//") and bpy.data.filepath
    name = bpy.path.abspath(path) if beside_file else path.removeprefix("//")
    # A path that ends in a separator is a folder, to which Blender adds the frame's number.
    is_folder = name.endswith(("/", "\\")) or not name
    inside = folders.inside(Path(name, "0") if is_folder else Path(name), gate.edit.settings.allowed_folders)
    return str(inside)[:-1] if is_folder else str(inside)


def _engine(gate: Gate, handle: Handle, render: Any, name: str) -> str:
    """Another engine is an add-on's code. EEVEE's name differs between versions."""
    if name in ("BLENDER_EEVEE", "BLENDER_EEVEE_NEXT"):
        return "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
    if name not in ("CYCLES", "BLENDER_WORKBENCH"):
        raise ToolError('engine takes "CYCLES", "BLENDER_EEVEE" or "BLENDER_WORKBENCH".')
    return name


def _sky(gate: Gate, handle: Handle, node: Any, name: str) -> str:
    """Blender 5 has another name for the physical sky."""
    if name in ("NISHITA", "SINGLE_SCATTERING", "MULTIPLE_SCATTERING") and bpy.app.version < (5, 0):
        return "NISHITA"
    return "MULTIPLE_SCATTERING" if name == "NISHITA" else name


def _file_format(gate: Gate, handle: Handle, settings: Any, name: str) -> str:
    rna.offer_format(settings, name)
    return name


def _own_colors(gate: Gate, handle: Handle, settings: Any, mode: str) -> str:
    """The first override copies the scene's colour curves, and those cannot be taken off again."""
    curves = handle.block.id_type == "SCENE" and handle.block.view_settings.curve_mapping
    if mode == "OVERRIDE" and curves and not settings.view_settings.curve_mapping:
        gate.require_own(handle, "Copying the scene's colour curves", "Change scene.view_settings instead.")
    return mode


def _freestyle(gate: Gate, handle: Handle, struct: Any, is_on: bool) -> bool:
    if is_on:
        rna.require_scriptless_freestyle(handle.block)
    return is_on


def _subframe(gate: Gate, handle: Handle, scene: Any, share: float) -> float:
    """At 1, the next evaluation moves on a frame."""
    if share > _LAST_SUBFRAME:
        raise ToolError(f"A subframe is at most {_LAST_SUBFRAME}. Go to the next frame instead.")
    return share


def _own_range(gate: Gate, handle: Handle, action: Any, is_on: bool) -> bool:
    """It starts as that of the keys. A range that runs backwards could not be set again."""
    first, last = action.curve_frame_range
    if is_on and first > last:
        raise ToolError("The keyframes of a curve are out of order. Call its update() first.")
    return is_on


def _instances(gate: Gate, handle: Handle, obj: Any, value: Any) -> Any:
    if isinstance(value, bpy.types.Collection):
        count = _instanced(value, {})
    elif value in ("VERTS", "FACES") and obj.type == "MESH":
        count = cost.faces(obj) * max(len(gate.edit.relations.children(obj)), 1)
    else:
        return value
    advice = f"An instance counts as {FACES_AN_INSTANCE}. Use fewer."
    gate.edit.budget.spend_faces(count * FACES_AN_INSTANCE, obj.name, advice)
    return value


def _instanced(collection: Any, known: dict[Any, int]) -> int:
    """How many objects one instance of `collection` shows."""
    if collection not in known:
        known[collection] = 0
        inner = [obj.instance_collection for obj in collection.all_objects]
        known[collection] = len(inner) + sum(_instanced(each, known) for each in inner if each)
    return known[collection]


def _knots(gate: Gate, handle: Handle, spline: Any, value: Any) -> Any:
    """Blender lowers the order to the number of points, for good."""
    if spline.order_u > spline.point_count_u:
        gate.require_own(handle, "A change to the knots of so short a spline")
    return value


def _cyclic(gate: Gate, handle: Handle, spline: Any, value: bool) -> Any:
    return value if spline.type == "BEZIER" else _knots(gate, handle, spline, value)


def _anything_but(closed: str) -> Check:
    def check(gate: Gate, handle: Handle, struct: Any, value: Any) -> Any:
        if value == closed:
            raise ToolError(f"{quote(closed)} can run code, and is closed to scripts.")
        return value

    return check


def _own(what: str, *otherwise: str) -> Check:
    def check(gate: Gate, handle: Handle, struct: Any, value: Any) -> Any:
        gate.require_own(handle, what, *otherwise)
        return value

    return check


def _selected(gate: Gate, handle: Handle, node: Any, value: bool) -> bool:
    preconditions.keep_selection(gate, handle, [node])
    return value


def _under_shape_keys(gate: Gate, handle: Handle, vertex: Any, value: Any) -> Any:
    if vertex.id_data.shape_keys:
        gate.edit.note(
            f"{quote(vertex.id_data.name)} has shape keys, so that moving its vertices shows nothing. "
            "Move the points in shape_keys.key_blocks[...].data."
        )
    return value


def _bevel_mode(gate: Gate, handle: Handle, curve: Any, mode: str) -> str:
    if mode == "PROFILE" and curve.bevel_profile is None:
        gate.require_own(handle, "Adding a bevel profile")
    return mode


def _shape_key_index(gate: Gate, handle: Handle, obj: Any, index: int) -> int:
    keys = getattr(obj.data, "shape_keys", None)
    count = len(keys.key_blocks) if keys else 1
    if not 0 <= index < count:
        raise ToolError(f"That index runs from 0 to {count - 1}.")
    return index


def _particle_settings(gate: Gate, handle: Handle, system: Any, settings: Any) -> Any:
    gate.require_own(handle, "Swapping a particle system's settings", "Change those that it has.")
    gate.weight.trial.hold(handle.parent and handle.parent.get())
    return settings


def _hair_dynamics(gate: Gate, handle: Handle, system: Any, is_on: bool) -> bool:
    """Blender makes the settings at any write, also of false."""
    if system.cloth is None:
        gate.require_own(handle, "Giving hair its cloth settings")
    return is_on


def _empty_display(gate: Gate, handle: Handle, obj: Any, kind: str) -> str:
    """Blender would take any object's data for the image."""
    if kind == "IMAGE" and obj.type != "EMPTY":
        raise ToolError(f"Only an empty can show an image, and {quote(obj.name)} is of type {obj.type}.")
    return kind


def _geometry_layer(gate: Gate, handle: Handle, layer: Any, name: str) -> str:
    preconditions.new_attribute(gate, handle, {"name": name})
    return name


def _block_name(gate: Gate, handle: Handle, block: Any, name: str) -> str:
    if handle.parent:
        raise ToolError(f"{handle} is named by Blender.")
    if not name or name.startswith(".~"):
        raise ToolError(f"{quote(name)} cannot be a name.")
    kind = next(kind for kind in gate.handles.lists.values() if _lists(kind, block))
    # Some versions of Blender would rename the other one.
    if kind.get().get(name) not in (None, block):
        raise ToolError(f"The name {quote(name)} is in use. Choose another.")
    if isinstance(block, bpy.types.Object):
        name_index.discard(block.name)
        gate.edit.touched.names.pop(block.name, None)
    return name


def _lists(kind: Handle, block: Any) -> bool:
    return kind.prop.fixed_type.identifier in policy.lineage(type(block))


def _parent(gate: Gate, handle: Handle, obj: Any, parent: Any) -> Any:
    above = parent
    while above:
        if above == obj:
            raise ToolError(f"{quote(parent.name)} is {quote(obj.name)} or lies under it: that makes a loop.")
        above = above.parent
    if parent:
        gate.edit.relations.parented(obj, parent)
    return parent


def _data(gate: Gate, handle: Handle, obj: Any, data: Any) -> Any:
    if obj.type == "EMPTY" or type(data) is not type(obj.data):
        raise ToolError(f"{quote(obj.name)} is of type {obj.type}, and takes only data of that type.")
    if obj.mode != "OBJECT" or obj.type == "ARMATURE" or obj.particle_systems:
        raise ToolError(f"The data of {quote(obj.name)} cannot be swapped here. Make a new object.")
    gate.edit.journal.checkpoint(obj)
    return data


def _material(gate: Gate, handle: Handle, struct: Any, material: Any) -> Any:
    """A slot's material is usually the data's."""
    obj = handle.block
    if not hasattr(obj.data, "materials"):
        raise ToolError(f"{quote(obj.name)} is of type {obj.type}, which has no materials.")
    if obj.data.library:
        raise ToolError(f"The data of {quote(obj.name)} is linked from a library file.")
    gate.edit.journal.checkpoint(obj.data, "materials")
    return material


def _path_target(gate: Gate, handle: Handle, constraint: Any, target: Any) -> Any:
    """Blender makes a path of the curve."""
    if target and target.type == "CURVE" and not target.data.library:
        constraints.make_path(gate.edit, target)
    return target


def _layer_flags(gate: Gate, handle: Handle, struct: Any, value: Any) -> Any:
    """Hiding or excluding objects makes Blender forget that they were selected."""
    collection = getattr(struct, "collection", struct)
    for obj in [struct] if isinstance(struct, bpy.types.Object) else list(collection.all_objects):
        gate.edit.journal.keep_layer_state(obj)
    return value


def _layer_name(gate: Gate, handle: Handle, layer: Any, name: str) -> str:
    """What is hidden and selected is kept under the layer's name, and so must be read under the old one."""
    for obj in layer.objects:
        if obj.select_get(view_layer=layer) or obj.hide_get(view_layer=layer) or obj == layer.objects.active:
            gate.edit.journal.keep_layer_state(obj)
    return name


def _action(gate: Gate, handle: Handle, animation: Any, action: Any) -> Any:
    if action and animation.action != action:
        play(gate, animation.id_data, handle, action)
    return action


def _strip_curve(gate: Gate, handle: Handle, strip: Any, is_on: bool) -> bool:
    """Blender then gives the strip a curve that cannot be removed."""
    if is_on and len(strip.fcurves) < 2:
        gate.require_own(handle, "Animating a strip's influence or time", "Use blend_in, or add a new strip.")
    return is_on


def _color_space(gate: Gate, handle: Handle, struct: Any, value: Any) -> Any:
    if not isinstance(image := handle.block, bpy.types.Image) or image.is_dirty:
        raise ToolError("That is only for an image without unsaved painting, which Blender would drop.")
    return value


def _own_group(gate: Gate, handle: Handle, struct: Any, tree: Any) -> Any:
    if tree and isinstance(struct, bpy.types.Node) and tree.contains_tree(struct.id_data):
        raise ToolError(f"{quote(tree.name)} would contain itself.")
    if tree and isinstance(struct, bpy.types.Modifier) and tree.bl_idname != "GeometryNodeTree":
        raise ToolError(f"{quote(tree.name)} is no GeometryNodeTree.")
    if tree != getattr(struct, "node_group" if isinstance(struct, bpy.types.Modifier) else "node_tree", tree):
        node_bakes.require_none(struct)
    return tree


# What the user is asked before one of these that is set gets another value.
_REPLACES = {
    "Modifier.node_group": "Replace a node graph of",
    "Scene.compositing_node_group": "Replace the compositor's graph of",
    "SceneCompositorEffect.node_group": "Replace the compositor's graph of",
    "Object.data": "Replace the data of",
    **dict.fromkeys(("Object.active_material", "MaterialSlot.material"), "Replace the material of"),
}
_BEFORE: dict[str, Check] = {
    "RenderSettings.filepath": _output_path,
    "RenderSettings.engine": _engine,
    **{f"{family}.use_freestyle": _freestyle for family in ("RenderSettings", "ViewLayer")},
    "ImageFormatSettings.file_format": _file_format,
    "ImageFormatSettings.color_management": _own_colors,
    "Scene.frame_subframe": _subframe,
    "Action.use_frame_range": _own_range,
    "Object.empty_display_type": _empty_display,
    "Object.instance_collection": _instances,
    "Object.instance_type": _instances,
    "Camera.type": _anything_but("CUSTOM"),
    "DriverVariable.type": _anything_but("CONTEXT_PROP"),
    **{f"Spline.{name}": _knots for name in ("order_u", "use_bezier_u", "use_endpoint_u")},
    "Spline.use_cyclic_u": _cyclic,
    **{f"Lattice.points_{axis}": _own("Resizing a lattice") for axis in "uvw"},
    **{f"Image.generated_{name}": _own("Filling an image") for name in ("type", "color")},
    "NodeItem.socket_type": _own("Changing the type of a node's item"),
    "NodeItem.data_type": _own("Changing the type of a node's item"),
    **{
        f"NodeTreeInterfaceItem.{name}": _own("Changing what a socket carries")
        for name in ("subtype", "structure_type", "force_non_field", "default_input", "layer_selection_field")
    },
    "ID.use_auto_texspace": _own("A texture space of its own"),
    "Curve.bevel_mode": _bevel_mode,
    "Object.active_shape_key_index": _shape_key_index,
    "LightProbe.type": _own("Changing the type of a probe"),
    "MeshVertex.co": _under_shape_keys,
    "ShaderNodeTexSky.sky_type": _sky,
    "Node.select": _selected,
    **{
        f"Mesh{kind}.select": _own("Selecting", geometry.HOW_TO_SELECT)
        for kind in ("Vertex", "Edge", "Polygon")
    },
    "ParticleSystem.settings": _particle_settings,
    "ParticleSystem.use_hair_dynamics": _hair_dynamics,
    "MeshUVLoopLayer.name": _geometry_layer,
    "NlaStrip.action": _action,
    **{f"NlaStrip.use_animated_{name}": _strip_curve for name in ("influence", "time")},
    "ID.name": _block_name,
    "Object.parent": _parent,
    "Object.data": _data,
    "Object.active_material": _material,
    "MaterialSlot.material": _material,
    "AnimData.action": _action,
    "Image.alpha_mode": _color_space,
    "ColorManagedInputColorspaceSettings.name": _color_space,
    "Node.node_tree": _own_group,
    "Modifier.node_group": _own_group,
    "CollectionLightLinking.link_state": members.keep_light_linking,
    **{f"{kind}Constraint.target": _path_target for kind in ("ClampTo", "FollowPath", "SplineIK")},
    "ViewLayer.name": _layer_name,
    "LayerCollection.exclude": _layer_flags,
    **{
        f"{family}.{name}": _layer_flags
        for family in ("Object", "Collection", "LayerCollection")
        for name in ("hide_viewport", "hide_select")
    },
}


@policy.cached
def before(kind: type, name: str) -> list[Check]:
    return [_BEFORE[key] for family in policy.lineage(kind) if (key := f"{family}.{name}") in _BEFORE]


@policy.cached
def question(kind: type, name: str) -> list[str]:
    """At most one."""
    return [_REPLACES[key] for family in policy.lineage(kind) if (key := f"{family}.{name}") in _REPLACES]
