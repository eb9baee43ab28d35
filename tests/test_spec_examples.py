"""Every call of CoreAI's tool format, through an agent on a real scene, and again after reopening it."""

import base64
import io
import json
import math

import bpy
import PIL.Image
import pytest

import coreai_addon as coreai
from coreai_addon.store.memory import Memory
from support.components import path, velocity, write_tone
from support.configured_server import server
from support.scenes import near, reopen
from support.server import call

__all__ = ["server"]
EXAMPLES = {}
STOCK = [
    {"name": "Oak Bow", "type": "weapon", "quantity": 2, "price": 70},
    {"name": "Bread", "type": "consumable", "quantity": 12, "price": 3},
]


def example(tool, given=(), **arguments):
    """Declare a call, the calls that come before it, and the check of its result and the scene."""

    def declare(check):
        EXAMPLES[check.__name__] = (given, tool, arguments, check)

    return declare


def world(action, given=(), **arguments):
    return example("world_command", given, action=action, **arguments)


def component(action, given=(), **arguments):
    return example("component_command", given, action=action, **arguments)


def step(tool, **arguments):
    return [(tool, arguments)]


def obj(name):
    return bpy.context.scene.objects[name]


def run(tool, **arguments):
    done = coreai.call(tool, **arguments)
    assert done, done.result
    return done.result


@pytest.fixture(autouse=True)
def level(scene, tmp_path):
    """A saved game level with two prefabs, an animated boss and a sound, and a second scene."""
    names = "Enemy EliteBoss OldBuilding SecretDoor Boss1 Alarm QuestPanel Boulder Cube Lamp Trigger Player"
    for place, name in enumerate(names.split()):
        run("world_command", action="spawn", prefabKey="cube", targetName=name, x=-30, y=3 * place)
    run("world_command", action="spawn", prefabKey="empty", targetName="WaveRoot", z=1)
    for name in ("Enemy", "EliteBoss"):
        obj(name).asset_mark()
    obj("SecretDoor").hide_viewport = obj("SecretDoor").hide_render = True
    boss = obj("Boss1")
    for frame, boss.location.z in ((11, 4), (1, 0)):
        boss.keyframe_insert("location", frame=frame)
    boss.animation_data.action.name, boss.animation_data.action.use_fake_user = "rage_attack", True
    boss.animation_data.action = None
    write_tone(tmp_path / "alarm_clip.wav")
    bpy.data.sounds.load(str(tmp_path / "alarm_clip.wav")).use_fake_user = True
    bpy.data.scenes.new("Level_2")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))


def ask(server, calls, builder=None):
    """The result of the last of the calls, which a scripted server makes one by one."""
    server.add(*(call(tool, **arguments) for tool, arguments in calls), "Done.")
    builder = builder or coreai.AgentBuilder.from_role("Designer").with_inventory(lambda: STOCK)
    reply = builder.with_project("level").with_settings(auto_check=False).build().ask("Go on.")
    assert [made.ok for made in reply.calls] == [True] * len(calls), reply.calls
    return reply.calls[-1].result


def remembered():
    return Memory("level", "Designer").read()


NOTED = step("memory", action="write", content="The bridge is down.")


@example("memory", NOTED, action="write", content="Round 3: a troll waits at (20,0,20)")
def memory_write(result):
    assert (result, remembered()) == ("Memory saved", "Round 3: a troll waits at (20,0,20)")


@example("memory", NOTED, action="append", content="Recipe#2: Ash + Silver → Moon dagger")
def memory_append(result):
    assert result == "Memory appended"
    assert remembered().splitlines() == ["The bridge is down.", "Recipe#2: Ash + Silver → Moon dagger"]


@example("memory", NOTED, action="clear")
def memory_clear(result):
    assert (result, remembered()) == ("Memory cleared", "")


@example("execute_lua", code="local roll = 20 + math.random(6)\nreport('rolled ' .. roll)")
def lua_report(result):
    assert result in [f"rolled {roll}" for roll in range(21, 27)]


@example(
    "execute_lua",
    code="-- A raid\n"
    "coreai_world_spawn({prefab='Enemy', name='raid_1', x=10, y=0, z=5})\n"
    "coreai_world_spawn({prefab='Enemy', name='raid_2', x=-10, y=0, z=5})\n"
    "coreai_world_spawn({prefab='EliteBoss', name='raid_chief', x=0, y=0, z=15,"
    " scaleX=2, scaleY=2, scaleZ=2})\n"
    "report('three are coming')",
)
def lua_spawns(result):
    assert result == "three are coming"
    assert [obj(f"raid_{name}").location[:] for name in (1, 2, "chief")] == [
        (10, 0, 5),
        (-10, 0, 5),
        (0, 0, 15),
    ]
    assert (obj("raid_chief").scale[:], obj("raid_chief").data) == ((2, 2, 2), obj("EliteBoss").data)


@example(
    "execute_lua",
    code="""
        coreai_component_add("Cube", "rigidbody")
        coreai_component_remove("Cube", "rigidbody")
        coreai_component_set_number("Cube", "rigidbody", "mass", 5)
        coreai_component_set_bool("Cube", "rigidbody", "useGravity", true)
        coreai_component_set_text("Lamp", "light", "color", "#88aa33")
        coreai_component_set_vector("Trigger", "boxcollider", "size", 2, 3, 2)
    """,
)
def lua_components(result):
    assert result.startswith("Lua executed successfully")
    assert (obj("Cube").rigid_body.mass, path("Cube", 12)[12].z < -1) == (5, True)
    assert obj("Lamp").children[0].data.color[:] == near(0.2462, 0.402, 0.0331, within=1e-3)
    assert obj("Trigger").children[0].dimensions[:] == (2, 3, 2)


@example(
    "execute_lua",
    code="""
        coreai_world_play_animation("Boss1", "rage_attack")
        coreai_world_show_text("QuestPanel", "Level " .. add(1, 2))
        coreai_world_apply_force("Boulder", 3, 0, 0)
        coreai_world_set_active("Player", false)
        report(coreai_world_list_animations("Boss1")[1].name)
    """,
)
def lua_runtime_actions(result):
    assert result.startswith("rage_attack")
    assert (path("Boss1", 11)[11].z, velocity(path("Boulder", 5), 5)[0]) == near(4, 3, within=0.02)
    assert (obj("QuestPanel").children[0].data.body, obj("Player").hide_render) == ("Level 3", True)


SPAWN = {"prefabKey": "Enemy", "targetName": "enemy_wave7_1", "x": 10, "y": 0, "z": 5, "fy": 90}
SPAWN |= {"scaleX": 2, "scaleY": 1, "scaleZ": 3, "stringValue": "WaveRoot"}
SPAWNED = step("world_command", action="spawn", **SPAWN)


@world("spawn", **SPAWN)
def spawn(result):
    enemy = obj("enemy_wave7_1")
    assert (enemy.parent, enemy.data, enemy.scale[:]) == (obj("WaveRoot"), obj("Enemy").data, (2, 1, 3))
    assert (*enemy.location, *enemy.rotation_euler) == near(10, 0, 5, 0, math.pi / 2, 0)


@world("change", SPAWNED, targetName="enemy_wave7_1", x=12, fy=180, scaleY=1.5, stringValue="none")
def change(result):
    enemy = obj("enemy_wave7_1")
    assert enemy.parent is None
    assert (*enemy.location, *enemy.scale) == near(12, 0, 6, 2, 1.5, 3)
    assert enemy.rotation_euler.to_matrix().col[0][:] == near(-1, 0, 0)


@world("set_color", SPAWNED, targetName="enemy_wave7_1", stringValue="#ff3300")
def set_color(result):
    assert obj("enemy_wave7_1").active_material.diffuse_color[:] == near(1, 0.0331, 0, 1)
    assert obj("Enemy").active_material is None


@world("destroy", targetName="OldBuilding")
def destroy(result):
    assert not [block for block in (*bpy.data.objects, *bpy.data.meshes) if "OldBuilding" in block.name]


@world("list_objects")
def list_objects(result):
    assert [row["name"] for row in result["objects"]] == sorted(bpy.context.scene.objects.keys())


@world("list_objects", SPAWNED, stringValue="enemy")
def list_objects_by_name(result):
    assert [row["name"] for row in result["objects"]] == ["Enemy", "enemy_wave7_1"]


@world("load_scene", stringValue="Level_2")
def load_scene(result):
    assert bpy.context.scene.name == "Level_2"


@world("reload_scene", SPAWNED + step("world_command", action="apply_force", targetName="Boulder", fx=1))
def reload_scene(result):
    assert ("enemy_wave7_1" in bpy.data.objects, obj("Boulder").rigid_body) == (False, None)


@world("set_active", targetName="SecretDoor")
def set_active(result):
    assert (obj("SecretDoor").visible_get(), obj("SecretDoor").hide_render) == (True, False)


PLAY = {"targetName": "Boss1", "animationName": "rage_attack"}


@world("play_animation", **PLAY)
def play_animation(result):
    assert path("Boss1", 11)[11].z == 4


@world("stop_animation", step("world_command", action="play_animation", **PLAY), targetName="Boss1")
def stop_animation(result):
    assert path("Boss1", 11)[11].z == 0


@world("list_animations", targetName="Boss1")
def list_animations(result):
    assert [row["name"] for row in result["animations"]] == ["rage_attack"]


SOUND = {"targetName": "Alarm", "stringValue": "alarm_clip", "volume": 0.8}


@world("play_sound", **SOUND)
def play_sound(result):
    (speaker,) = obj("Alarm").children
    assert (speaker.data.sound.name, speaker.data.volume) == ("alarm_clip.wav", pytest.approx(0.8))
    assert speaker.animation_data.nla_tracks[0].strips[0].type == "SOUND"


@world("set_volume", step("world_command", action="play_sound", **SOUND), targetName="Alarm", volume=0.35)
def set_volume(result):
    assert obj("Alarm").children[0].data.volume == pytest.approx(0.35)


TEXT = {"targetName": "QuestPanel", "textToDisplay": "The gate is open! +20 gold"}


@world("show_text", **TEXT)
def show_text(result):
    (label,) = obj("QuestPanel").children
    assert (label.data.body, label.visible_get()) == (TEXT["textToDisplay"], True)


@world("hide_panel", step("world_command", action="show_text", **TEXT), targetName="QuestPanel")
def hide_panel(result):
    assert [part.hide_render for part in (obj("QuestPanel"), *obj("QuestPanel").children)] == [True, True]


BODY = {"targetName": "Cube", "componentType": "rigidbody"}
HEAVY = step("component_command", action="add", **BODY | {"targetName": "Boulder"}, properties={"mass": 10})


@world("apply_force", HEAVY, targetName="Boulder", fx=0, fy=100, fz=50)
def apply_force(result):
    assert velocity(path("Boulder", 3), 3) == near(0, 10, 5 - 9.81 * 1.5 / 24, within=0.05)


@world("set_velocity", HEAVY, targetName="Boulder", fx=0, fy=0, fz=10)
def set_velocity(result):
    assert velocity(path("Boulder", 5), 2) == near(0, 0, 10, within=0.05)


ADDED = step("component_command", action="add", **BODY)


@component("add", **BODY)
def add_component(result):
    assert path("Cube", 25)[25].z == pytest.approx(-9.81 / 2, rel=0.02)


@component("remove", ADDED, **BODY)
def remove_component(result):
    assert (obj("Cube").rigid_body, path("Cube", 5)[5].z) == (None, 0)


@component("set", targetName="Lamp", componentType="light", propertyName="color", stringValue="#88aa33")
def set_component(result):
    assert obj("Lamp").children[0].data.color[:] == near(0.2462, 0.402, 0.0331, within=1e-3)


@component("list_components", ADDED, targetName="Cube")
def list_components(result):
    assert list(result["components"]) == ["rigidbody", "meshrenderer"]
    assert run("component_command", action="list_components", targetName="Cube") == result


@component("set", **BODY, propertyName="mass", stringValue="", floatValue=5, boolValue=0, x=0, y=0, z=0)
def whole_envelope(result):
    assert obj("Cube").rigid_body.mass == 5


@example("get_inventory")
def get_inventory(result):
    assert result == STOCK


RULES = {"wave_difficulty": 1.5, "spawn_rate": 2.0, "boss_hp_multiplier": 1.3}
CONFIGURED = step("game_config", action="update", content='{"spawn_rate": 1, "lives": 3}')


@example("game_config", CONFIGURED, action="read")
def read_config(result):
    assert result == run("game_config", action="read") == {"spawn_rate": 1, "lives": 3}


@example("game_config", CONFIGURED, action="update", content=json.dumps(RULES))
def update_config(result):
    assert run("game_config", action="read") == RULES | {"lives": 3}


@example("scene_tool", SPAWNED, action="find_objects", pattern="Enemy*")
def find_objects(result):
    assert [row["name"] for row in result["objects"]] == ["Enemy", "enemy_wave7_1"]


@example("scene_tool", SPAWNED, action="get_hierarchy")
def get_hierarchy(result):
    parents = {each.name: each.parent and each.parent.name for each in bpy.context.scene.objects}
    assert {row["name"]: row.get("parent") for row in result["objects"]} == parents


@example("scene_tool", action="get_transform", targetName="Player")
def get_transform(result):
    assert tuple(result["position"].values()) == obj("Player").location[:] == (-30, 33, 0)


@example("scene_tool", action="set_transform", targetName="Player", position={"x": 10, "y": 0, "z": 5})
def set_transform(result):
    assert obj("Player").location[:] == (10, 0, 5)


@example("camera_snapshot")
def camera_snapshot(result):
    picture = PIL.Image.open(io.BytesIO(base64.b64decode(result)))
    darkest, brightest = picture.convert("L").getextrema()
    assert (picture.format, brightest - darkest > 40, len(bpy.data.cameras)) == ("JPEG", True, 0)


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name, server, tmp_path):
    given, tool, arguments, check = EXAMPLES[name]
    result = ask(server, [*given, (tool, arguments)])
    check(result)
    reopen(tmp_path)
    check(result)


def test_an_action_and_an_event_of_the_host_change_the_scene(server, tmp_path):
    def heal(amount: int):
        obj("Player")["health"] = amount

    def enrage():
        obj("Boss1")["phase"] = 2

    builder = (
        coreai.AgentBuilder("Referee")
        .with_action("heal_player", "Restore health.", heal)
        .with_event_tool("trigger_boss_phase2", "Start the second phase.", enrage)
    )
    ask(server, [("heal_player", {"amount": 100}), ("trigger_boss_phase2", {})], builder)
    reopen(tmp_path)
    assert (obj("Player")["health"], obj("Boss1")["phase"]) == (100, 2)


WRITE = '{"name": "memory", "arguments": {"action": "write", "content": "North gate"}}'


@pytest.mark.parametrize(
    "replies",
    [
        ['{"tool": "memory", "action": "write"}', WRITE],
        [f"```json {WRITE}```"],
        [f"<think>This is worth keeping.</think>{WRITE}"],
        ['{"tool": "memory", "action": "write", "content": "North gate"}'],
    ],
    ids=["retry", "fenced", "reasoning", "legacy"],
)
def test_a_call_that_is_written_as_text(server, replies):
    server.add(*replies, "Noted.")
    reply = coreai.ask("Keep this in mind.", project="level")
    assert (reply.text, remembered()) == ("Noted.", "North gate")
