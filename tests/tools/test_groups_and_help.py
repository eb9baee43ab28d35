import json
from dataclasses import replace

import pytest
from pydantic import create_model

import coreai_addon as coreai
from coreai_addon.agent.errors import ToolError
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.actions.toolset import ACTION_TOOLS, GROUPS, world_command
from support.scenes import refused
from support.server import PROVIDERS, ModelServer

pytestmark = pytest.mark.any_bpy


def multiply(monkeypatch, times):
    """Declare each action `times` over, each copy with a field of its own."""
    for tool in ACTION_TOOLS:
        actions = dict(tool.actions)
        for number in range(1, times):
            for name, action in tool.actions.items():
                field = {f"{name}_extra{number}": (float, 0)}
                arguments = create_model("More", __base__=action.arguments, **field)
                actions[f"{name}_{number}"] = replace(action, name=f"{name}_{number}", arguments=arguments)
        monkeypatch.setattr(tool, "actions", actions)
        monkeypatch.setattr(tool, "_declared", None)


def listed(answer):
    return [(tool, call.partition("(")[0]) for tool, calls in answer["actions"].items() for call in calls]


@pytest.mark.parametrize("times", [1, 3, 6])
def test_the_first_request_does_not_grow_with_the_actions(tools, monkeypatch, times):
    multiply(monkeypatch, times)
    for provider in PROVIDERS:
        with ModelServer("Hello.") as server:
            coreai.ask("Hi", provider=provider, base_url=server.url, model="scripted")
        assert len(json.dumps(server.requests[0], ensure_ascii=False)) <= 10_000
    for tool in ACTION_TOOLS:
        declared = tool.tool(print)
        assert len(declared.description) <= 2000
        assert all(f"{action.group}: " in declared.description for action in tool.actions.values())
        assert "help(topic" in declared.description
        # A part of the names would bar the rest, on a server that holds a model to them.
        choices = declared.parameters["properties"]["action"].get("enum", tool.actions)
        assert sorted(choices) == sorted(tool.actions)
    assert world_command.actions["spawn"].brief in world_command.tool(print).description


def test_help_and_errors_stay_short_and_unlisted_actions_run(tools, monkeypatch):
    multiply(monkeypatch, 6)
    for topic in (None, "move an object", *GROUPS):
        answer = tools.call("world_command", action="help", topic=topic)
        assert len(json.dumps(answer)) < Settings().max_result_chars
    assert tools.call("world_command", action="help")["groups"] == GROUPS
    for wrong in ({}, {"action": "fly"}, {"action": "reload_scene", "targetName": "A"}):
        with pytest.raises(ToolError) as error:
            world_command.resolve(wrong)
        assert len(str(error.value)) < 500
    tools.spawn("Box")
    assert "Crate" in tools.world("rename_5", "Box", options='{"newName": "Crate"}')


def test_help_explains_any_tools_action_with_an_example_that_is_valid(tools):
    for tool in ACTION_TOOLS:
        for name in tool.actions.keys() - {"help"}:
            answer = tools.call("scene_tool", action="help", topic=name.upper())
            assert answer["tool"] == tool.name
            assert tool.resolve(answer["example"])[0].name == name


def test_help_lists_a_group_across_the_tools(tools):
    physics = listed(tools.call("world_command", action="help", topic="Physics"))
    assert {("world_command", "apply_force"), ("scene_tool", "simulate")} <= set(physics)
    both = tools.call("world_command", action="help", topic="mesh")
    assert both["call"].startswith("mesh(")
    assert ("world_command", "lathe") in listed(both["groupOfThisName"])


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("make a vase", "lathe"),
        ("what is floating", "check"),
        ("sunset lights", "set_lighting"),
        ("bevel the edges", "modifier"),
        ("save as fbx", "export"),
        ("rigidbody", "add"),
        ("spinning", "turntable"),
    ],
)
def test_help_searches_by_a_few_words(tools, words, wanted):
    found = listed(tools.call("world_command", action="help", topic=words))
    assert wanted in [name for _, name in found]
    assert len(found) <= 8


def test_a_miss_says_where_to_look(tools):
    refused('The groups are "create"', tools.call, "world_command", action="help", topic="xyzzy")
    refused("Send it to scene_tool", tools.world, "inspect", "Box")


def test_an_action_needs_a_declared_group():
    with pytest.raises(ValueError, match="Add that to the groups"):
        world_command.action("knit", group="wool")
