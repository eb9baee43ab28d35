"""The lists that give a node its sockets: a zone's state, captured attributes, a menu's choices and so on."""

import functools
from typing import Any

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...tools.names import choose, fold, quote
from . import files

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
    """Make the list so, and say whether it changed. The items that stay at its start keep their links."""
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
    before, kept = read(node, name), 0
    while kept < min(len(wanted), len(items)) and wanted[kept].items() <= _row(items[kept]).items():
        kept += 1
    while len(items) > kept:
        items.remove(node.inputs[-1] if name == "file_slots" else items[-1])
    for row in wanted[kept:]:
        item = items.new(*(row[key] for key in ("type", "name") if key in row))
        if "domain" in row and hasattr(item, "domain"):
            item.domain = choose("domain", row["domain"], item.bl_rna.properties["domain"].enum_items.keys())
    return read(node, name) != before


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
