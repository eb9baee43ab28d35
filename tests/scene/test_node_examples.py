"""The procedural examples do what their exposed inputs say."""

from collections import Counter
from pathlib import Path

import bpy

from support.components import render
from support.scenes import Tools

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name):
    tools = Tools(lua_seconds=300)
    said = tools.lua((EXAMPLES / f"{name}.lua").read_text())
    assert "no effect" not in said
    assert tools.examine("check")["findings"] == []
    return tools


def test_copper_turns_green_with_age(scene, tmp_path):
    tools = run("copper")
    for age, is_green in ((0, False), (1, True)):
        tools.world("nodes", "Vase", nodes=[{"name": "copper", "inputs": {"Age": age}}])
        red, green, _ = render(tmp_path, side=8)[3:5, 3:5].mean(axis=(0, 1))
        assert (green > red) == is_green


def test_each_succulent_has_its_own_number_of_leaves(scene):
    run("succulents")
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    leaves = Counter(
        (each.parent.name, each.object.data.materials[-1].name) for each in instances if each.parent
    )
    assert leaves == {("Echeveria", "Leaf"): 70, ("Agave", "Leaf"): 44, ("Pearl", "Leaf"): 40}
