"""Colouring objects."""

from contextlib import suppress

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...lua.sandbox import LuaCall
from ...tools.colors import Color, Rgba, html, parse_color
from ...tools.names import fold, quote
from ..core.edit import Edit
from ..modelling import primitives
from ..objects import helper_objects
from ..shading import materials
from .arguments import Targeted
from .toolset import world_command


class SetColor(Targeted):
    color: Color = Field(alias="stringValue", description="`#rrggbb`, `#rrggbbaa` or an HTML colour name.")


def _is_held_mesh(arguments: SetColor, edit: Edit) -> bool:
    return (obj := edit.held(arguments.name)) is not None and obj.type == "MESH"


def _spawn_in_color(spawn: LuaCall, after: LuaCall) -> bool:
    """Move the colour of `after` into `spawn`, if it is that primitive's set_color.

    Giving a mesh a material makes Blender walk every object. Copying a mesh that has one does not.
    """
    match spawn.name, spawn.arguments, after.name, after.arguments:
        case "coreai_world_spawn", [
            {"prefab": str(shape), "name": name} as fields
        ], "coreai_world_set_color", [target, str(color)]:
            if target == name and shape in primitives.SHAPES and "color" not in map(fold, fields):
                with suppress(ValueError):
                    fields["color"] = parse_color(color)
                    return True
    return False


@world_command.action(
    "set_color",
    group="material",
    works_unlinked=_is_held_mesh,
    merge=_spawn_in_color,
    common=True,
    hint="targetName, stringValue: colour",
    examples={"Paint Pea yellow": {"targetName": "Pea", "stringValue": "yellow"}},
    sample={"targetName": "Chair", "stringValue": "teal"},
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
