import json

import bpy
import jsonschema
import pytest

import coreai_addon as coreai
from coreai_addon.agent.settings import Settings
from coreai_addon.models.presets import PRESETS
from coreai_addon.models.wire import declare
from coreai_addon.scene.actions.toolset import ACTION_TOOLS
from coreai_addon.scene.transaction import Transaction
from support.scenes import near, position, refused
from support.server import PROVIDERS, ModelServer, call

TOOLS = Transaction(Settings()).tools().values()


def nodes(schema):
    yield schema
    for child in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from nodes(child)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_designers_prompt_and_schemas_fit_in_10000_characters(scene, provider):
    with ModelServer("Hello.") as server:
        coreai.ask("Hi", provider=provider, base_url=server.url, model="scripted")
    (request,) = server.requests
    assert len(request["tools"]) == 7
    assert len(json.dumps(request, ensure_ascii=False)) <= 10_000


def test_schemas_use_only_what_every_server_accepts():
    for node in (node for tool in TOOLS for node in nodes(tool.parameters)):
        assert node.keys() <= {"type", "description", "properties", "required", "items", "enum"}
        assert isinstance(node["type"], str)
        assert node["type"] != "array" or "items" in node
        assert "enum" not in node or node["type"] == "string"
    # Gemini refuses an object whose fields are not declared.
    sent = [declare(tool, PRESETS["gemini"].quirks)["parameters"] for tool in TOOLS]
    fields = [field for parameters in sent for field in parameters["properties"].values()]
    assert all(node["properties"] for field in fields for node in nodes(field) if node["type"] == "object")


def test_a_declared_field_has_one_type_in_every_action():
    for tool in TOOLS:
        declared = tool.parameters["properties"]
        clashes = [
            (variant["properties"]["action"]["enum"], name)
            for variant in tool.variants
            for name, field in variant["properties"].items()
            if name in declared and field["type"] != declared[name]["type"]
        ]
        assert clashes == []


def test_worked_examples_fit_their_schemas():
    examples = [(tool, example) for tool in TOOLS for example in tool.examples]
    assert examples
    for tool, example in examples:
        jsonschema.validate(example.arguments, {"anyOf": list(tool.variants or [tool.parameters])})


def test_help_lists_and_explains_every_action(tools):
    for tool in ACTION_TOOLS:
        overview = tools.call(tool.name, action="help")
        assert len(json.dumps(overview)) < Settings().max_result_chars
        for name, action in tool.actions.items():
            assert name in overview or action.group in overview["groups"]
            group = tools.call(tool.name, action="help", topic=action.group)
            assert group.get("groupOfThisName", group)["actions"][tool.name][action.brief].endswith(".")
            assert tools.call(tool.name, action="help", topic=name)["call"].startswith(f"{name}(")


def test_options_carry_fields_that_the_schema_leaves_out(tools):
    assert position(tools.spawn("Box", options='{"x": 2}')) == near(2, 0, 0)
    refused("not valid JSON", tools.spawn, "Other", options="x=2")


def test_another_actions_field_is_refused_unless_blank(tools):
    tools.spawn("Box")
    refused('destroy has no field "x", which belongs to', tools.world, "destroy", "Box", x=1)
    assert tools.world("destroy", "Box", x=0, stringValue="") == 'Destroyed "Box".'


def test_a_list_may_come_as_json_text(tools):
    tools.world("spawn_batch", items='[{"action": "spawn", "prefabKey": "cube", "targetName": "[1]"}]')
    tools.world("move_by", targetNames='["[1]"]', x=2)
    tools.examine("set_transform", "[1]", position='{"z": 3}')
    assert position(bpy.data.objects["[1]"]) == near(2, 0, 3)


def test_a_call_that_measures_the_scene_runs_again_after_another_edit(tools):
    tools.spawn("Table", z=0.5), tools.spawn("Cup", scale=0.1)
    place = call("world_command", action="place", targetName="Cup", relation="on", reference="Table")
    with ModelServer(
        place, call("world_command", action="change", targetName="Table", x=3), place, "Done."
    ) as server:
        assert coreai.ask("Move it", base_url=server.url, model="scripted").ok
    assert position(bpy.data.objects["Cup"]) == near(3, 0, 1.05, within=0.01)
