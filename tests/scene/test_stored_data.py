import bpy
import pytest

import coreai_addon as coreai
from coreai_addon.scene.core import file_data
from coreai_addon.scene.io import blend_file
from support.scenes import refused, reopen

VERSION_1 = """{"version": 1, "project": "5f0c", "config": {"spawn_rate": 2.0},
 "inventory": [{"name": "Rope", "type": "tool", "quantity": 3, "price": 5}], "unknown": [1]}"""


def store(text):
    bpy.data.texts.new(".coreai").from_string(text)


def test_update_overwrites_top_level_keys_and_is_kept_in_the_file(tools, tmp_path):
    tools.call("game_config", action="update", content='{"a": {"x": 1}, "b": "é"}')
    tools.call("game_config", action="UPDATE", content={"a": {"y": 2}})
    reopen(tmp_path)
    assert tools.call("game_config", action="read") == {"a": {"y": 2}, "b": "é"}


@pytest.mark.parametrize("content", ["[1]", "{a:", '{"a": NaN}', None, '{"a":' * 65 + "1" + "}" * 65])
def test_wrong_config_is_refused(tools, content):
    refused("must be a JSON object", tools.call, "game_config", action="update", content=content)


def test_format_1_opens_whole(tools):
    store(VERSION_1)
    assert tools.call("game_config", action="update", content="{}") == {"spawn_rate": 2.0}
    assert (blend_file.project_id(), tools.call("get_inventory")[0]["name"]) == ("5f0c", "Rope")
    assert file_data.read("unknown") == [1]


@pytest.mark.parametrize(("text", "message"), [('{"version": 2}', "newer CoreAI"), ("{", "damaged")])
def test_newer_or_damaged_data_is_left_alone_and_other_tools_work(tools, text, message):
    store(text)
    refused(message, tools.call, "game_config", action="update", content='{"a": 1}')
    assert coreai.call("world_command", action="spawn", prefabKey="cube", targetName="Box")
    assert bpy.data.texts[".coreai"].as_string() == text
