"""Single lights, aimed at things."""

import math
from typing import Any, Literal

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Name
from ...tools.colors import Color
from ...tools.names import quote
from ..components.light import LIGHT
from ..core.edit import Edit
from ..core.names_in_use import next_free
from ..spatial import framing
from .adjust import names
from .arguments import Targets
from .build import Length
from .toolset import world_command

_SIDES = {
    "above": (0, 0, 1),
    "above_left": (-0.6, -0.4, 0.8),
    "above_right": (0.6, -0.4, 0.8),
    "front": (0, -1, 0.3),
    "left": (-1, 0, 0.3),
    "right": (1, 0, 0.3),
    "behind": (0, 1, 0.5),
}
# In metres: where a light of intensity 1 shows white as white.
_FULL_AT = 1.6


class AddLight(Arguments):
    type: Literal["point", "spot", "area", "sun"] = "point"
    name: Name | None = Field(default=None, alias="targetName", description="Default: after its type.")
    reference: Name | None = Field(default=None, description="What it shines on. Default: the whole scene.")
    side: Literal["above", "above_left", "above_right", "front", "left", "right", "behind"] | None = Field(
        default=None,
        description="Where it is, as in the front view. Default: above, or for an aimed one above_left.",
    )
    distance: Length | None = Field(default=None, description="Metres from the reference's box.")
    color: Color | None = None
    strength: float = Field(default=1, ge=0, le=1000, description="1 lights the reference well from there.")


@world_command.action(
    "add_light",
    group="shot",
    makes=True,
    hint="type, reference?, side?, color?",
    lua={"add_light": ("type", "reference")},
    sample={"type": "spot", "reference": "Chair"},
)
def add_light(arguments: AddLight, edit: Edit) -> Steps[str]:
    """Add a light that is aimed at an object, with the power and the cone that suit its distance."""
    subject, metre = (
        [edit.find(arguments.reference, "reference")] if arguments.reference else [],
        edit.space.metre,
    )
    points = framing.with_room((yield from framing.points_of(edit, subject)), metre)
    middle, half = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0) / 2
    side = arguments.side or ("above" if arguments.type == "point" else "above_left")
    way = np.array(_SIDES[side]) / math.hypot(*_SIDES[side])
    radius = float(np.linalg.norm(half))
    gap = arguments.distance * metre if arguments.distance else max(1.5 * radius, metre)
    reach = float((half / np.maximum(np.abs(way), 1e-9))[way != 0].min()) + gap
    name = arguments.name or f"{arguments.type.title()} Light"
    if not arguments.name and name in bpy.data.objects:
        name = next_free(edit, name)
    obj = edit.new_object(name, bpy.data.lights.new(name, "POINT"))
    obj.location = (middle + way * reach).tolist()
    obj.rotation_euler = Vector(way.tolist()).to_track_quat("Z", "Y").to_euler()
    falloff = 1 if arguments.type == "sun" else (gap / metre / _FULL_AT) ** 2
    values = {"type": arguments.type, "intensity": arguments.strength * falloff}
    if arguments.type == "spot":
        values["spotAngle"] = min(max(2.2 * math.degrees(math.atan2(radius, reach)), 5), 170)
    elif arguments.type != "sun":
        values["size"] = 2 * radius / metre if arguments.type == "area" else 0.1
    yield from LIGHT.apply(
        edit, obj, LIGHT.parse(values) | ({"color": arguments.color} if arguments.color else {})
    )
    return f"Added {quote(name)}, which shines on {quote(arguments.reference or edit.scene.name)}."


class ScaleLight(Targets):
    factor: float = Field(ge=0, le=1e6, description="0.5 halves the power.")


@world_command.action(
    "scale_light",
    group="shot",
    hint="targetNames, factor",
    lua={"scale_light": ("names", "factor")},
    sample={"factor": 2},
)
def scale_light(arguments: ScaleLight, edit: Edit) -> Steps[str]:
    """Make lights, or the lights under objects, brighter or dimmer. With no targets, every light."""
    objects = arguments.found(edit) or [obj for obj in edit.scene.objects if obj.type == "LIGHT"]
    if not (lights := list(dict.fromkeys(light for obj in objects for light in lights_of(edit, obj)))):
        raise ToolError(f"There is no light in {names(objects) or 'the scene'}. add_light makes one.")
    for light in lights:
        yield from LIGHT.apply(
            edit, edit.touch(light), {"intensity": intensity(edit, light) * arguments.factor}
        )
    return f"Gave {names(lights)} {arguments.factor:g} times the power."


def lights_of(edit: Edit, obj: Object) -> list[Object]:
    return [part for part in edit.relations.family(obj) if part.type == "LIGHT"]


def intensity(edit: Edit, light: Object) -> Any:
    return LIGHT.named("intensity").get(edit, light)
