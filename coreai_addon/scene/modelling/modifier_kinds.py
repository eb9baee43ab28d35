"""The kinds of modifier that a call may name, and which of them can be taken off and put back."""

import functools
from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args

import bpy
from pydantic import WrapValidator

from ...agent.errors import ToolError
from ...tools.names import fold, quote, unknown
from ..core import node_bakes, overrides

_Named = Literal[
    "bevel", "subdivision", "array", "mirror", "solidify", "boolean", "displace",
    "decimate", "edge_split", "mask", "remesh", "screw", "skin", "triangulate", "weld", "wireframe", "build",
    "simple_deform", "curve", "lattice", "shrinkwrap", "cast", "wave", "warp", "hook", "armature",
    "smooth", "corrective_smooth", "laplaciansmooth", "laplaciandeform", "mesh_deform", "surface_deform",
    "weighted_normal", "normal_edit", "data_transfer", "uv_project", "uv_warp",
    "vertex_weight_edit", "vertex_weight_mix", "vertex_weight_proximity",
    "nodes", "multires", "ocean", "cloth", "soft_body", "collision", "explode", "particle_instance",
]  # fmt: skip
# These change nothing but where the vertices are.
DEFORMING = (
    *("ARMATURE", "CAST", "CURVE", "DISPLACE", "HOOK", "LATTICE", "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH"),
    *("CORRECTIVE_SMOOTH", "LAPLACIANSMOOTH", "WARP", "WAVE"),
    *("LAPLACIANDEFORM", "MESH_DEFORM", "SURFACE_DEFORM"),
)
_HELD = ("total_levels", "is_bound", "is_bind")
_USES_FILES = "It reads or writes files, so the user must add it."
_CLOSED = {
    "PARTICLE_SYSTEM": "Use component_command to add a particlesystem.",
    **dict.fromkeys(("FLUID", "DYNAMIC_PAINT", "MESH_CACHE", "MESH_SEQUENCE_CACHE"), _USES_FILES),
}
_LISTED: Any = bpy.types.Modifier.bl_rna.properties["type"]
# With the kinds for volumes and Grease Pencil, which the schema leaves out to stay short.
TYPES: dict[str, str] = {
    "subdivision" if item.identifier == "SUBSURF" else item.identifier.lower(): item.identifier
    for item in _LISTED.enum_items
    if item.identifier not in (*_CLOSED, "SURFACE")
}


def label(blender_type: str) -> str:
    return str(_LISTED.enum_items[blender_type].name)


def _kind(given: Any, validate: Callable[[Any], Any]) -> Any:
    """Blender's identifier and its label mean the same. A label that two have is the mesh's."""
    if not isinstance(given, str):
        return validate(given)
    for spelling in (str, TYPES.get, lambda kind: label(TYPES[kind])):
        for kind in (*get_args(_Named), *TYPES):
            if fold(given) == fold(str(spelling(kind))):
                return kind
    for blender_type, advice in _CLOSED.items():
        if fold(given) in (fold(blender_type), fold(label(blender_type))):
            raise ValueError(f"{quote(given)} cannot be added here. {advice}")
    advice = "The help for modifier lists them. For one that is a node group, use nodes."
    raise ValueError(unknown("kind of modifier", given, TYPES, advice))


Kind = Annotated[_Named, WrapValidator(_kind)]


@functools.cache
def property_names() -> frozenset[str]:
    """Of all kinds together."""
    types = (getattr(bpy.types, name) for name in dir(bpy.types) if name.endswith("Modifier"))
    kinds = (each for each in types if issubclass(each, bpy.types.Modifier))
    return frozenset(prop.identifier for kind in kinds for prop in kind.bl_rna.properties)


def require_restorable(modifier: Any) -> None:
    """Before one is taken off: Blender frees with it what it has sculpted, bound, baked or drawn."""
    overrides.require_local(modifier, "Leave it, turn off its show_viewport and show_render")
    node_bakes.require_none(modifier)
    cache = getattr(modifier, "point_cache", None)
    holds_data = any(getattr(modifier, name, False) for name in _HELD)
    is_drawn = getattr(modifier, "profile_type", "") == "CUSTOM" or hasattr(modifier, "segment_active_index")
    if holds_data or is_drawn or (cache and cache.is_baked) or modifier.type in _CLOSED:
        raise ToolError(
            f"{quote(modifier.name)} holds sculpting, a binding, a drawn profile or a simulation that "
            "could not be put back. "
            "Turn off its show_viewport and show_render, or ask the user to take it off."
        )
