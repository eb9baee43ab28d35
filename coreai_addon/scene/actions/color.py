"""Colouring objects."""

from contextlib import suppress

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...lua.sandbox import LuaCall
from ...tools.arguments import Name
from ...tools.colors import Color, Rgba, html, parse_color
from ...tools.names import fold, quote
from ..core.edit import Edit
from ..kit import items
from ..modelling import primitives
from ..shading import presets, recolor, slots
from .arguments import Matched, mention
from .toolset import world_command


class SetColor(Matched):
    color: Color = Field(alias="stringValue", description="`#rrggbb`, `#rrggbbaa` or an HTML colour name.")
    tint: bool = Field(default=False, description="Multiply by the colour, which keeps textures.")
    material: Name | None = Field(default=None, description="Only where it has this material.")
    slot: int | None = Field(default=None, ge=0, description="Only this material slot, from 0.")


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
    hint="targetName, stringValue: colour, tint?",
    examples={"Paint Pea yellow": {"targetName": "Pea", "stringValue": "yellow"}},
    sample={"targetName": "Chair", "stringValue": "teal"},
)
def set_color(arguments: SetColor, edit: Edit) -> Steps[str]:
    """Colour an object, a light, or all the parts under an empty.

    Objects that share its mesh or material keep their look. A tint takes the place of an earlier one.
    """
    found = arguments.found(edit)
    parts, lights = _colorable(edit, found)
    if parts:
        chosen = slots.of(parts, arguments.slot, arguments.material)
        if arguments.slot is None and not (arguments.material or arguments.tint):
            chosen = items.main_slots(edit, chosen)
        yield from (recolor.tint if arguments.tint else recolor.paint)(edit, chosen, arguments.color)
        found = found if len(found) == 1 else list(dict.fromkeys(slot.obj for slot in chosen))
    elif arguments.material or arguments.slot is not None:
        raise ToolError("A light has no materials. Leave out material and slot.")
    _color_lights(edit, lights, arguments.color)
    return f"{'Tinted' if arguments.tint else 'Coloured'} {mention(found)} {html(arguments.color)}."


def color_object(edit: Edit, obj: Object, color: Rgba) -> Steps[None]:
    parts, lights = _colorable(edit, [obj])
    yield from recolor.paint(edit, slots.of(parts), color)
    _color_lights(edit, lights, color)


def _colorable(edit: Edit, objects: list[Object]) -> tuple[list[Object], list[Object]]:
    """The surfaces of the objects, or where they have none, their lights."""
    if parts := presets.surfaces_of(edit, [obj for obj in objects if obj.type != "LIGHT"]):
        return parts, []
    families = ([obj] if obj.type == "LIGHT" else edit.relations.family(obj) for obj in objects)
    if lights := [part for family in families for part in family if part.type == "LIGHT"]:
        return [], lights
    instance = objects[0].instance_collection
    why = (
        f"shows the collection {quote(instance.name)}, whose objects others share"
        if instance
        else "has no surface"
    )
    raise ToolError(f"{quote(objects[0].name)} {why}. Colour a mesh, a curve, a text or a light instead.")


def _color_lights(edit: Edit, lights: list[Object], color: Rgba) -> None:
    for light in lights:
        edit.journal.set(edit.own_data(edit.touch(light)), "color", color.rgb)
