"""Calls a method that is let in."""

import inspect
from typing import Any

import bpy
from bpy.types import ID, bpy_prop_collection, bpy_struct

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core.checkpoints.lists import remove_grouped_keys
from ..core.edit import outcome
from . import actions, blocks, custom, drivers, methods, reading, values, versions
from .guard import Gate
from .handles import EVALUATED, Handle, search
from .methods import Method
from .paths import Step

_ADDING = ("new", "shape_key_add")


def call(gate: Gate, handle: Handle, name: str, given: list[Any], named: dict[str, Any]) -> Steps[Any]:
    method = methods.find(handle, handle.get(), name)
    if method is None:
        raise ToolError(f"{handle} has no open method {quote(name)}.")
    if method is methods.LOOKUP:
        return _look_up(gate, handle, name, given)
    if handle.part == EVALUATED and name not in ("foreach_get", "to_mesh", "to_mesh_clear"):
        raise ToolError(f"Evaluated data may only be read. Call {name} on the object itself.")
    if method.evaluates or name == "new_from_object":
        yield from gate.settle()
    if handle.ref is None or name == "copy":
        gate.listed.clear()
    try:
        if method.run:
            _require_signature(name, method, given, named)
            result = yield from outcome(method.run(gate, handle, *given, **named))
        else:
            result = yield from _call_rna(gate, handle, name, method, given, named)
    except (RuntimeError, TypeError, ValueError) as error:
        raise ToolError(f"Blender refused {name}: {str(error).strip()[:900]}") from None
    if isinstance(result, bpy.types.AnimData):
        return handle.attribute(handle.get(), "animation_data")
    if not isinstance(result, bpy_struct) or isinstance(result, ID):
        return reading.exported(gate, result, handle)
    item = gate.handles.at_home(result, handle)
    if item is None and isinstance(handle.get(), bpy_prop_collection):
        item = search(handle, ["*"], result)
    if item and name.startswith(_ADDING):
        item.is_new = True
    return item


def _call_rna(
    gate: Gate, handle: Handle, name: str, method: Method, given: list[Any], named: dict[str, Any]
) -> Steps[Any]:
    arguments = _arguments(handle, name, given, named)
    if method.reads:
        if method.check:
            method.check(gate, handle, arguments)
        return getattr(handle.get(), name)(**arguments)
    if handle.ref is None:
        return blocks.new_block(gate, handle, arguments)
    if method.asks and not any(getattr(each, "is_new", False) for each in (handle, *given)):
        yield from gate.approve(method.asks, handle.block)
    yield from gate.prepare(handle)
    if method.reaches_data and (data := handle.block.data):
        yield from gate.prepare(gate.handles.of_block(data))
    # Converted again, since the user has had time to change things.
    target, arguments = handle.get(), _arguments(handle, name, given, named)
    if name == "remove" and isinstance(target, bpy_prop_collection):
        item = next(iter(arguments.values()))
        if not any(item == other for other in target):
            raise ToolError(f"That is no item of {handle}.")
    if method.check:
        method.check(gate, handle, arguments)
    if method.reaches_data:
        gate.edit.journal.checkpoint(handle.block.data)
    with gate.changing(handle, whole=True):
        result = _invoke(gate, handle, name, arguments)
    gate.pointers_changed()
    _end_handles(handle, name, [*given, *named.values()])
    if result is None and name.startswith("new"):
        raise ToolError(f"Blender cannot add that to {handle}.")
    return result


def _invoke(gate: Gate, handle: Handle, name: str, arguments: dict[str, Any]) -> Any:
    target, around = handle.get(), drivers.around(handle)
    driver = around and around.get()
    if name == "clear" and handle.step == "modifiers":
        # Blender's own miscounts the users of a node modifier's inputs.
        for modifier in target[:]:
            target.remove(modifier)
    if name in ("remove", "clear") and handle.step == "nodes":
        remove_grouped_keys(arguments.values() or target)
    if name == "pop" and len(target) == 1 and arguments.get("index", -1) in (0, -1):
        # Blender's own leaves the objects the slot of the last material.
        last = target[0]
        target.clear()
        return last
    result = getattr(target, name)(**arguments)
    if around:
        drivers.keep_simple(gate, around, driver)
    if isinstance(result, bpy.types.NlaStrip):
        actions.choose_slot(result)
    return result


def _end_handles(handle: Handle, name: str, given: list[Any]) -> None:
    if name in ("remove", "clear", "animation_data_clear", "insert", "sort"):
        handle.drop_removed(resized=True)
    for item in given if "remove" in name else ():
        if isinstance(item, Handle) and item.parent:
            item.parent.drop_removed(resized=True)
    if name == "clear_geometry":
        for inner in handle.children.values():
            inner.drop_removed(resized=True)
    # A node takes its links along, and a new link may replace one.
    if handle.parent and handle.step in ("nodes", "links") and "links" in handle.parent.children:
        handle.parent.children["links"].drop_removed()


def _arguments(handle: Handle, name: str, given: list[Any], named: dict[str, Any]) -> dict[str, Any]:
    target = handle.get()
    rna = handle.prop.srna if isinstance(target, bpy_prop_collection) else target.bl_rna
    parameters = {p.identifier: p for p in rna.functions[name].parameters if not p.is_output}
    arguments = dict(zip(parameters, given, strict=False))
    named = versions.own_keywords(named, arguments, parameters) if name == "new_effect" else named
    arguments |= named
    missing = [key for key, p in parameters.items() if p.is_required and key not in arguments]
    if len(given) > len(parameters) or missing or named.keys() - parameters.keys():
        listed = ", ".join(key if p.is_required else f"{key}?" for key, p in parameters.items())
        raise ToolError(f"Use {name}({listed}). Keyword arguments go in a last table.")
    return {
        key: values.accepted(parameters[key], value, _length(key, value)) for key, value in arguments.items()
    }


def _length(key: str, value: Any) -> int:
    """RNA describes a list of any number of indices as an array of one."""
    return len(value) if key in ("index", "indices") and isinstance(value, list) else 0


def _require_signature(name: str, method: Method, given: list[Any], named: dict[str, Any]) -> None:
    assert method.run is not None
    signature = inspect.signature(method.run)
    try:
        signature.bind(None, None, *given, **named)
    except TypeError:
        listed = ", ".join(list(signature.parameters)[2:])
        raise ToolError(f"Use {name}({listed}). Keyword arguments go in a last table.") from None


def _look_up(gate: Gate, handle: Handle, name: str, given: list[Any]) -> Any:
    if name == "get":
        key, default = [*given, None, None][:2]
        key, value = values.text(key), handle.get()
        if isinstance(value, bpy.types.bpy_prop_collection):
            return reading.by_name(gate, handle, value, key) or default
        return reading.read(gate, handle, Step(key, False)) if custom.has(value, key) else default
    entries = reading.entries(gate, handle)
    if name == "find":
        return next((place for place, (key, _) in enumerate(entries) if [key] == given), -1)
    return [{"keys": key, "values": item, "items": [key, item]}[name] for key, item in entries]
