"""Light for a room by day, in the evening and at night.

A closed room is as bright as the light that enters it, over the area that absorbs it. The lamps are sized
by that, so that the picture is right at an exposure of 0.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ...agent.steps import Steps
from ...tools.colors import parse_color
from ..core.edit import Edit
from ..core.names_in_use import unused
from ..objects import transforms
from ..render import lighting
from ..rooms.room import Opening, Room
from ..shading import world as sky
from ..spatial.shapes import phasor
from . import finding, lamps


@dataclass(frozen=True)
class Mood:
    # The mean light on the room's surfaces, in watts on a square metre.
    level: float
    # The shares of that which come from the windows and from its lamps. The rest is a soft fill.
    windows: float
    lamps: float
    window_color: str
    fill_color: str
    # Multiply the outdoor rig's sun and sky, as an eye that is used to the room sees them.
    sun: float
    sky: float
    elevation: float


MOODS = {
    "daylight": Mood(2.7, 0.6, 0.05, "#e0ecff", "#eaf1ff", 3.2, 2.2, 30),
    "sunset": Mood(1.6, 0.25, 0.45, "#b4c8ff", "#dfe9ff", 1.6, 0.8, 11),
    "night": Mood(1.1, 0.1, 0.62, "#7f9cff", "#b4ccff", 0.5, 0.6, 35),
}
# The sun stands this many degrees to one side of a window.
_SLANT = 32
_MOST_FILLS = 4


def set_up(
    edit: Edit, rig: str, rooms: list[Room], aim: lighting.Aim, into: Collection
) -> Steps[list[Object]]:
    """The sun suits the first room."""
    mood = MOODS[rig]
    angle = _sun_angle(edit, rooms[0]) if aim.angle is None else aim.angle
    sun = lighting.Aim(
        aim.strength * mood.sun, angle, mood.elevation if aim.elevation is None else aim.elevation
    )
    outside = replace(sky.SKIES[rig], strength=sky.SKIES[rig].strength * mood.sky / mood.sun)
    if rig == "daylight":
        outside = replace(outside, ground="#a9b894")
    made = yield from lighting.set_up(edit, rig, [edit.find(rooms[0].name)], sun, into, outside)
    lights = [
        obj for obj in edit.scene.objects if obj.type == "LIGHT" and not obj.hide_render and obj not in made
    ]
    for room in rooms:
        yield None
        own = [
            obj
            for obj in lights
            if finding.holds(room, np.array(transforms.world_matrix(edit, obj).translation))
        ]
        made += _light(edit, room, mood, aim.strength, own, into)
    for obj in made:
        obj[lighting.TAG] = rig
    return made


def _light(
    edit: Edit, room: Room, mood: Mood, strength: float, present: list[Any], into: Collection
) -> list[Object]:
    area = 2 * room.area + sum(wall.length for wall in room.walls) * room.height
    needed = mood.level * strength * area * (1 - _reflectance(edit, room)) * edit.space.metre**2
    kits = [light for light in present if lamps.is_the_kits(light)]
    needed = max(needed - sum(_flux(light) for light in present if light not in kits), needed / 4)
    full = sum(map(_flux, kits))
    factor = min(needed * mood.lamps / full, 2) if full else 1
    for light in kits:
        lamps.dim(edit, light, factor)
    glazed = sum(map(_area, room.windows))
    # A small window cannot light a large room without glaring.
    from_windows = needed * mood.windows * min(1, glazed / room.area * 10)
    made = []
    for window in room.windows:
        middle = (*window.wall.point(window.at, 0.05), (window.bottom + window.top) / 2)
        size = window.width * 0.8, (window.top - window.bottom) * 0.85
        power = from_windows * _area(window) / glazed
        made.append(
            _panel(
                edit,
                room,
                "Window Light",
                middle,
                (*window.wall.inward, 0),
                size,
                power,
                mood.window_color,
                into,
            )
        )
    cells, size = _ceiling_cells(room)
    # With no lamps of its own, the fill stands for them.
    color = mood.fill_color if full or mood.lamps < 0.3 else "#ffdcb4"
    for x, y in cells:
        power = (needed - from_windows - full * factor) / len(cells)
        made.append(
            _panel(edit, room, "Fill Light", (x, y, room.height - 0.02), (0, 0, -1), size, power, color, into)
        )
    return made


def _panel(
    edit: Edit,
    room: Room,
    name: str,
    middle: Any,
    way: Any,
    size: tuple[float, float],
    power: float,
    color: str,
    into: Collection,
) -> Object:
    light: Any = bpy.data.lights.new(name, "AREA")
    light.shape, light.color, light.energy = "RECTANGLE", parse_color(color).rgb, power
    light.size, light.size_y = (side * edit.space.metre for side in size)
    obj = edit.new_object(unused(edit, name), light, into)
    obj.location = room.to_world(np.array(middle)).tolist()
    turn = Vector(way).to_track_quat("-Z", "Y")
    obj.rotation_euler = (Matrix(room.matrix.tolist()).to_quaternion() @ turn).to_euler()
    # It is no part of the room, so neither glass nor a mirror shows it.
    obj.visible_camera = obj.visible_transmission = obj.visible_glossy = False
    return obj


def _ceiling_cells(room: Room) -> tuple[list[tuple[float, float]], tuple[float, float]]:
    """The middles of panels that are spread under the ceiling, and their size."""
    sides = np.subtract(room.high, room.low)
    is_square = room.area > sides.prod() * 0.95
    counts = np.clip(np.round(sides / (5 if is_square else 2)), 1, _MOST_FILLS).astype(int)
    x, y = (
        low + (np.arange(count) + 0.5) * side / count
        for low, side, count in zip(room.low, sides, counts, strict=True)
    )
    cells = [(a, b) for a in x.tolist() for b in y.tolist() if room.contains(a, b)]
    cells = cells or [room.walls[0].point(room.walls[0].length / 2, 0.4)]
    clear = min(wall.distance(cell) for wall in room.walls for cell in cells)
    width, depth = np.minimum(sides / counts * 0.6, max(1.6 * clear, 0.2)).tolist()
    return cells, (width, depth)


def _area(window: Opening) -> float:
    return window.width * (window.top - window.bottom)


def _flux(light: Any) -> float:
    """What it gives at full power. A spot is a point light with most of it masked, and a shade takes some."""
    if light.data.type == "SUN":
        return 0
    share = (1 - math.cos(light.data.spot_size / 2)) / 2 if light.data.type == "SPOT" else 1
    return lamps.full_power(light) * share * (0.7 if lamps.is_the_kits(light) else 1)


def _reflectance(edit: Edit, room: Room) -> float:
    """Of its floor, walls and ceiling, less something for furniture and windows."""
    total = reflected = 0.0
    for obj in map(edit.find, room.shell):
        side, longer = sorted(obj.dimensions.to_tuple())[1:]
        color = obj.active_material.diffuse_color if obj.active_material else (0.8, 0.8, 0.8)
        total += side * longer
        reflected += side * longer * float(np.dot(color[:3], (0.21, 0.72, 0.07)))
    return float(np.clip(0.88 * reflected / total, 0.3, 0.8)) if total else 0.5


def _sun_angle(edit: Edit, room: Room) -> float | None:
    """Degrees from the front. Through a large window, and towards what the camera looks at."""
    camera = edit.scene.camera
    looking = (
        -np.array(transforms.world_matrix(edit, camera).to_3x3())[:, 2] if camera else np.array((0, 1, 0))
    )
    ahead = complex(*(looking @ room.matrix[:3, :2]))
    middle = (
        complex(*np.add(room.low, room.high) / 2) + ahead / max(abs(ahead), 1e-9) * math.sqrt(room.area) / 6
    )
    choices = [
        (_area(window) / (1 + abs(complex(*window.center) + way * 2.2 - middle)), way)
        for window in room.windows
        for way in complex(*window.wall.inward) * phasor(np.radians((_SLANT, -_SLANT)))
    ]
    if not choices:
        return None
    way = max(choices, key=lambda each: each[0])[1]
    x, y, _ = room.matrix[:3, :2] @ (-way.real, -way.imag)
    return math.degrees(math.atan2(x, -y))
