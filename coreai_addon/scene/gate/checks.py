"""The properties that need more than their type and range checked, or more than a checkpoint kept."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools import folders
from ...tools.names import quote
from ..background.trial import FACES_AN_INSTANCE
from ..core import animated, cost, name_index
from . import paths, policy, reading
from .animating import keep_animated
from .guard import Gate
from .handles import Handle

# Given the struct's handle, the struct and the value. Gives the value to write.
Check = Callable[[Gate, Handle, Any, Any], Any]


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


def _file_format(gate: Gate, handle: Handle, settings: Any, name: str) -> str:
    """Blender 5 offers only the formats of the media type that is chosen."""
    if hasattr(settings, "media_type"):
        kinds = {"FFMPEG": "VIDEO", "OPEN_EXR_MULTILAYER": "MULTI_LAYER_IMAGE"}
        settings.media_type = kinds.get(name, "IMAGE")
    return name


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
    if spline.order_u > spline.point_count_u and handle not in gate.new_items:
        gate.require_made_here(handle.block, "A change to the knots of so short a spline")
    return value


def _cyclic(gate: Gate, handle: Handle, spline: Any, value: bool) -> Any:
    return value if spline.type == "BEZIER" else _knots(gate, handle, spline, value)


def _anything_but(closed: str) -> Check:
    def check(gate: Gate, handle: Handle, struct: Any, value: Any) -> Any:
        if value == closed:
            raise ToolError(f"{quote(closed)} can run code, and is closed to scripts.")
        return value

    return check


def _use_nodes(gate: Gate, handle: Handle, block: Any, value: bool) -> bool:
    if value and getattr(block, "node_tree", True) is None:
        gate.require_made_here(block, "Adding a node tree")
    return value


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


def _layer_flags(gate: Gate, handle: Handle, struct: Any, value: Any) -> Any:
    """Hiding or excluding objects makes Blender forget that they were selected."""
    collection = getattr(struct, "collection", struct)
    for obj in [struct] if isinstance(struct, bpy.types.Object) else list(collection.all_objects):
        gate.edit.journal.keep_layer_state(obj)
    return value


def _action(gate: Gate, handle: Handle, animation: Any, action: Any) -> Any:
    if action and animation.id_data.animation_data.action != action:
        for slot in getattr(action, "slots", [None]):
            for curve in animated.curves(action, slot):
                keep_animated(gate, handle.block, animation.id_data, curve.data_path)
        gate.edit.journal.checkpoint(action)
    return action


def _color_space(gate: Gate, handle: Handle, struct: Any, value: Any) -> Any:
    if not isinstance(image := handle.block, bpy.types.Image) or image.is_dirty:
        raise ToolError("That is only for an image without unsaved painting, which Blender would drop.")
    return value


def _own_group(gate: Gate, handle: Handle, struct: Any, tree: Any) -> Any:
    if tree and isinstance(struct, bpy.types.Node) and tree.contains_tree(struct.id_data):
        raise ToolError(f"{quote(tree.name)} would contain itself.")
    if tree and isinstance(struct, bpy.types.Modifier) and tree.bl_idname != "GeometryNodeTree":
        raise ToolError(f"{quote(tree.name)} is no GeometryNodeTree.")
    return tree


BEFORE: dict[str, Check] = {
    "RenderSettings.filepath": _output_path,
    "RenderSettings.engine": _engine,
    "ImageFormatSettings.file_format": _file_format,
    "Object.instance_collection": _instances,
    "Object.instance_type": _instances,
    "Camera.type": _anything_but("CUSTOM"),
    "DriverVariable.type": _anything_but("CONTEXT_PROP"),
    **{f"Spline.{name}": _knots for name in ("order_u", "use_bezier_u", "use_endpoint_u")},
    "Spline.use_cyclic_u": _cyclic,
    "ID.use_nodes": _use_nodes,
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
    "LayerCollection.exclude": _layer_flags,
    **{
        f"{family}.{name}": _layer_flags
        for family in ("Object", "Collection", "LayerCollection")
        for name in ("hide_viewport", "hide_select")
    },
}


def check_driver(gate: Gate, struct: Any, driver: Any) -> None:
    """After a write to `struct`, which is `driver` or lies within it."""
    if policy.runs_python(driver):
        raise ToolError(
            f"The expression {quote(driver.expression)} would need Python. Use numbers, operators, frame, "
            "math functions such as sin and min, and variables, which must be added and named first."
        )
    if isinstance(struct, bpy.types.DriverTarget) and struct.id and struct.data_path:
        # A driver may read only what a script may.
        reading.follow(gate, gate.handles.of_block(struct.id), paths.parse(struct.data_path))
