"""Geometry nodes: modifiers with exposed inputs, zones, bundled groups, and the trial."""

import bmesh
import bpy
import pytest

from support.components import reverted
from support.graphs import node
from support.scenes import Tools, near, refused

ROW = {
    "group": "Row",
    "inputs": [
        {"name": "Count", "type": "int", "default": 3, "min": 1},
        {"name": "Turn", "type": "angle", "default": 0},
        {"name": "Step", "type": "vector", "default": [2, 0, 0]},
    ],
    "nodes": [
        node("line", "Mesh Line", {"Count": "input.Count", "Offset": "input.Step"}),
        node("turn", "Combine XYZ", {"Z": "input.Turn"}),
        node("copies", "Instance on Points", {"Points": "line", "Instance": "input", "Rotation": "turn"}),
        node("real", "Realize Instances", ["copies"]),
    ],
}


@pytest.fixture
def tools(scene, tmp_path):
    tools = Tools(allowed_folders=[tmp_path])
    tools.spawn("Box")
    return tools


def geometry(tools, name="Box", **fields):
    return tools.world("nodes", name, kind="geometry", **fields)


def extent(name="Box"):
    obj = bpy.data.objects[name]
    points = [
        obj.matrix_world @ v.co
        for v in obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    ]
    return tuple(max(axis) - min(axis) for axis in zip(*points, strict=True))


def test_a_set_up_is_one_live_modifier_whose_inputs_are_per_object(tools):
    assert '"Box" now has 18 faces, 24 vertices.' in geometry(tools, **ROW)
    assert [each.node_group.name for each in bpy.data.objects["Box"].modifiers] == ["Row"]
    tools.spawn("Slab", scaleX=0.5, scaleY=0.5)
    geometry(tools, "Slab", group="Row", values={"Count": 2, "Turn": 45, "Step": [0, 0, 4]})
    assert (*extent(), *extent("Slab")) == near(5, 1, 1, 0.7071, 0.7071, 5)
    assert tools.examine("read_nodes", "Slab", kind="geometry")["values"] == {
        "Count": 2,
        "Turn": 45,
        "Step": [0, 0, 4],
    }
    refused("at least 1", geometry, tools, values={"Count": 0})
    refused('Nearest: "Count"', geometry, tools, values={"Cont": 2})
    with reverted(tools) as turn:
        fields = {"inputs": {"Size": 2}, "links": ["input.Size -> copies.Scale"]}
        assert "1 other objects" in geometry(turn, **fields)
        assert (extent()[2], extent("Slab")[2]) == near(2, 6)
    with reverted(tools) as turn:
        geometry(
            turn, replace=True, inputs=[{"name": "Count"}], nodes=[node("line", "Mesh Line", ["input.Count"])]
        )
        assert (extent()[2], extent("Slab")[2]) == near(2, 1)
    assert bpy.data.node_groups["Row"].users == 2


def test_a_zone_is_paired_read_and_reverted(tools):
    nodes = [
        node("start", "Repeat Input", {"Iterations": 3, "Geometry": "input", "Lift": 1}),
        node("move", "Set Position", {"Geometry": "start", "Offset": "start.Lift"}),
        node("twice", "Math", ["start.Lift", 2], operation="MULTIPLY"),
        node(
            "end",
            "Repeat Output",
            ["move", "twice"],
            items=[{"name": "Geometry", "type": "geometry"}, "Lift"],
        ),
        node("join", "Join Geometry", [["end", "input"]]),
    ]
    geometry(tools, nodes=nodes)
    assert extent() == near(8, 8, 8)
    read = tools.examine("read_nodes", "Box")
    tools.spawn("Twin")
    geometry(tools, "Twin", nodes=read["nodes"], inputs=read["inputs"])
    assert extent("Twin") == near(8, 8, 8)
    assert (
        bpy.data.objects["Twin"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices[0].co.z
        > 6
    )
    with reverted(tools) as turn:
        geometry(turn, remove=["start", "end"])


def test_menus_attributes_and_objects_as_inputs(tools):
    box = bpy.data.objects["Box"]
    box.data = box.data.copy()
    box.vertex_groups.new(name="Top").add([v.index for v in box.data.vertices if v.co.z > 0], 1, "REPLACE")
    tools.spawn("Plank", scaleZ=7)
    inputs = [
        {"name": "Shape", "type": "menu", "default": "Own"},
        {"name": "Other", "type": "object"},
        {"name": "Lift"},
    ]
    nodes = [
        node("info", "Object Info", ["input.Other"], transform_space="RELATIVE"),
        node("move", "Set Position", {"Geometry": "input", "Offset": "input.Lift"}),
        node("pick", "Menu Switch", ["input.Shape", "move", "info"], items=["Own", "Borrowed"]),
    ]
    geometry(tools, inputs=inputs, nodes=nodes, values={"Lift": {"attribute": "Top"}, "Other": "Plank"})
    assert extent() == near(2, 2, 2)
    with reverted(tools) as turn:
        assert "Shape = Borrowed" in geometry(turn, values={"Shape": "borrowed", "Lift": 0})
        assert extent() == near(1, 1, 7)


def test_a_bundled_group_goes_on_by_name_and_is_not_taken_for_the_objects_own(tools):
    said = geometry(tools, group="smooth by angle", values={"Angle": 100, "Ignore Sharpness": True})
    assert "Angle = 100" in said
    normals = bpy.data.objects["Box"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data.corner_normals
    assert abs(normals[0].vector.x) == pytest.approx(3**-0.5, abs=1e-3)
    assert geometry(tools, group="Smooth by Angle", values={"Angle": 100}).startswith("Nothing changed")
    geometry(tools, nodes=[node("again", "Smooth by Angle", ["input"])])
    assert [each.node_group.name for each in bpy.data.objects["Box"].modifiers] == ["Smooth by Angle", "Box"]
    assert (len(bpy.data.node_groups), len(bpy.data.libraries)) == (2, 0)


def test_what_is_too_heavy_is_stopped_outside_the_file(tools):
    grid = node("grid", "Grid", {"Vertices X": 200, "Vertices Y": 200})
    refused("max_faces", geometry, Tools(max_faces=10_000), nodes=[grid])
    assert "is now empty" in geometry(tools, nodes=[node("move", "Set Position")])
    refused("it is a geometry, and the input takes a vector", geometry, tools, links=["input -> move.Offset"])


@pytest.mark.skipif(bpy.app.version < (4, 5), reason="Import nodes came with Blender 4.5.")
def test_an_import_node_reads_only_from_the_allowed_folders(tools, tmp_path):
    (tmp_path / "tri.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    refused("outside the allowed", geometry, tools, nodes=[node("file", "Import OBJ", ["../tri.obj"])])
    text = node("text", "String", value="../tri.obj")
    refused("over a link", geometry, tools, nodes=[text, node("file", "Import OBJ", ["text.String"])])
    nodes = [node("file", "Import OBJ", ["tri.obj"]), node("real", "Realize Instances", ["file"])]
    assert "1 faces" in geometry(tools, nodes=nodes)


@pytest.mark.parametrize("by_scale", [False, True], ids=["as in 4.2", "as in 5"])
def test_a_tube_is_as_thick_in_any_version(tools, by_scale):
    line = [node("line", "Curve Line"), node("ring", "Curve Circle")]
    radius = node("thin", "Set Curve Radius", {"Curve": "line", "Radius": 0.25})
    inputs = {"Curve": "line", "Scale": 0.25} if by_scale else {"Curve": "thin"}
    tube = node("tube", "Curve to Mesh", inputs | {"Profile Curve": "ring"})
    geometry(tools, nodes=[*line, *([] if by_scale else [radius]), tube])
    assert extent() == near(0.5, 0.5, 1)


def test_a_simulation_runs_with_the_frames(tools, scene):
    start, end = node("start", "Simulation Input", {"Geometry": "input"}), node("end", "Simulation Output")
    grow = node("grow", "Transform Geometry", {"Geometry": "start", "Scale": [2, 1, 1]})
    geometry(tools, nodes=[start, grow, end], links=["grow -> end.Geometry"])
    for frame in (1, 2, 3):
        scene.frame_set(frame)
    assert extent() == near(8, 1, 1)


def test_the_kind_may_be_left_out_where_only_geometry_can_be_meant(tools):
    tools.world("set_material", "Box", material="gold")
    said = tools.world(
        "nodes", "Box", inputs={"Size": 2}, nodes=[node("ball", "UV Sphere", {"Radius": "input.Size"})]
    )
    assert "Add a Set Material node" in said
    tools.world("nodes", "Box", values={"Size": 3}, nodes=[{"name": "ball", "inputs": {"Segments": 4}}])
    assert extent() == near(6, 6, 6)


def test_a_graph_that_reads_its_own_object_gets_the_cause(tools):
    nodes = [node("info", "Object Info", ["Box"]), {"name": "output", "inputs": ["info"]}]
    refused("makes a cycle", geometry, tools, nodes=nodes)


def test_edit_mode_and_its_changes_are_kept(tools):
    box = bpy.context.view_layer.objects.active = bpy.data.objects["Box"]
    bpy.ops.object.mode_set(mode="EDIT")
    bmesh.from_edit_mesh(box.data).verts.new((0, 0, 3))
    said = geometry(tools, nodes=[node("lift", "Set Position", {"Geometry": "input", "Offset": [0, 0, 1]})])
    tools.world("nodes", "Box", material="Glow", nodes=[node("glow", "Emission")])
    assert ("6 faces, 9 vertices" in said, box.mode, box.active_material.name) == (True, "EDIT", "Glow")
    assert len(bmesh.from_edit_mesh(box.data).verts) == 9
