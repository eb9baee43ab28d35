from pathlib import Path

import bpy
import pytest

from support.scenes import Tools

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["room", "castle", "product"])
def test_an_example_scene_is_lit_framed_and_has_no_faults(scene, name):
    tools = Tools(lua_seconds=300)
    tools.lua((EXAMPLES / f"{name}.lua").read_text())
    assert tools.examine("check")["findings"] == []
    assert None not in (scene.camera, scene.world)
    assert [
        obj.name
        for obj in scene.objects
        if obj.type == "MESH" and not obj.hide_render and not obj.active_material
    ] == []
    assert len(bpy.data.lights) > 0
