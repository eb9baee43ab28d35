import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.agent.budget import fixed_tokens, message_tokens
from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.conversation import Conversation
from coreai_addon.agent.errors import ContextOverflow
from coreai_addon.agent.messages import Image, ToolCall, UserMessage
from coreai_addon.agent.results import render
from coreai_addon.agent.roles import Role
from coreai_addon.agent.settings import Settings
from coreai_addon.agent.tool import Result, Tool
from coreai_addon.agent.turn import Turn
from coreai_addon.models.scripted import ScriptedModel
from support.history import assert_valid


def look(arguments, cancel):
    images = (Image(arguments["picture"]),) if "picture" in arguments else ()
    return Result(["item"] * arguments.get("items", 20), images, touched=("Chair",), read_only=True)


TOOLS = [Tool("look", "", {"type": "object", "properties": {}}, look)]


def talk(model, chat, prompt, images=(), **settings):
    message = UserMessage(prompt, images, context="Scene: " + "object, " * 20)
    *_, done = Turn(Role("R", "Prompt."), model, TOOLS, chat, Settings(**settings), Cancel()).run(message)
    return done.reply


def size(request):
    return fixed_tokens(request.system, request.tools) + sum(map(message_tokens, request.messages))


def test_a_long_chat_stays_in_the_window_and_mostly_keeps_its_start():
    model, chat = ScriptedModel(*[ToolCall("look", {}), "Seen."] * 300, window=4000), Conversation()
    for number in range(300):
        assert talk(model, chat, f"Request {number}.").ok
    for request in model.requests:
        assert_valid(request.messages)
        assert size(request) <= 3200
    misses = sum(new.messages[: len(old.messages)] != old.messages for old, new in pairwise(model.requests))
    assert 0 < misses < len(model.requests) / 12
    summary = model.requests[-1].messages[0].context
    assert '"Request 0."; ran look x1; changed ["Chair"]; said "Seen."' in summary
    assert len(chat.exchanges) == 300


def test_one_long_turn_keeps_its_prompt_and_its_newest_round():
    calls = [ToolCall("look", {"items": 200}) for _ in range(20)]
    model = ScriptedModel(*calls, "Seen.", window=2000)
    assert talk(model, Conversation(), "Look closely.").ok
    for request, call in zip(model.requests[1:], calls, strict=True):
        assert_valid(request.messages)
        assert size(request) <= 2000
        assert (request.messages[0].text, request.messages[-1].call_id) == ("Look closely.", call.id)


def test_results_that_alone_outgrow_the_window_are_cut():
    model = ScriptedModel([ToolCall("look", {"items": 1000}) for _ in range(3)], "Seen.", window=2000)
    assert talk(model, Conversation(), "Look.").ok
    assert size(model.requests[1]) <= 2000


def test_only_the_newest_pictures_are_sent():
    model = ScriptedModel("Nice.", *[ToolCall("look", {"picture": name}) for name in "abcd"], "Seen.")
    chat = Conversation()
    talk(model, chat, "This.", (Image("old"),))
    talk(model, chat, "No, this.", (Image("new"),))
    sent = [
        image.base64 for message in model.requests[-1].messages for image in getattr(message, "images", ())
    ]
    assert sent == ["new", "c", "d"]
    assert next(chat.exchanges[-1].items()).images == (Image("a"),)


@pytest.mark.parametrize("told", [None, 1500])
def test_an_overflow_is_recovered_from_and_not_met_again(told):
    refused = []

    def server(request):
        if size(request) <= 1500:
            return "Fine."
        refused.append(request)
        return ContextOverflow("Too long.", told)

    model, chat = ScriptedModel(*[server] * 200), Conversation()
    assert all(talk(model, chat, f"Request {number}.").ok for number in range(100))
    assert len(refused) == 1


def test_a_prompt_that_can_never_fit_fails_and_does_not_spoil_the_chat():
    def server(request):
        return "Fine." if size(request) <= 1500 else ContextOverflow("Too long.")

    model, chat = ScriptedModel(*[server] * 10), Conversation()
    assert talk(model, chat, "word " * 5000).error == "Too long."
    assert talk(model, chat, "Hello.").ok


VALUES = st.recursive(
    st.integers() | st.text(max_size=300),
    lambda inner: st.lists(inner, max_size=20) | st.dictionaries(st.text(max_size=5), inner, max_size=8),
)


@given(VALUES)
def test_a_rendered_result_is_never_over_its_limit(value):
    assert len(render(value, 500)) <= 500


def test_a_page_is_cut_inside_its_list_and_keeps_its_other_fields():
    page = {"objects": [{"name": f"Box{number}"} for number in range(500)], "total": 500}
    shown = json.loads(render(page, 600).split("\n")[0])
    assert shown["total"] == 500
    assert 10 < len(shown["objects"]) < 500
    assert shown["objects"] == page["objects"][: len(shown["objects"])]
