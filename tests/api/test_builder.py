import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import Field

import coreai_addon as coreai
from coreai_addon import AgentBuilder
from support.server import Fail, ModelServer, call


def offered(request):
    return {tool["function"]["name"]: tool["function"]["parameters"] for tool in request.get("tools", [])}


@dataclass
class Place:
    x: float
    y: float


def test_an_action_takes_its_schema_and_its_types_from_the_signature(server):
    got = []

    def heal(
        hit_points: Annotated[int, Field(description="How many.", gt=0)],
        /,
        at: Place,
        kind: Literal["quick", "slow"] = "slow",
        json=False,
    ):
        got.append((hit_points, at, kind, json))
        return at

    server.add(
        call("heal", hit_points=0, at={"x": 1, "y": 2}),
        call("HEAL", hitPoints="5", at={"x": 1, "y": 2}, kind="Quick", json=None),
        "Healed.",
    )
    reply = AgentBuilder("Priest").with_action("heal", "Heal.", heal).build().ask("Help")
    schema = offered(server.requests[0])["heal"]
    assert schema["required"] == ["hit_points", "at"]
    assert schema["properties"]["hit_points"] == {"type": "integer", "description": "How many."}
    assert schema["properties"]["json"] == {"type": "boolean"}
    assert got == [(5, Place(1, 2), "quick", False)]
    assert "hit_points" in reply.calls[0].result
    assert [(call.ok, call.result) for call in reply.calls[1:]] == [(True, {"x": 1, "y": 2})]


def test_an_exception_in_an_action_is_a_failed_result(server):
    server.add(call("divide"), "That broke.")
    reply = AgentBuilder("A").with_action("divide", "", lambda: 1 / 0).build().ask("Go")
    assert not reply.calls[0]
    assert "ZeroDivisionError" in server.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(("repeatable", "runs"), [(False, 1), (True, 2)])
def test_only_a_repeatable_action_runs_again_in_a_turn(server, repeatable, runs):
    rolls = []
    server.add(call("roll"), call("roll"), "Rolled.")
    AgentBuilder("A").with_action("roll", "", lambda: rolls.append(4), repeatable=repeatable).build().ask(
        "Go"
    )
    assert len(rolls) == runs


def test_every_subscriber_hears_an_event_even_if_one_fails(server):
    heard = []
    server.add(call("open_gate"), "Stuck.", call("open_gate"), "Open.")
    guard = AgentBuilder("Guard").with_event_tool("open_gate", "Open it.", lambda: heard.append(1)).build()
    unsubscribe = guard.subscribe("open_gate", lambda: 1 / 0)
    guard.subscribe("open_gate", lambda: heard.append(2))
    assert not guard.ask("Open").calls[0]
    unsubscribe()
    assert guard.ask("Again").calls[0]
    assert heard == [1, 2, 1, 2]


def test_the_merchant_sells_from_the_provider_and_remembers(server):
    stock = [{"name": "Iron Sword", "price": 50}]
    builder = AgentBuilder.from_role("merchant").with_inventory(lambda: stock)
    server.add(call("get_inventory"), call("memory", content='Sold a "sword"'), "Yours.", "Welcome back.")
    reply = builder.build().ask("A sword, please")
    assert [call.result for call in reply.calls] == [stock, "Memory appended"]
    builder.build().ask("Hello")
    system, prompt = server.requests[-1]["messages"]
    assert system == server.requests[0]["messages"][0]
    assert json.dumps('Sold a "sword"') in prompt["content"]
    assert len(server.connections) == 1


def test_the_memory_tool_writes_appends_and_clears(server):
    steps = [{"content": "a"}, {"content": "b"}, {"action": "Append", "content": "c"}, {"action": "write"}]
    server.add(
        [call("memory", **step) for step in steps], "Kept.", call("memory", action="clear"), "Gone.", "Hi."
    )
    agent = AgentBuilder("A").with_memory("write").build()
    assert [call.result for call in agent.ask("Note").calls if call] == [
        *["Memory saved"] * 2,
        "Memory appended",
    ]
    assert agent.ask("Forget").calls[0].result == "Memory cleared"
    assert '"b\\nc"' in server.requests[2]["messages"][-1]["content"]
    agent.ask("Hi")
    assert server.requests[-1]["messages"][-1]["content"] == "Hi"


def test_only_an_agent_with_history_resumes(server):
    server.then = "Hi."
    for builder, messages in [(AgentBuilder("A"), 1), (AgentBuilder("B").with_history(), 3)]:
        builder.build().ask("One")
        agent = builder.build()
        agent.ask("Two")
        assert len(server.requests[-1]["messages"]) == messages
    agent.new_chat()
    builder.build().ask("Three")
    assert len(server.requests[-1]["messages"]) == 1


def test_chat_only_offers_and_runs_no_tool(server):
    server.add(call("memory", content="x"), "Hi.")
    reply = AgentBuilder.from_role("SmartChat").with_mode("chat_only").build().ask("Hi")
    assert (offered(server.requests[0]), reply.calls[0].ok) == ({}, False)


def test_an_agent_can_have_its_own_model(server):
    with ModelServer("From the other.") as other:
        agent = AgentBuilder("A").with_model("big", base_url=other.url, api_key="its-key").build()
        assert agent.ask("Hi").text == "From the other."
    assert (other.requests[0]["model"], other.seen[-1].headers["authorization"]) == ("big", "Bearer its-key")
    assert server.seen == []


def test_a_stream_can_be_stopped_or_left_and_the_agent_goes_on(server):
    server.then = "Several words of an answer."
    agent = AgentBuilder("A").build()
    for event in agent.stream("One"):
        agent.stop()
        last = event
    assert last.reply.error == "Stopped by the user."
    for _ in agent.stream("Two"):
        break
    assert agent.ask("Three").ok


def test_a_refusing_server_raises(server):
    server.add(Fail(401, "bad key"))
    with pytest.raises(coreai.ModelError, match="key"):
        coreai.ask("Hi", role="PlainChat")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: AgentBuilder.from_role("Desiner"), "Did you mean Designer"),
        (lambda: AgentBuilder("A").with_tools("world"), "world_command"),
        (lambda: AgentBuilder("A").with_mode("quiet"), "chat_only"),
        (lambda: AgentBuilder("A").with_mode("tools_only").build(), "no tools"),
        (lambda: AgentBuilder("A").with_settings(max_rounds=0), "max_rounds"),
        (lambda: AgentBuilder("A").with_event_tool("open gate", ""), "letters"),
        (lambda: AgentBuilder("A").with_event_tool("Memory", ""), "already"),
        (
            lambda: AgentBuilder("A").with_action("a", "", subprocess.Popen.wait).with_action("A", "", id),
            "already",
        ),
        (lambda: AgentBuilder("A").build().subscribe("gate", print), "no event tool"),
        (lambda: AgentBuilder("A").build().ask(" "), "empty"),
        (lambda: AgentBuilder("A").build().ask("Hi", images=__file__), "not a JPEG"),
    ],
)
def test_mistakes_are_named(mistake, cause):
    with pytest.raises(coreai.UsageError, match=cause):
        mistake()


def test_a_parameter_that_no_model_could_fill_is_refused_at_once():
    def stop(process: subprocess.Popen): ...

    with pytest.raises(coreai.UsageError, match="plain types"):
        AgentBuilder("A").with_action("stop", "", stop)


def test_importing_the_package_loads_nothing_and_chatting_needs_no_blender(server):
    server.add("Hi.")
    code = """
import sys, coreai_addon
assert not {"pydantic", "httpx"} & set(sys.modules)
assert coreai_addon.ask("Hi", role="SmartChat").text == "Hi."
assert "bpy" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2]).returncode == 0
