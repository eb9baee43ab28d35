"""Listing materials."""

from bpy.types import Material
from pydantic import Field

from ...agent.jsondata import Json
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.paging import Paged
from ..core.edit import Edit
from ..shading import description, materials, slots
from .arguments import matching
from .toolset import scene_tool

_WEARERS_SHOWN = 5


class ListMaterials(Paged):
    name: Name | None = Field(
        default=None, alias="targetName", description="Only those of this object, glob or collection."
    )


@scene_tool.action(
    "list_materials", group="material", reads=True, lua={"list_materials": ("name",)}, sample={}
)
def list_materials(arguments: ListMaterials, edit: Edit) -> Steps[Json]:
    """The scene's materials, with their colours and images, and the objects and slots that hold them."""
    if arguments.name:
        objects = [part for obj in matching(edit, arguments.name) for part in edit.relations.family(obj)]
    else:
        objects = edit.scene.objects[:]
    worn = slots.by_material(
        slots.of([obj for obj in dict.fromkeys(objects) if materials.takes_material(obj)])
    )

    def row(material: Material) -> Json:
        wearers = list(dict.fromkeys(slot.obj for slot in worn[material]))
        shown = worn[material] if edit.in_script else worn[material][:_WEARERS_SHOWN]
        return description.describe(material, wearers) | {
            "objects": len(wearers),
            "slots": [{"object": slot.obj.name, "slot": slot.number} for slot in shown],
        }

    found = sorted((material for material in worn if material), key=lambda material: material.name)
    return (yield from edit.listing("materials", found, row, arguments))
