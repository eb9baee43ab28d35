"""Pin the checkout as a release: list its public surface, and have it write one of each stored format.

Run it as `PYTHONPATH=.:tests python tests/release/pin.py tests/release/VERSION`, with the Python of the
oldest Blender, so that every Blender can open the .blend. The model in the stored chats is scripted.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

os.environ["BLENDER_USER_RESOURCES"] = tempfile.mkdtemp()
os.environ["COREAI_LOCAL_SERVERS"] = ""

import bpy
import PIL.Image

import coreai_addon as coreai
from coreai_addon.agent.roles import Role
from coreai_addon.agent.settings import Settings
from coreai_addon.cli.main import main
from coreai_addon.store import preferences
from support import surface
from support.server import Fail, ModelServer, Say, call
from support.sidebar import Sidebar

BUILD = """
coreai_world_spawn({prefab='cube', name='Floor', scale=8, scaleZ=0.2, z=-0.1, material='wood'})
coreai_component_add('Floor', 'boxcollider')
coreai_world_spawn({prefab='sphere', name='Ball', z=3, color='red'})
coreai_component_add('Ball', 'rigidbody', {mass=2, useGravity=false})
coreai_world_set_velocity('Ball', 2, 0, 0)
coreai_world_spawn({prefab='cube', name='Gate', x=3, z=3, bevel=0.05, scaleZ=2})
coreai_component_add('Gate', 'boxcollider', {isTrigger=true})
coreai_world_spawn({prefab='cone', name='Lamp', y=2})
coreai_world_place('Lamp', 'above', 'Floor', {gap=1})
coreai_component_add('Lamp', 'light', {intensity=3})
coreai_world_show_text('Gate', 'Willkommen')
coreai_world_frame({})
coreai_world_turntable('Lamp', {orbit=true})
coreai_world_set_lighting('sunset')
"""


def write_blend(folder):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert coreai.call("execute_lua", code=BUILD)
    assert coreai.call("game_config", action="update", content={"spawn_rate": 2, "title": "Café"})
    coreai.register_prefab("street lamp", bpy.data.objects["Lamp"])
    with Sidebar() as sidebar:
        sidebar.module("operators.agents").save(Role("Smith", "You forge.", ("memory",)), "")
        sidebar.module("operators.project").stamp("5f0c")
        goods = [{"name": "Rope", "type": "tool", "quantity": 3, "price": 5}]
        sidebar.module("operators.project").file_data.write("inventory", goods)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"), compress=True, copy=True)


def write_home(folder):
    os.environ["COREAI_HOME"] = str(folder / "home")
    PIL.Image.new("RGB", (4, 4), "red").save(picture := Path(tempfile.mkdtemp(), "red.png"))
    replies = [
        Say("On it.", (call("world_command", action="spawn", prefabKey="cube", targetName="Kiste"),), "Hm."),
        [call("memory", action="append", content="Likes oak, não pine."), call("camera_snapshot", width=16)],
        call("world_command", action="destroy", targetName="Nothing"),
        "Die Kiste steht.",
        '{"name": "scene_tool", "arguments": {"action": "find_objects", "pattern": "Kiste"}}',
        Fail(400, "Out of credit."),
    ]
    with ModelServer(*replies) as server:
        builder = coreai.AgentBuilder.from_role("Designer").with_history().with_settings(auto_check=False)
        agent = builder.with_model("scripted", provider="anthropic", base_url=server.url, api_key="-").build()
        assert agent.ask("Eine Kiste wie diese", images=picture).ok
        try:
            agent.ask("Where is it?")
        except coreai.ModelError:
            pass
        else:
            raise AssertionError("The second turn was meant to fail.")
    saved = {"provider": "ollama", "model": "qwen3", "api_key": "not-a-key", "max_rounds": 7, "axes": "unity"}
    preferences.save(Settings(**saved, role_models={"Analyzer": {"model": "small"}}, allowed_folders=["art"]))


def write_batch(folder):
    os.environ["COREAI_HOME"] = tempfile.mkdtemp()
    (batch := folder / "batch").mkdir()
    (batch / "box.lua").write_text("coreai_world_spawn({prefab='cube', name='Box'})\n")
    (batch / "broken.lua").write_text("error('broken')\n")
    (batch / "jobs.csv").write_text("name,script\nbox,box.lua\nbroken,broken.lua\n")
    os.chdir(batch)
    assert main(["batch", "jobs.csv", "--out-dir", "out", "--jobs", "1"]) == 1


if __name__ == "__main__":
    made = Path(tempfile.mkdtemp(prefix="release-"))
    target = Path(sys.argv[1]).resolve()
    (made / "surface.txt").write_text("".join(f"{line}\n" for line in surface.lines()), encoding="utf-8")
    for write in (write_blend, write_home, write_batch):
        write(made)
    shutil.copytree(made, target, ignore=shutil.ignore_patterns("*-journal"))
    sys.stdout.flush()
    os._exit(0)  # bpy 4.2 crashes at an ordinary exit.
