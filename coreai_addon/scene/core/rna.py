"""Sets and reads Blender's own properties as a call's plain `properties`.

Names are Blender's. Lengths are metres, angles are degrees, a colour may be HTML text, and a data-block
goes by its name. Nothing that names a file or holds code can be set this way.
"""

import functools
import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Annotated, Any

import bpy
from pydantic import BeforeValidator

from ...agent import jsondata
from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from ...tools.colors import parse_color
from ...tools.names import choose, fold, nearest, quote, quote_all
from . import node_bakes
from .checkpoints.fields import UNREAD
from .journal import has_freed_name
from .view import SceneView

_PATH_SUBTYPES = ("FILE_PATH", "DIR_PATH", "FILE_NAME")
# Blender does not tag every path as one.
_FILE_OR_CODE = re.compile(r"(^|_)(file(path|name)?|path|directory|bytecode|script|expression)($|_)")
# Switches that make Blender run code, or read or write files.
_CLOSED = ("shading_system", "use_disk_cache", "use_external", "use_render_cache")
_CLOSED_BLOCKS = ("texts", "libraries", "screens", "window_managers", "workspaces", "cache_files")
# The state of the user interface.
_NOT_SHOWN = ("rna_type", "show_expanded", "is_active", "active", "select", "use_pin_to_last", *UNREAD)
# Other add-ons hang their own settings on these.
_EXTENDED = (bpy.types.ID, bpy.types.Bone, bpy.types.PoseBone, bpy.types.ViewLayer)
_MOST_CHOICES = 60


def _decoded(given: Any) -> Any:
    return jsondata.loads(given) if isinstance(given, str) else given or {}


# The type of an action's `properties` field. It may come as JSON text.
Properties = Annotated[dict[str, Any], BeforeValidator(_decoded)]


def assign(
    view: SceneView, struct: Any, given: Mapping[str, Any], what: str, without: Collection[str] = ()
) -> bool:
    """Set properties of `struct`, and say whether any changed. The caller takes the checkpoint.

    `what` names the struct in errors, as in "the Bevel modifier". Those in `without` are not offered.
    A struct within it takes an object of its own, or keys with dots.
    """
    entries = [entry for key, value in given.items() for entry in _entries(struct, key, value, what, without)]
    before = [_held(owner, prop) for owner, prop, _ in entries]
    # One property may unlock another's choices, or reset it, so the order given must not matter.
    for owner, prop, value in entries if len(entries) > 1 else ():
        with suppress(ToolError):
            put(view, owner, prop, value, what)
    for owner, prop, value in entries:
        put(view, owner, prop, value, f"{prop.identifier} of {what}")
    return before != [_held(owner, prop) for owner, prop, _ in entries]


def put(view: SceneView, struct: Any, prop: Any, given: Any, what: str) -> bool:
    """Set one property, and say whether it changed. Blender would clamp or drop a wrong value unsaid."""
    if prop.identifier == "file_format":
        offer_format(struct, str(given).upper())
    if prop.identifier == "use_freestyle" and given:
        require_scriptless_freestyle(struct.id_data)
    try:
        value = checked(view, struct, prop, given, what)
    except ToolError:
        # Blender itself leaves some values out of their range, and what was read must be taken again.
        if repr(given) == repr(plain(view, struct, prop)):
            return False
        raise
    if _is_same(_held(struct, prop), value):
        return False
    if prop.identifier == "node_group":
        node_bakes.require_none(struct)
    try:
        setattr(struct, prop.identifier, value)
    except (AttributeError, RuntimeError, TypeError, ValueError) as error:
        reason = str(error).removeprefix("bpy_struct: item.attr = val: ").strip()
        raise ToolError(f"Blender refused {_shown(given)} as {what}: {reason[:300]}") from None
    if _is_same(_held(struct, prop), value):
        return True
    if prop.type in ("FLOAT", "INT"):
        raise ToolError(f"Blender holds {what} at {plain(view, struct, prop)}, not {_shown(given)}.")
    groups = getattr(struct.id_data, "vertex_groups", None)
    if groups is not None and "vertex_group" in prop.identifier:
        choose("vertex group", value, groups.keys())
    raise ToolError(f"Blender does not take {_shown(given)} as {what}.")


def require_scriptless_freestyle(scene: Any) -> None:
    for layer in scene.view_layers:
        if layer.freestyle_settings.mode == "SCRIPT":
            raise ToolError(
                f"Freestyle would run Python in the view layer {quote(layer.name)}. The user must turn it on."
            )


def offer_format(settings: Any, file_format: str) -> None:
    """Before it is set. Blender 5 offers only the formats of the media type that is chosen."""
    wanted = {"FFMPEG": "VIDEO", "OPEN_EXR_MULTILAYER": "MULTI_LAYER_IMAGE"}.get(file_format, "IMAGE")
    if getattr(settings, "media_type", wanted) != wanted:
        # A File Output node makes no video. Setting the format then fails, with those that there are.
        with suppress(TypeError):
            settings.media_type = wanted


def offer_path(target: Any) -> None:
    """After pointing at `target`. A curve that was evaluated before anything followed it has no path yet."""
    if isinstance(target, bpy.types.Object) and isinstance(target.data, bpy.types.Curve):
        target.data.update_tag()


def read(view: SceneView, struct: Any, without: Collection[str] = (), everything: bool = False) -> JsonObject:
    """What `assign` would take to make a struct like this: the values that are not RNA's defaults."""
    return {
        name: plain(view, struct, prop)
        for name, prop in settable(struct).items()
        if name not in without and (everything or not _is_same(_held(struct, prop), _default(prop)))
    }


def plain(view: SceneView, struct: Any, prop: Any) -> Json:
    """One value, as `put` takes it."""
    value = _held(struct, prop)
    if prop.type == "POINTER":
        return value and value.name
    if isinstance(value, set):
        return sorted(value)
    if prop.type != "FLOAT":
        return value
    one = unit(view, prop)
    return [short(part / one) for part in value] if prop.is_array else short(value / one)


def settable(struct: Any) -> dict[str, Any]:
    """RNA's description of each property of `struct` that may be set, by its name."""
    return _settable(struct.__class__)


def takes(struct: Any, prop: Any) -> str:
    """What a property takes, in a few words."""
    if prop.type == "POINTER":
        return f"the name of a data-block of type {prop.fixed_type.name}"
    if prop.type == "ENUM":
        return f"{'any' if prop.is_enum_flag else 'one'} of {quote_all(choices(struct, prop), _MOST_CHOICES)}"
    if _is_color(prop):
        return f"#rrggbb, or {prop.array_length} linear numbers"
    words = {"FLOAT": "number", "INT": "whole number", "BOOLEAN": "boolean", "STRING": "text"}[prop.type]
    if prop.type == "STRING":
        return words
    words = f"{prop.array_length or 'several'} {words}s" if prop.is_array else f"a {words}"
    if prop.type != "BOOLEAN":
        scale = math.degrees(1) if prop.unit == "ROTATION" else 1
        words += {"ROTATION": " in degrees", "LENGTH": " in metres"}.get(prop.unit, "")
        words += f" from {prop.hard_min * scale:g}" if prop.hard_min > -1e9 else ""
        words += f" up to {prop.hard_max * scale:g}" if prop.hard_max < 1e9 else ""
    return words


def choices(struct: Any, prop: Any) -> list[str]:
    """What an enum takes here and now. Blender tells that only in its refusal of something else."""
    try:
        setattr(struct, prop.identifier, {"\1"} if prop.is_enum_flag else "\1")
    except (TypeError, ValueError) as error:
        return re.findall(r"'(.*?)'(?=[,)])", str(error).partition("not found in")[2])
    except AttributeError:  # It is read-only at present.
        pass
    return [item.identifier for item in prop.enum_items]


def checked(view: SceneView, struct: Any, prop: Any, given: Any, what: str) -> Any:
    """`given` as Blender takes it for `prop`. `what` names the property in errors."""
    if prop.type == "POINTER":
        return _data_block(view, prop, given, what) if given else None
    if prop.type == "ENUM":
        if not prop.is_enum_flag:
            return _choice(struct, prop, given, what)
        return {_choice(struct, prop, each, what) for each in (given if type(given) is list else [given])}
    if prop.type == "STRING":
        value: Any = given if isinstance(given, str) and "\0" not in given else None
    elif prop.is_array:
        parts = [_scalar(view, prop, part) for part in _parts(struct, prop, given, what)]
        value = parts if parts and None not in parts else None
    else:
        value = _scalar(view, prop, given)
    if value is None:
        raise ToolError(f"{what[:1].upper()}{what[1:]} takes {takes(struct, prop)}, not {_shown(given)}.")
    return value


def _entries(
    struct: Any, key: str, value: Any, what: str, without: Collection[str] = ()
) -> list[tuple[Any, Any, Any]]:
    """The struct, the property and the value of each assignment that `key` stands for."""
    key, _, rest = key.partition(".")
    known = settable(struct)
    if key in known and key not in without and not rest:
        return [(struct, known[key], value)]
    known = {name: prop for name, prop in known.items() if name not in without}
    inner = {name: found for name in inner_structs(struct.__class__) if (found := getattr(struct, name))}
    # Blender's label serves where no property has it as its name.
    spellings = {fold(prop.name): name for name, prop in known.items()}
    name = (spellings | {fold(name): name for name in (*known, *inner)}).get(fold(key))
    if name in known and not rest:
        return [(struct, known[name], value)]
    if name in inner and name not in without:
        if not (rest or isinstance(value, dict)):
            raise ToolError(f"{name} of {what} takes an object of: {quote_all(settable(inner[name]), 30)}.")
        given: dict[str, Any] = {rest: value} if rest else value
        part = f"{name} of {what}"
        return [entry for each in given for entry in _entries(inner[name], each, given[each], part)]
    if key in struct.bl_rna.properties:
        raise ToolError(f"{key} of {what} cannot be set here{' in parts' if name in known else ''}.")
    close = [f"{name} ({takes(struct, known[name])})" for name in nearest(key, known)]
    others = f"Nearest: {'; '.join(close)}." if close else f"It has: {', '.join([*known, *inner])}."
    raise ToolError(f"There is no property {quote(key)} of {what}. {others}")


@functools.cache
def _settable(kind: Any) -> dict[str, Any]:
    return {
        prop.identifier: prop
        for prop in kind.bl_rna.properties
        if not prop.is_readonly and prop.type != "COLLECTION" and _is_open(kind, prop) and _is_plain(prop)
    }


@functools.cache
def inner_structs(kind: Any) -> list[str]:
    """The names of the structs that belong to one of this kind."""
    return [
        prop.identifier
        for prop in kind.bl_rna.properties
        if prop.type == "POINTER" and prop.is_readonly and _is_open(kind, prop) and _is_part(prop.fixed_type)
    ]


def _is_part(kind: Any) -> bool:
    # Nodes and bones point at each other, and each is set by itself.
    return not {"ID", "Node", "Bone", "PoseBone", "PointCache"} & set(_lineage(kind))


def _is_open(kind: type, prop: Any) -> bool:
    name = prop.identifier
    if name in _NOT_SHOWN or name in _CLOSED or name.startswith(("bl_", "debug_")):
        return False
    # What an add-on has registered may run its code.
    is_foreign = prop.is_runtime and issubclass(kind, _EXTENDED) and not name.startswith("cycles")
    return not (is_foreign or getattr(prop, "is_deprecated", False))


def _is_plain(prop: Any) -> bool:
    if prop.type == "STRING":
        return prop.subtype not in _PATH_SUBTYPES and not _FILE_OR_CODE.search(prop.identifier)
    if prop.type == "POINTER":
        return _list_of(prop.fixed_type) is not None
    return prop.type == "ENUM" or not prop.array_dimensions[1]


def _lineage(kind: Any) -> list[str]:
    return [kind.identifier, *_lineage(kind.base)] if kind else []


def _list_of(kind: Any) -> str | None:
    """The list in `bpy.data` that holds data-blocks of this kind."""
    lists: Any = (prop for prop in bpy.data.bl_rna.properties if prop.type == "COLLECTION")
    lineage = _lineage(kind)
    name = next((prop.identifier for prop in lists if prop.fixed_type.identifier in lineage[:-1]), None)
    return None if name in _CLOSED_BLOCKS else name


def _data_block(view: SceneView, prop: Any, name: Any, what: str) -> Any:
    if not isinstance(name, str):
        raise ToolError(f"{what[:1].upper()}{what[1:]} takes {takes(None, prop)}, not {_shown(name)}.")
    view.relations.pointers_changed()
    if prop.fixed_type.identifier == "Object":
        return view.find(name)
    blocks = getattr(bpy.data, str(_list_of(prop.fixed_type)))
    names = [block.name for block in blocks if not has_freed_name(block)]
    return blocks[choose(prop.fixed_type.name.lower(), name, names)]


def _choice(struct: Any, prop: Any, given: Any, what: str) -> str:
    valid, text = choices(struct, prop), str(given)
    if isinstance(struct, bpy.types.Camera) and prop.identifier == "type":
        valid = [name for name in valid if name != "CUSTOM"]  # That one runs a script.
    if text in valid:
        return text
    labels = {fold(item.name): item.identifier for item in prop.enum_items if item.identifier in valid}
    if found := (labels | {fold(name): name for name in valid}).get(fold(text)):
        return str(found)
    options = f"one of {quote_all(valid, _MOST_CHOICES)}" if valid else "nothing at present"
    raise ToolError(f"{what[:1].upper()}{what[1:]} takes {options}, not {_shown(given)}.")


def _parts(struct: Any, prop: Any, given: Any, what: str) -> list[Any]:
    """One item for each place of an array, or none where `given` does not fit."""
    # A Vector node's array is described at its longest.
    is_fixed = prop.array_length and not isinstance(struct, bpy.types.Node)
    length = prop.array_length if is_fixed else len(getattr(struct, prop.identifier))
    if _is_color(prop) and isinstance(given, str):
        try:
            return list(parse_color(given))[:length]
        except ValueError as error:
            raise ToolError(f"For {what}: {error}") from None
    if isinstance(given, dict) and sorted(given) == list("xyz"[:length]):
        given = [given[axis] for axis in sorted(given)]
    elif isinstance(given, int | float):
        given = [given] * (3 if _is_color(prop) else length)
    if isinstance(given, list) and _is_color(prop) and len(given) in (3, 4):
        given = [*given, 1][:length]
    return given if isinstance(given, list) and len(given) == length else []


def _scalar(view: SceneView, prop: Any, given: Any) -> Any:
    """None where `given` does not fit."""
    if prop.type == "BOOLEAN":
        return bool(given) if given in (True, False) else None
    if type(given) not in (int, float) or not abs(given) < 3.5e38:
        return None
    value = given * unit(view, prop) if prop.type == "FLOAT" else given
    # The bounds are 32-bit numbers, so a value that is written as one may lie just beyond.
    slack = abs(value) * 1e-5 if prop.type == "FLOAT" else 0
    if not prop.hard_min - slack <= value <= prop.hard_max + slack:
        return None
    if prop.type == "INT":
        return int(value) if value == int(value) else None
    if prop.unit == "ROTATION" and _looks_like_radians(given):
        view.note(f"Angles are degrees here. If {given:g} was radians, give {math.degrees(given):.0f}.")
    return value


def _looks_like_radians(number: float) -> bool:
    return 0.2 < abs(number) < 6.3 and abs(math.remainder(math.degrees(number), 15)) < 0.2


def unit(view: SceneView, prop: Any) -> float:
    """Blender's number for 1 of a call's."""
    kind = prop.unit
    return math.radians(1) if kind == "ROTATION" else view.space.metre if kind == "LENGTH" else 1


def _is_color(prop: Any) -> bool:
    return prop.subtype in ("COLOR", "COLOR_GAMMA")


def _held(struct: Any, prop: Any) -> Any:
    value = getattr(struct, prop.identifier)
    return list(value[:]) if getattr(prop, "is_array", False) else value


def _default(prop: Any) -> Any:
    if prop.type == "POINTER":
        return None
    if prop.type == "ENUM":
        return prop.default_flag if prop.is_enum_flag else prop.default
    return list(prop.default_array) if getattr(prop, "is_array", False) else prop.default


def _is_same(held: Any, wanted: Any) -> bool:
    if isinstance(held, list):
        return len(held) == len(wanted) and all(map(_is_same, held, wanted))
    if isinstance(held, float):
        return math.isclose(held, wanted, rel_tol=2e-5, abs_tol=1e-9)
    return bool(held == wanted)


def short(number: float) -> float:
    """Without the noise of 32-bit floats. JSON has no infinity."""
    number = float(f"{max(-3.4e38, min(number, 3.4e38)):.6g}")
    return int(number) if number.is_integer() and abs(number) < 1e9 else number


def _shown(value: Any) -> str:
    return quote(value) if isinstance(value, str) else f"{value!r:.60}"
