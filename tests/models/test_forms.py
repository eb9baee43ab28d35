"""A request for one JSON value, as guided mode sends it."""

import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.events import Text
from coreai_addon.agent.messages import UserMessage
from coreai_addon.agent.model import Form, Request
from support.exchange import talking
from support.server import MODEL, PROVIDERS, Fail

SCHEMA = {"type": "object", "properties": {"marker": {"type": "number"}}}
REQUEST = Request("Fill it in.", (UserMessage("One."),), form=Form(SCHEMA, 77))
ANSWER = '{"marker": 1}'


def answer(client):
    return "".join(piece.text for piece in client.respond(REQUEST, Cancel()) if isinstance(piece, Text))


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_wire_format_sends_the_schema(provider):
    with talking(ANSWER, provider=provider) as (client, server):
        assert answer(client) == ANSWER
    assert "marker" in str(server.requests[0])


def test_ollama_is_asked_for_the_likeliest_reply_without_reasoning():
    with talking(ANSWER, provider="ollama") as (client, server):
        answer(client)
    (body,) = server.requests
    assert (body["think"], body["options"]["temperature"], body["options"]["num_predict"]) == (False, 0, 77)


def test_where_reasoning_cannot_be_turned_off_the_reply_is_not_capped():
    refusal = Fail(400, "Unrecognized request argument supplied: chat_template_kwargs")
    with talking(refusal, ANSWER, provider="llamacpp") as (client, server):
        assert answer(client) == ANSWER
    first, second = server.requests
    assert (first["chat_template_kwargs"], first["max_tokens"]) == ({"enable_thinking": False}, 77)
    assert not second.keys() & {"chat_template_kwargs", "temperature", "max_tokens"}


@pytest.mark.parametrize(
    ("provider", "pages"),
    [
        ("ollama", {"/api/show": {"model_info": {"general.parameter_count": 3_000_000_000}}}),
        ("llamacpp", {"/v1/models": {"data": [{"id": MODEL, "meta": {"n_params": 3_000_000_000}}]}}),
    ],
)
def test_a_local_server_tells_the_size_of_its_model(provider, pages):
    with talking(provider=provider, pages=pages) as (client, _):
        assert client.facts.parameters == 3_000_000_000
