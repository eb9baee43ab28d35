"""Exporting."""

from functools import partial

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ..core.edit import Edit
from ..io import exporting, staging
from .arguments import Targets
from .toolset import world_command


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
