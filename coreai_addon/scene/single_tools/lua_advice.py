"""What to use in place of the function, library or operator that a failed script asked for."""

import re

from ...tools.actions import Action
from ...tools.names import unknown
from ..actions import api_help
from ..core.edit import Edit

_MISSING = ("os", "io", "require", "load", "loadstring", "dofile", "debug")
_ASSIGNS_SEVERAL = re.compile(r"[^=(]+,[^=]+=")
# By a pattern of what the gate has called closed: the actions that do the work.
_CLOSED = {
    r"edit_bones|data\.armatures\.new|Bone\.(name|head|tail|parent)": ("armature",),
    r"(?i)cloth": ("cloth",),
    r"RigidBodyConstraint": ("joint",),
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
        return f"{end} {api_help.instead_of(operator[1])}"
    if re.search(r"closed to|only be read|is read-only|open to scripts|orphans_purge", error):
        calls = api_help.calls(
            next((names for pattern, names in _CLOSED.items() if re.search(pattern, error)), ())
        )
        return f"{end} {calls or 'Search with help for an action that does it.'}"
    refused = re.search(r"line (\d+): bpy: Blender refused", error)
    if refused and _ASSIGNS_SEVERAL.match(["", *code.split("\n"), ""][: int(refused[1]) + 1][-1]):
        return f"{end} Lua assigns `a, b = x, y` from right to left, so give each its own statement."
    if "nil value (field 'field')" in error:
        return (
            f"{end} A force field needs an object that the same script has made: {api_help.recipe('wind')}."
        )
    missing = re.search(r"a nil value \(global '(\w+)'\)", error)
    if missing and missing[1].startswith("coreai"):
        return f"{end} {unknown('function', missing[1], actions)}"
    if missing and missing[1] == "bmesh":
        return f"{end} {api_help.bmesh()}"
    if missing and missing[1] == "noise":
        return f"{end} It is mathutils.noise."
    if missing and missing[1] in _MISSING:
        return f"{end} The sandbox has no {missing[1]}; do without it."
    return end
