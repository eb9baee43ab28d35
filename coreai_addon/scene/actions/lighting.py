"""Lighting rigs and skies."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Coordinate, Name
from ...tools.colors import Color
from ...tools.names import quote_all
from ..assets import poly_haven
from ..core.edit import Edit
from ..interiors import lamps
from ..interiors import lighting as interior
from ..objects import collections
from ..objects.delete import delete
from ..outdoors import stored
from ..outdoors.building import light_houses
from ..render import lighting
from ..shading import world as sky
from . import surroundings
from .toolset import world_command

# Plants take much light. Over a terrain, these multiply the sun, the sky, and a landscape's own lamps.
_OUTDOORS = {"daylight": (1.1, 1.3, 0.2), "sunset": (1.1, 1.2, 1.5), "night": (2, 1.8, 3)}
_OTHER_NAMES = {"day": "daylight", "evening": "sunset"}


class SetLighting(Arguments):
    rig: Literal["studio", "daylight", "sunset", "night", "day", "evening"] = Field(
        description="`day` is `daylight`, and `evening` is `sunset`."
    )
    name: Name | None = Field(
        default=None, alias="targetName", description="The subject. Without it, the whole scene."
    )
    strength: float = Field(default=1, ge=0, le=100, description="Multiplies the rig's light.")
    angle: Coordinate | None = Field(
        default=None,
        description="Where the main light stands, in degrees from the front: 90 is right (+x), 180 behind. "
        "Without it, to the left of the camera.",
    )
    elevation: float | None = Field(default=None, ge=0, le=90, description="The main light's, in degrees.")
    inside: bool = Field(
        default=False, description="Light the user's own room, which the camera is in, as an interior."
    )


@world_command.action(
    "set_lighting",
    group="shot",
    measures=True,
    hint="rig: studio|daylight|sunset|night",
    sample={"rig": "studio"},
)
def set_lighting(arguments: SetLighting, edit: Edit) -> Steps[str]:
    """Light the scene with lamps and a sky, sized to the subject. It replaces an earlier rig.

    Call it once the subject and the camera are in place. Other lights stay as they are. Blender's default
    colour management gets a look with more contrast. A room is lit by its windows and its lamps.
    """
    lights: list[Any] = [obj for obj in edit.scene.objects if obj.type == "LIGHT"]
    others = [
        obj.name for obj in lights if not (obj.get(lighting.TAG) or obj.hide_render or lamps.is_the_kits(obj))
    ]
    earlier = [obj for light in lights if light.get(lighting.TAG) for obj in edit.relations.family(light)]
    yield from edit.approve("Replace", earlier)
    yield from delete(edit, earlier)
    subject = [edit.find(arguments.name)] if arguments.name else []
    aim = lighting.Aim(arguments.strength, arguments.angle, arguments.elevation)
    rig, into = _OTHER_NAMES.get(arguments.rig, arguments.rig), collections.find_or_make(edit, "Lighting")
    lamps.restore(edit, [light for light in lights if light not in earlier])
    any_room = arguments.inside or arguments.rig in _OTHER_NAMES
    if rig in interior.MOODS and (rooms := (yield from surroundings.rooms_to_light(edit, subject, any_room))):
        made = yield from interior.set_up(edit, rig, rooms, aim, into)
    elif rig in _OUTDOORS and (terrains := stored.terrains(edit)):
        sun, skylight, own = _OUTDOORS[rig]
        painted = replace(sky.SKIES[rig], strength=sky.SKIES[rig].strength * skylight / sun)
        made = yield from lighting.set_up(
            edit, rig, subject, replace(aim, strength=aim.strength * sun), into, painted
        )
        for light in (
            part for root in terrains for part in edit.relations.family(root) if part.type == "LIGHT"
        ):
            if lamps.is_the_kits(light):
                lamps.dim(edit, light, own)
    else:
        made = yield from lighting.set_up(edit, rig, subject, aim, into)
    yield from light_houses(edit, rig in ("sunset", "night"))
    view: Any = edit.scene.view_settings
    if (view.view_transform, view.look) == ("AgX", "None"):
        # Blender's default is flat, as it is meant to be graded.
        edit.journal.set(view, "look", "AgX - Medium High Contrast")
    if others:
        edit.note(f"These lights shine too: {quote_all(others, 4)}.")
    return f"Lit the scene with {quote_all([obj.name for obj in made])}."


class SetSky(Arguments):
    color: Color | None = Field(
        default=None, description="One colour all round. With image, all that the camera sees of it."
    )
    image: Name | None = Field(
        default=None,
        description=f"An HDRI in an allowed folder, or one of Blender's: {', '.join(sky.BUNDLED)}.",
    )
    sky: Literal["daylight", "sunset", "night"] | None = Field(default=None, description="A sky with clouds.")
    strength: float = Field(default=1, ge=0, le=100, description="Multiplies its light.")
    angle: Coordinate | None = Field(default=None, description="Turns it about the vertical, in degrees.")


@world_command.action("set_sky", group="shot", hint="color|image|sky", sample={"color": "navy"})
def set_sky(arguments: SetSky, edit: Edit) -> Steps[str]:
    """Set the background, which also lights the scene. Lamps stay as they are."""
    if arguments.model_fields_set == {"strength"}:
        sky.dim(edit, arguments.strength)
        return f"The sky gives {arguments.strength:g} times the light that it did."
    if (arguments.color is None and arguments.image is None) == (arguments.sky is None):
        raise ToolError("Give exactly one of color, image and sky, or a color to hide an image behind.")
    if arguments.image is not None:
        with (yield from poly_haven.panorama(edit, arguments.image)) as file:
            sky.wrap(edit, file, arguments.strength, arguments.angle or 0, arguments.color)
    elif arguments.color is not None:
        sky.fill(edit, arguments.color, arguments.strength)
    elif arguments.sky is not None:
        sun = lighting.direction(
            edit, arguments.sky, lighting.RIGS[arguments.sky][0], lighting.Aim(angle=arguments.angle)
        )
        sky.paint(edit, sky.SKIES[arguments.sky], sun, arguments.strength)
    return "Set the sky."
