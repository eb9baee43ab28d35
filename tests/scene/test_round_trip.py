"""A file that is read back shows what the scene showed, or the result says how it differs."""

import pytest

from support import production
from support.oracle import assert_unchanged, state
from support.random_scenes import random_scene
from support.round_trip import color_error, look, looks, reopen, shape_error
from support.scenes import Tools

MOVING, STILL = ["glb", "fbx", "usdc"], ["obj", "stl"]


@pytest.fixture
def tools(scene, tmp_path):
    return Tools(allowed_folders=[tmp_path])


def assert_alike(wanted, got, colors=True):
    errors = shape_error(wanted, got), color_error(wanted, got) if colors else 0
    assert errors == pytest.approx((0, 0), abs=1e-3)


@pytest.mark.parametrize("suffix", [*MOVING, "gltf", "usdz", *STILL])
def test_the_production_scene_at_its_current_frame(tools, tmp_path, suffix):
    """With its unkeyed poses, its cloth and its particles."""
    production.build(tmp_path)
    wanted, before = look(), state()
    result = tools.world("export", file=f"all.{suffix}", animation=False)
    assert_unchanged(before)
    assert '"Hidden"' in result["notes"][0]
    reopen(tmp_path / f"all.{suffix}").frame_set(1)
    assert_alike(wanted, look(), colors=suffix != "stl")


@pytest.mark.parametrize("suffix", MOVING)
def test_the_production_scene_in_motion(tools, tmp_path, suffix):
    scene = production.build(tmp_path)
    notes = " ".join(tools.world("export", file=f"all.{suffix}")["notes"])
    assert f"""strokes of {'"Track", ' * (suffix != "usdc")}"Sparks".""" in notes
    if suffix == "usdc":
        assert 'stand still: "Door", "Twin".' in notes
    else:
        assert 'stand still: "Door", "Lamp", "Twin".' in notes
    assert ('differ from the scene: "Cloth".' in notes) == (suffix != "usdc")
    scene.objects["Cloth"].hide_render = suffix != "usdc"
    wanted = looks([1, 3, 6, 8])
    reopen(tmp_path / f"all.{suffix}").objects["Cloth"].hide_render = suffix != "usdc"
    for frame, got in looks(wanted).items():
        assert_alike(wanted[frame], got)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("suffix", MOVING + STILL)
def test_a_random_scene(tools, tmp_path, suffix, seed):
    random_scene(f"{suffix}{seed}", tmp_path)
    assert "differ from" not in str(tools.world("export", file=f"all.{suffix}").get("notes"))
    wanted = looks([1, 4, 7, 12]) if suffix in MOVING else {1: look()}
    reopen(tmp_path / f"all.{suffix}")
    for frame, got in looks(wanted).items():
        assert_alike(wanted[frame], got, colors=suffix != "stl")
