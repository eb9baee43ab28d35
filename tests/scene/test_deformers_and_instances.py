"""Cages, hooks on curves, and instances that become objects."""

import bpy
import pytest

from support.components import reverted
from support.scenes import near, position, refused, size


def test_a_lattice_fits_a_turned_object_and_its_top_is_shaped(tools):
    box = tools.spawn("Box", x=3, rx=90, scaleY=2)
    with reverted(tools) as turn:
        assert '"Box Lattice"' in turn.world("modifier", "Box", kind="lattice")
        assert size(box)[:] == near(1, 1, 2)
        turn.world(
            "shape_key", "Box Lattice", shapeKey="Tall", select={"side": "top"}, move=[0, 0, 1], value=1
        )
        assert size(box)[:] == near(1, 1, 3)


def test_turning_a_hook_steers_a_curve_with_automatic_handles(tools):
    tools.world("curve", "Spine", points=[[0, 0, 0], [0, 0, 1], [0, 0, 2]])
    tools.spawn("Tip", "empty", z=2)
    spine = bpy.data.objects["Spine"]
    with reverted(tools) as turn:
        turn.world(
            "modifier", "Spine", kind="hook", reference="Tip", properties={"vertex_indices": [6, 7, 8]}
        )
        turn.world("change", "Tip", fy=90)
        shown = spine.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
        assert min(vertex.co.x for vertex in shown.vertices) < -0.1


def test_a_rows_copies_become_objects_that_fall_apart(tools, scene):
    tools.spawn("Tile", color="red", scale=0.5)
    tools.world("curve", "Line", points=[[0, 0, 2], [3, 0, 2]])
    tools.world("along_curve", "Tile", reference="Line", count=4)
    with reverted(tools) as turn:
        names = turn.world("separate", "Tile Row", by="instances", newName="Domino")["objects"]
        made = [bpy.data.objects[name] for name in names]
        assert sorted(position(obj)[0] for obj in made) == near(0, 1, 2, 3, within=0.3)
        assert {obj.data for obj in made} == {made[0].data}
        assert size(made[0])[:] == near(0.5, 0.5, 0.5)
        assert made[0].active_material == bpy.data.objects["Tile"].active_material
        assert bpy.data.objects["Tile Row"].hide_render
        turn.world("add_physics", targetNames=names)
        assert all(obj.rigid_body.type == "ACTIVE" for obj in made)


def test_a_collection_instance_is_made_real_where_it_stands(tools, scene):
    (kit := bpy.data.collections.new("Kit")).objects.link(tools.spawn("Box", x=1))
    holder = tools.spawn("Holder", "empty", z=5)
    holder.instance_type, holder.instance_collection = "COLLECTION", kit
    assert tools.world("separate", "Holder", by="instances")["objects"] == ["Holder 1"]
    assert position(bpy.data.objects["Holder 1"])[:] == near(1, 0, 5)


@pytest.mark.parametrize(("kind", "cause"), [("NONE", "no instances"), ("VERTS", "faces of its own")])
def test_what_cannot_be_separated_by_instances_says_why(tools, kind, cause):
    tools.spawn("Ground").instance_type = kind
    tools.spawn("Stone", stringValue="Ground")
    refused(cause, tools.world, "separate", "Ground", by="instances")
