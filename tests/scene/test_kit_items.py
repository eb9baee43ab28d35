"""Every shipped item builds in every style, fills its size, and tells the truth about its surfaces."""

import random
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from coreai_addon.agent.settings import Settings
from coreai_addon.scene.core.edit import Edit
from coreai_addon.scene.core.journal import Journal
from coreai_addon.scene.kit import catalog
from coreai_addon.scene.kit.blueprint import draw
from coreai_addon.scene.kit.values import SIDES, Values
from coreai_addon.tools import main_thread
from coreai_addon.tools.names import fold

ROOT = Path(__file__).parents[2]
KEYS = sorted(path.stem for path in (ROOT / "coreai_addon" / "scene" / "kit" / "recipes").glob("*/*.lua"))


@pytest.fixture
def edit():
    return Edit(bpy.context.scene, Settings(), Journal(), None)


def faces(blueprint):
    return sum(len(piece.sizes) for piece, _ in blueprint.pieces)


def assert_things_can_stand_on_its_tops(blueprint):
    points, polygons = [], []
    for piece, _ in blueprint.pieces if blueprint.tops else ():
        polygons += [
            face.tolist() for face in np.split(piece.corners + len(points), piece.sizes.cumsum()[:-1])
        ]
        points += piece.points.tolist()
    tree = BVHTree.FromPolygons(points, polygons)
    for (x, y, z), (width, depth), headroom in blueprint.tops:
        spots = [
            (x + width * across, y + depth * along)
            for across, along in ((0.03, 0.07), (-0.41, 0.37), (0.4, -0.38))
        ]
        hits = [tree.ray_cast((*spot, z + (headroom or 9) * 0.9), (0, 0, -1))[0] for spot in spots]
        # A slatted top has gaps, and a hob has pan supports.
        assert max(hit.z for hit in hits if hit) == pytest.approx(z, abs=0.012)


@pytest.mark.any_bpy
@pytest.mark.parametrize("key", KEYS)
def test_an_item_builds_in_each_style_and_at_its_limits(edit, key):
    recipe, dice = catalog.of(edit).find(key), random.Random(key)
    header = recipe.header
    for style in header.styles or [None]:
        usual = main_thread.run(draw(edit, recipe, Values(style=style)))
        assert usual.stretch == pytest.approx((1, 1, 1), abs=0.15 if header.proportional else 0.05), style
        assert bool(usual.lights) == header.lamp
        assert usual.finishes[0].main
        assert not usual.finishes[1:] or not usual.finishes[1].main
        assert_things_can_stand_on_its_tops(usual)
        corner = {side: dice.choice(ends) for side, *ends in zip(SIDES, *header.limits(style), strict=True)}
        extreme = main_thread.run(
            draw(edit, recipe, Values(style=style, seed=dice.randrange(99), detail="low", **corner))
        )
        assert header.proportional or extreme.stretch == pytest.approx((1, 1, 1), abs=0.2), (style, corner)
    low = main_thread.run(draw(edit, recipe, Values(style=style, detail="low")))
    assert faces(low) <= min(faces(usual), 1000)


def test_no_key_or_alias_has_two_meanings(edit):
    names = [
        fold(name) for each in catalog.of(edit).recipes.values() for name in (each.key, *each.header.aliases)
    ]
    assert len(catalog.of(edit).recipes) == len(KEYS)
    assert sorted(name for name in set(names) if names.count(name) > 1) == []


def test_the_manual_names_every_item():
    manual = (ROOT / "docs" / "kit.md").read_text(encoding="utf-8")
    assert [key for key in KEYS if f"`{key}`" not in manual] == []


@pytest.mark.any_bpy
def test_the_audit_finds_no_fault_in_any_item(tools):
    tools.lua("\n".join(f"coreai_world_spawn('{key}', '{key}', {{detail = 'low'}})" for key in KEYS))
    assert [found["problem"] for found in tools.examine("audit")["findings"]] == ["no_camera"]
