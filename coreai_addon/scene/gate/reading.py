"""Reads one step: a property, an item of a list, or what bpy's Python layer adds to RNA."""

from collections.abc import Callable, Iterable
from enum import Enum
from functools import partial
from typing import Any

import bpy
from bpy.types import ID, Modifier, bpy_prop_collection, bpy_struct
from mathutils import Color, Euler, Matrix, Quaternion, Vector

from ...agent.errors import ToolError
from ...tools.names import fold, nearest, quote, quote_all, unknown
from ..core import name_index
from ..core.journal import has_freed_name
from ..core.refs import Ref
from . import actions, bones, custom, methods, policy, values, versions
from .guard import Gate
from .handles import EVALUATED, GEOMETRY, Handle
from .paths import Step


class Namespace(Enum):
    BPY = "bpy"
    DATA = "bpy.data"
    CONTEXT = "bpy.context"
    APP = "bpy.app"


# What reading a method's name gives.
METHOD = object()
_WORKED_OUT = ("matrix_world", "matrix_local", "dimensions", "bound_box", "matrix", "head", "tail")
# Their items are listed elsewhere too, and that is where a checkpoint holds them.
_VIEWS = ("color_attributes", "collections")
_HELD_BY_EDIT_MODE = (*GEOMETRY, "bones", "pose")
_NAMESPACES: dict[Namespace, dict[str, Callable[[Gate], Any]]] = {
    Namespace.BPY: {
        "data": lambda _: Namespace.DATA,
        "context": lambda _: Namespace.CONTEXT,
        "app": lambda _: Namespace.APP,
    },
    Namespace.DATA: {"filepath": lambda _: bpy.data.filepath, "is_saved": lambda _: bpy.data.is_saved},
    Namespace.APP: {"version": lambda _: bpy.app.version, "version_string": lambda _: bpy.app.version_string},
    Namespace.CONTEXT: {
        "scene": lambda gate: gate.edit.scene,
        "view_layer": lambda gate: gate.edit.view_layer,
        "collection": lambda gate: gate.edit.view_layer.active_layer_collection.collection,  # type: ignore[union-attr]
        "object": lambda gate: gate.edit.view_layer.objects.active,
        "active_object": lambda gate: gate.edit.view_layer.objects.active,
        "mode": lambda gate: gate.users_mode,
        "edit_object": lambda gate: (
            gate.edit.view_layer.objects.active if "EDIT" in gate.users_mode else None
        ),
        "active_bone": partial(bones.active, posed=False),
        "active_pose_bone": partial(bones.active, posed=True),
        "selected_pose_bones": bones.selected,
        "selected_pose_bones_from_active_object": partial(bones.selected, of_active=True),
        "visible_objects": lambda gate: [obj for obj in gate.edit.view_layer.objects if obj.visible_get()],
        "selected_objects": lambda gate: list(gate.edit.view_layer.objects.selected),
    },
}


def _no_pixels(gate: Gate, image: Any) -> None:
    raise ToolError("An image's pixels cannot be read. Assign a whole list to those of a new image.")


def _python(*names: str) -> dict[str, Callable[[Gate, Any], Any]]:
    return {name: partial(lambda name, _, struct: getattr(struct, name), name) for name in names}


# What models expect and RNA lacks, by family. Where RNA has the name, that comes first.
EXTRAS: dict[str, dict[str, Callable[[Gate, Any], Any]]] = {
    "Object": {
        "children": lambda gate, obj: gate.edit.relations.children(obj),
        "children_recursive": lambda gate, obj: gate.edit.relations.family(obj)[1:],
        "users_collection": lambda gate, obj: [held for held, _ in gate.edit.relations.collections(obj)],
    },
    "Collection": _python("children_recursive"),
    "NodeSocket": _python("links"),
    "MeshPolygon": _python("loop_indices", "edge_keys"),
    "MeshEdge": _python("key"),
    **dict.fromkeys(
        ("Bone", "PoseBone"),
        _python("children", "children_recursive", "parent_recursive", "x_axis", "y_axis", "z_axis", "vector")
        | {"select": bones.is_selected},
    ),
    "Action": {"fcurves": actions.all_curves},
    "Mesh": _python("edge_keys"),
    "Image": {"pixels": _no_pixels},
}


def follow(gate: Gate, start: Any, steps: Iterable[Step]) -> Any:
    for step in steps:
        start = read(gate, start, step)
        if start is METHOD:
            raise ToolError(f"{step.key} is a method. Call it from a Lua script.")
    return start


def read(gate: Gate, source: Any, step: Step) -> Any:
    """Plain data, a mathutils value, a Handle, a Namespace, METHOD, or a list of these."""
    key = step.key
    if isinstance(source, Namespace):
        return _in_namespace(gate, source, str(key))
    if not isinstance(source, Handle):
        return _in_value(source, key)
    value = source.get()
    if isinstance(value, bpy_prop_collection):
        return _in_list(gate, source, value, step)
    if isinstance(key, int):
        raise ToolError(f"{source} is one {type(value).__name__}, not a list.")
    key = versions.own_name(value, key)
    if key in policy.properties(type(value)):
        return _property(gate, source, value, key)
    if methods.find(source, value, key):
        return METHOD
    for family in policy.lineage(type(value)):
        if extra := EXTRAS.get(family, {}).get(key):
            return exported(gate, extra(gate, value), source)
    if custom.has(value, key):
        return exported(gate, custom.read(value, key), source)
    raise no_such_member(source, value, key)


def exported(gate: Gate, value: Any, near: Handle | None) -> Any:
    """`value` with nothing in it that points into Blender's memory."""
    if value is None or isinstance(value, str | int | float | Handle | Namespace):
        return value
    if isinstance(value, Vector | Matrix | Euler | Quaternion | Color):
        return value.copy()
    if isinstance(value, bpy_struct):
        if isinstance(value, ID) and has_freed_name(value):
            return None
        if value.id_data.is_evaluated:
            raise ToolError("Read that from the object itself, and not from the evaluated one.")
        if handle := gate.handles.at_home(value, near):
            return handle
        raise ToolError(f"This {type(value).__name__} cannot be reached this way. Look it up in its list.")
    return [exported(gate, item, near) for item in (sorted(value) if isinstance(value, set) else value)]


def listed(gate: Gate, handle: Handle) -> list[Ref[Any]]:
    """A list of `bpy.data`, without what has been removed. Blender itself finds a place by counting."""
    if handle not in gate.listed:
        gate.listed[handle] = [Ref(block) for block in handle.get() if not has_freed_name(block)]
    return gate.listed[handle]


def entries(gate: Gate, handle: Handle, first: int = 0, end: int | None = None) -> list[tuple[Any, Any]]:
    """Each item of a list that may be reached, with its name or else its place."""
    items, found = handle.get(), []
    if not isinstance(items, bpy_prop_collection):
        return [(key, read(gate, handle, Step(key, False))) for key in custom.keys(items)[first:end]]
    some = items[first:end] if handle.ref else [ref.get() for ref in listed(gate, handle)[first:end]]
    for place, item in enumerate(some, first):
        try:
            found.append((getattr(item, "name", place), _item(gate, handle, items, item, place)))
        except ToolError:
            gate.edit.note(f"{handle} has a {type(item).__name__} that is closed to scripts, and left out.")
    return found


def length(gate: Gate, handle: Handle) -> int:
    items = handle.get()
    if not isinstance(items, bpy_prop_collection):
        raise ToolError(f"{handle} is one {type(items).__name__}, not a list.")
    return len(items if handle.ref else listed(gate, handle))


def members(space: Namespace) -> list[str]:
    return sorted({*_NAMESPACES[space], *(policy.DATA if space is Namespace.DATA else ())})


def by_name(gate: Gate, handle: Handle, items: Any, name: str) -> Any:
    values.text(name)
    is_objects = handle.step == "objects" and (
        handle.ref is None or (handle.part == "objects" and handle.block == gate.edit.scene)
    )
    try:
        item = (is_objects and name_index.find(gate.edit.scene, name)) or items.get(name)
    except TypeError:  # Its items have no names.
        return None
    if item is None or isinstance(item, ID):
        return exported(gate, item, handle)
    return _item(gate, handle, items, item, max(items.find(name), 0))


def no_such_member(handle: Handle, struct: Any, name: str) -> ToolError:
    kind, known = type(struct), policy.properties(type(struct))
    if name in bones.EDIT_BONES:
        return ToolError(bones.IN_EDIT_MODE)
    if name in struct.bl_rna.properties or name in struct.bl_rna.functions or name in dir(kind):
        return ToolError(f"{kind.__name__}.{name} is closed to scripts.")
    extras = [extra for family in policy.lineage(kind) for extra in EXTRAS.get(family, ())]
    if isinstance(struct, bpy.types.Node) and (inputs := _inputs_like(struct, name)):
        return ToolError(
            f"{handle} ({kind.__name__}) has no {quote(name)}. In this version of Blender, use "
            f"inputs[{quote(inputs[0])}].default_value. Its inputs: {quote_all(struct.inputs.keys(), 20)}."
        )
    close = nearest(name, [*known, *extras, *methods.names(handle, struct), *custom.keys(struct)])
    hints = [
        f"{other} ({values.type_of(known[other])[:120]})" if other in known else other for other in close
    ]
    advice = f"Nearest: {'; '.join(hints)}." if hints else f'describe("{kind.__name__}") lists what it has.'
    if isinstance(struct, custom.HOLDERS):
        advice += " get(name) gives nil for a missing custom property."
    return ToolError(f"{handle} ({kind.__name__}) has no {quote(name)}. {advice}")


def _inputs_like(node: Any, name: str) -> list[str]:
    """Blender 5 has made inputs of many settings of nodes."""
    words = {fold(name), *name.split("_")}
    return [key for key in node.inputs.keys() if fold(key) in words]  # noqa: SIM118


def _property(gate: Gate, handle: Handle, struct: Any, name: str) -> Any:
    if name == "field" and struct.field is None and gate.is_own(handle):
        versions.give_field(gate, struct)
    if (
        handle.parent is None
        and name in _HELD_BY_EDIT_MODE
        and getattr(getattr(struct, "data", struct), "is_editmode", False)
    ):
        gate.show_edits()
    if name == "bones" and isinstance(struct, bpy.types.BoneCollection) and struct.id_data.is_editmode:
        return exported(gate, bones.members(gate, struct), handle)
    if name == "show_viewport" and isinstance(struct, Modifier) and gate.weight.trial.holds(struct):
        return True
    if gate.is_behind and name in _WORKED_OUT:
        # As after an operator in Python.
        gate.is_behind = False
        gate.edit.view_layer.update()
        struct = handle.get()
    value = getattr(struct, name)
    if isinstance(value, bpy_prop_collection):
        return handle.attribute(struct, name)
    if handle.part == EVALUATED and isinstance(value, bpy_struct):
        if name != "data":
            raise ToolError(f"Read {name} from the object itself. Evaluated, it has its values and its data.")
        return handle.attribute(struct, name)
    if not isinstance(value, bpy_struct) or isinstance(value, ID):
        return exported(gate, value, handle)
    if home := gate.handles.at_home(value, handle):
        return home
    return handle.attribute(struct, name)


def _item(gate: Gate, handle: Handle, items: Any, item: Any, place: int) -> Any:
    if item is None or isinstance(item, ID):
        return exported(gate, item, handle)
    policy.require_open(item)
    is_view = handle.part != EVALUATED and (not handle.is_kept or handle.step in _VIEWS)
    return (is_view and gate.handles.at_home(item, handle)) or handle.item(items, item, place)


def _in_list(gate: Gate, handle: Handle, items: Any, step: Step) -> Any:
    key = step.key
    if isinstance(key, int):
        count = length(gate, handle)
        if not -count <= key < count:
            raise ToolError(f"{handle} has {count:,} items, counted from 0, so none is at {key}.")
        item = items[key % count] if handle.ref else listed(gate, handle)[key].get()
        return _item(gate, handle, items, item, key % count)
    if not step.dotted and (found := by_name(gate, handle, items, key)):
        return found
    if methods.find(handle, items, key):
        return METHOD
    if key in ("active", "active_index", "active_color", "selected") and hasattr(items, key):
        return exported(gate, getattr(items, key), handle)
    if found := by_name(gate, handle, items, key):
        return found
    if step.dotted and hasattr(items, key):
        raise ToolError(f"{handle}.{key} is closed to scripts.")
    if step.dotted:
        raise ToolError(unknown(f"open method of {handle} named", key, methods.names(handle, items)))
    names = [name for name in items.keys() if not name.startswith(".")]  # noqa: SIM118
    raise ToolError(unknown(f"item of {handle} named", key, names, "get(name) gives nil for a missing one."))


def _in_namespace(gate: Gate, space: Namespace, name: str) -> Any:
    if space is Namespace.DATA and name in gate.handles.lists:
        return gate.handles.lists[name]
    if getter := _NAMESPACES.get(space, {}).get(name):
        return exported(gate, getter(gate), None)
    if name in bones.EDIT_BONES:
        raise ToolError(bones.IN_EDIT_MODE)
    raise ToolError(unknown(f"open member of {space.value} named", name, members(space)))


def _in_value(value: Any, key: str | int) -> Any:
    return value[place_in(value, key)]


def place_in(value: Any, key: str | int) -> int:
    """The index that `key`, such as 2 or "z", stands for in a vector or a list."""
    axes = {Quaternion: "wxyz", Color: "rgb", Vector: "xyzw", Euler: "xyz"}.get(type(value), "")
    place = axes.find(key) if isinstance(key, str) and len(key) == 1 and key in axes else key
    if isinstance(value, values.SEQUENCES) and isinstance(place, int) and -len(value) <= place < len(value):
        return place
    raise ToolError(f"{values.shown(value)} has no {quote(str(key))}.")
