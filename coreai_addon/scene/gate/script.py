"""Blender's end of `bpy` in Lua. The other end is lua/bpy.lua, which holds only numbers for handles."""

import math
from typing import Any

from bpy.types import bpy_prop_collection
from mathutils import Euler

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...agent.steps import Steps
from ..core.edit import Edit
from . import arithmetic, calling, methods, reading, writing
from .guard import Gate
from .handles import EVALUATED, Handle
from .paths import Step
from .reading import Namespace

# A long list is sent in parts, so that the window gets its turn.
_PAGE = 500


class ScriptAccess:
    """Carries out one script's requests: get, set, call, length, entries, text and math."""

    def __init__(self, edit: Edit) -> None:
        self.gate = Gate(edit, reading.follow)
        self._things: list[Handle | Namespace] = [Namespace.BPY, Namespace.CONTEXT]
        self._numbers: dict[Handle | Namespace, int] = {Namespace.BPY: 0, Namespace.CONTEXT: 1}

    def writes(self, request: list[Json]) -> bool:
        if request[0] != "call":
            return bool(request[0] == "set")
        handle = self._handle(request[1])
        method = methods.find(handle, handle.get(), request[2])
        return not (method and method.reads)

    def needs_savepoint(self, request: list[Json]) -> bool:
        """For a write that the script may catch. A vertex's is refused whole, and its mesh may be large."""
        thing = self._things[request[1]]
        return not (request[0] == "set" and isinstance(thing, Handle) and thing.is_element)

    def perform(self, request: list[Json]) -> Steps[Json]:
        operation, subject, *rest = request
        gate, result = self.gate, None
        if operation == "get":
            result = reading.read(gate, self._things[subject], _step(*rest))
        elif operation == "set":
            value, is_float = self._decode(rest[2]), rest[3:] == [True]
            yield from writing.write(gate, self._things[subject], _step(*rest[:2]), value, is_float)
        elif operation == "call":
            takes_evaluated = rest[0] == "new_from_object"
            given = [self._decode(value, takes_evaluated) for value in rest[1:]]
            named = given.pop() if given and isinstance(given[-1], dict) else {}
            result = yield from calling.call(gate, self._handle(subject), rest[0], given, named)
        elif operation == "math":
            result = arithmetic.calculate(subject, rest[0], [self._decode(value) for value in rest[1:]])
        elif operation == "length":
            result = reading.length(gate, self._handle(subject))
        elif operation == "entries":
            result = self._page(self._things[subject], rest[0])
        else:
            thing = self._things[subject]
            result = thing.value if isinstance(thing, Namespace) else str(thing)
        return self._encode(result)

    def _page(self, handle: Handle | Namespace, first: int) -> list[Any]:
        """Where the next page starts, if there is one, and then each item's key and value in turn."""
        if isinstance(handle, Namespace):
            names = reading.members(handle)
            pairs = [(name, self.gate.follow(handle, [Step(name, True)])) for name in names]
            return [None, *(part for pair in pairs if pair[1] is not None for part in pair)]
        end, items = first + _PAGE, handle.get()
        entries = reading.entries(self.gate, handle, first, end)
        count = reading.length(self.gate, handle) if isinstance(items, bpy_prop_collection) else len(entries)
        return [end if end <= count else None, *(part for entry in entries for part in entry)]

    def _handle(self, number: int) -> Handle:
        if isinstance(thing := self._things[number], Namespace):
            raise ToolError(f"{thing.value} is no list.")
        return thing

    def _encode(self, value: Any) -> Json:
        if isinstance(value, float) and not math.isfinite(value):
            return {"number": "nan" if math.isnan(value) else "inf" if value > 0 else "-inf"}
        if value is None or isinstance(value, str | int | float):
            return value
        if value is reading.METHOD:
            return {"method": True}
        if isinstance(value, Handle | Namespace):
            if value not in self._numbers:
                self._numbers[value] = len(self._things)
                self._things.append(value)
            return {"handle": self._numbers[value]}
        kind = type(value).__name__ if type(value) in arithmetic.TYPES.values() else "List"
        encoded = {"kind": kind, "size": len(value), "items": [self._encode(item) for item in value[:]]}
        return encoded | {"order": value.order} if isinstance(value, Euler) else encoded

    def _decode(self, value: Json, takes_evaluated: bool = False) -> Any:
        if isinstance(value, list):
            return [self._decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        try:
            if "$handle" in value:
                if (handle := self._handle(value["$handle"])).part == EVALUATED and not takes_evaluated:
                    raise ToolError("Evaluated data may only be read. Give the object itself.")
                return handle
            if "$kind" in value:
                items, kind = self._decode(value["items"]), arithmetic.TYPES[value["$kind"]]
                return kind(items, value["order"]) if kind is Euler else kind(items)
        except (LookupError, TypeError, ValueError, OverflowError):
            raise ToolError("A Vector, Matrix, Euler, Quaternion or Color holds only numbers.") from None
        # Lua has one empty table for both.
        return {key: self._decode(item) for key, item in value.items()} or []


def _step(key: Json, dotted: Json) -> Step:
    if type(key) not in (str, int) or (isinstance(key, str) and "\0" in key):
        raise ToolError("A key must be a name or a whole number.")
    return Step(key, bool(dotted))
