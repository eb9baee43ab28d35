"""Colouring objects."""

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.colors import Color, Rgba, html
from ...tools.names import quote
from ..core.edit import Edit
from ..objects import helper_objects
from ..shading import materials
from .arguments import Targeted
from .toolset import world_command


class SetColor(Targeted):
    color: Color = Field(alias="stringValue", description="`#rrggbb`, `#rrggbbaa` or an HTML colour name.")


@world_command.action(
    "set_color",
    common=True,
    hint="targetName, stringValue: colour",
    examples={"Paint Pea yellow": {"targetName": "Pea", "stringValue": "yellow"}},
)
def set_color(arguments: SetColor, edit: Edit) -> Steps[str]:
    """Colour an object, a light, or all the parts under an empty.

    Objects that share its mesh or material keep their look.
    """
    yield from color_object(edit, edit.target(arguments.name), arguments.color)
    return f"Coloured {quote(arguments.name)} {html(arguments.color)}."


def color_object(edit: Edit, obj: Object, color: Rgba) -> Steps[None]:
    if materials.takes_material(obj):
        materials.paint(edit, obj, color)
        return
    family = [obj] if obj.type == "LIGHT" else edit.relations.family(obj)
    solids = [part for part in family if materials.takes_material(part)]
    parts = [part for part in solids if not helper_objects.is_helper(part)] or solids
    lights = [] if parts else [part for part in family if part.type == "LIGHT"]
    if not parts and not lights:
        instance = obj.instance_collection
        why = (
            f"shows the collection {quote(instance.name)}, whose objects others share"
            if instance
            else "has no surface"
        )
        raise ToolError(f"{quote(obj.name)} {why}. Colour a mesh, a curve, a text or a light instead.")
    for part in parts:
        materials.paint(edit, edit.touch(part), color)
        yield None
    for light in lights:
        edit.journal.set(edit.own_data(edit.touch(light)), "color", color.rgb)
