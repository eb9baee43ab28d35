"""Importing models, and listing the files that there are to import."""

from pathlib import Path
from typing import Any

import bpy
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from ...agent.steps import Steps, filter_in_steps
from ...tools import folders
from ...tools.arguments import Name
from ...tools.names import quote
from ...tools.paging import Paged, matcher
from ..animation import clip_names, nla
from ..core.edit import Edit
from ..core.view import SceneView
from ..io.importing import blend, formats
from ..objects import bounds
from ..shading import textures
from . import new_object
from .arguments import Names
from .toolset import world_command

MODELS = (*formats.FORMATS, ".blend")
_CLIPS_SHOWN = 12
# In metres. An STL has no units, and is usually in millimetres.
_SMALLEST, _LARGEST, _LARGEST_STL = 0.01, 50, 10
# Leaves room for Blender's numbering within the 63 bytes that names have before Blender 5.
_LONGEST_NAME = 59


class Import(new_object.Placed):
    file: Name = Field(description="A glTF, OBJ, FBX, STL, USD or .blend file in or below an allowed folder.")
    name: Name | None = Field(default=None, alias="targetName", description="Without it, the file's name.")
    objects: Names = Field(default=[], description="From a .blend: just these, with their parts.")
    collections: Names = Field(default=[], description="From a .blend: just these.")
    materials: Names = Field(default=[], description="From a .blend: these, for `set_material`.")


@world_command.action("import", group="files", makes=True, returns=True, sample={"file": "crate.obj"})
def import_file(arguments: Import, edit: Edit) -> JsonObject:
    """Bring a model into the scene, under one new empty. Gives its name, size in metres and animations."""
    path = folders.readable(arguments.file, edit.settings.allowed_folders, MODELS)
    wanted = {kind: getattr(arguments, kind) for kind in blend.KINDS}
    is_blend = path.suffix.lower() == ".blend"
    if any(wanted.values()) and not is_blend:
        raise ToolError(f"Only a .blend can be imported in part. Import all of {quote(path.name)}.")
    if arguments.materials and not (arguments.objects or arguments.collections):
        return {"materials": [material.name for material in blend.read(edit, path, wanted, None).materials]}
    parent = new_object.parent(edit, arguments)
    name = arguments.name or _free_name(path)
    root = edit.new_object(name, None, new_object.destination(edit, arguments))
    root.empty_display_size = edit.space.metre / 2
    objects, materials = (
        blend.read(edit, path, wanted, root) if is_blend else (formats.read(edit, path, root), [])
    )
    new_object.place(edit, root, arguments, parent)
    edit.view_layer.update()
    box = bounds.box(obj for obj in objects if not obj.hide_viewport)
    size = box and edit.space.point_out(box.size)
    if size and not any(arguments.pose.scale):
        _note_units(edit, max(size), path)
    clips = list(
        dict.fromkeys(name for player in nla.players(edit, root) for name in clip_names.of(player).values())
    )
    if len(clips) > _CLIPS_SHOWN and not edit.in_script:
        edit.note(f"It has {len(clips)} animations. list_animations shows them all.")
        clips = clips[:_CLIPS_SHOWN]
    extras = {"animations": clips, "materials": [material.name for material in materials]}
    described = {"name": root.name, "objects": len(objects), "size": size}
    return described | {key: names for key, names in extras.items() if names}


def _free_name(path: Path) -> str:
    first = name = path.stem.encode()[:_LONGEST_NAME].decode(errors="ignore")
    number = 0
    while name in bpy.data.objects:
        number += 1
        name = f"{first}.{number:03}"
    return name


def _note_units(view: SceneView, side: float, path: Path) -> None:
    if side > (_LARGEST_STL if path.suffix.lower() == ".stl" else _LARGEST):
        advice = "0.01 for centimetres, 0.001 for millimetres or 0.0254 for inches"
    elif 0 < side < _SMALLEST:
        advice = "100 or 1000"
    else:
        return
    view.note(
        f"It is {side:.4g} m across, so the file may be in other units. If so, set its scale to {advice}."
    )


class ListFiles(Paged):
    pattern: str | None = Field(default=None, alias="stringValue", description="Part of a path, or a glob.")
    file: Name | None = Field(default=None, description="A .blend, to list what it holds instead.")


@world_command.action("list_files", group="files", reads=True, lua={"list_files": ("pattern",)}, sample={})
def list_files(arguments: ListFiles, view: SceneView) -> Steps[Json]:
    """List the models and pictures in and below the allowed folders, or what a .blend holds."""
    allowed, matches = view.settings.allowed_folders, matcher(arguments.pattern)
    rows: list[Any]
    if arguments.file:
        known = blend.contents(folders.readable(arguments.file, allowed, {".blend"}))
        rows = [{"name": name, "kind": kind[:-1]} for kind in known for name in known[kind] if matches(name)]
        return (yield from view.listing("contents", rows, dict, arguments))
    if not allowed:
        raise ToolError(f"No folder is allowed. {folders.HOW_TO_ALLOW}")
    paths = folders.files(allowed, {*MODELS, *textures.SUFFIXES})
    rows = yield from filter_in_steps((folders.shown(path, allowed) for path in paths), matches)
    return (yield from view.listing("files", rows, str, arguments))
