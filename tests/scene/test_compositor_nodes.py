"""The graphs of the world and of the compositor, by the same calls in any version of Blender."""

import bpy
import numpy as np
import PIL.Image
import pytest

from coreai_addon.scene.actions.graph_target import compositor_of
from coreai_addon.scene.transaction import Transaction
from support.components import Turn, reverted
from support.graphs import feeds, node
from support.scenes import Tools, near, refused

IS_EARLIER = bpy.app.version < (4, 5)


@pytest.fixture
def tools(scene, tmp_path):
    tools = Tools(allowed_folders=[tmp_path])
    tools.spawn("Box")
    return tools


def composite(tools, *nodes, **fields):
    tools.world("nodes", kind="compositor", nodes=list(nodes), **fields)
    owner = compositor_of(bpy.context.scene)
    return getattr(owner, "node_tree", owner)


def test_the_world_and_the_compositor_show_in_a_render(tools, scene, tmp_path):
    def corner():
        tools.world("render", file="shot.png", quality="file", overwrite=True)
        return np.asarray(PIL.Image.open(tmp_path / "shot.png").convert("RGB"))[0, 0].tolist()

    tools.world("frame", "Box")
    tools.world("set_render", engine="cycles", samples=1, denoise=False, width=16, viewTransform="Standard")
    tools.world(
        "nodes", kind="world", inputs={"Sky": "#ff0000"}, nodes=[node("sky", "Background", ["input.Sky"])]
    )
    assert corner() == pytest.approx([255, 0, 0], abs=2)
    glare = node("glare", "CompositorNodeGlare", {"Image": "input", "Threshold": 5}, glare_type="FOG_GLOW")
    nodes = [glare, node("invert", "Invert Color", {"Color": "glare"}), node("end", "Composite", ["invert"])]
    tools.world("nodes", kind="compositor", nodes=nodes)
    assert corner() == pytest.approx([0, 255, 255], abs=2)
    read = str(tools.examine("read_nodes", kind="compositor"))
    assert "FOG_GLOW" in read or "Fog Glow" in read
    with reverted(tools) as turn:
        turn.world("nodes", kind="compositor", remove=["glare", "invert"], links=["input -> output"])


def test_file_output_writes_only_into_an_allowed_folder(tools, tmp_path):
    def add(**properties):
        save = node("save", "File Output", ["input"], **properties)
        return tools.world("nodes", kind="compositor", nodes=[save], links=["input -> output"])

    tools.world("nodes", kind="compositor", nodes=[node("input", "Render Layers")])
    refused("needs a `directory`", add)
    refused("outside the allowed", add, directory="..")
    refused("names files", add, directory="passes", items=["../beauty"])
    refused("template", add, directory="{blend_dir}")
    add(directory="passes", items=["beauty"])
    (save,) = (
        row for row in tools.examine("read_nodes", kind="compositor")["nodes"] if row["name"] == "save"
    )
    assert save["properties"]["directory"].rstrip("/\\") == str(tmp_path / "passes")
    assert save["inputs"] == {"beauty": "input.Image"}


EARLIER = [
    node("glare", "Glare", ["input"], glare_type="FOG_GLOW", size=8, mix=-0.5, threshold=2),
    node("grade", "Color Balance", {"Image": "glare"}, correction_method="LIFT_GAMMA_GAIN", gain=[1.5, 1, 1]),
    node("mask", "Ellipse Mask", width=0.75, height=0.5),
    node("soft", "Blur", ["mask"], size_x=20, size_y=10, filter_type="FAST_GAUSS"),
    node("mix", "CompositorNodeMixRGB", {"Image": "grade", "Image_001": "soft"}, blend_type="MULTIPLY"),
]
LATER = [
    node(
        "glare", "Glare", {"Image": "input", "Type": "Fog Glow", "Size": 0.5, "Strength": 0.5, "Threshold": 2}
    ),
    node("grade", "Color Balance", {"Image": "glare", "Type": "Lift/Gamma/Gain", "Gain": [1.5, 1, 1]}),
    node("mask", "Ellipse Mask", {"Size": [0.75, 0.5]}),
    node("soft", "Blur", {"Image": "mask", "Size": [20, 10], "Type": "Fast Gaussian"}),
    node("mix", "Mix Color", {"A": "grade", "B": "soft"}, blend_type="MULTIPLY"),
]


@pytest.mark.parametrize("rows", [EARLIER, LATER], ids=["as in 4.2", "as in 5"])
def test_properties_that_became_inputs_are_taken_either_way(tools, rows):
    tree = composite(tools, *rows)
    glare, grade, mask, soft = (tree.nodes[row["name"]] for row in rows[:4])
    if IS_EARLIER:
        assert (glare.glare_type, glare.size, glare.mix, glare.threshold) == ("FOG_GLOW", 8, -0.5, 2)
        assert (soft.filter_type, soft.size_x, soft.size_y) == ("FAST_GAUSS", 20, 10)
        assert (mask.mask_width, mask.mask_height, *grade.gain) == near(0.75, 0.5, 1.5, 1, 1)
    else:
        held = [glare.inputs[name].default_value for name in ("Type", "Size", "Strength", "Threshold")]
        assert held == ["Fog Glow", 0.5, 0.5, 2]
        assert [soft.inputs["Type"].default_value, *soft.inputs["Size"].default_value] == [
            "Fast Gaussian",
            20,
            10,
        ]
        (gain,) = (each for each in grade.inputs if each.identifier == "Color Gain")
        assert (*mask.inputs["Size"].default_value, *gain.default_value) == near(0.75, 0.5, 1.5, 1, 1, 1)
    mixed = [each.links[0].from_node.name for each in tree.nodes["mix"].inputs if each.is_linked]
    assert (mixed, tree.nodes["output"].inputs[0].links[0].from_node.name) == (["grade", "soft"], "mix")


def test_a_pass_that_is_linked_is_switched_on(tools):
    tree = composite(tools, node("near", "Normalize", ["input.Depth"]))
    assert (feeds(tree)["near", "Value"], bpy.context.view_layer.use_pass_z) == (("input", "Depth"), True)


def test_a_first_compositor_and_a_replaced_one_are_taken_back(tools, scene):
    blur = node("blur", "Blur", ["input"])
    if IS_EARLIER:
        # Blender cannot take a tree from a scene again.
        with Transaction(tools.settings) as transaction:
            composite(Turn(transaction), blur)
            transaction.revert()
        assert (scene.use_nodes, len(scene.node_tree.nodes)) == (False, 0)
    else:
        with reverted(tools) as turn:
            composite(turn, blur)
    composite(tools, blur)
    with reverted(tools) as turn:
        assert "blur" not in composite(turn, node("glare", "Glare", ["input"]), replace=True).nodes


@pytest.mark.parametrize(
    "sky",
    [{"sky_type": "NISHITA", "dust_density": 3}, {"sky_type": "SINGLE_SCATTERING", "aerosol_density": 3}],
)
def test_a_sky_goes_by_either_versions_names(tools, scene, sky):
    tools.world(
        "nodes", kind="world", nodes=[node("sky", "Sky", **sky), node("light", "Background", ["sky"])]
    )
    made = scene.world.node_tree.nodes["sky"]
    assert (made.dust_density if IS_EARLIER else made.aerosol_density) == 3


@pytest.fixture
def shot(tools):
    tools.world("frame", "Box")
    tools.world("set_render", engine="cycles", samples=1, denoise=False, width=16)


def test_file_output_writes_its_passes_with_a_render_that_succeeds(tools, shot, tmp_path):
    save = node("save", "File Output", ["input"], directory="passes", items=["beauty"])
    composite(tools, node("input", "Render Layers"), save, links=["input -> output"])
    refused("stop", tools.lua, "coreai_world_render('a.png', {quality = 'file'}); error('stop')")
    assert not (tmp_path / "passes").exists()
    result = tools.world("render", file="a.png", quality="file")
    (written,) = (tmp_path / "passes").iterdir()
    assert (result["fileOutputs"], PIL.Image.open(written).width) == ([str(written)], 16)
    written.write_text("mine")
    assert "Set overwrite" in str(tools.world("render", file="b.png", quality="file"))
    assert written.read_text() == "mine"
    tools.world("render", file="c.png", quality="file", frames=[2, 3])
    assert {"beauty0002.png", "beauty0003.png"} < {path.name for path in written.parent.iterdir()}


def test_a_multilayer_exr_holds_each_view_layer_and_pass(tools, scene, shot, tmp_path):
    scene.view_layers.new("Matte").use_pass_mist = True
    refused("Only an .exr", tools.world, "set_render", output="a.png", multilayer=True)
    with reverted(tools) as turn:
        turn.world("set_render", multilayer=True)
    tools.world("set_render", output="frames/a.exr", multilayer=True)
    assert tools.examine("inspect")["render"]["multilayer"]
    layered = {"directory": "passes", "format": {"file_format": "OPEN_EXR_MULTILAYER"}}
    composite(
        tools,
        node("input", "Render Layers"),
        node("save", "File Output", ["input"], **layered),
        links=["input -> output"],
    )
    tools.world("render", file="a.png", quality="file", frames=[1, 2])
    assert sorted(path.name for path in (tmp_path / "passes").iterdir()) == ["0001.exr", "0002.exr"]
    for quality in ("file", "preview"):
        tools.world("render", file=f"{quality}.exr", quality=quality)
        header = (tmp_path / f"{quality}.exr").read_bytes()
        assert b"Matte.Mist.Z" in header
        assert b"ViewLayer.Combined.R" in header
