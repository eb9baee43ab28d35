"""Whatever calls come in whatever order, nothing is left over, and a revert restores the file."""

import random

import bpy
import pytest
from mathutils import Matrix

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import ToolError
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.actions.toolset import world_command
from coreai_addon.scene.components.catalog import COMPONENTS
from coreai_addon.scene.core import refs
from coreai_addon.scene.transaction import Transaction
from support.oracle import assert_unchanged
from support.scenes import state

NAMES = ["Cube", "Twin", "Light", "Camera", "Floor", "New", "Other"]
NEEDS_A_FILE = {"import", "export", "render", "load_scene"}


def world_calls(first, second):
    """The fields of one call of each action that edits."""
    one, both = {"targetName": first}, {"targetName": first, "reference": second}
    return {
        "spawn": one | {"prefabKey": "cylinder", "color": "red", "z": 3},
        "spawn_batch": {"items": [one | {"prefabKey": "rounded_box", "material": "wood", "parent": second}]},
        "change": one | {"parent": second, "x": 1, "fz": 30, "scaleY": 2},
        "set_color": one | {"color": "teal"},
        "destroy": one,
        "set_active": one,
        "hide_panel": one,
        "show_text": one | {"textToDisplay": "Hello"},
        "play_animation": one | {"animationName": "Hop"},
        "stop_animation": one,
        "play_sound": one,
        "set_volume": one | {"volume": 0.5},
        "apply_force": one | {"fx": 3},
        "set_velocity": one | {"fz": 3},
        "reload_scene": {},
        "place": both | {"relation": "on"},
        "drop": one,
        "align": both | {"axis": "x"},
        "move_by": one | {"y": 1},
        "look_at": both,
        "frame": one,
        "duplicate": one | {"x": 4},
        "arrange": one | {"layout": "ring", "count": 3},
        "scatter": one | {"reference": "Floor", "count": 3},
        "rename": one | {"newName": second},
        "move_to_collection": one | {"collection": "Props"},
        "select": one,
        "mesh": one | {"vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "faces": [[0, 1, 2]]},
        "extrude": one | {"outline": [[0, 0], [1, 0], [0, 1]], "height": 1},
        "lathe": one | {"profile": [[0, 0], [1, 0], [0.5, 1]]},
        "tube": one | {"points": [[0, 0, 0], [0, 0, 1]]},
        "smooth": one,
        "join": one | {"targetNames": [second]},
        "modifier": both | {"kind": "boolean"},
        "set_material": one | {"material": "stone"},
        "set_lighting": {"rig": "studio"},
        "set_sky": {"color": "navy"},
        "keyframe": one | {"frame": 10, "z": 2},
        "turntable": one,
        "build": both | {"shape": "cone", "height": 2},
        "build_many": one | {"shape": "cube", "layout": "ring", "count": 3},
        "blockout": one | {"form": "arch", "width": 1, "height": 2},
        "slide": one | {"direction": "up", "distance": 1},
        "turn": one | {"degrees": 30, "axis": "x"},
        "resize": one | {"factor": 2},
        "stack": {"targetNames": [first, second]},
        "fit": both | {"relation": "under"},
        "add_light": {"reference": second},
        "scale_light": {"factor": 2},
        "shoot": one | {"view": "low"},
        "animate": one | {"degrees": 90, "factor": 2},
        **dict.fromkeys(("stand_up", "zoom", "add_physics", "bounce", "fade", "orbit"), one),
        **dict.fromkeys(("swap", "hang", "throw"), both),
    }


def random_call(dice):
    first, second = dice.sample(NAMES, 2)
    if dice.random() < 0.3:
        action, kind = dice.choice(["add", "add", "remove"]), dice.choice(list(COMPONENTS))
        return "component_command", {"action": action, "targetName": first, "componentType": kind}
    action, fields = dice.choice(list(world_calls(first, second).items()))
    return "world_command", {"action": action, **fields}


def open_artists_file(tools):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    cube = bpy.data.objects["Cube"]
    twin = bpy.data.objects.new("Twin", cube.data)
    bpy.context.scene.collection.objects.link(twin)
    twin.parent, twin.matrix_parent_inverse = (
        tools.spawn("Floor", scale=20, scaleZ=0.1, z=-2),
        Matrix.Scale(0.1, 4),
    )
    twin.keyframe_insert("scale")
    twin.animation_data.action.name = "Hop"


def test_every_action_that_edits_is_tried():
    edits = {name for name, action in world_command.actions.items() if not action.reads}
    assert edits - NEEDS_A_FILE == world_calls("A", "B").keys()


@pytest.mark.parametrize("seed", range(24))
def test_a_revert_restores_the_file(tools, seed):
    dice = random.Random(seed)
    open_artists_file(tools)
    settings = Settings(axes=dice.choice(["blender", "unity"]))

    def play(transaction):
        for _ in range(12):
            tool, arguments = random_call(dice)
            try:
                transaction.tools()[tool].run(arguments, Cancel())
            except ToolError as error:
                if "Blender could not" in str(error) or "deleted meanwhile" in str(error):
                    raise

    with Transaction(settings) as earlier:
        play(earlier)
    assert [block.name for block in refs.all_blocks() if block.name.startswith((".~", "~"))] == []
    before, transaction = state(), Transaction(settings)
    play(transaction)
    transaction.revert()
    assert_unchanged(before)
