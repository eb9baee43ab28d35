"""Calls tools on real Blender, and compares scenes."""

import base64
import io
import warnings

import bpy
import numpy
import PIL.Image
import pytest
from mathutils import Vector

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import ToolError
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.core import refs
from coreai_addon.scene.transaction import Transaction


class Tools:
    """The scene's tools under some settings. Each call is final, as a `coreai.call` is."""

    def __init__(self, **settings):
        self.settings = Settings(**settings)

    def call(self, tool, **arguments):
        with Transaction(self.settings) as transaction:
            return transaction.tools()[tool].run(arguments, Cancel()).value

    def world(self, action, target=None, **fields):
        return self.call("world_command", action=action, targetName=target, **fields)

    def component(self, action, target=None, **fields):
        return self.call("component_command", action=action, targetName=target, **fields)

    def examine(self, action, target=None, **fields):
        return self.call("scene_tool", action=action, targetName=target, **fields)

    def lua(self, code):
        return self.call("execute_lua", code=code)

    def spawn(self, name, prefab="cube", **fields):
        self.world("spawn", name, prefabKey=prefab, **fields)
        return bpy.data.objects[name]

    def snapshot(self, **arguments):
        data = base64.b64decode(self.call("camera_snapshot", **{"width": 160, **arguments}))
        return PIL.Image.open(io.BytesIO(data))


def refused(match, function, *arguments, **fields):
    """Assert that a call fails with such a message, and leaves the file as it was."""
    before = state()
    with pytest.raises(ToolError, match=match):
        function(*arguments, **fields)
    assert state() == before


def near(*numbers, within=1e-4):
    return pytest.approx(numbers, abs=within)


def position(obj):
    bpy.context.view_layer.update()
    return obj.matrix_world.translation[:]


def size(obj):
    """Along the world's axes."""
    bpy.context.view_layer.update()
    corners = [obj.matrix_world @ Vector(corner) for corner in obj.bound_box]
    return tuple(max(axis) - min(axis) for axis in zip(*corners, strict=True))


def reopen(folder):
    path = str(folder / "saved.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)


_VOLATILE = {
    "rna_type",
    "original",
    "tag",
    "select",
    "dimensions",
    "matrix_world",
    "matrix_local",
    "bound_box",
    "is_visible",
    "library_weak_reference",
    "point_cache",
}
_INTERFACE = (bpy.types.Screen, bpy.types.WindowManager, bpy.types.WorkSpace, bpy.types.Brush)


def state():
    """Every data-block's properties by their paths, as plain values that are equal when the file is."""
    bpy.context.view_layer.update()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        blocks = [block for block in refs.all_blocks() if not isinstance(block, _INTERFACE)]
        return dict(_flat({(type(block).__name__, block.name): _describe(block, 0) for block in blocks}, ()))


def _flat(value, path):
    if not isinstance(value, dict | list):
        yield path, value
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _flat(item, (*path, key))


def _describe(struct, depth):
    custom = struct.items() if depth == 0 else ()
    described = {"custom": {key: _custom(value) for key, value in custom if not key.startswith("cycles")}}
    for prop in struct.bl_rna.properties:
        name = prop.identifier
        if name not in _VOLATILE and name not in ("tool_settings", "use_nodes", "depsgraph", "pixels"):
            described[name] = _value(getattr(struct, name, None), prop, depth)
    return described


def _custom(value):
    if isinstance(value, bpy.types.ID):
        return value.name
    if hasattr(value, "items"):
        return {key: _custom(item) for key, item in value.items()}
    return value.to_list() if hasattr(value, "to_list") else value


def _value(value, prop, depth):
    if isinstance(value, bpy.types.ID) and not value.is_embedded_data:
        return value.name
    if isinstance(value, bpy.types.bpy_struct):
        if isinstance(value, bpy.types.NodeSocket):
            default = getattr(value, "default_value", None)
            return [value.is_linked, repr(default[:] if hasattr(default, "__len__") else default)]
        reach = 3 if isinstance(value, bpy.types.Node) else 2
        return _describe(value, depth + 1) if depth < reach else None
    if prop.type == "COLLECTION":
        if prop.identifier in ("vertices", "edges", "loops", "polygons", "attributes") or len(value) > 200:
            return len(value)
        if "loop_tri" in prop.identifier or "normals" in prop.identifier:
            return None
        if "objects" in prop.identifier:
            return sorted(item.name for item in value if hasattr(item, "name"))
        return [_value(item, prop.fixed_type.properties["rna_type"], depth) for item in value]
    return repr(numpy.array(value).tolist()) if getattr(prop, "is_array", False) else value
