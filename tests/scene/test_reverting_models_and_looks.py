import bpy
import PIL.Image
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene.transaction import Transaction
from support.oracle import assert_unchanged
from support.scenes import Tools, state


@pytest.mark.parametrize(
    "code",
    [
        "spawn{prefab='rounded_box', name='New', material='wood', collection='Props'}",
        "lathe('New', {{0, 0}, {1, 1}}, {material='Theirs', color='red'})",
        "modifier('Box', 'bevel', {amount=0.2})",
        "modifier('Box', 'bevel', {remove=true})",
        "modifier('Box', 'boolean', {reference='Ball'})",
        "modifier('Ball', 'displace')",
        "smooth('Box')",
        "join('Box', {'Ball'})",
        "set_material('Ball', 'glass')",
        "set_material('Box', {size=2, roughness=1, emission=2})",
        "set_material('Box', {image='map.png', normal_image='map.png'})",
        "set_color('Box', 'blue')",
        "set_lighting('night')",
        "set_sky{image='map.png'}",
    ],
)
def test_revert_takes_it_back(scene, tmp_path, code):
    PIL.Image.new("RGB", (4, 4)).save(tmp_path / "map.png")
    bpy.data.materials.new("Theirs").use_nodes = True
    tools = Tools(allowed_folders=[tmp_path])
    tools.spawn("Box", material="plaster", bevel=0.1)
    tools.spawn("Ball", "cone", x=0.5)
    tools.world("set_lighting", rig="studio")
    before = state()
    with Transaction(tools.settings) as transaction:
        transaction.tools()["execute_lua"].run({"code": f"coreai_world_{code}"}, Cancel())
        assert state() != before
        transaction.revert()
    assert_unchanged(before)
