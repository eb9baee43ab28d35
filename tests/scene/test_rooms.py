"""`room` builds a closed room with real openings, and the survey reads any room."""

import math
import random

import bpy
import numpy as np
import pytest
from mathutils import Vector

from coreai_addon.agent.settings import Settings
from coreai_addon.scene.core.view import SceneView
from coreai_addon.scene.rooms import outline, survey
from coreai_addon.tools import main_thread
from support.rooms import model_room
from support.scenes import near, refused


def read(name):
    return main_thread.run(survey.read(SceneView(bpy.context.scene, Settings()), bpy.data.objects[name]))


def first_hit(start, direction):
    bpy.context.view_layer.update()
    _, point, _, _, obj, _ = bpy.context.scene.ray_cast(bpy.context.view_layer.depsgraph, start, direction)
    return obj and obj.name, point


def test_a_room_has_its_size_inside_and_is_closed(tools):
    tools.world("room", "Room", width=4, depth=3, height=2.5)
    ways = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)]
    reached = [first_hit((0, 0, 0.5), way)[1].dot(Vector(way)) for way in ways]
    assert reached == near(2, 2, 1.5, 1.5, 2.5, 0)
    dice = random.Random(0)
    assert all(first_hit((0, 0, 1), [dice.gauss(0, 1) for _ in range(3)])[0] for _ in range(200))


def test_doors_and_windows_stand_in_holes(tools):
    door, window = {"wall": "back", "offset": 1}, {"wall": "east", "offset": -0.5, "width": 1, "sill": 1.2}
    tools.world("room", "Room", width=4, depth=3, doors=[door], windows=[window])
    rays = ((1, 0, 1), (0, 1, 0)), ((0, -0.5, 1.5), (1, 0, 0))
    assert [first_hit(*ray)[0] for ray in rays] == ["Room Door", "Room Window"]
    tools.world("destroy", "Room Door")
    tools.world("destroy", "Room Window")
    assert [first_hit(*ray)[0] for ray in rays] == [None, None]
    assert first_hit((0, -0.5, 1.1), (1, 0, 0))[0] == "Room Wall Right"
    # The holes alone are read as a door and a window.
    room = read("Room")
    assert [*room.doors[0].center, *room.windows[0].center] == near(1, 1.5, 2, -0.5, within=0.06)


@pytest.mark.parametrize("seed", range(6))
def test_any_outline_is_read_back(tools, seed):
    dice = random.Random(seed)
    count, way = dice.randint(4, 9), dice.choice((1, -1))
    angles = [way * math.tau * (number + dice.uniform(-0.2, 0.2)) / count for number in range(count)]
    corners = [
        [round((r := dice.uniform(3, 5)) * math.cos(a) + 9, 2), round(r * math.sin(a), 2)] for a in angles
    ]
    metre = dice.choice((1, 100))
    bpy.context.scene.unit_settings.scale_length = 1 / metre
    tools.world("room", "Room", outline=corners, height=3, windows=0)
    room = read("Room")
    found = room.to_world(np.array([(*point, 0) for point in room.outline]))[:, :2] / metre
    assert len(found) == count
    assert max(np.hypot(*(found - corner).T).min() for corner in corners) < 0.003
    assert (room.height, room.has_ceiling, len(room.doors)) == (3, True, 1)


@pytest.mark.parametrize("named", ["Ground", "Flat"])
def test_a_room_of_the_users_is_read_from_its_floor_or_its_group(tools, named):
    model_room(tools, turn=30)
    room = read(named)
    assert (room.area, room.height) == near(20, 2.6, within=0.2)
    assert [round(door.width, 1) for door in room.doors] == pytest.approx([1], abs=0.11)
    assert not room.has_ceiling


def test_a_scaled_cube_is_a_room(tools):
    tools.spawn("Box", scaleX=4, scaleY=5, scaleZ=3, z=7, fz=20)
    room = read("Box")
    assert (outline.area(room.outline), room.height, room.matrix[2, 3]) == near(20, 3, 5.5, within=0.01)


def test_a_new_room_keeps_clear_of_another_and_of_the_ground(tools):
    tools.spawn("Ground", "plane", scale=50)
    tools.world("room", "A", windows=0, doors=0)
    tools.world("room", "B", windows=0, doors=0)
    assert first_hit((0, 0, 1), (0, 0, -1))[0] == "A Floor"
    assert bpy.data.objects["B"].location.x > 5.3


@pytest.mark.parametrize(
    ("match", "fields"),
    [
        ("cross", {"outline": [[0, 0], [4, 4], [4, 0], [0, 4]]}),
        ("three corners", {"outline": [[0, 0], [2, 0], [4, 0]]}),
        ("width", {"width": -3}),
        ("does not fit", {"width": 2, "doors": [{"wall": "back", "offset": 0.9}]}),
        ("room is 2 m high", {"height": 2, "doors": [{"height": 2.2}]}),
        ("no wall 7", {"windows": [{"wall": 7}]}),
        ("kinds are", {"kind": "dungeon"}),
    ],
)
def test_an_impossible_room_is_refused(tools, match, fields):
    refused(match, tools.world, "room", "Room", **fields)


def test_a_snapshot_looks_into_a_room(tools):
    tools.world("room", "Room", windows=0)
    tools.spawn("Ball", "sphere", z=0.5, color="#ff0000")
    pixels = np.asarray(tools.snapshot(direction="corner"), int)
    assert (pixels[..., 0] > 2.5 * pixels[..., 1] + 30).sum() > 30
    assert [obj.name for obj in bpy.data.objects if obj.hide_render] == []
