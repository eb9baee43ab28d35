import bpy
import numpy as np
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import Cancelled
from coreai_addon.scene import background
from coreai_addon.scene.core.edit import Edit
from coreai_addon.scene.core.journal import Journal
from coreai_addon.scene.spatial.reader import Reader
from coreai_addon.scene.transaction import Transaction
from coreai_addon.tools import progress
from support import rigs
from support.oracle import assert_unchanged, state
from support.rigs import points
from support.scenes import near, refused

LIVE = {"live": True, "seconds": 0, "resolution": 8}
FLAG = {"pin": {"side": "left"}, **LIVE}


def sheet(tools, **fields):
    """Just above a table whose top is a metre square, at a height of 1."""
    tools.spawn("Table", z=0.5)
    return tools.spawn("Sheet", "plane", **{"z": 1.05, "scale": 2, **fields})


def flag(tools):
    return tools.spawn("Flag", "plane", x=0.5, fx=90, scaleY=0.6)


def play(scene, obj, last):
    for frame in range(1, last + 1):
        scene.frame_set(frame)
    return points(obj)


def test_a_tablecloth_settles_and_is_then_a_plain_mesh(tools, scene):
    scene.unit_settings.scale_length = 0.01
    cloth = sheet(tools, fz=45)
    assert rigs.question_for(tools, "cloth", "Sheet") == 'Drape, and so reshape, "Sheet"?'
    assert 'collides with "Table"' in tools.world("cloth", "Sheet", resolution=12, seconds=1.5)
    x, y, z = points(cloth).T / 100
    assert z[(abs(x) < 0.3) & (abs(y) < 0.3)] == pytest.approx(1.04, abs=0.04)
    assert z.min() < 0.5
    assert (cloth.modifiers.keys(), bpy.data.objects["Table"].modifiers.keys()) == (["Subdivision"], [])
    assert (len(cloth.data.vertices), len(cloth.data.uv_layers), scene.frame_current) == (169, 1, 1)


@pytest.mark.any_bpy
def test_a_flag_is_frozen_as_it_flies_and_a_fall_into_nothing_is_refused(tools, scene):
    cloth = flag(tools)
    frozen = {"pin": {"side": "left"}, "wind": [0, 7, 0], "resolution": 8, "seconds": 1.5}
    rigs.taken_back(tools, "cloth", "Flag", **frozen)
    tools.world("cloth", "Flag", **frozen)
    assert points(cloth)[:, 1].max() > 0.7
    assert scene.objects.keys() == ["Flag"]
    sheet(tools, x=9)
    refused('fell past "Table"', tools.world, "cloth", "Sheet", over="Table", resolution=4, seconds=10)


@pytest.mark.any_bpy
def test_stop_ends_the_fall_and_leaves_no_trace(tools, monkeypatch):
    sheet(tools)
    before, cancel = state(), Cancel()
    monkeypatch.setattr(progress, "announce", lambda line: line.endswith(" s") and cancel.stop())
    with Transaction(tools.settings) as transaction, pytest.raises(Cancelled):
        transaction.tools()["world_command"].run({"action": "cloth", "targetName": "Sheet"}, cancel)
    assert_unchanged(before)


def test_live_cloth_falls_on_what_is_below_as_the_scene_plays(tools, scene):
    cloth = sheet(tools)
    tools.spawn("Lamp", z=3), tools.spawn("Far", x=9)
    rigs.taken_back(tools, "cloth", "Sheet", **LIVE)
    tools.world("cloth", "Sheet", fabric="silk", **LIVE)
    assert "Nothing changed" in tools.world("cloth", "Sheet", **LIVE)
    assert [obj.name for obj in scene.objects if "Collision" in obj.modifiers] == ["Table"]
    rigs.taken_back(tools, "cloth", "Sheet", properties={"settings": {"mass": 2}}, **LIVE)
    fallen = play(scene, cloth, 24)[:, 2]
    gap = cloth.modifiers["Cloth"].collision_settings.distance_min
    assert (1 < fallen.max() < 1.05 + gap < 1.15, fallen.min() < 0.8) == (True, True)


def test_a_flag_hangs_in_still_air_and_flutters_in_its_own_wind(tools, scene):
    cloth = flag(tools)
    tools.world("cloth", "Flag", fabric="silk", **FLAG)
    assert play(scene, cloth, 36)[:, 2].min() < -0.6
    scene.frame_set(1)
    rigs.taken_back(tools, "cloth", "Flag", wind=[2, 0, 0], **FLAG)
    tools.world("cloth", "Flag", wind=[2, 0, 0], **FLAG)
    rigs.taken_back(tools, "cloth", "Flag", wind=[0, 8, 0], **FLAG)
    tools.world("cloth", "Flag", wind=[0, 8, 0], **FLAG)
    assert "Nothing changed" in tools.world("cloth", "Flag", wind=[0, 8, 0], **FLAG)
    assert sorted(scene.objects.keys()) == ["Flag", "Flag Gusts", "Flag Wind"]
    # Too weak to move a rigid body.
    assert scene.objects["Flag Wind"].field.strength < 1
    flying = play(scene, cloth, 36)
    assert (flying[:, 1].max() > 0.8, flying[:, 2].min() > -0.6) == (True, True)
    assert np.abs(play(scene, cloth, 44) - flying).max() > 0.03


def test_the_vertices_selected_in_edit_mode_are_pinned(tools, scene):
    cloth = tools.spawn("Sheet", "plane")
    tools.world("cloth", "Sheet", **LIVE)
    for element in (*cloth.data.polygons, *cloth.data.edges, *cloth.data.vertices):
        element.select = False
    corner = cloth.data.vertices[0]
    corner.select, place = True, corner.co[:]
    rigs.enter(cloth, "EDIT")
    tools.world("cloth", "Sheet", pin={"selected": True}, **LIVE)
    assert cloth.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")
    cloth.modifiers["Subdivision"].show_viewport = False
    fallen = play(scene, cloth, 10)
    assert (fallen[0], fallen[:, 2].min() < -0.3) == (near(*place), True)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"over": "Tabel"}, '"Table"'),
        ({"over": "Sheet"}, "no surface in"),
        ({"seconds": 0}, "nothing falls"),
        ({"pin": {"side": "top"}}, "every vertex"),
        ({"pin": {"min": [5, 5, 5]}}, "Nothing is selected"),
        ({"wind": [40, 0, 0]}, "Give less"),
        ({"properties": {"settings": {"bendng_stiffness": 1}}}, "Nearest: bending_stiffness"),
    ],
)
def test_wrong_cloth_gets_its_cause(tools, fields, message):
    sheet(tools)
    refused(message, tools.world, "cloth", "Sheet", resolution=4, **fields)


def test_what_cannot_be_draped_gets_its_cause(tools):
    cloth = tools.spawn("Sheet", "plane")
    refused("Nothing is under", tools.world, "cloth", "Sheet", resolution=4)
    cloth.shape_key_add()
    refused("has shape keys", tools.world, "cloth", "Sheet")
    cloth.scale.x = 0
    refused("no surface", tools.world, "cloth", "Sheet")


def test_live_cloth_runs_as_long_as_the_timeline(tools):
    cloth = flag(tools)
    tools.spawn("Bird")
    tools.world("cloth", "Flag", **FLAG)
    rigs.taken_back(tools, "keyframe", "Bird", frame=400, z=1)
    tools.world("keyframe", "Bird", frame=400, z=1)
    assert cloth.modifiers["Cloth"].point_cache.frame_end == 400


def test_a_curtain_hangs_in_pleats(tools, scene):
    curtain = tools.spawn("Curtain", "plane", fx=90, fz=90, scale=2)
    pleated = {**LIVE, "pin": {"side": "top"}, "resolution": 16}
    refused("enough for 4 pleats", tools.world, "cloth", "Curtain", pleats=5, **pleated)
    tools.world("cloth", "Curtain", pleats=4, **pleated)
    x, y, z = play(scene, curtain, 6).T
    assert (np.ptp(y), np.ptp(z)) == near(2, 2, within=0.1)
    assert np.ptp(x[z < -0.9]) > 0.15
    refused("flat, upright plane", tools.world, "cloth", "Curtain", pleats=4, **pleated)


def test_cloth_that_a_spike_goes_through_is_dropped_again_and_then_reported(tools, monkeypatch):
    tries, run = [], background.run
    monkeypatch.setattr(
        background,
        "run",
        lambda edit, job, drape, **more: tries.append(drape.careful) or run(edit, job, drape, **more),
    )
    sheet(tools, z=2.3)
    tools.spawn("Spike", x=0.1, y=0.13, z=1.5, scaleX=0.004, scaleY=0.004)
    coarse = {"settings": {"quality": 1}}
    said = tools.world("cloth", "Sheet", resolution=6, seconds=1.2, properties=coarse)
    assert tries == [False, True]
    shapes = Reader(Edit(bpy.context.scene, tools.settings, Journal(), None))
    cloth, spike = (shapes.own(bpy.data.objects[name]) for name in ("Sheet", "Spike"))
    assert bool(cloth.tree.overlap(spike.tree)) == ("still shows through" in said)
