"""What is next to a fine mesh or a large group costs little, and is measured as exactly as anything else."""

import bpy
import numpy as np
import pytest

from coreai_addon.agent.steps import at_once
from coreai_addon.scene.outdoors.land import quads
from coreai_addon.scene.spatial import contact, long_arrays, shapes
from support.scenes import near, position

# Points on each side, which makes 44,402 triangles.
SIDE = 150


def sheet(side, height):
    """The points and the quads of a square that is 10 m across."""
    x, y = np.meshgrid(*[np.linspace(-5, 5, side)] * 2)
    return np.stack((x, y, height(x, y)), -1).reshape(-1, 3), quads(np.arange(side**2).reshape(side, side))


def shape_of(points, faces):
    return shapes.Shape(points, np.vstack((faces[:, :3], faces[:, [0, 2, 3]])))


@pytest.fixture
def ground(scene):
    points, faces = sheet(SIDE, lambda x, _: np.full_like(x, 2))
    mesh = bpy.data.meshes.new("Ground")
    mesh.from_pydata(points.tolist(), [], faces.tolist())
    scene.collection.objects.link(obj := bpy.data.objects.new("Ground", mesh))
    return obj


@pytest.fixture
def tree_sizes(monkeypatch):
    """How many triangles each search tree gets."""
    sizes, build = [], shapes.search_tree
    monkeypatch.setattr(shapes, "search_tree", lambda *rows: sizes.append(len(rows[1])) or build(*rows))
    return sizes


def test_a_box_sunk_in_a_fine_mesh_is_found_and_lifted_with_trees_of_patches_only(tools, ground, tree_sizes):
    box = tools.spawn("Box", x=1, z=2.2)
    (finding,) = tools.examine("check", "Box")["findings"]
    assert (finding["problem"], finding["other"], finding["metres"]) == ("sinks", "Ground", 0.3)
    tools.world("drop", "Box")
    assert position(box) == near(1, 0, 2.5)
    assert 12 < max(tree_sizes) < 1000


def test_the_group_that_a_thing_stands_in_is_not_merged_to_check_it(tools, monkeypatch):
    tools.spawn("Ground", z=-0.5, scaleX=20, scaleY=20)
    tools.spawn("Tree", z=3, x=0.3, parent="Ground")
    tools.spawn("Box", z=0.2)
    merged, merge = [], shapes.merge_in_steps
    monkeypatch.setattr(shapes, "merge_in_steps", lambda parts: merged.append(len(parts)) or merge(parts))
    assert [found["problem"] for found in tools.examine("check", "Box")["findings"]] == ["sinks"]
    assert set(merged) == {1}


def test_a_fine_mesh_falls_onto_a_spike_that_is_between_its_points(tree_sizes):
    slope = shape_of(*sheet(SIDE, lambda x, _: 4 + x / 10))
    points, faces = sheet(3, lambda x, y: (x == 0) & (y == 0))
    spike = shape_of(points * (0.001, 0.001, 1) + (2, 0, 0), faces)
    assert at_once(contact.travel(slope, spike)) == pytest.approx(3.2, abs=1e-3)
    assert max(tree_sizes) < 100


def test_a_fine_mesh_that_is_searched_often_gets_one_tree(tree_sizes):
    slope = shape_of(*sheet(SIDE, lambda x, _: x / 10))
    spots = np.linspace(-4, 4, 200)
    heights = [at_once(contact.top(slope, x, 1)).height for x in spots.tolist()]
    assert heights == pytest.approx(spots / 10, abs=1e-5)
    assert tree_sizes.index(len(slope.triangles)) == len(tree_sizes) - 1 > 0


def test_the_edges_of_a_fine_mesh_are_each_listed_once():
    edges = at_once(shape_of(*sheet(SIDE, np.hypot)).edges())
    assert len(set(map(tuple, edges.tolist()))) == len(edges) == 2 * SIDE * (SIDE - 1) + (SIDE - 1) ** 2


def test_long_arrays_give_what_numpy_gives_at_once():
    dice = np.random.default_rng(0)
    keys, triangles = dice.random(45_000), dice.integers(90_000, size=(25_000, 3))
    assert (at_once(long_arrays.argsort(keys)) == keys.argsort()).all()
    used, numbers = at_once(long_arrays.renumbered(triangles, 90_000))
    assert (used == np.unique(triangles)).all()
    assert (used[numbers] == triangles).all()
    assert len(list(long_arrays.argsort(keys))) > len(keys) / long_arrays.ROWS
