"""The kinds of modifier that a call may name, and which of them can be taken off and put back."""

from typing import Annotated, Any, Literal, get_args

import bpy
from pydantic import BeforeValidator

from ...agent.errors import ToolError
from ...tools.names import fold, quote, unknown

_Named = Literal[
    "bevel", "subdivision", "array", "mirror", "solidify", "boolean", "displace",
    "decimate", "edge_split", "mask", "remesh", "screw", "skin", "triangulate", "weld", "wireframe", "build",
    "simple_deform", "curve", "lattice", "shrinkwrap", "cast", "wave", "warp", "hook", "armature",
    "smooth", "corrective_smooth", "laplaciansmooth", "laplaciandeform", "mesh_deform", "surface_deform",
    "weighted_normal", "normal_edit", "data_transfer", "uv_project", "uv_warp",
    "vertex_weight_edit", "vertex_weight_mix", "vertex_weight_proximity",
    "nodes", "multires", "ocean", "cloth", "soft_body", "collision", "explode", "particle_instance",
]  # fmt: skip
TYPES: dict[str, str] = {kind: kind.upper() for kind in get_args(_Named)} | {"subdivision": "SUBSURF"}
_USES_FILES = "It reads or writes files, so the user must add it."
_CLOSED = {
    "PARTICLE_SYSTEM": "Use component_command to add a particlesystem.",
    **dict.fromkeys(("FLUID", "DYNAMIC_PAINT", "MESH_CACHE", "MESH_SEQUENCE_CACHE"), _USES_FILES),
}


def _listed() -> Any:
    properties: Any = bpy.types.Modifier.bl_rna.properties
    return properties["type"].enum_items


def label(blender_type: str) -> str:
    return str(_listed()[blender_type].name)


def _kind(given: Any) -> Any:
    """Blender's identifier and its label mean the same."""
    if not isinstance(given, str) or given in TYPES:
        return given
    spelled = {
        item.identifier for item in _listed() if fold(given) in map(fold, (item.identifier, item.name))
    }
    for kind, blender_type in TYPES.items():
        if blender_type in spelled:
            return kind
    if advice := next((_CLOSED[each] for each in spelled if each in _CLOSED), None):
        raise ValueError(f"{quote(given)} cannot be added here. {advice}")
    raise ValueError(unknown("kind of modifier", given, TYPES, "The help for modifier lists them."))


Kind = Annotated[_Named, BeforeValidator(_kind)]


def require_restorable(modifier: Any) -> None:
    """Before one is taken off: Blender frees with it what it has sculpted, bound, baked or drawn."""
    cache = getattr(modifier, "point_cache", None)
    holds_data = any(getattr(modifier, name, False) for name in ("total_levels", "is_bound", "is_bind"))
    if holds_data or (cache and cache.is_baked) or modifier.type in _CLOSED:
        raise ToolError(
            f"{quote(modifier.name)} holds sculpting, a binding or a simulation that could not be put back. "
            "Turn off its show_viewport and show_render, or ask the user to take it off."
        )
