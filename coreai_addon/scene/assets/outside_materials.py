"""Brings in the material that a call names, where it is a library's or Poly Haven's."""

import bpy
from bpy.types import Material

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import fold, unknown
from ..core.edit import Edit
from ..core.refs import alive
from ..shading import presets
from . import libraries, poly_haven, sources


def bring(edit: Edit, key: str, by_uv: bool = False) -> Steps[str]:
    """Gives the name that it has in the file. A preset's name, or that of a material of the file, stays."""
    if fold(key) in presets.PRESETS:
        return key
    material = edit.cached(_brought).get((key, by_uv))
    if material is None or not alive(material):
        if key in bpy.data.materials or not (material := (yield from _from_outside(edit, key, by_uv))):
            return key
        edit.cached(_brought)[key, by_uv] = material
    return material.name


def _from_outside(edit: Edit, key: str, by_uv: bool) -> Steps[Material | None]:
    source, name = sources.split(key)
    if source == sources.POLY_HAVEN:
        return (yield from poly_haven.material(edit, name, by_uv))
    if source is None and any(fold(material.name) == fold(key) for material in bpy.data.materials):
        return None
    if asset := (yield from libraries.of(edit).find(libraries.MATERIALS, name)):
        return libraries.material(edit, asset)
    if not (names := [asset.name for asset in (yield from libraries.of(edit).assets(libraries.MATERIALS))]):
        return None
    known = [*presets.PRESETS, *bpy.data.materials.keys(), *names]
    raise ToolError(unknown("material", key, known, "list_materials with stringValue searches them all."))


def _brought(edit: Edit) -> dict[tuple[str, bool], Material]:
    return {}
