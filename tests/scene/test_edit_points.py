"""The points of curves and lattices, chosen by description or by the user in Edit Mode."""

import math

import bpy
import pytest

from coreai_addon.scene.transaction import Transaction
from support import rigs
from support.scenes import near, refused


def drawn(scene, kind):
    """Four points along X, turned and scaled, with the two in the middle selected."""
    data = bpy.data.curves.new("Vine", "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new(kind)
    points = spline.bezier_points if kind == "BEZIER" else spline.points
    points.add(3)
    for place, point in enumerate(points):
        point.co[:3] = place, 0, 0
        if kind == "BEZIER":
            point.handle_left, point.handle_right = (place - 0.3, 0.1, 0), (place + 0.3, -0.1, 0)
            point.select_control_point = place in (1, 2)
        else:
            point.co.w, point.select = 1, place in (1, 2)
    scene.collection.objects.link(obj := bpy.data.objects.new("Vine", data))
    obj.rotation_euler.x, obj.scale = 0.7, (2, 2, 2)
    return obj


def points_of(obj):
    spline = obj.data.splines[0]
    return spline.bezier_points or spline.points


def heights(obj):
    bpy.context.view_layer.update()
    return [(obj.matrix_world @ point.co.xyz).z for point in points_of(obj)]


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS", "POLY"])
def test_the_users_selected_points_are_moved_in_the_world_and_thickened(tools, scene, kind):
    rigs.enter(vine := drawn(scene, kind), "EDIT")
    assert "with 2 of 4 points selected" in Transaction(tools.settings).summary()
    tools.world("edit_points", move=[0, 0, 0.5], swell=2, tilt=90)
    assert (vine.mode, heights(vine)) == ("EDIT", near(0, 0.5, 0.5, 0))
    assert [point.radius for point in points_of(vine)] == [1, 2, 2, 1]
    assert points_of(vine)[1].tilt == pytest.approx(math.pi / 2)


def test_handles_go_along_and_a_revert_brings_all_back(tools, scene):
    vine = drawn(scene, "BEZIER")
    rigs.taken_back(tools, "edit_points", "Vine", select={"side": "right"}, move=[1, 0, 0])
    tools.world("edit_points", "Vine", select={"indices": [1, 2]}, stretch=[2, 1, 1])
    point = points_of(vine)[2]
    assert (*point.handle_left, *point.co) == near(1.9, 0.1, 0, 2.5, 0, 0)


def test_a_script_writes_to_a_curve_in_edit_mode_before_and_after_an_action(tools, scene):
    rigs.enter(vine := drawn(scene, "BEZIER"), "EDIT")
    report = tools.lua("""
        local points = bpy.context.edit_object.data.splines[0].bezier_points
        for _, point in ipairs(points) do
            if point.select_control_point then point.radius = 2 end
        end
        report(bpy.context.mode)
        coreai_world_edit_points('Vine', {swell = 2})
        points[0].radius = 3
    """)
    assert (report, vine.mode) == ("EDIT_CURVE", "EDIT")
    assert [point.radius for point in points_of(vine)] == [3, 4, 4, 1]


def test_the_selected_points_of_a_lattice_move(tools, scene):
    scene.collection.objects.link(cage := bpy.data.objects.new("Cage", bpy.data.lattices.new("Cage")))
    for point in cage.data.points:
        point.select = point.co.z > 0
    rigs.enter(cage, "EDIT")
    tools.world("edit_points", move=[0, 0, 1])
    assert (cage.mode, {point.co_deform.z for point in cage.data.points}) == ("EDIT", {-0.5, 1.5})
    refused("for a curve", tools.world, "edit_points", swell=2)


def test_bad_calls_name_their_cause_and_the_user_is_asked(tools, scene):
    vine = drawn(scene, "POLY")
    tools.spawn("Box")
    refused("none is in Edit Mode", tools.world, "edit_points", move=[0, 0, 1])
    refused("edit_mesh changes a mesh", tools.world, "edit_points", "Box", move=[0, 0, 1])
    refused("Say what the points do", tools.world, "edit_points", "Vine")
    refused("Nothing is selected", tools.world, "edit_points", "Vine", select={"min": {"z": 9}}, swell=2)
    assert "Change the shape of" in rigs.question_for(tools, "edit_points", "Vine", swell=2)
    vine.shape_key_add()
    refused("shape keys", tools.world, "edit_points", "Vine", move=[0, 0, 1])


def test_the_selection_is_edited_in_each_curve_and_automatic_handles_follow(tools, scene):
    first, second = drawn(scene, "POLY"), drawn(scene, "BEZIER")
    for point in points_of(second):
        point.handle_left_type = point.handle_right_type = "AUTO"
    bpy.context.view_layer.update()
    second.select_set(True)
    rigs.enter(first, "EDIT")
    assert tools.world("edit_points", move=[0, 0, 1]).startswith("Changed 4 points of 2 objects")
    assert (*heights(first), *heights(second)) == near(0, 1, 1, 0, 0, 1, 1, 0)
    assert (second.mode, points_of(second)[0].handle_right.z > 0.05) == ("EDIT", True)


def test_linked_takes_the_whole_spline_but_for_what_is_hidden_and_keys_are_named(tools, scene):
    vine = drawn(scene, "BEZIER")
    points_of(vine)[3].hide = True
    points_of(vine)[0].keyframe_insert("co")
    rigs.enter(vine, "EDIT")
    said = tools.world("edit_points", select={"indices": [1], "linked": True}, move=[1, 0, 0])
    assert (said.startswith("Changed 3 points"), "has keyframes on" in said) == (True, True)


def test_a_lattices_points_are_chosen_by_their_group(tools, scene):
    scene.collection.objects.link(cage := bpy.data.objects.new("Cage", bpy.data.lattices.new("Cage")))
    cage.vertex_groups.new(name="Corner").add([7], 1, "REPLACE")
    tools.world("edit_points", "Cage", select={"vertexGroup": "Corner"}, move=[0, 0, 1])
    assert [point.co_deform.z > 1 for point in cage.data.points] == [False] * 7 + [True]


def test_points_and_shape_keys_are_stretched_about_a_point_in_the_world(tools, scene):
    vine, box = drawn(scene, "POLY"), tools.spawn("Box", x=5)
    vine.location.x = 5
    tools.world("edit_points", "Vine", stretch=[2, 1, 1], about=[5, 0, 0])
    assert [point.co.x for point in points_of(vine)] == near(0, 2, 4, 6)
    tools.world("shape_key", "Box", shapeKey="Long", stretch=[3, 1, 1], about=[4.5, 0, 0])
    assert {point.co.x for point in box.data.shape_keys.key_blocks["Long"].data} == {-0.5, 2.5}


def test_a_curve_that_another_object_shares_is_copied_first(tools, scene):
    vine = drawn(scene, "POLY")
    scene.collection.objects.link(twin := bpy.data.objects.new("Twin", vine.data))
    tools.world("edit_points", "Vine", swell=2)
    assert [points_of(obj)[0].radius for obj in (vine, twin)] == [2, 1]
