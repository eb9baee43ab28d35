"""Listing materials."""

import bpy
from bpy.types import Material
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.paging import Paged
from ..assets import finding, libraries, sources
from ..assets.finding import Offer
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..shading import description, materials, presets, slots
from .arguments import matching
from .toolset import scene_tool

_WEARERS_SHOWN = 5


class ListMaterials(Paged):
    name: Name | None = Field(
        default=None, alias="targetName", description="Only those of this object, glob or collection."
    )
    pattern: str | None = Field(
        default=None,
        alias="stringValue",
        description="In place of the scene's: a few words, or a glob, to find materials to use.",
    )


@scene_tool.action(
    "list_materials", group="material", reads=True, lua={"list_materials": ("name",)}, sample={}
)
def list_materials(arguments: ListMaterials, edit: Edit) -> Steps[Json]:
    """The scene's materials, with their colours and images, and the objects and slots that hold them.

    With `stringValue`, keys for `set_material`: from the file, the presets and the asset libraries. If the
    user has turned Poly Haven on, its textures and its HDRIs come last, and alone after `polyhaven:`.
    """
    if arguments.pattern:
        if arguments.name:
            raise ToolError("Give either targetName or stringValue.")
        offers = yield from _search(edit, arguments.pattern)
        return (yield from edit.listing("materials", offers, lambda offer: offer.row(edit), arguments))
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


def _search(edit: Edit, given: str) -> Steps[list[Offer]]:
    source, pattern = sources.split(given)
    offers = []
    if source != sources.POLY_HAVEN:
        theirs = [
            each for each in bpy.data.materials if not (materials.is_ours(each) or has_freed_name(each))
        ]
        offers = [finding.marked(each) if each.asset_data else Offer(each.name, "file") for each in theirs]
        offers += [Offer(name, "preset") for name in presets.PRESETS]
        offers += yield from finding.in_libraries(edit, libraries.MATERIALS)
    by_all, by_some = finding.search(pattern, finding.with_own_keys(offers))
    found = [offer for offer in (*by_all, *by_some) if source in (None, offer.source)]
    return found + (yield from finding.online(edit, given, ["textures", "hdris"]))
