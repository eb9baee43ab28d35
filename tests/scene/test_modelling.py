import math

import bpy
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.components import reverted
from support.furniture import add
from support.meshes import evaluated, volume
from support.scenes import Tools, near, position, refused, size

TETRAHEDRON = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
ELL = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]


def made(tools, action, name="Thing", **fields):
    tools.world(action, name, **fields)
    return bpy.data.objects[name]


def has_uvs(obj):
    uvs = obj.data.uv_layers.active.data
    return all(len({uvs[corner].uv[:] for corner in face.loop_indices}) > 2 for face in obj.data.polygons)


@pytest.mark.parametrize(
    ("shape", "height", "cubic_metres"),
    [
        ("cone", 1, math.pi / 12),
        ("torus", 0.25, 2 * math.pi**2 * 0.375 / 64),
        ("icosphere", 1, math.pi / 6),
        ("wedge", 1, 0.5),
        ("Rounded Box", 1, 0.9),
    ],
)
def test_further_primitives_are_closed_and_a_metre_across(tools, shape, height, cubic_metres):
    obj = tools.spawn("Thing", shape)
    assert size(obj) == near(1, 1, height, within=0.01)
    assert volume(obj) == pytest.approx(cubic_metres, rel=0.04)
    assert has_uvs(obj)


def test_a_batch_is_all_or_nothing(tools):
    items = [
        {"prefabKey": "empty", "targetName": "Root", "x": 1},
        {"prefabKey": "cube", "targetName": "Box", "stringValue": "Root"},
    ]
    refused(r'items.2 \("Box"\).*in use', tools.world, "spawn_batch", items=[*items, items[1]])
    refused("at most 1 objects", Tools(max_objects=1).world, "spawn_batch", items=items)
    tools.world("spawn_batch", items=items)
    assert position(bpy.data.objects["Box"]) == near(1, 0, 0)


def test_spawn_into_a_collection_and_at_the_cursor(tools, scene):
    scene.cursor.location = (1, 2, 3)
    tools.spawn("Root", "empty", x=5, fz=90)
    obj = tools.spawn("Box", z=1, atCursor=True, collection="Props", stringValue="Root")
    assert position(obj) == near(1, 2, 4)
    assert [collection.name for collection in obj.users_collection] == ["Props"]


@pytest.mark.parametrize("first", [0, 1])
def test_a_closed_mesh_faces_outwards_however_it_is_numbered(tools, first):
    faces = [[corner + first for corner in face] for face in ([0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3])]
    obj = made(tools, "mesh", vertices=TETRAHEDRON, faces=faces, x=2, color="red")
    assert volume(obj) == pytest.approx(1 / 6)
    assert (obj.location.x, obj.active_material.diffuse_color[:], has_uvs(obj)) == (2, (1, 0, 0, 1), True)


def test_a_unity_triangle_keeps_its_front(scene):
    obj = made(
        Tools(axes="unity"),
        "mesh",
        vertices=[[0, 0, 0], [0, 0, 1], {"x": 1, "y": 0, "z": 0}],
        faces=[[0, 1, 2]],
    )
    assert obj.data.polygons[0].normal[:] == near(0, 0, 1)


@settings(
    max_examples=15,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    radii=st.lists(st.floats(0.2, 5), min_size=3, max_size=12),
    height=st.floats(0.1, 3),
    turn=st.sampled_from([1, -1]),
)
def test_an_extrusion_holds_its_outlines_area_times_its_height(tools, radii, height, turn):
    step = math.tau / len(radii)
    outline = [[r * math.cos(i * step), turn * r * math.sin(i * step)] for i, r in enumerate(radii)]
    area = sum(a * b for a, b in zip(radii, [*radii[1:], radii[0]], strict=True)) * math.sin(step) / 2
    obj = made(tools, "extrude", outline=outline, height=height * turn)
    measured = volume(obj)
    tools.world("destroy", "Thing")
    assert measured == pytest.approx(area * height, rel=1e-3)


def test_a_lathed_profile_is_closed_at_the_axis_and_sharp_at_corners(tools):
    obj = made(tools, "lathe", profile=[[0, 0], [1, 0], [1, 2], [0, 2]])
    assert volume(obj) == pytest.approx(2 * math.pi, rel=0.01)
    assert sum(edge.use_edge_sharp for edge in obj.data.edges) == 96
    assert has_uvs(obj)


def test_a_curved_profile_passes_through_its_points(tools):
    obj = made(tools, "lathe", profile=[[0.2, 0], [1, 1], [0.2, 2]], curved=True)
    assert size(obj) == near(2, 2, 2)
    assert len({round(vertex.co.z, 4) for vertex in obj.data.vertices}) == 17


@pytest.mark.parametrize(
    ("points", "length"),
    [
        ([[0, 0, 0], [0, 0, 2], [3, 0, 2]], 5),
        ([[0, 0, 0], [2, 0, 0], [2, 0, 2], [2, 2, 2], [0, 2, 0], [0, 0, 0]], 8 + 8**0.5),
    ],
)
def test_a_tube_keeps_its_width_round_bends(tools, points, length):
    obj = made(tools, "tube", points=points, radius=0.1, segments=64)
    assert volume(obj) == pytest.approx(math.pi * 0.01 * length, rel=0.03)
    assert has_uvs(obj)


def test_models_are_in_metres_under_a_unit_scale(tools, scene):
    scene.unit_settings.scale_length = 0.01
    assert size(made(tools, "extrude", outline=ELL, height=1)) == near(200, 200, 100, within=0.01)
    pipe = made(tools, "tube", "Pipe", points=[[0, 0, 0], [0, 0, 1]], radius=0.1)
    assert size(pipe) == near(20, 20, 100, within=0.5)


@pytest.mark.parametrize(
    ("action", "fields", "message"),
    [
        ("mesh", {"vertices": TETRAHEDRON, "faces": [[0, 1, 4]]}, "from 0 to 3"),
        ("mesh", {"vertices": TETRAHEDRON, "faces": [[0, 1, 1]]}, "different vertices"),
        ("extrude", {"outline": [[0, 0], [2, 1], [2, 0], [0, 2]], "height": 1}, "crosses itself"),
        ("extrude", {"outline": [[0, 0], [1, 0], [2, 0]], "height": 1}, "encloses nothing"),
        ("extrude", {"outline": ELL, "height": 0}, "height is 0"),
        ("extrude", {"outline": ELL, "height": 1, "material": "wod"}, 'Nearest: "wood"'),
        ("lathe", {"profile": [[-1, 0], [1, 1]]}, "negative"),
        ("lathe", {"profile": [[1, z] for z in range(900)], "segments": 256}, "limit is 50,000"),
        ("tube", {"points": [[1, 1, 1]] * 3}, "the same"),
    ],
)
def test_a_wrong_model_says_why_and_leaves_nothing(tools, action, fields, message):
    refused(message, tools.world, action, "Thing", **fields)


def test_shading_leaves_others_that_share_the_mesh(tools):
    mine, other = tools.spawn("Mine", "sphere"), tools.spawn("Other")
    other.data = mine.data
    tools.world("smooth", "Mine", angle=0)
    assert (mine.data.polygons[0].use_smooth, other.data.polygons[0].use_smooth) == (False, True)
    tools.world("smooth", "Mine")
    assert mine.data.polygons[0].use_smooth


def test_join_keeps_shapes_materials_and_places(tools):
    tools.spawn("Table", "empty", x=3, fz=30, collection="Props")
    parts = [
        tools.spawn("Top", scaleX=2, scaleZ=0.1, color="red", bevel=0.02, stringValue="Table"),
        tools.spawn("Leg", z=-1, scaleX=-0.2, color="blue", stringValue="Table"),
    ]
    expected = sum(abs(volume(part)) for part in parts)
    corners = sorted(
        vertex.co[:] for part in parts for geometry in [evaluated(part)] for vertex in geometry.verts
    )
    tools.world("join", "Table")
    (table,) = bpy.data.objects
    assert (table.name, table.users_collection[0].name, len(bpy.data.meshes)) == ("Table", "Props", 1)
    assert (*position(table), *table.scale, volume(table)) == near(3, 0, 0, 1, 1, 1, expected)
    geometry = evaluated(table)
    assert min(vertex.co[:] for vertex in geometry.verts) == near(*corners[0])
    for face in table.data.polygons:
        assert table.data.materials[face.material_index].diffuse_color[2] == (face.center.z < -0.4)
        assert all(
            table.data.corner_normals[corner].vector.dot(face.normal) > 0.9 for corner in face.loop_indices
        )


def test_join_keeps_a_light_as_a_child(tools, scene):
    lamp = bpy.data.objects.new("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    scene.collection.objects.link(lamp)
    lamp.parent, lamp.location = tools.spawn("A", x=1), (0, 0, 2)
    tools.spawn("B", x=3)
    tools.world("join", "Both", targetNames=["A", "B"])
    assert (lamp.parent.name, size(lamp.parent)) == ("Both", near(3, 1, 1))
    assert position(lamp) == near(1, 0, 2)


def test_join_keeps_custom_properties_and_what_points_at_the_parts(tools):
    first, _ = tools.spawn("A"), tools.spawn("B", x=3)
    first["asset_id"], first["notes"] = 5, {"by": "props"}
    first.id_properties_ui("asset_id").update(max=9)
    track = add("Watcher").constraints.new("TRACK_TO")
    track.target = first
    with reverted(tools) as turn:
        turn.world("join", targetNames=["A", "B"])
    tools.world("join", targetNames=["A", "B"])
    joined = track.target
    assert (joined.name, size(joined)) == ("A", near(4, 1, 1))
    assert (joined["asset_id"], joined["notes"]["by"]) == (5, "props")
    assert joined.id_properties_ui("asset_id").as_dict()["max"] == 9


def rig(obj):
    obj.vertex_groups.new(name="Bone")
    obj.modifiers.new("Skin", "ARMATURE").object = add("Rig", bpy.data.armatures.new("Rig"))


@pytest.mark.parametrize(
    ("loss", "give"),
    [
        ("shape keys", lambda obj: obj.shape_key_add()),
        ("armature weights", rig),
        ("asset mark", lambda obj: obj.asset_mark()),
    ],
)
def test_join_refuses_to_lose_an_artists_work(tools, loss, give):
    tools.spawn("A")
    give(tools.spawn("B", x=3))
    refused(f'{loss} of "B"', tools.world, "join", "A", targetNames=["B"])


def test_join_keeps_a_cutter_that_something_else_needs(tools):
    cutter = tools.spawn("Hole", scale=0.5)
    for name in "AB":
        tools.spawn(name)
        tools.world("modifier", name, kind="boolean", reference="Hole")
    tools.world("join", "New", targetNames=["A"])
    assert (bpy.data.objects["B"].modifiers[0].object, cutter.parent.name) == (cutter, "New")
