"""Methods that need more than their arguments checked: above all, those that evaluate the scene."""

from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote_all, unknown
from ..components import sync
from . import custom, policy, values
from .guard import Gate
from .handles import EVALUATED, Handle

_LAST_FRAME = 1_000_000
_CUSTOM_SETTINGS = sorted(
    policy.words("min max soft_min soft_max default description subtype step precision")
)


def update(gate: Gate, handle: Handle) -> Steps[None]:
    yield from gate.settle()
    handle.get().update()


def frame_set(gate: Gate, handle: Handle, frame: Any, subframe: Any = 0.0) -> Steps[None]:
    if type(frame) is not int or abs(frame) > _LAST_FRAME or not values.is_number(subframe):
        raise ToolError(f"frame_set takes a whole number within {_LAST_FRAME:,} of 0.")
    if handle.get() != gate.edit.scene:
        raise ToolError("frame_set is only for bpy.context.scene.")
    yield from gate.settle()
    yield from sync.before_frame_change(gate.edit)
    with gate.changing(handle):
        handle.get().frame_set(frame, subframe=subframe)


def custom_settings(gate: Gate, handle: Handle, key: Any, **settings: Any) -> Steps[list[Any] | None]:
    """What `id_properties_ui(key).update(...)` does. With no settings, gives each one's name and value."""
    if settings:
        yield from gate.prepare(handle)
    if not custom.has(handle.get(), values.text(key)):
        raise ToolError(unknown("custom property", key, custom.keys(handle.get())))
    if not settings:
        present = handle.get().id_properties_ui(key).as_dict()
        return [[name, present[name]] for name in _CUSTOM_SETTINGS if name in present]
    if any(isinstance(value, Handle) for value in settings.values()) or settings.keys() - set(
        _CUSTOM_SETTINGS
    ):
        raise ToolError(f"update takes plain values for {quote_all(_CUSTOM_SETTINGS, 12)}.")
    with gate.changing(handle):
        handle.get().id_properties_ui(key).update(**settings)
    return None


def evaluated(gate: Gate, handle: Handle, depsgraph: Any) -> Steps[Handle]:
    yield from gate.settle()
    return handle.evaluated()


def to_mesh(gate: Gate, handle: Handle, **_: Any) -> Steps[Handle]:
    if handle.get().type != "MESH":
        raise ToolError("to_mesh is only for a mesh object here.")
    if handle.part != EVALUATED:
        handle = yield from evaluated(gate, handle, None)
    return handle.attribute(handle.get(), "data")


def ray_cast(
    gate: Gate, handle: Handle, depsgraph: Any, origin: Any, direction: Any, distance: Any = 1e12
) -> Steps[list[Any]]:
    yield from gate.settle()
    ray = values.numbers(origin, 3, "origin"), values.numbers(direction, 3, "direction")
    graph = bpy.context.evaluated_depsgraph_get()
    scene: Any = gate.edit.scene
    *hit, obj, matrix = scene.ray_cast(graph, *ray, distance=distance)
    return [*hit, obj and obj.original, matrix]


def new_point(gate: Gate, handle: Handle, position: Any, value: Any) -> Steps[Any]:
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


def tag(gate: Gate, handle: Handle, **_: Any) -> None:
    handle.block.update_tag()


def sequence_editor(gate: Gate, handle: Handle) -> Steps[Handle]:
    if handle.get().sequence_editor is None:
        yield from gate.prepare(handle)
        gate.edit.journal.checkpoint(handle.block, "sequence_editor")
        handle.get().sequence_editor_create()
    return handle.attribute(handle.get(), "sequence_editor")


def channelbag(gate: Gate, handle: Handle, slot: Any, ensure: Any = False) -> Any:
    bag = handle.get().channelbag(values.require(slot, bpy.types.bpy_struct))
    if bag is None and ensure:
        gate.require_own(handle, "Adding a channelbag", "Use keyframe_insert.")
        return handle.get().channelbag(slot.get(), ensure=True)
    return bag
