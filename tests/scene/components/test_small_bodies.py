"""Things of a hand's size tip and roll as they should, and a push may act on any point."""

import math

import bpy
import pytest

from support import rigs, trials
from support.components import components, give
from support.oracle import state
from support.scenes import near, refused, reopen

DOMINO = {"z": 0.024, "scaleX": 0.0075, "scaleY": 0.024, "scaleZ": 0.048}


def simulated(tools, seconds):
    return {row["name"]: row for row in tools.examine("simulate", seconds=seconds)["bodies"]}


@pytest.mark.parametrize("were_solid", [False, True])
def test_a_row_of_real_dominoes_falls_from_one_push(tools, scene, were_solid):
    tools.spawn("Floor", "plane")
    tools.spawn("Domino aside", y=0.2, **DOMINO)
    for number in range(6):
        tools.spawn(f"Domino {number}", x=0.028 * number, **DOMINO)
    if were_solid:
        tools.world("add_physics", "Domino 0")
        rigs.taken_back(tools, "add_physics", "Domino*")
    tools.world("add_physics", "Domino*")
    tools.world("apply_force", "Domino 0", fx=0.12, at={"z": 0.045})
    *row, aside = simulated(tools, 1).values()
    assert min(each["tilt"] for each in row) > 65
    assert (row[-1]["z"], row[-1]["tilt"]) == (pytest.approx(0.004, abs=0.002), pytest.approx(90, abs=2))
    assert (aside["tilt"], aside["restsFromFrame"]) == (0, 1)
    assert scene.objects["Domino 3"].scale[:] == near(0.0075, 0.024, 0.048)


def test_a_small_ball_rolls_as_soon_as_a_large_one(tools):
    """A ball that starts by sliding keeps 5/7 of its speed."""
    tools.spawn("Floor", z=-0.5, scaleX=20, scaleY=20)
    tools.spawn("Marble", "sphere", z=0.025, scale=0.05)
    tools.world("add_physics", "Marble")
    tools.world("set_velocity", "Marble", fx=1)
    assert simulated(tools, 0.5)["Marble"]["velocity"][0] == pytest.approx(5 / 7, abs=0.05)


def test_a_small_mesh_with_a_body_of_its_own_is_told_of_until_its_scale_is_applied(tools):
    tools.spawn("Domino", **DOMINO)
    assert "too slowly" in give(tools, "Domino", "rigidbody")
    assert "apply_transform" in tools.examine("simulate", seconds=0.1)["notes"][0]
    tools.world("apply_transform", "Domino", channels="scale")
    assert "notes" not in tools.examine("simulate", seconds=0.1)


def test_the_users_own_world_keeps_its_steps_and_the_result_says_how_many_it_needs(tools, scene):
    bpy.ops.rigidbody.world_add()
    tools.spawn("Domino", **DOMINO)
    assert "substeps_per_frame to 34" in tools.world("add_physics", "Domino")
    assert scene.rigidbody_world.substeps_per_frame == 10


@pytest.mark.parametrize("frame", [1, 3])
def test_a_push_off_the_centre_spins_a_body_by_its_lever(tools, tmp_path, frame):
    """A cube of 1 m and 1 kg has an inertia of 1/6."""
    tools.spawn("Cube", x=3, z=5)
    tools.world("add_physics", "Cube", gravity=False)
    rigs.taken_back(tools, "apply_force", "Cube", fx=0.2, at={"z": 5.5})
    tools.world("apply_force", "Cube", fx=0.2, at={"z": 5.5}, frame=frame)
    tools.world("apply_force", "Cube", fy=0.1, frame=frame)
    tools.world("change", "Cube", z=9)
    for _ in range(2):
        cube = simulated(tools, 0.25)["Cube"]
        assert cube["velocity"] == near(0.2, 0.1, 0, within=0.011)
        assert cube["degreesPerSecond"] == pytest.approx(math.degrees(0.2 * 0.5 * 6), abs=2)
        assert cube["rotation"][1] == pytest.approx(cube["tilt"], abs=1)
        reopen(tmp_path)


def test_a_point_that_is_not_on_the_body_is_refused_with_the_nearest_that_is(tools):
    tools.spawn("Cube", x=3, z=5)
    refused(r"\[2.5, 0, 4.5\]", tools.world, "apply_force", "Cube", fx=1, at=[0, 0, 0.5])


def test_a_collider_that_moves_to_a_stand_in_comes_back_wherever_the_call_is_stopped(tools):
    tools.spawn("Domino", **DOMINO)
    give(tools, "Domino", "boxcollider", friction=0.3)
    bpy.context.view_layer.update()
    push = trials.Call("world_command", "apply_force", {"targetName": "Domino", "fx": 0.1, "at": {"z": 0.04}})
    assert trials.stop_at_each_yield(push, tools.settings, state())
    tools.world("add_physics", "Domino")
    assert components(tools, "Domino")["rigidbody"]["friction"] == pytest.approx(0.3)
