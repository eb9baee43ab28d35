"""A result names what a library override would not keep."""

import bpy
import pytest

from support.artists_meshes import cube

pytestmark = pytest.mark.any_bpy


def test_a_rigid_body_on_an_override_is_said_to_be_lost_on_reopening(tools, scene, tmp_path):
    bpy.data.libraries.write(library := str(tmp_path / "library.blend"), {box := cube()})
    bpy.data.objects.remove(box)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Box"]
    scene.collection.objects.link(wanted.objects[0])
    box = wanted.objects[0].override_create(remap_local_usages=True)
    box.override_library.is_system_override = False
    assert "reopened" not in tools.world("change", "Box", x=1)
    assert "reopened: its rigid body" in tools.world("add_physics", "Box")
