"""Importing and exporting."""

from functools import partial

from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ...tools import folders
from ...tools.arguments import Name
from ..core.edit import Edit
from ..io import exporting, importing, staging
from ..objects import bounds
from . import new_object
from .arguments import Targets
from .toolset import world_command


class Import(new_object.Placed):
    file: Name = Field(description="A glTF, OBJ, FBX, STL or USD file in an allowed folder.")
    name: Name | None = Field(default=None, alias="targetName", description="Without it, the file's name.")


@world_command.action("import", group="files", makes=True, returns=True, sample={"file": "crate.obj"})
def import_file(arguments: Import, edit: Edit) -> JsonObject:
    """Bring a model into the scene, under one new empty. Gives its name and its size in metres."""
    path = folders.readable(arguments.file, edit.settings.allowed_folders, importing.FORMATS)
    parent = new_object.parent(edit, arguments)
    root = edit.new_object(arguments.name or path.stem, None, new_object.destination(edit, arguments))
    root.empty_display_size = edit.space.metre / 2
    objects = importing.read(edit, path, root)
    new_object.place(edit, root, arguments, parent)
    edit.view_layer.update()
    box = bounds.box(objects)
    return {"name": root.name, "objects": len(objects), "size": box and edit.space.point_out(box.size)}


class Export(Targets, staging.Written):
    pass


@world_command.action(
    "export", group="files", measures=True, returns=True, sample={"targetName": "Chair", "file": "chair.glb"}
)
def export_file(arguments: Export, edit: Edit) -> Steps[JsonObject]:
    """Write the visible objects as .glb, .gltf, .obj, .fbx, .stl, .usd, .usda, .usdc or .usdz.

    With no targets, all of them. Modifiers are applied, and procedural materials become their plain colour.
    """
    named = arguments.found(edit)
    edit.view_layer.update()
    candidates = [obj for root in named for obj in edit.relations.family(root)] or edit.view_layer.objects
    objects = [
        obj
        for obj in dict.fromkeys(candidates)
        if not obj.hide_render and obj.visible_get(view_layer=edit.view_layer)
    ]
    if not objects:
        raise ToolError("There is nothing visible to export. Make something, or show it with set_active.")
    files = yield from staging.send(
        edit, arguments, exporting.FORMATS, partial(exporting.write, edit, objects)
    )
    return {"files": [str(path) for path in files], "objects": len(objects)}
