"""Shots that are lit or hidden in unusual ways, and are as they should be."""

import bpy
import pytest

from support.audits import brightness, clean_shot, excluded_lamp, findings, new_world, obj


def sky_alone(tools, scene):
    tools.world("destroy", "Lamp")
    new_world(scene, 1)


def glowing_panel(tools, scene):
    panel = tools.spawn("Panel", y=-2, z=2, color="red")
    inputs = panel.active_material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (1, 1, 1, 1), 30
    panel.visible_camera = False
    tools.world("destroy", "Lamp")


def instanced_lamp(tools, scene):
    excluded_lamp(scene)
    holder = bpy.data.objects.new("Rig", None)
    holder.instance_type, holder.instance_collection = "COLLECTION", bpy.data.collections["Lights"]
    scene.collection.objects.link(holder)


def bounced_light(tools, scene):
    bpy.ops.mesh.primitive_cube_add(size=14)
    lamp = obj("Lamp")
    lamp.data.type, lamp.location, lamp.rotation_euler = "AREA", (0, 0, 2), (3.14, 0, 0)
    lamp.data.energy = 3000


def raised_exposure(tools, scene):
    obj("Lamp").data.energy /= 1000
    scene.view_settings.exposure = 10


def lowered_exposure(tools, scene):
    obj("Lamp").data.energy *= 1000
    scene.view_settings.exposure = -10


def cutter_and_path(tools, scene):
    cutter = tools.spawn("Cutter", x=0.9)
    cutter.hide_render, obj("Cube").modifiers.new("Cut", "BOOLEAN").object = True, cutter
    bpy.ops.curve.primitive_bezier_circle_add()
    tools.spawn("Car", z=5).constraints.new("FOLLOW_PATH").target = obj("BézierCircle")


def keyed_visibility(tools, scene):
    later = tools.spawn("Later", x=2)
    later.hide_render = True
    later.keyframe_insert("hide_render")
    later.keyframe_insert("hide_viewport")
    obj("Cube").modifiers.new("Smooth", "SUBSURF").show_viewport = False


@pytest.mark.parametrize(
    "arrange",
    [
        *(sky_alone, glowing_panel, instanced_lamp, bounced_light),
        *(raised_exposure, lowered_exposure, cutter_and_path, keyed_visibility),
    ],
)
def test_what_is_meant_raises_no_alarm(tools, tmp_path, arrange):
    arrange(tools, clean_shot(tools))
    assert brightness(tmp_path) > 0.4
    assert findings(tools) == []


def test_an_empty_scene_and_blenders_own_first_scene_are_clean(tools):
    assert findings(tools) == []
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    assert findings(tools) == []
