"""The example of a rigged and animated character."""

from pathlib import Path

import bpy
import numpy as np

from support.rigs import points
from support.scenes import Tools, near, reopen

EXAMPLE = Path(__file__).parents[3] / "examples" / "character.lua"


def at(frame, name):
    bpy.context.scene.frame_set(frame)
    return points(bpy.data.objects[name])


def test_the_robot_walks_without_sliding_then_waves_and_blinks(scene, tmp_path):
    tools = Tools(lua_seconds=300)
    tools.lua(EXAMPLE.read_text())
    assert tools.examine("check")["findings"] == []
    reopen(tmp_path)
    assert not bpy.app.autoexec_fail

    soles = np.array([[at(frame, f"Sole {side}") for side in "LR"] for frame in range(1, 42, 2)])
    lowest, moved = soles[..., 2].min(axis=2), np.abs(np.diff(soles, axis=0)).max(axis=(2, 3))
    assert lowest.min() > -0.01
    assert lowest.max() > 0.03
    # At any time, one foot stands still on the ground.
    assert (lowest.min(axis=1).max(), moved.min(axis=1).max()) == near(0, 0, within=0.005)
    assert (soles[-1] - soles[0])[..., 1].mean() < -0.7

    for frame in (1, 6, 50):
        hose, mitten = at(frame, "Arm L"), at(frame, "Mitten L")
        assert np.linalg.norm(hose - mitten.mean(axis=0), axis=1).min() < 0.07
    assert at(50, "Mitten L")[:, 2].min() > 0.9
    assert np.ptp(at(24, "Eye R")[:, 2]) < np.ptp(at(30, "Eye R")[:, 2]) / 4
