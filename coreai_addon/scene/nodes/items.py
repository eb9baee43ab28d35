"""The lists that give a node its sockets: a zone's state, captured attributes, a menu's choices and so on."""

import functools
from typing import Any

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...tools.names import choose, fold, quote
from . import effects, files

_MOST_ITEMS = 64
# Other words for a socket's type. A captured attribute tells only that of its data.
_TYPES = {
    "value": "FLOAT",
    "color": "RGBA",
    "floatcolor": "RGBA",
    "floatvector": "VECTOR",
    "bool": "BOOLEAN",
    "quaternion": "ROTATION",
    "float4x4": "MATRIX",
}


@functools.cache
def lists_of(kind: Any) -> tuple[str, ...]:
    """The names of those that a type of node has."""
    return tuple(
        prop.identifier
        for prop in kind.bl_rna.properties
        if prop.type == "COLLECTION"
        and (prop.identifier.endswith("_items") or prop.identifier == "file_slots")
    )


def read(node: Any, name: str) -> list[Json]:
    rows = [_row(item) for item in getattr(node, name)]
    return [row["name"] if row.keys() == {"name"} else row for row in rows]


def write(node: Any, name: str, given: Any) -> bool:
    """Make the list so, and say whether it changed. The items that stay keep their links."""
    items = getattr(node, name)
    what = f"{name} of {quote(node.name)}"
    if type(given) is int and given <= _MOST_ITEMS:
        given = [{}] * given
    if not isinstance(given := given or [], list) or len(given) > _MOST_ITEMS:
        raise ToolError(
            f'{what} takes a list of up to {_MOST_ITEMS} items like {{"name": "Size", "type": "FLOAT"}}.'
        )
    parameters = items.bl_rna.functions["new"].parameters
    wanted = [_wanted(node, parameters, each, what) for each in given]
    before = read(node, name)
    # First those that go, since a new item may need the name of one.
    unmatched = list(wanted)
    stale = [place for place, item in enumerate(items) if not _take(unmatched, item)]
    for place in reversed(stale):
        items.remove(node.inputs[place] if name == "file_slots" else items[place])
    for row in unmatched:
        item = items.new(*(row[key] for key in ("type", "name") if key in row))
        if "domain" in row and hasattr(item, "domain"):
            item.domain = choose("domain", row["domain"], item.bl_rna.properties["domain"].enum_items.keys())
    for place, row in enumerate(wanted):
        fitting = (at for at in range(place, len(items)) if row.items() <= _row(items[at]).items())
        if (found := next(fitting, place)) != place:
            items.move(found, place)
    after = read(node, name)
    if any(old != new for old, new in zip(before, after, strict=False)):
        _require_no_keys(node, what)
    return after != before


def _require_no_keys(node: Any, what: str) -> None:
    """Blender finds an animated socket by its place, so its keys would go over to another."""
    for name in effects.animated_nodes(node.id_data):
        if node in (keyed := node.id_data.nodes[name], getattr(keyed, "paired_output", None)):
            raise ToolError(f"{quote(name)} is animated, so keep the order of the {what}. Add at the end.")


def _take(rows: list[dict[str, str]], item: Any) -> bool:
    """Take the first row that describes `item` out of `rows`, and say whether there was one."""
    held = _row(item).items()
    if (found := next((row for row in rows if row.items() <= held), None)) is not None:
        rows.remove(found)
    return found is not None


def _wanted(node: Any, parameters: Any, given: Any, what: str) -> dict[str, str]:
    row = given if isinstance(given, dict) else {"name": given}
    wanted = {"domain": str(row["domain"])} if "domain" in row else {}
    if "name" in parameters:
        if not isinstance(name := row.get("name"), str) or "\0" in name:
            raise ToolError(f"Each of {what} needs a name.")
        wanted["name"] = name
        if node.bl_idname == files.FILE_OUTPUT:
            files.require_plain_name(name)
    if "socket_type" in parameters:
        kind = str(row.get("type", "RGBA" if node.bl_idname == files.FILE_OUTPUT else "FLOAT"))
        valid = parameters["socket_type"].enum_items.keys()
        wanted["type"] = choose(f"type for {what}", _TYPES.get(fold(kind), kind), valid)
    return wanted


def _row(item: Any) -> dict[str, str]:
    kind = getattr(item, "socket_type", None) or getattr(item, "data_type", "")
    row = {
        "name": getattr(item, "name", None) or getattr(item, "path", ""),
        "type": _TYPES.get(fold(kind), kind),
        "domain": getattr(item, "domain", ""),
    }
    return {key: value for key, value in row.items() if value}
