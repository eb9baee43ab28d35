"""Sets of lights that suit a subject of any size."""

import math
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Collection, Object
from mathutils import Vector

from ...agent.steps import Steps
from ...tools.colors import Rgba, parse_color
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import transforms
from ..shading import world as sky
from ..spatial import framing

TAG = "coreai_rig"


@dataclass(frozen=True)
class Lamp:
    name: str
    color: str
    # The light that reaches the subject, in watts on a square metre.
    strength: float
    # Degrees round the subject from the viewer, anticlockwise seen from above, and degrees up.
    around: float
    up: float
    # A soft box's width, in radii of the subject. Without one, it is a sun.
    width: float | None = None


RIGS = {
    "studio": (
        Lamp("Key Light", "#fff6ec", 4, -50, 38, width=3.5),
        Lamp("Fill Light", "#eef4ff", 0.7, 60, 18, width=4),
        Lamp("Rim Light", "#ffffff", 2.4, 140, 45, width=2.5),
    ),
    "daylight": (Lamp("Sun Light", "#fff3e0", 4.5, -55, 42),),
    "sunset": (Lamp("Sun Light", "#ffbd80", 6.5, -70, 13),),
    "night": (Lamp("Moon Light", "#a9c2ff", 0.6, -60, 35),),
}
_DISTANCE = 4.5


@dataclass(frozen=True)
class Aim:
    """What a call changes of a rig. `angle` is where the main light stands: degrees from the front."""

    strength: float = 1
    angle: float | None = None
    elevation: float | None = None


def direction(view: SceneView, rig: str, lamp: Lamp, aim: Aim) -> Vector:
    """Towards the lamp. The whole rig turns with its main light, and else with the camera."""
    main = RIGS[rig][0]
    around = math.radians(lamp.around + (_viewer(view) if aim.angle is None else aim.angle - main.around))
    up = math.radians(aim.elevation if lamp is main and aim.elevation is not None else lamp.up)
    return Vector((math.sin(around) * math.cos(up), -math.cos(around) * math.cos(up), math.sin(up)))


def set_up(
    edit: Edit, rig: str, subject: list[Object], aim: Aim, into: Collection, painted: sky.Sky | None = None
) -> Steps[list[Object]]:
    """`painted` takes the place of the rig's own sky."""
    centre, radius = yield from _extent(edit, subject)
    yield None
    if rig in sky.SKIES:
        sky.paint(edit, painted or sky.SKIES[rig], direction(edit, rig, RIGS[rig][0], aim), aim.strength)
    else:
        sky.fill(edit, Rgba(0.22, 0.22, 0.23), aim.strength)
    yield None
    made = []
    for lamp in RIGS[rig]:
        towards = direction(edit, rig, lamp, aim)
        obj = edit.new_object(_free_name(lamp.name), _light(edit, lamp, radius, aim.strength), into)
        obj[TAG] = rig
        obj.location = centre + towards * radius * (_DISTANCE if lamp.width else 1.5)
        obj.rotation_euler = towards.to_track_quat("Z", "Y").to_euler()
        made.append(obj)
    return made


def _light(edit: Edit, lamp: Lamp, radius: float, strength: float) -> Any:
    light: Any = bpy.data.lights.new(lamp.name, "AREA" if lamp.width else "SUN")
    light.color = parse_color(lamp.color).rgb
    light.energy = lamp.strength * strength
    if lamp.width:
        light.size = lamp.width * radius
        light.energy *= math.pi * (_DISTANCE * radius) ** 2
    else:
        light.angle = math.radians(1.5)
    return light


def _extent(view: SceneView, subject: list[Object]) -> Steps[tuple[Vector, float]]:
    """The centre and the radius of the subject, or with none of the scene without its ground."""
    points = framing.with_room((yield from framing.points_of(view, subject)), view.space.metre)
    low, high = Vector(points.min(axis=0).tolist()), Vector(points.max(axis=0).tolist())
    return (low + high) / 2, (high - low).length / 2


def _viewer(view: SceneView) -> float:
    """Degrees from the front at which the camera stands."""
    if view.scene.camera is None:
        return 0
    back = transforms.world_matrix(view, view.scene.camera).col[2]
    return math.degrees(math.atan2(back.x, -back.y)) if back.xy.length > 1e-4 else 0


def _free_name(name: str) -> str:
    numbered = (name if number == 1 else f"{name} {number}" for number in range(1, len(bpy.data.objects) + 2))
    return next(candidate for candidate in numbered if candidate not in bpy.data.objects)
