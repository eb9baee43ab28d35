"""A dump of everything that RNA can reach in the file. It knows nothing of the product's code.

Two dumps are equal when the files are, as far as Python can tell. Long lists are hashed.
"""

import gc
import hashlib
import math
import warnings
from contextlib import contextmanager

import bpy
import numpy

# The window's layout, and the tools' own settings.
_INTERFACE = ("screens", "window_managers", "workspaces", "brushes", "all_ids")
# Bookkeeping of the moment, and other views of what is reached anyway.
_VOLATILE = {
    "": {"rna_type", "original", "tag", "session_uid", "is_runtime_data", "preview", "depsgraph"},
    # Blender works out at each save whether linked data is used directly.
    "ID": {"library_weak_reference", "is_library_indirect"},
    "Object": {"matrix_local"},
    "Attribute": {"storage_type"},
    "LayerCollection": {"is_visible"},
    # Caches of what the expression and the profile's points give.
    "Driver": {"is_simple_expression"},
    "CurveProfile": {"segments"},
    "Modifier": {"execution_time", "persistent_uid", "node_warnings", "solver_result"},
    "PointCache": {"info", "is_outdated", "is_frame_skip", "is_baking"},
    "PointCacheItem": {"info", "is_outdated", "is_frame_skip", "is_baking"},
    "Mesh": {"loop_triangles", "loop_triangle_polygons", "uv_layer_clone", "uv_layer_stencil"},
    # Reading the first three makes the attributes that they show. The last is `uv_layer_clone` again.
    "MeshUVLoopLayer": {"pin", "vertex_selection", "edge_selection", "active_clone"},
    "Image": {"has_data", "bindcode"},
    "Material": {"texture_paint_images", "texture_paint_slots"},
    "Node": {"dimensions"},
    # Worked out from the node's settings whenever its tree is updated.
    "NodeSocket": {"enabled", "is_unavailable", "is_icon_visible"},
    # Blender 5 can count a new Render Layers node twice among the users of its scene, until the file is read.
    "Scene": {"keying_sets_all", "tool_settings", "users"},
    "ParticleSystem": {"particles", "child_particles", "dt_frac"},
    "View3DShading": {"selected_studio_light"},
}
# Their order is an accident of when each item was added, and nothing depends on it.
_UNORDERED = {
    "NodeLink": lambda link: (link.to_node.name, link.to_socket.identifier, link.multi_input_sort_id),
    "Node": lambda node: node.name,
    "FCurve": lambda curve: (curve.data_path, curve.array_index),
    "Attribute": lambda attribute: attribute.name,
}
_ODD = {
    "ffmpeg_preset",
    "linear_colorspace_settings",
    "texspace_location",
    "texspace_size",
    "field",
    "collision",
}
_USED_BY_NODES = ("actions", "images", "node_groups")
_BULK_TYPES = {"FLOAT": numpy.float32, "INT": numpy.int32, "BOOLEAN": bool}
_LONG = 16
_plans = {}


def state():
    """Each value by its path."""
    for layer in bpy.context.scene.view_layers:
        layer.update()
    for layer in (layer for scene in bpy.data.scenes for layer in scene.view_layers):
        layer.objects.keys()  # Brings the layer up to date, without evaluating a scene that is not shown.
    found = {}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning), _without_collecting():
        for kind in bpy.data.bl_rna.properties:
            if kind.type == "COLLECTION" and kind.identifier not in _INTERFACE:
                for block in getattr(bpy.data, kind.identifier):
                    _Walk(found).struct(block, (kind.identifier, block.name_full))
                    # Blender counts the users of linked data anew whenever it reads a file. Until then,
                    # 4.2 counts one too many for what a node tree uses, each time that its owner is copied.
                    if block.library or (bpy.app.version < (4, 3) and kind.identifier in _USED_BY_NODES):
                        del found[kind.identifier, block.name_full, "users"]
    # What is not evaluated keeps whatever these were when it last was.
    evaluated = {obj.original for obj in bpy.context.view_layer.depsgraph.ids}
    for obj in set(bpy.data.objects) - evaluated:
        for name in ("matrix_world", "dimensions", "bound_box"):
            del found["objects", obj.name_full, name]
    # After a file is read, 4.2 bounds a curve by its control points until something evaluates it again.
    for obj in (obj for obj in bpy.data.objects if obj.type == "CURVE" and bpy.app.version < (4, 3)):
        for name in ("dimensions", "bound_box"):
            found.pop(("objects", obj.name_full, name), None)
    return found | _beside_rna()


@contextmanager
def _without_collecting():
    """A dump is many small tuples and no cycle, and Python would keep going over them."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _beside_rna():
    """What only functions and windows tell."""
    found = {}
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            for obj in layer.objects:
                flags = obj.hide_get(view_layer=layer), obj.select_get(view_layer=layer)
                found["scenes", scene.name_full, layer.name, obj.name_full, "hidden, selected"] = flags
    for number, window in enumerate(bpy.context.window_manager.windows):
        found["windows", number] = window.scene.name, window.view_layer.name
    return found


def differences(before, after):
    """The paths at which two dumps differ by more than the rounding of a 32-bit number, with both values."""
    if before == after:
        return {}
    pairs = ((path, before.get(path, "absent"), after.get(path, "absent")) for path in before | after)
    return {path: (old, new) for path, old, new in pairs if old != new and not _close(old, new)}


def assert_unchanged(before, what=""):
    found = differences(before, state())
    lines = [f"{'/'.join(map(str, path))}: {old} -> {new}"[:240] for path, (old, new) in found.items()]
    assert not found, "\n".join([f"{what} left {len(found)} differences:", *lines[:12]])


def _close(a, b):
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(_close, a, b))
    return math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-5) if type(a) is type(b) is float else a == b


class _Walk:
    """Through one data-block. A struct that is reached twice is described once, and then referred to."""

    def __init__(self, found):
        self.found, self.seen = found, {}

    def struct(self, struct, path):
        if (identity := (struct.as_pointer(), type(struct))) in self.seen:
            self.found[path] = self.seen[identity]
            return
        self.seen[identity] = path
        found = self.found
        found[path] = type(struct).__name__
        for name, prop in _plan(struct):
            value = _odd_value(struct, name) if name in _ODD else getattr(struct, name, None)
            if prop == "POINTER":
                self.pointer(value, (*path, name))
            elif prop == "COLLECTION":
                self.collection(value, (*path, name))
            elif prop == "ARRAY" and value is not None:
                found[path + (name,)] = _array(value)  # noqa: RUF005 - it is quicker
            else:
                found[path + (name,)] = value if value == value else "nan"  # noqa: RUF005
        if isinstance(struct, bpy.types.ID | bpy.types.Bone | bpy.types.PoseBone | bpy.types.NodesModifier):
            self.custom(struct, path)

    def pointer(self, value, path):
        if value is None or (isinstance(value, bpy.types.ID) and not value.is_embedded_data):
            self.found[path] = value and value.name_full
        else:
            self.struct(value, path)

    def collection(self, items, path):
        listed = list(items) if len(items) <= _LONG or items[0] is None or not _is_bulk(items[0]) else None
        self.found[path] = len(items)
        if listed is None:
            self.bulk(items, path)
        elif listed and isinstance(listed[0], bpy.types.ID) and path[-1] in ("objects", "all_objects"):
            # Only a collection's own list has an order of its own.
            names = [obj.name_full for obj in listed]
            own = path[-1] == "objects" and (path[0] == "collections" or path[-2] == "collection")
            self.found[path] = tuple(names if own else sorted(names))
        else:
            key = (
                next((_UNORDERED[kind] for kind in _lineage(listed[0]) if kind in _UNORDERED), None)
                if listed
                else None
            )
            for place, item in (
                sorted(((key(item), item) for item in listed), key=lambda pair: pair[0])
                if key
                else enumerate(listed)
            ):
                self.pointer(item, (*path, place))
        for name in ("active",) if hasattr(items, "active") else ("active_index",):
            if hasattr(items, name):
                value = getattr(items, name)
                self.found[*path, name] = getattr(
                    value, "name", value if isinstance(value, int) else bool(value)
                )

    def bulk(self, items, path):
        # A face's vertices are not all of one length, and are in the corners too.
        for prop in items[0].bl_rna.properties:
            if prop.type in _BULK_TYPES and (type(items[0]).__name__, prop.identifier) != (
                "MeshPolygon",
                "vertices",
            ):
                numbers = numpy.empty(len(items) * max(prop.array_length, 1), _BULK_TYPES[prop.type])
                items.foreach_get(prop.identifier, numbers)
                self.found[*path, prop.identifier] = _hash(numbers)
            elif prop.type == "ENUM":
                self.found[*path, prop.identifier] = hash(
                    tuple(getattr(item, prop.identifier) for item in items)
                )
        if hasattr(items[0], "groups"):
            weights = tuple(tuple(sorted((g.group, g.weight) for g in item.groups)) for item in items)
            self.found[*path, "groups"] = hash(weights)

    def custom(self, struct, path):
        try:
            items = struct.items()
        except TypeError:
            return
        for key, value in items:
            if key not in struct.bl_rna.properties:
                self.found[*path, "custom", key] = repr(_custom(value))
                if isinstance(value, int | float | str):
                    self.found[*path, "custom", key, "ui"] = repr(struct.id_properties_ui(key).as_dict())


def _odd_value(struct, name):
    if name == "ffmpeg_preset":
        # In a scene that was added, it is unset until a video is chosen. Nothing can unset it again.
        return struct.ffmpeg_preset or "GOOD"
    if name == "linear_colorspace_settings":
        # Unset and without meaning, until an output format needs it.
        unused = not struct.has_linear_colorspace
    elif name.startswith("texspace"):
        # An automatic texture space is worked out again whenever its data is evaluated.
        unused = struct.use_auto_texspace
    else:
        # Blender makes both when either is first needed, and never frees them.
        is_plain = isinstance(struct, bpy.types.Object) and struct.field and struct.field.type == "NONE"
        unused = is_plain and not (struct.collision and struct.collision.use)
    return None if unused else getattr(struct, name, None)


def _lineage(struct):
    return [cls.__name__ for cls in type(struct).__mro__]


def _plan(struct):
    kind = type(struct)
    if kind not in _plans or not hasattr(bpy.types, kind.__name__):
        volatile = {name for base in ("", *_lineage(struct)) for name in _VOLATILE.get(base, ())}
        _plans[kind] = [
            (prop.identifier, "ARRAY" if getattr(prop, "is_array", False) else prop.type)
            for prop in struct.bl_rna.properties
            if prop.identifier not in volatile
        ]
    return _plans[kind]


def _is_bulk(item):
    kinds = {kind for name, kind in _plan(item) if name != "groups"}
    return not kinds & {"POINTER", "COLLECTION", "STRING"}


def _array(value):
    if len(value) > 64 and hasattr(value, "foreach_get"):
        value.foreach_get(
            numbers := numpy.empty(len(value), numpy.float32 if isinstance(value[0], float) else numpy.int32)
        )
        return _hash(numbers)
    # Nearly all are flat, and a slice of those is read at once.
    if (
        (items := tuple(value[:]) if len(value) else ())
        and type(items[0]) in (float, int, bool)
        and sum(items) == sum(items)
    ):
        return items
    return tuple(
        _array(item) if hasattr(item, "__len__") else "nan" if item != item else item for item in items
    )


def _hash(numbers):
    # Adding zero makes -0.0 the same as 0.0.
    return hashlib.blake2b((numbers + 0).tobytes(), digest_size=8).hexdigest()


def _custom(value):
    if isinstance(value, bpy.types.ID):
        return value.name_full
    if hasattr(value, "items"):
        return {key: _custom(item) for key, item in sorted(value.items())}
    return (
        value.to_list()
        if hasattr(value, "to_list")
        else [*map(_custom, value)]
        if isinstance(value, list)
        else value
    )
