"""Simulations run as long as the timeline, or the result says where they stop."""

import bpy
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene.transaction import Transaction
from support import audits
from support.oracle import assert_unchanged, state

LENGTHEN = "bpy.context.scene.frame_end = 12"


@pytest.fixture
def cache(tools, scene):
    scene.frame_end = 6
    tools.spawn("Ball", z=5)
    tools.world("add_physics", "Ball")
    return scene.rigidbody_world.point_cache


@pytest.fixture
def flag(tools, cache):
    obj = tools.spawn("Flag", "plane", x=20, rx=90)
    tools.world("cloth", "Flag", pin={"side": "left"}, live=True, seconds=0, resolution=4)
    return obj.modifiers["Cloth"].point_cache


def test_simulations_follow_a_timeline_that_a_script_lengthens(tools, scene, cache, flag):
    bpy.context.view_layer.update()
    before = state()
    with Transaction(tools.settings) as transaction:
        transaction.tools()["execute_lua"].run({"code": LENGTHEN}, Cancel())
        assert (cache.frame_end, flag.frame_end) == (12, 12)
        assert transaction.revert() == []
    assert_unchanged(before)


def test_a_script_simulates_the_timeline_that_it_has_lengthened(tools, cache):
    said = tools.lua(f"{LENGTHEN} report(coreai_scene_simulate().lastFrame) bpy.context.scene.frame_end = 15")
    assert ("12" in said, cache.frame_end) == (True, 15)


def test_an_end_that_a_script_chooses_for_the_physics_is_kept(tools, cache):
    tools.lua(f"{LENGTHEN} bpy.context.scene.rigidbody_world.point_cache.frame_end = 9")
    assert cache.frame_end == 9


def test_new_physics_runs_to_the_end_that_the_user_has_set(tools, scene, cache):
    scene.frame_end = 12
    tools.world("add_physics", "Ball")
    assert cache.frame_end == 12


def test_simulate_and_audit_tell_of_an_early_end_and_its_mend(tools, scene, cache, flag):
    scene.frame_end = 12
    result = tools.examine("simulate")
    assert result["lastFrame"] == 6
    assert "ends at frame 6" in result["notes"][0]
    assert "set_render with endFrame 12" in result["notes"][0]
    found = audits.findings(tools, problems=["simulation_ends"])
    assert [each["object"] for each in found] == [None, "Flag"]
    audits.mend(tools, found[:1])
    assert audits.findings(tools, problems=["simulation_ends"]) == []
    assert tools.examine("simulate")["lastFrame"] == 12


def test_a_bake_to_keys_tells_of_physics_that_ended_early(tools, scene, cache):
    scene.frame_end = 12
    assert "ended at frame 6" in tools.world("bake_keyframes")


def test_a_picture_past_the_end_of_the_physics_says_so(tools, scene, cache):
    scene.frame_end = 12
    with Transaction(tools.settings) as transaction:
        picture = transaction.tools()["camera_snapshot"].run({"frame": 9, "width": 32}, Cancel())
    assert "ends at frame 6" in picture.text
