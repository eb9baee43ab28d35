"""Terrain, water, paths and landscapes, measured by rays on the meshes themselves."""

import collections

import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from coreai_addon.scene.outdoors import lines, places
from coreai_addon.scene.outdoors.land import Grid
from support.scenes import Tools, near, position, refused, reopen, size


def points(obj):
    bpy.context.view_layer.update()
    local = np.ones((len(obj.data.vertices), 4))
    local[:, :3] = np.reshape([vertex.co for vertex in obj.data.vertices], (-1, 3))
    return (local @ np.array(obj.matrix_world).T)[:, :3]


def surface(*objects):
    """A function that gives the height of these at a place, or minus infinity."""
    trees = [
        BVHTree.FromPolygons(points(obj).tolist(), [face.vertices[:] for face in obj.data.polygons])
        for obj in objects
    ]

    def height(x, y, *_):
        hits = (
            tree.ray_cast((x, y, obj.location.z + 2000), (0, 0, -1))[0]
            for tree, obj in zip(trees, objects, strict=True)
        )
        return max((hit.z for hit in hits if hit), default=-np.inf)

    return height


def named(*starts):
    return [obj for obj in bpy.data.objects if obj.name.startswith(starts) and obj.type == "MESH"]


def rim(obj):
    uses = collections.Counter(edge for face in obj.data.polygons for edge in face.edge_keys)
    return points(obj)[sorted({vertex for edge, count in uses.items() if count == 1 for vertex in edge})]


@pytest.fixture
def hills(tools):
    tools.world("terrain", "Hills", width=40, height=5, x=100, z=3, detail="low", horizon=False)
    return bpy.data.objects["Hills"]


def test_a_terrain_has_its_size_and_a_seed_repeats_it(tools, scene):
    scene.unit_settings.scale_length = 0.01
    heights = []
    for seed in (1, 2, 1):
        tools.world("terrain", kind="mountains", width=60, depth=30, height=20, seed=seed, detail="low")
        heights.append(points(bpy.data.objects["Terrain"])[:, 2])
    width, depth, height = size(bpy.data.objects["Terrain"])
    assert ((width, depth), 1200 < height < 2400) == (near(6000, 3000, within=0.01), True)
    assert ((heights[0] == heights[2]).all(), (heights[0] == heights[1]).all()) == (True, False)
    assert sorted(bpy.data.objects.keys()) == ["Horizon", "Terrain"]


@pytest.mark.parametrize(
    ("cause", "action", "fields"),
    [
        ("width must be from 4 to 5,000 m, and is 1", "terrain", {"width": 1}),
        ("8 times as long", "terrain", {"width": 500, "depth": 10}),
        ("cannot be 90 m high", "terrain", {"width": 50, "height": 90}),
        ("size must be from 60 to 300 m", "landscape", {"kind": "park", "size": 9000}),
        ("no kind of landscape.*meadow", "landscape", {"kind": "moon base"}),
        ("to 40 m across", "water", {"kind": "lake", "width": 90}),
        ("is off", "water", {"x": 500}),
        ("Only a river has points", "water", {"points": [[0, 0], [9, 9]]}),
        ("leaves", "path", {"points": [[100, 0], [170, 0]]}),
        ("span 0 m", "path", {"points": [[100, 0], [100, 0]]}),
        ("no path or curve", "along_path", {"prefabKey": "cube", "reference": "Hills"}),
    ],
)
def test_what_is_impossible_is_refused_with_its_cause(tools, hills, cause, action, fields):
    refused(cause, tools.world, action, **fields)


def test_the_budget_and_the_kit_setting_hold(scene):
    refused("max_faces", Tools(max_faces=2000).world, "terrain")
    refused("at most 9 objects", Tools(max_objects=9).world, "landscape", kind="desert", detail="low")
    refused("allow_primitives", Tools(allow_primitives=False).world, "landscape", kind="desert")


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(["pond", "lake", "river", "sea"])))
def test_water_is_level_lies_in_a_bed_and_is_held_all_round(tools, hills, kind, seed):
    tools.world("water", "Water", kind=kind, seed=seed)
    water, ground = bpy.data.objects["Water"], surface(hills)
    assert np.ptp(points(water)[:, 2]) < 1e-4
    assert max(point[2] - ground(*point) for point in points(water) if np.isfinite(ground(*point))) > 0.25
    within = [point for point in rim(water) if max(abs(point[0] - 100), abs(point[1])) < 19.9]
    assert len(within) > 10
    assert min(ground(*point) - point[2] for point in within) > -1e-3


@pytest.mark.parametrize("style", ["trail", "road"])
def test_a_path_lies_just_above_the_ground_also_after_another_crosses_it(tools, hills, style):
    tools.world("path", "First", style=style, points=[[84, -12], [100, 2], [116, -3]])
    tools.world("path", "Second", style="paved", seed=3)
    ground = surface(hills)
    for path in named("First", "Second"):
        corners = points(path)
        middles = [corners[list(face.vertices)].mean(axis=0) for face in path.data.polygons]
        gaps = np.array([point[2] - ground(*point) for point in middles if np.isfinite(ground(*point))])
        assert (gaps.min() > -0.06, np.median(gaps) > 0.01, gaps.max() < 0.15) == (True, True, True)


def test_a_footpath_crosses_a_river_by_a_bridge(tools, hills):
    tools.world("water", kind="river", points=[[75, 0], [125, 0]], width=4)
    tools.world("path", style="gravel", points=[[100, -15], [100, 15]])
    (bridge,), level = named("Footbridge"), points(bpy.data.objects["River"])[0, 2]
    assert size(bridge)[1] > 4 > size(bridge)[0]
    assert position(bridge)[:2] == near(100, 0, within=1)
    assert max(surface(bridge)(100, y) for y in (0.1, 0.2)) > surface(*named("Path"))(100, 0.1) > level + 0.3


def test_with_no_terrain_water_gets_one_and_a_path_lies_on_the_users_ground(tools):
    tools.spawn("Slab", z=1, scaleX=20, scaleY=20)
    tools.world("path", style="gravel", points=[[-5, 0], [5, 2]])
    assert np.median(points(bpy.data.objects["Path"])[:, 2]) == pytest.approx(1.53)
    assert "no terrain" in tools.world("water", width=4)
    assert bpy.data.objects["Pond"].parent.name == "Terrain"


def test_things_stand_on_the_terrain_and_follow_it_when_it_is_dug(tools, hills):
    barrel, held = (
        tools.spawn(name, "barrel", x=106, y=y, **more)
        for name, y, more in (("A", 1, {}), ("B", 3, {"z": 30}))
    )
    before = surface(hills)(106, 1)
    assert position(barrel)[2] == pytest.approx(before, abs=0.15)
    tools.world("water", width=9)
    after = surface(hills)(106, 1)
    assert abs(after - before) > 0.2
    assert (position(barrel)[2], position(held)[2]) == near(after, 30, within=0.15)


def test_unitys_axes_mean_the_same_ground(scene):
    tools = Tools(axes="unity")
    tools.world("terrain", width=40, y=5, detail="low", horizon=False)
    tools.world("water", x=8, z=-9)
    tools.world("path", points=[[-15, 0, 10], [15, 0, 10]])
    assert points(bpy.data.objects["Pond"]).mean(axis=0)[:2] == near(8, -9, within=1)
    assert points(bpy.data.objects["Path"]).mean(axis=0)[:2] == near(0, 10, within=0.1)
    assert position(tools.spawn("Crate", "crate", x=-1, z=1))[2] == pytest.approx(5, abs=0.5)


def test_scatter_keeps_off_water_paths_and_houses(tools, hills):
    tools.world("water", x=92, y=8, width=12)
    tools.world("path", style="road", points=[[82, -8], [118, -8]])
    house = tools.spawn("House", "house", x=110, y=8, detail="low")
    tools.world("scatter", "Post", prefabKey="bollard", reference="Hills", count=120)
    ground, above = surface(hills), surface(house, *named("Pond", "Road"))
    feet = [position(post) for post in named("Post")]
    assert len(feet) == 120
    assert [
        foot for foot in feet if foot[2] < above(*foot) < foot[2] + 1 or abs(foot[2] - ground(*foot)) > 0.15
    ] == []
    assert [foot for foot in feet if abs(foot[0] - 110) < 4 and abs(foot[1] - 8) < 3] == []


def test_a_row_faces_its_path_and_leaves_a_gap_for_another(tools, hills):
    tools.world("path", "Lane", points=[[82, 0], [118, 0]], width=2)
    tools.world("path", style="road", points=[[100, -15], [100, 15]])
    refused("would overlap", tools.world, "along_path", prefabKey="cube", reference="Lane", spacing=0.5)
    tools.world("along_path", prefabKey="park_bench", reference="Lane", spacing=4, detail="low")
    ground, benches = surface(hills), named("Park Bench")
    assert 14 <= len(benches) <= 16
    for bench in benches:
        (x, y, z), front = position(bench), bench.matrix_world.to_3x3() @ Vector((0, -1, 0))
        assert (abs(y), front.y, z) == near(1.71, -np.sign(y), ground(x, y), within=0.25)
        assert abs(x - 100) > 3


@pytest.mark.parametrize(
    ("seed", "kind"),
    [
        pytest.param(n, kind, marks=pytest.mark.any_bpy if n % 4 else ())
        for n, kind in enumerate(places.PLACES)
    ],
)
def test_a_landscape_is_grounded_and_its_view_has_no_edge(tools, scene, kind, seed):
    tools.world("landscape", "Place", kind=kind, seed=seed, detail="low")
    tools.world("frame")
    root, eye = bpy.data.objects["Place"], Vector(position(scene.camera))
    ground = surface(root, bpy.data.objects["Horizon"])
    things = [obj for obj in root.children if "coreai_kit" in obj]
    afloat = ("Jetty", "Rowboat", "Footbridge")
    assert len(things) >= 15
    assert [
        obj.name
        for obj in things
        if not -0.9 < obj.location.z - ground(*obj.location) < 0.3 and not obj.name.startswith(afloat)
    ] == []
    assert eye.z > ground(*eye) + 1
    # Just below the horizon, across the whole picture, there is land or water that the camera reaches.
    for corner in scene.camera.data.view_frame(scene=scene):
        way = (scene.camera.matrix_world.to_3x3() @ corner).xy.normalized().to_3d() - Vector((0, 0, 0.02))
        hit, where, *_ = scene.ray_cast(bpy.context.evaluated_depsgraph_get(), eye, way)
        assert hit
        assert 1 < (where - eye).length < scene.camera.data.clip_end


def test_a_saved_landscape_can_be_dug_and_its_plants_give_way(tools, tmp_path):
    tools.world("landscape", kind="woods", detail="low")
    reopen(tmp_path)

    def growing():
        bpy.context.view_layer.update()
        found = bpy.context.evaluated_depsgraph_get().object_instances
        return sum((each.matrix_world.translation.xy - Vector((15, 0))).length < 5 for each in found)

    assert growing() > 10
    assert "cleared away" in tools.world("water", x=15, width=16)
    assert growing() == 0
    tools.world("destroy", "Forest")
    assert (bpy.data.objects.keys(), bpy.data.meshes.keys()) == ([], [])


def test_a_villages_windows_glow_at_night_only(tools):
    def glowing():
        return {
            any(material.name.startswith("Glow") for material in obj.data.materials) for obj in named("House")
        }

    tools.world("landscape", kind="garden", detail="low")
    tools.world("set_lighting", rig="night")
    assert glowing() == {True}
    tools.world("set_lighting", rig="day")
    assert glowing() == {False}


def test_a_record_of_format_1_is_read_and_a_newer_one_is_left_alone(tools, hills):
    hills["coreai_outdoors"] = '{"version": 1, "part": "terrain", "grid": [40, 40, 48, 48, 0]}'
    tools.world("water", reference="Hills")
    hills["coreai_outdoors"] = '{"version": 2, "part": "terrain"}'
    refused("is no terrain", tools.world, "water", reference="Hills")


@pytest.mark.parametrize(
    ("words", "kind", "season"),
    [
        ("Mountain_Lake", "mountain_lake", None),
        ("a desert island", "island", None),
        ("city park in the fall", "park", "autumn"),
        ("snowyWoods", "forest", "winter"),
        ("sandy beaches", "beach", None),
    ],
)
def test_everyday_words_name_a_kind_and_a_season(words, kind, season):
    assert (places.kind_of(words), places.season_of(words)) == (kind, season)


@pytest.mark.parametrize("seed", range(5))
def test_the_land_is_read_back_at_its_own_points_and_a_line_passes_through_its_own(seed):
    dice = np.random.default_rng(seed)
    grid = Grid.covering(*dice.uniform(10, 70, 2), horizon=True, low=True)
    values = dice.random(len(grid.points))
    assert np.abs(grid.sample(values, grid.points) - values).max() < 1e-6
    knots = dice.normal(size=(dice.integers(2, 40), 2)) @ (9, 9j)
    assert np.abs(lines.through(knots)[:, None] - knots).min(axis=0).max() < 1e-9
