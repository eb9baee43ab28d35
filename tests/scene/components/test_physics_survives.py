"""Bullet crashes Blender when it uses what was freed, so edits, reverts and playback are mixed at random."""

import random
from contextlib import suppress

import bpy
import pytest

from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.objects import helper_objects
from coreai_addon.scene.transaction import Transaction
from support.components import Turn, floor, give, path

NAMES = "ABC"


def edit_at_random(turn, pick):
    name, other = pick.sample(NAMES, 2)
    edits = [
        lambda: turn.spawn(name, pick.choice(["cube", "empty"]), x=pick.random() * 3, z=2),
        lambda: give(turn, name, pick.choice(["rigidbody", "rigidbody2d"]), useGravity=pick.random() < 0.5),
        lambda: give(turn, name, "boxcollider", size=pick.choice([None, [1, 2, 1]])),
        lambda: turn.component("remove", name, componentType=pick.choice(["rigidbody", "boxcollider"])),
        lambda: turn.world(pick.choice(["set_velocity", "apply_force"]), name, fx=1),
        lambda: turn.world("destroy", name),
        lambda: turn.world("duplicate", name, newName=other),
        lambda: turn.world("change", name, stringValue=pick.choice([other, "none"])),
        lambda: turn.world("keyframe", name, frame=9, x=1),
    ]
    try:
        pick.choices(edits, [4, 2, 1, 1, 2, 1, 1, 1, 1])[0]()
    except ToolError as error:
        if "Blender could not" in str(error):
            raise


def play_at_random(scene, pick):
    for frame in pick.choice([[scene.frame_current + 1], [pick.randint(1, 6)], range(1, 5), []]):
        scene.frame_set(frame)


@pytest.mark.parametrize("seed", range(6))
def test_physics_works_after_any_mix_of_edits_reverts_and_playback(tools, scene, seed):
    pick = random.Random(seed)
    floor(tools)
    for _ in range(10):
        with Transaction(tools.settings) as transaction:
            for _ in range(4):
                edit_at_random(Turn(transaction), pick)
                play_at_random(scene, pick)
            if pick.random() < 0.4:
                transaction.revert()
        play_at_random(scene, pick)
    for name in NAMES:
        with suppress(ToolError):
            tools.world("destroy", name)
    assert (bpy.data.objects.keys(), list(filter(helper_objects.role, bpy.data.collections))) == (
        ["Floor"],
        [],
    )
    tools.spawn("Crate", z=1)
    give(tools, "Crate", "rigidbody")
    assert path("Crate", 20)[20].z == pytest.approx(0.5, abs=0.02)
