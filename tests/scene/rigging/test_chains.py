"""What a script remembers of a chain, to stay quick, does not hide a loop or an override."""

import bpy
import pytest

from support import rigs
from support.scenes import near, refused


def follow(follower, leader):
    return f"coreai_world_constraint('{follower}', 'copy_location', {{reference = '{leader}'}}) "


def drive(follower, leader, path):
    variables = f"{{{{name = 'a', object = '{leader}', path = '{path}'}}}}"
    return f"coreai_world_driver('{follower}', '{path}', 'a', {{variables = {variables}}}) "


@pytest.fixture
def links(tools):
    for name in "ABCD":
        tools.spawn(name)


@pytest.mark.usefixtures("links")
@pytest.mark.parametrize(
    "link",
    [
        follow,
        lambda *ends: drive(*ends, "z"),
        lambda *ends: drive(*ends, "color[0]"),
    ],
    ids=["constraints", "drivers of places", "drivers of numbers"],
)
def test_the_link_that_closes_a_chain_is_refused(tools, link):
    refused("makes a loop", tools.lua, link("B", "A") + link("C", "B") + link("D", "C") + link("A", "D"))
    refused("makes a loop", tools.lua, link("B", "A") + link("C", "B") + link("A", "D") + link("D", "C"))
    tools.lua(link("B", "A") + link("C", "B") + link("A", "D"))


@pytest.mark.usefixtures("links")
@pytest.mark.parametrize(
    "meanwhile",
    [
        "coreai_world_change('A', {parent = 'D'}) ",
        "bpy.data.objects.A.parent = bpy.data.objects.D ",
        "bpy.data.objects.A.constraints.new('COPY_LOCATION').target = bpy.data.objects.D ",
        drive("A", "D", "z"),
    ],
)
def test_a_loop_through_a_link_of_another_kind_is_refused(tools, meanwhile):
    refused("makes a loop", tools.lua, follow("B", "A") + follow("C", "B") + meanwhile + follow("D", "C"))


def test_a_loop_of_bones_is_refused_in_a_script(tools):
    rigs.rig(tools, [{"name": name, "head": [n, 0, 0], "tail": [n, 0, 1]} for n, name in enumerate("ABC")])
    script = "".join(
        f"coreai_world_constraint('Rig', 'copy_rotation', {{bone = '{bone}', referenceBone = '{leader}'}}) "
        for bone, leader in ("BA", "CB", "AC")
    )
    refused("makes a loop", tools.lua, script)


@pytest.mark.parametrize(
    ("meanwhile", "note"),
    [
        ("coreai_world_pose('Rig', {bone = 'Lower', fx = 9, frame = 5})", "Its animation overrides"),
        ("coreai_world_constraint('Rig', 'ik', {bone = 'Lower', reference = 'Goal'})", "IK overrides"),
    ],
)
def test_a_pose_is_told_of_what_the_same_script_has_put_over_it(tools, meanwhile, note):
    rigs.rig(tools), tools.spawn("Goal", x=1)
    pose = "coreai_world_pose('Rig', {bone = 'Lower', fx = %d})"
    assert note in tools.lua(f"{pose % 10} {meanwhile} {pose % 20}")


def test_a_chain_is_mirrored_about_the_bone_that_it_hangs_from(tools):
    spine = {"name": "Spine", "head": [0, 0, 0], "tail": [0, 0, 1]}
    tail = {"name": "Tail", "parent": "Spine", "head": [2, 0, 1], "tail": [2, 0, 2]}
    fin = [{"name": "Tip.L", "parent": "Fin.L", "tail": [4, 0, 2]}]
    fin += [{"name": "Fin.L", "parent": "Tail", "tail": [3, 0, 2]}]
    rig = rigs.rig(tools, [spine, tail, *fin], mirror=True)
    assert rigs.tail(rig, "Tip.R") == near(0, 0, 2)
    assert bpy.data.objects["Rig"].data.bones["Tip.R"].parent.name == "Fin.R"
