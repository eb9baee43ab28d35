import math
import re

import bpy
import pytest

from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.modelling import modifiers
from coreai_addon.scene.modelling.modifier_kinds import TYPES
from coreai_addon.scene.transaction import Transaction
from support.approvals import answering
from support.artists_meshes import cube, edit_mode
from support.components import Turn, reverted
from support.meshes import evaluated, volume
from support.scenes import near, refused, size

MESH_KINDS = [kind for kind in TYPES if not re.match("grease_pencil|lineart|mesh_to|volume_disp", kind)]


def modify(tools, kind=None, name="Box", **fields):
    return tools.world("modifier", name, kind=kind, **fields)


def stack(obj):
    return [each.name for each in modifiers.own(obj)]


def test_each_kind_is_added_and_removed_and_both_can_be_taken_back(tools):
    objects = {kind: cube(kind) for kind in MESH_KINDS if kind not in ("boolean", "collision")}
    with reverted(tools) as turn:
        for kind in objects:
            modify(turn, kind, kind)
    for kind, obj in objects.items():
        obj.modifiers.new("Mine", TYPES[kind])
    with reverted(tools) as turn:
        for kind, obj in objects.items():
            modify(turn, TYPES[kind], kind, remove=True)
            assert not obj.modifiers


def test_properties_are_in_metres_and_degrees_on_a_scaled_object(tools):
    obj = tools.spawn("Box", scaleX=4, scaleY=0.5)
    modify(tools, "wireframe", properties={"thickness": 0.1, "use_even_offset": True})
    grown = [now - was for now, was in zip(size(obj), (4, 0.5, 1), strict=True)]
    assert grown == near(*[grown[0]] * 3)
    modify(tools, "Simple Deform", properties='{"deformMethod": "twist", "angle": 30}')
    assert (obj.modifiers["Simple Deform"].angle, stack(obj)) == (
        pytest.approx(math.pi / 6),
        ["Wireframe", "Simple Deform"],
    )


def test_several_of_one_kind_are_told_apart_by_name_and_can_be_moved(tools):
    obj = tools.spawn("Box", scaleX=2)
    modify(tools, "array", modifierName="Row", count=2, x=3)
    assert '"Row", "Rows"' in modify(tools, "array", modifierName="Rows", count=2, x=10)
    modify(tools, modifierName="Row", count=3)
    assert (size(obj)[0], volume(obj)) == near(18, 12)
    tools.spawn("Cutter", x=1, scale=2)
    modify(tools, "boolean", reference="Cutter")
    assert volume(obj) == pytest.approx(11)
    with reverted(tools) as turn:
        modify(turn, modifierName="Boolean Cutter", index=1)
        assert (stack(obj), volume(obj)) == (["Row", "Boolean Cutter", "Rows"], pytest.approx(10))
        modify(turn, "boolean", index=0)
        assert (size(obj)[0], volume(obj)) == near(17, 6)
    modify(tools, modifierName="Rows", remove=True)
    assert stack(obj) == ["Row", "Boolean Cutter"]


def test_a_modifier_with_no_effect_says_so(tools):
    obj = cube()
    assert re.search("looks as it did.*empty: .*target", modify(tools, "shrinkwrap"))
    tools.spawn("Ball", "sphere", scale=4)
    assert "Note" not in modify(tools, "shrinkwrap", reference="Ball")
    assert volume(obj) > 10
    assert "Nothing changed" in modify(tools, "shrinkwrap", properties={"target": "Ball"})
    obj.vertex_groups.new(name="None")
    assert "Nothing is left" in modify(tools, "mask", properties={"vertex_group": "None"})


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        ("wirefram", {}, 'Nearest: "wireframe"'),
        ("FLUID", {}, "writes files"),
        ("wireframe", {"properties": {"thicknes": 1}}, r"Nearest: thickness \(a number in metres"),
        ("decimate", {"properties": {"ratio": 7}}, "up to 1"),
        ("remesh", {"properties": {"mode": "VOXL"}}, '"VOXEL"'),
        ("curve", {"properties": {"object": "Boxx"}}, 'Nearest: "Box"'),
        ("ocean", {"properties": {"filepath": "/tmp/x"}}, "cannot be set"),
        ("screw", {"amount": 1}, "takes reference, properties"),
        ("weld", {"reference": "Box"}, "no object to name"),
        ("bevel", {"amout": 1}, 'Nearest: "amount"'),
        ("subsurf", {"levels": 1}, "put it within properties"),
        ("volume_displace", {}, "not for an object of type mesh"),
        (None, {"modifierName": "Bevl"}, 'Nearest: "Bevel"'),
        ("array", {"modifierName": "Bevel"}, "is a bevel modifier"),
        ("remesh", {"properties": {"voxel_size": 0.0002}}, "voxel_size well above 0.0024"),
        ("subsurf", {"properties": {"render_levels": 11}}, "limit from modifiers"),
        ("ocean", {"properties": {"resolution": 100}}, "limit from modifiers"),
        ("screw", {"properties": {"steps": 9000, "iterations": 9000}}, "limit from modifiers"),
    ],
)
def test_a_wrong_or_huge_one_is_refused_with_what_is_right(tools, kind, fields, message):
    tools.spawn("Box", bevel=0.05)
    refused(message, modify, tools, kind, **fields)


def test_what_cannot_be_estimated_is_tried_first(tools):
    obj = cube()
    modify(tools, "remesh", properties={"voxel_size": 0.1})
    assert len(evaluated(obj).faces) > 400
    tools.settings = tools.settings.model_copy(update={"max_faces": 5000})
    refused("max_faces", modify, tools, "remesh", properties={"voxel_size": 0.02})


def test_text_takes_the_kinds_that_blender_has_for_it(tools):
    text = bpy.data.objects.new("Box", bpy.data.curves.new("Box", "FONT"))
    bpy.context.scene.collection.objects.link(text)
    text.data.body = "Hi"
    modify(tools, "solidify", amount=0.2)
    assert size(text)[2] == pytest.approx(0.2, abs=1e-3)
    refused("takes no such modifier", modify, tools, "uv_warp")


def test_removal_asks_about_the_users_modifier_and_spares_what_could_not_come_back(tools):
    obj, questions = cube(), []
    obj.modifiers.new("Mine", "BEVEL")
    with (
        Transaction(tools.settings, approve=answering(False, questions)) as transaction,
        pytest.raises(ToolError, match="said no"),
    ):
        modify(Turn(transaction), "bevel", remove=True)
    assert (questions, stack(obj)) == (['Remove the modifier "Mine" from "Box"?'], ["Mine"])
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.multires_subdivide(modifier=obj.modifiers.new("Sculpt", "MULTIRES").name)
    refused("could not be put back", modify, tools, "multires", remove=True)
    refused("could not be put back", tools.world, "apply_modifiers", "Box", modifiers="Sculpt")


def test_lattices_volumes_and_drawings_take_their_own_kinds(tools, scene):
    cube()
    wanted = {"Cage": (bpy.data.lattices, "cast"), "Fog": (bpy.data.volumes, "Mesh to Volume")}
    if bpy.app.version >= (5, 0):
        wanted["Drawing"] = (bpy.data.grease_pencils, "GREASE_PENCIL_HOOK")
    for name, (blocks, _) in wanted.items():
        scene.collection.objects.link(bpy.data.objects.new(name, blocks.new(name)))
    with reverted(tools) as turn:
        for name, (_, kind) in wanted.items():
            modify(turn, kind, name, reference="Box")
            assert scene.objects[name].modifiers[0].object.name == "Box"


def test_a_skins_radii_come_back_with_it(tools):
    obj = cube()
    obj.modifiers.new("Mine", "SKIN")
    obj.data.skin_vertices[0].data[1].radius = (0.1, 0.05)
    obj.data.skin_vertices[0].data[2].use_root = True
    with reverted(tools) as turn:
        modify(turn, "skin", remove=True)


def test_a_drawn_profile_is_spared(tools):
    obj = cube()
    obj.modifiers.new("Bevel", "BEVEL").profile_type = "CUSTOM"
    refused("could not be put back", modify, tools, "bevel", remove=True)


def test_the_user_stays_in_edit_mode(tools):
    obj = edit_mode(cube())
    said = modify(tools, "wireframe")
    assert (said.count("Note"), 'also has "Apply Scale", "Restore Scale"' in said) == (1, True)
    tools.world("apply_modifiers")
    assert (obj.mode, stack(obj), len(obj.data.polygons)) == ("EDIT", [], 48)
