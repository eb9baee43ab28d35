"""Selecting objects, an armature's bones, or a mesh's elements."""

from functools import partial
from typing import Any

import bpy
from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...tools.arguments import Name
from ...tools.names import quote, quote_all
from ..core import modes
from ..core.edit import Edit
from ..modelling.editing import access, arrays, selection, working
from ..modelling.editing.selection import Selection
from ..rigging import bones
from .arguments import Targets
from .toolset import world_command

_ELEMENTS = ("vertices", "edges", "polygons")


class Select(Targets):
    bone: Name | None = Field(default=None, description="Or bones of the target: a name or a glob.")
    select: Selection | None = Field(
        default=None, description="Or faces, edges or vertices of the target, chosen as in edit_mesh."
    )


@world_command.action(
    "select", group="organise", hint="targetNames", lua={"select": ("names",)}, sample={"targetName": "Chair"}
)
def select(arguments: Select, edit: Edit) -> str:
    """Select these objects and no others. The first becomes the active one. With no targets, deselect all.

    With bone or select it selects within one target, by default the active object, and keeps the user's mode.
    """
    objects = arguments.found(edit)
    if not (arguments.bone or arguments.select):
        return _objects(edit, objects)
    obj = objects[0] if objects else edit.view_layer.objects.active
    if obj is None or objects[1:] or (arguments.bone and arguments.select):
        raise ToolError("Name one target, and give either bone or select.")
    if arguments.select:
        return _elements(edit, access.require_mesh(obj), arguments.select)
    return _bones(edit, bones.armature_of(edit, obj), arguments.bone or "")


def _objects(edit: Edit, objects: list[Object]) -> str:
    layer = edit.view_layer
    layer.update()
    if barred := [obj.name for obj in objects if obj.hide_select or not obj.visible_get(view_layer=layer)]:
        raise ToolError(
            f"{quote_all(barred)} cannot be selected while hidden or locked. Use set_active first."
        )
    active = layer.objects.active
    edit.leave_edit_mode([active] if active else [], for_good=True)
    wanted = set(objects)
    changing = wanted.symmetric_difference(layer.objects.selected)
    first = objects[0] if objects else None
    for obj in changing | {active, first} if first != active else changing:
        if obj:
            edit.journal.keep_layer_state(obj, changing=True)
    for obj in changing:
        obj.select_set(obj in wanted, view_layer=layer)
    layer.objects.active = first
    return f"Selected {quote_all([obj.name for obj in objects]) or 'nothing'}."


def _bones(edit: Edit, rig: Any, pattern: str) -> str:
    found = bones.names(rig, pattern)
    if not (names := [name for name in found if bones.can_be_selected(rig, name)]):
        raise ToolError(
            f"{quote_all(found)} cannot be selected while hidden or locked. Ask the user to reveal it."
        )
    with access.object_mode(edit, [rig] if rig.mode == "EDIT" else []):
        bones.set_selected(edit, rig, set(rig.data.bones.keys()) - set(names), False)
        bones.set_selected(edit, rig, names, True)
        if not (rig.data.library or rig.data.override_library):
            edit.journal.checkpoint(rig.data, "bones")
            rig.data.bones.active = rig.data.bones[names[0]]
    return f"Selected the bones {quote_all(names)} of {quote(rig.name)}.{_when_seen(rig, 'Pose')}"


def _elements(edit: Edit, obj: Any, wanted: Selection) -> str:
    if obj.data.library:
        raise ToolError(f"The mesh of {quote(obj.name)} is linked from a library file, and has no Edit Mode.")
    with access.object_mode(edit, [obj]), working.opened(edit, obj) as mesh:
        mesh.spares_hidden = True
        selection.show(mesh, chosen := selection.select(mesh, wanted))
        before = [arrays.scalars(getattr(obj.data, name), "select", bool).tolist() for name in _ELEMENTS]
        flags = [[item.select for item in items] for items in (mesh.bm.verts, mesh.bm.edges, mesh.bm.faces)]
        if flags != before:
            edit.journal.on_undo(obj.data, partial(_flag, before))
            _flag(flags, obj.data)
    by = {"vertices": 0, "edges": 1, "faces": 2}[chosen.kind]
    if not any(edit.scene.tool_settings.mesh_select_mode[: by + 1]):
        edit.note(
            f"In the user's select mode, loose {chosen.kind} do not stay selected. Ask them to change it."
        )
    return f"Selected {chosen} of {quote(obj.name)}.{_when_seen(obj, 'Edit')}"


def _flag(flags: list[list[bool]], mesh: Any) -> None:
    if mesh.is_editmode:
        modes.leave_edit_mode(bpy.data.objects)
    for name, values in zip(_ELEMENTS, flags, strict=True):
        if len(items := getattr(mesh, name)) == len(values):
            items.foreach_set("select", values)
    mesh.update()


def _when_seen(obj: Any, mode: str) -> str:
    return f" The user sees that in {mode} Mode." if obj.mode == "OBJECT" else ""
