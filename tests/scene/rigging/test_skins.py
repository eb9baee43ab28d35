import random

import bmesh
import bpy
import numpy as np
import pytest

from support import rigs
from support.rigs import points
from support.scenes import near, position, refused


def bend(tools):
    tools.world("pose", "Rig", bone="Lower", fy=90)


def assert_bends_smoothly(tools, limb):
    rest = points(limb)
    bend(tools)
    bent = points(limb)
    assert bent[rest[:, 2] > 1.9].mean(axis=0) == near(1, 0, 1, within=0.06)
    assert np.abs(bent - rest)[rest[:, 2] < 0.1].max() < 0.03
    shares = [[each.weight for each in vertex.groups] for vertex in limb.data.vertices]
    assert [sum(each) for each in shares] == pytest.approx([1] * len(shares), abs=2e-3)
    assert any(0.4 < each[0] < 0.6 for each in shares)
    return rest, bent


def test_automatic_weights_bend_a_limb_and_leave_its_twin_and_its_modifiers(tools):
    limb, rig = rigs.limb(tools), rigs.rig(tools)
    twin = limb.copy()
    limb.modifiers.new("Subdivision", "SUBSURF").show_viewport = False
    rigs.taken_back(tools, "bind", "Limb", reference="Rig")
    tools.world("bind", "Limb", reference="Rig")
    assert "Nothing changed" in tools.world("bind", "Limb", reference="Rig")
    assert (limb.parent, limb.modifiers.keys(), len(twin.vertex_groups)) == (
        rig,
        ["Armature", "Subdivision"],
        0,
    )
    assert_bends_smoothly(tools, limb)
    rigid = {"reference": "Rig", "weights": "rigid"}
    assert rigs.question_for(tools, "bind", "Limb", **rigid) == 'Replace the skin weights of "Limb"?'
    rigs.taken_back(tools, "bind", "Limb", **rigid)


def test_a_tiny_mirrored_mesh_with_split_seams_does_not_tear(tools):
    limb, _ = rigs.limb(tools), rigs.rig(tools)
    split = bmesh.new()
    split.from_mesh(limb.data)
    bmesh.ops.split_edges(split, edges=split.edges[:])
    bmesh.ops.scale(split, verts=split.verts[:], vec=(1e-3, 1e-3, 1e-3))
    split.to_mesh(limb.data)
    limb.scale = (-1000, 1000, 1000)
    assert "Note" not in tools.world("bind", "Limb", reference="Rig")
    rest, bent = assert_bends_smoothly(tools, limb)
    assert len(np.unique(bent.round(3), axis=0)) == len(np.unique(rest.round(3), axis=0))


@pytest.mark.any_bpy
def test_a_fine_mesh_is_weighted_in_the_background(tools):
    limb, _ = rigs.limb(tools, rings=200, segments=128), rigs.rig(tools)
    tools.world("bind", "Limb", reference="Rig")
    assert_bends_smoothly(tools, limb)


def test_rigid_weights_move_each_part_of_a_group_whole(tools):
    rig = rigs.rig(tools)
    robot = tools.spawn("Robot", "empty")
    parts = [
        tools.spawn(name, z=z, scale=0.3, stringValue="Robot") for name, z in (("Base", 0.9), ("Top", 1.1))
    ]
    tools.world("bind", "Robot", reference="Rig", weights="rigid")
    bend(tools)
    assert [points(part).mean(axis=0) for part in parts] == [near(0, 0, 0.9), near(0.1, 0, 1)]
    assert np.ptp(points(parts[1]), axis=0) == near(0.3, 0.3, 0.3)
    assert (robot.parent, parts[0].parent) == (rig, robot)


def test_the_vertices_selected_in_edit_mode_go_to_one_bone(tools):
    limb, _ = rigs.limb(tools), rigs.rig(tools)
    tools.world("bind", "Limb", reference="Rig", bone="Upper")
    rest = points(limb)
    rigs.enter(limb, "EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    for vertex in bmesh.from_edit_mesh(limb.data).verts:
        vertex.select = vertex.co.z > 1.9
    tools.world("bind", "Limb", reference="Rig", bone="Lower", select={"selected": True})
    tools.world("shape_key", "Limb", shapeKey="Long", select={"selected": True}, move=[0, 0, 1], value=1)
    assert limb.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")
    bend(tools)
    assert points(limb)[rest[:, 2] > 1.9].mean(axis=0) == near(2, 0, 1)
    assert np.allclose(points(limb)[rest[:, 2] < 1.9], rest[rest[:, 2] < 1.9], atol=1e-5)


def test_a_part_that_the_solver_misses_goes_with_its_neighbours(tools):
    rigs.limb(tools), rigs.rig(tools)
    tools.world(
        "mesh", "Flake", vertices=[[0.3, 0, 1.9], [0.3, 0.01, 1.9], [0.3, 0, 1.91]], faces=[[0, 1, 2]]
    )
    tools.world("join", targetNames=["Limb", "Flake"])
    limb = bpy.data.objects["Limb"]
    limb.data.vertices.add(1)
    limb.data.vertices[-1].co = (0, 0, 2.5)
    assert "found no weights for" in tools.world("bind", "Limb", reference="Rig")
    bend(tools)
    assert points(limb)[-1] == near(1.5, 0, 1, within=0.05)


def test_what_cannot_be_weighted_gets_its_cause(tools, scene):
    rigs.rig(tools), tools.spawn("Far", x=20), tools.spawn("Nothing", "empty")
    rigs.rig(tools, rigs.LEGS[:1], name="Stiff")
    for name, vertices in (("Cloud", [(0, 0, 0), (0, 0, 2)]), ("Blank", [])):
        (mesh := bpy.data.meshes.new(name)).from_pydata(vertices, [], [])
        scene.collection.objects.link(bpy.data.objects.new(name, mesh))
    causes = {
        "Far": "no bone lies in it",
        "Cloud": "no faces",
        "Blank": "no vertices",
        "Nothing": "Name meshes",
    }
    for name, cause in causes.items():
        refused(cause, tools.world, "bind", name, reference="Rig")
    refused("no bone there deforms", tools.world, "bind", "Far", reference="Stiff")
    refused('Nearest: "Upper"', tools.world, "bind", "Far", reference="Rig", bone="Uper")


def test_a_shape_key_is_made_in_world_metres_keyed_and_removed(tools, scene):
    box, twin = (tools.spawn(name, scale=2, fx=90) for name in ("Box", "Twin"))
    tall = {"shapeKey": "Tall", "select": {"side": "top"}, "move": [0, 0, 1]}
    assert "moves 4 vertices, and is at 0" in tools.world("shape_key", "Box", **tall)
    assert twin.data.shape_keys is None
    for fields in (tall, {"shapeKey": "Tall", "remove": True}):
        assert "shape key" in rigs.question_for(tools, "shape_key", "Box", **fields)
        rigs.taken_back(tools, "shape_key", "Box", **fields)
    rigs.taken_back(tools, "shape_key", "Box", shapeKey="Tall", value=2, frame=11)
    keyed = {"value": 2, "frame": 11, "interpolation": "linear"}
    tools.world("shape_key", "Box", shapeKey="tall", **keyed)
    assert "Nothing changed" in tools.world("shape_key", "Box", shapeKey="Tall", **keyed)
    for frame, top in ((1, 1), (6, 2), (11, 3)):
        scene.frame_set(frame)
        assert (points(box)[:, 2].min(), points(box)[:, 2].max()) == near(-1, top)
    rigs.taken_back(tools, "shape_key", "Box", shapeKey="Tall", remove=True)
    refused('Nearest: "Tall"', tools.world, "shape_key", "Box", shapeKey="Tal", value=1)
    refused("same as", tools.world, "shape_key", "Box", shapeKey="None", move=[0, 0, 0])
    tools.world("shape_key", "Box", shapeKey="Tall", remove=True)
    assert points(box)[:, 2].max() == pytest.approx(1)


def test_a_shape_fades_with_distance_or_comes_from_a_copy(tools):
    limb, other = rigs.limb(tools), rigs.limb(tools, "Other")
    rest = points(limb)
    tools.world(
        "shape_key", "Limb", shapeKey="Lean", select={"side": "top"}, move=[1, 0, 0], falloff=1, value=1
    )
    lean = (points(limb) - rest)[:, 0]
    assert [lean[np.isclose(rest[:, 2], z)].mean() for z in (1, 1.5, 2)] == near(0, 0.5, 1)
    other.data.vertices[3].co.z = 7
    tools.world("shape_key", "Limb", shapeKey="Spike", reference="Other", value=1)
    assert points(limb)[3, 2] == pytest.approx(7)
    tools.spawn("Box")
    refused("has 8 vertices", tools.world, "shape_key", "Limb", shapeKey="Odd", reference="Box")


@pytest.mark.parametrize("seed", range(4))
def test_a_prop_stays_in_place_when_attached_to_any_kind_of_bone(tools, seed):
    rig, dice = rigs.rig(tools, rigs.LEGS), random.Random(seed)
    for bone in rig.pose.bones:
        bone.location, bone.scale = [dice.uniform(-0.3, 0.3) for _ in "xyz"], [dice.uniform(0.5, 2)] * 3
        bone.rotation_quaternion = [dice.uniform(-1, 1) for _ in "wxyz"]
        for flag in ("use_relative_parent", "use_inherit_rotation", "use_local_location"):
            setattr(bone.bone, flag, dice.random() < 0.5)
        bone.bone.inherit_scale = dice.choice(["FULL", "NONE", "AVERAGE"])
    names = rig.pose.bones.keys()
    script = 'coreai_world_spawn{{prefab="cube", name="{0}", x=1}} coreai_world_attach("{0}", "Rig", "{0}")'
    tools.lua("\n".join(map(script.format, names)))
    assert [position(bpy.data.objects[name]) for name in names] == [near(1, 0, 0)] * len(names)
