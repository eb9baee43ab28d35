"""Whole rooms from one sentence, graded by the measures of room_measures.py."""

from collections import Counter

import numpy as np

from .. import room_measures
from ..measures import Scene, Thing, is_well_lit, near
from ..task import Category, Verdicts

category = Category("rooms", since=2, whole=True)
_PRESENTED = 'world.frame("Room"); world.set_lighting("daylight")'


def _furnished(kind: str, width: float, depth: float) -> str:
    return f'world.room("Room", {width}, {depth}); world.furnish("Room", "{kind}", {{detail = "low"}}); '


def _is_sound(found: room_measures.RoomMeasures, things: int) -> Verdicts:
    yield f"It holds {things} things or more", len(found.things) >= things
    yield "None collides", not found.colliding
    yield "None is out of bounds", not found.out_of_bounds
    yield "All are supported", not found.unsupported
    yield "There is a door, and it is clear", found.doors and not found.blocking_doors
    yield "All of the free floor can be reached", found.navigability >= 0.99


def _sizes(scene: Scene, found: room_measures.RoomMeasures) -> list[tuple[float, float, float]]:
    """Of each thing: its shorter side, its longer side and its height."""
    sizes = (scene[name].size.round(2).tolist() for name in found.things)
    return [(min(x, y), max(x, y), z) for x, y, z in sizes]


def _is_shown_from_inside(scene: Scene, found: room_measures.RoomMeasures) -> Verdicts:
    camera, things = scene.camera(), [scene[name] for name in found.things]
    everything = Thing([piece for thing in things for piece in thing.pieces], "furniture")
    slack = (0.6, 0.6, 0)
    inside = (everything.low - slack < camera.position) & (camera.position < everything.high + slack)
    yield "The camera is in the room", inside.all()
    seen = camera.project(np.array([thing.center for thing in things]))
    yield "It sees a third of the things", ((seen > 0) & (seen < (1, 1, 99))).all(axis=1).mean() >= 1 / 3
    yield "The render is well lit", is_well_lit(scene)


@category.task(
    "I'd like a cosy bedroom, fully furnished, lit, and seen from inside.",
    setup="",
    reference=_furnished("bedroom", 4.6, 4) + _PRESENTED,
    wrong='world.room("Room", 4.6, 4); world.spawn{prefab = "bed", name = "Bed", detail = "low"}',
    rendered=True,
)
def bedroom(scene: Scene) -> Verdicts:
    found = room_measures.measure(scene.after[1].pieces)
    yield from _is_sound(found, 20)
    beds = [size for size in _sizes(scene, found) if size[0] > 0.85 and 1.9 <= size[1] < 2.5]
    yield "One is the size of a bed", any(0.35 < height < 1.6 for _, _, height in beds)
    yield from _is_shown_from_inside(scene, found)


@category.task(
    "Set up a classroom of 7 by 6 metres with rows of desks.",
    setup="",
    reference=_furnished("classroom", 7, 6),
    wrong='world.room("Room", 7, 6); for i = 1, 8 do desk("Desk" .. i, i * 0.6 - 3, 0) end',
)
def classroom(scene: Scene) -> Verdicts:
    found = room_measures.measure(scene.after[1].pieces)
    yield "Its floor is 42 square metres", near(found.floor_area, 42, 2.5)
    yield from _is_sound(found, 25)
    desks = Counter(size for size in _sizes(scene, found) if size[1] > 0.55 and 0.6 < size[2] < 0.8)
    yield "It has six like desks or more", max(desks.values(), default=0) >= 6


@category.task(
    "Furnish this space as a living room. The piano stays where it is.",
    setup='world.room("Space", 6, 5); '
    'world.spawn{prefab = "piano", name = "Upright", y = 2.1, detail = "low"}',
    reference='world.furnish("Space", "living_room", {detail = "low"})',
    wrong='world.spawn{prefab = "sofa", name = "Sofa", y = 1.9, detail = "low"}',
    changes=("Space",),
)
def around_the_piano(scene: Scene) -> Verdicts:
    found = room_measures.measure(scene.after[1].pieces, "Space")
    yield "The room keeps its size", near(scene["Space"].size, scene.was("Space").size)
    yield from _is_sound(found, 20)
    seats = (
        long > 1.5 and 0.7 < short < 1.2 and 0.6 < high < 1.1 for short, long, high in _sizes(scene, found)
    )
    yield "One is the size of a sofa", any(seats)
