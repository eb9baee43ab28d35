"""What to use in place of the function, library or operator that a failed script asked for."""

import re
from collections.abc import Sequence

from ...tools import help
from ...tools.actions import Action, lua_signature
from ...tools.names import unknown
from ..actions.toolset import GROUPS
from ..core.edit import Edit

_MISSING = ("os", "io", "require", "load", "loadstring", "dofile", "debug")
_ASSIGNS_SEVERAL = re.compile(r"[^=(]+,[^=]+=")
# By a pattern of the operator's name: the actions that do its work. For any other, `help` is searched.
_OPERATORS = {
    r"mesh\.primitive_|object\.(empty|light|camera)_add": ("spawn",),
    r"object\.delete": ("destroy",),
    r"object\.mode_set|armature\.|object\.armature_add": ("armature", "edit_mesh", "pose"),
    r"object\.parent_": ("change", "bind"),
    r"object\.select_": ("select",),
    r"object\.shade_": ("smooth",),
    r"transform\.": ("change", "edit_mesh"),
    r"uv\.": ("unwrap",),
    r"mesh\.": ("edit_mesh", "repair_mesh"),
    r"rigidbody\.": ("add", "simulate"),
    r"export_|wm\.\w+_export": ("export",),
    r"import_|wm\.(\w+_import|append|link)": ("import",),
}
# Likewise, by a pattern of what the gate has called closed.
_CLOSED = {
    r"edit_bones|data\.armatures\.new|Bone\.(name|head|tail|parent)": ("armature",),
    r"(?i)cloth": ("cloth",),
    r"(?i)rigid_?body": ("add", "set"),
    r"orphans_purge": ("audit",),
    r"Node": ("nodes",),
    r"modifier": ("modifier",),
    r"\.(vertices|edges|polygons|loops)\.|Mesh(Polygon|Edge|Loop)": ("edit_mesh",),
}


def advice(error: str, code: str, actions: dict[str, Action[Edit]]) -> str:
    """To follow `error`. `actions` are by the names of their Lua functions."""
    end = "" if error.endswith(".") else "."
    if operator := re.search(r"bpy\.ops\.([\w.]+) is not available", error):
        return f"{end} {_instead(operator[1], actions)}"
    if re.search(r"closed to|only be read|is read-only|open to scripts|orphans_purge", error):
        calls = _calls(
            next((names for pattern, names in _CLOSED.items() if re.search(pattern, error)), ()), actions
        )
        return f"{end} {calls or 'Search with help for an action that does it.'}"
    refused = re.search(r"line (\d+): bpy: Blender refused", error)
    if refused and _ASSIGNS_SEVERAL.match(["", *code.split("\n"), ""][: int(refused[1]) + 1][-1]):
        return f"{end} Lua assigns `a, b = x, y` from right to left, so give each its own statement."
    missing = re.search(r"a nil value \(global '(\w+)'\)", error)
    if missing and missing[1].startswith("coreai"):
        return f"{end} {unknown('function', missing[1], actions)}"
    if missing and missing[1] == "bmesh":
        return f"{end} There is no bmesh. mesh.from_pydata makes a mesh. {_instead('mesh.', actions)}"
    if missing and missing[1] in _MISSING:
        return f"{end} The sandbox has no {missing[1]}; do without it."
    return end


def _instead(operator: str, actions: dict[str, Action[Edit]]) -> str:
    names = next((names for pattern, names in _OPERATORS.items() if re.match(pattern, operator)), ())
    known = list({action.name: action for action in actions.values()}.values())
    found = [action.name for action in help.search(known, GROUPS, operator.removeprefix("object."))[:2]]
    return _calls(names, actions) or _calls(found, actions) or "Use bpy.data, or search with help."


def _calls(names: Sequence[str], actions: dict[str, Action[Edit]]) -> str:
    functions = {action.name: function for function, action in reversed(actions.items())}
    calls = [lua_signature(actions[functions[name]], functions[name]) for name in names if name in functions]
    return f"Use {' or '.join(calls)}; help explains the fields." if calls else ""
