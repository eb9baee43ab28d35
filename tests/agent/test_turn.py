import json
import logging
from dataclasses import replace

import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.conversation import Conversation
from coreai_addon.agent.errors import ModelError, ToolError, TurnError
from coreai_addon.agent.events import CallFinished, CallStarted, Done, Notice, Reasoning, Reply, Text
from coreai_addon.agent.messages import ToolCall, ToolMessage, Usage, UserMessage
from coreai_addon.agent.model import Completion
from coreai_addon.agent.roles import Role
from coreai_addon.agent.settings import Settings
from coreai_addon.agent.tool import Result, Tool
from coreai_addon.agent.turn import Turn
from coreai_addon.models.scripted import ScriptedModel
from support.history import assert_valid

ROLE = Role("Smith", "Be brief.")
SCHEMA = {"type": "object", "properties": {}}


def edit(name="A", **arguments):
    return ToolCall("edit", {"name": name, **arguments})


def as_text(name="edit", arguments=None):
    return json.dumps({"name": name, "arguments": arguments or {"name": "A"}})


class Bench:
    def __init__(self):
        self.edits = []
        self.conversation = Conversation()
        self.cancel = Cancel()
        self.tools = [
            Tool("edit", "", SCHEMA, self.edit),
            Tool("look", "", SCHEMA, lambda *_: Result(list(range(1000)), read_only=True)),
            Tool("unbound", "", SCHEMA),
        ]

    def edit(self, arguments, cancel):
        if arguments.get("stop"):
            cancel.stop()
        if arguments.get("fail"):
            raise ToolError("No such thing.")
        if arguments.get("crash"):
            raise KeyError("bug")
        self.edits.append(arguments)
        return Result("edited", touched=(arguments["name"],))

    def start(self, *rounds, role=ROLE, review=None, **settings):
        self.model = ScriptedModel(*rounds)
        turn = Turn(
            role, self.model, self.tools, self.conversation, Settings(**settings), self.cancel, review
        )
        return turn.run(UserMessage(f"Do it, not {as_text()}"))

    def run(self, *rounds, **options):
        self.events = list(self.start(*rounds, **options))
        self.shown = "".join(event.text for event in self.events if isinstance(event, Text))
        for request in (*self.model.requests, self.conversation.window.request("", ())):
            assert_valid(request.messages)
        return self.events[-1].reply

    def told(self, request=-1):
        return self.model.requests[request].messages[-1].text


@pytest.fixture
def bench():
    return Bench()


@pytest.mark.parametrize(
    "first", [["On it.", edit()], f"On it. {as_text()}", [f"On it. {as_text()}", edit()]]
)
def test_native_and_text_calls_act_alike(bench, first):
    reply = bench.run(first, ["<thi", "nk>fine</think>Done.", Completion(usage=Usage(7, 2))])
    assert bench.edits == [{"name": "A"}]
    assert (reply.ok, reply.text, reply.rounds, reply.usage) == (True, "On it.\n\nDone.", 2, Usage(7, 2))
    assert bench.shown == reply.text
    assert [type(event) for event in bench.events] == [Text, CallStarted, CallFinished, Reasoning, Text, Done]
    assert bench.model.requests[1].messages[1].text == "On it."


@pytest.mark.parametrize("first", [ToolCall("unbound", {}), as_text("unbound")])
def test_an_unbound_tool_is_stripped_warned_of_and_traced(bench, first, caplog):
    caplog.set_level(logging.INFO, "coreai")
    reply = bench.run(first, "Sorry.")
    assert (reply.text, reply.calls[0].ok) == ("Sorry.", False)
    assert "source=missing" in caplog.text
    assert "WARNING" in caplog.text


@pytest.mark.parametrize("first", [edit(), as_text(), "<function=edit></function>", "[TOOL_CALLS]edit{}"])
def test_a_tool_that_the_role_lacks_never_runs(bench, first):
    del bench.tools[0]
    assert bench.run(first, "I cannot.").text == "I cannot."
    assert bench.edits == []
    assert "look, unbound" in bench.told()


@pytest.mark.parametrize(
    "bad", ["", "<think>hm", '{"name":"edit"}', as_text("teleport"), '{"name":"edit","argu']
)
def test_no_answer_gets_the_reminder_and_three_end_the_turn(bench, bad):
    assert bench.run(bad, bad, edit(), bad, "Done.").ok
    assert bench.told(1).startswith("ERROR: Tool call not recognized. Use this format:")
    reply = bench.run(bad, edit(fail=True), bad, "never asked for")
    assert (reply.ok, reply.text, len(bench.model.requests)) == (False, "", 3)


def test_a_failed_or_crashed_call_goes_back_to_the_model(bench):
    reply = bench.run(edit(fail=True), edit(crash=True), [edit(fail=True), edit()], "Done.")
    assert [call.ok for call in reply.calls] == [False, False, False, True]
    assert bench.told(1) == "No such thing."
    assert "KeyError" in bench.told(2)


def test_a_cut_call_never_runs(bench):
    cut = ToolCall("edit", {}, problem="It was cut off.")
    bench.run(cut, ['Now {"name":"edit","arguments":{"na', Completion(truncated=True)], "Giving up.")
    assert bench.edits == []
    assert "smaller steps" in bench.told()


def test_a_call_that_ends_the_reasoning_runs_only_when_nothing_else_came(bench):
    markup = "<tool_call><function=edit><parameter=name>A</parameter></function></tool_call>"
    bench.run(Reasoning(f"{markup} or not"), [Reasoning(markup), "No."])
    assert bench.edits == []
    bench.run(Reasoning(f"First this.{markup}\n"), "Done.")
    assert bench.edits == [{"name": "A"}]


def test_at_the_cap_one_request_without_tools_gets_a_summary(bench):
    reply = bench.run(edit("A"), edit("B"), f"Half done. {as_text()}", max_rounds=2)
    assert [bool(request.tools) for request in bench.model.requests] == [True, True, False]
    assert (reply.ok, reply.text, len(bench.edits)) == (False, "Half done.", 2)
    assert "max_rounds" in reply.error


@pytest.mark.parametrize(
    ("rounds", "done"),
    [
        ([edit(x=1), ToolCall("EDIT", {"x": 1.0, "y": None, "name": "A"})], 1),
        ([edit("A"), edit("B"), edit("A")], 2),
        ([[edit(push=1), edit(color=1)], [edit(push=1), edit(color=1)]], 2),
        ([[edit(), edit()]], 2),
        ([edit(color="red"), edit(color="blue"), edit(color="red")], 3),
    ],
)
def test_an_edit_is_not_doubled_unless_it_is_meant(bench, rounds, done):
    assert bench.run(*rounds, "Done.").ok
    assert len(bench.edits) == done


def test_reads_and_later_turns_may_repeat(bench):
    reply = bench.run(ToolCall("look", {}), ToolCall("look", {}), edit(), "Done.")
    assert reply.calls[0].result == reply.calls[1].result
    bench.run(edit(), "Done.")
    assert len(bench.edits) == 2


def test_a_model_that_keeps_repeating_is_asked_for_its_answer(bench):
    reply = bench.run(edit(), edit(), edit(), "Done.")
    assert (reply.ok, len(bench.edits), bench.model.requests[-1].tools) == (True, 1, ())
    assert "already succeeded" in bench.told(2)


def test_stop_gives_every_call_a_result(bench):
    reply = bench.run([edit("A", stop=True), edit("B")])
    assert (reply.ok, reply.error) == (False, "Stopped by the user.")
    assert [call.ok for call in reply.calls] == [True, False]


def test_walking_away_from_a_turn_leaves_valid_history(bench):
    events = bench.start([edit("A"), edit("B")])
    next(event for event in events if isinstance(event, CallFinished))
    events.close()
    assert bench.run("Here.").ok
    assert [
        message.ok for message in bench.model.requests[0].messages if isinstance(message, ToolMessage)
    ] == [
        True,
        False,
    ]


def test_a_cut_stream_runs_nothing_and_keeps_what_was_shown(bench):
    reply = bench.run([f"Sure. {as_text()} ", ModelError("It hung up.")])
    assert (reply.ok, reply.text, reply.error, bench.edits) == (False, "Sure.", "It hung up.", [])
    assert isinstance(bench.events[-1].cause, ModelError)


def test_the_model_sees_whole_items_of_a_long_result(bench):
    reply = bench.run(ToolCall("look", {}), "Done.", max_result_chars=500)
    items, note = bench.told().split("\n")
    assert len(bench.told()) <= 500
    assert f"{len(json.loads(items))} of 1000 items" in note
    assert len(reply.calls[0].result) == 1000


def test_the_last_strip_catches_a_call_that_was_joined_by_a_cut(bench, caplog):
    reply = bench.run('Hi {"arguments":{},<think>x</think>"name":"edit"}')
    assert (reply.text, bench.edits) == ("Hi", [])
    assert "leaked" in caplog.text


def test_the_check_comes_once_and_only_after_work(bench):
    reply = bench.run(edit("A"), "Built.", edit("B"), "Mended.", review=lambda: "A floats")
    assert reply.text == "Built.\n\nMended."
    assert "A floats" in bench.told(2)
    assert sum(isinstance(event, Notice) for event in bench.events) == 1
    assert bench.run(edit(), "Built.", "", review=lambda: "A floats").ok
    assert bench.run("Hello.", review=lambda: "A floats").ok
    assert bench.run(edit(), "Built.", review=lambda: "A floats", auto_check=False).ok


def test_tools_only_says_nothing_and_must_act(bench):
    reply = bench.run("Chatter.", ["More.", edit()], "", role=replace(ROLE, mode="tools_only"))
    assert (reply.ok, reply.text, bench.shown, len(bench.edits)) == (True, "", "", 1)


@pytest.mark.parametrize(
    ("settings", "parts"),
    [
        ({}, ["[ToolCall]"]),
        ({"log_tool_calls": False, "log_tool_call_arguments": True}, []),
        ({"log_tool_call_arguments": True}, ["[ToolCall]", 'args={"name":"A\\nB"}']),
        ({"log_tool_call_results": True}, ["[ToolCall]", 'result="edited"']),
    ],
)
def test_the_log_follows_its_switches(bench, caplog, settings, parts):
    caplog.set_level(logging.INFO, "coreai")
    bench.run([edit("A\nB"), ToolCall("no\nsuch", {})], "Done.", **settings)
    every = ["[ToolCall]", 'args={"name":"A\\nB"}', 'result="edited"']
    assert [part for part in every if part in caplog.text] == parts
    assert ("role=Smith tool=edit status=OK dur=" in caplog.text) == bool(parts)
    assert not any("\n" in line for line in caplog.messages)
    assert "tools=[edit(ok," in caplog.messages[-1]
    assert ",no_such(fail," in caplog.messages[-1]


def test_a_failed_reply_can_be_raised():
    good = Reply(ok=True, text="")
    assert good.raise_for_status() is good
    with pytest.raises(TurnError, match="Stopped"):
        Reply(ok=False, text="", error="Stopped.").raise_for_status()
