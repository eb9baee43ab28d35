from contextlib import closing
from dataclasses import replace

import pytest

from coreai_addon.agent.errors import ModelError, UsageError
from coreai_addon.agent.settings import Settings
from coreai_addon.models.connect import connect
from coreai_addon.models.diagnose import diagnose
from coreai_addon.models.presets import PRESETS
from support.exchange import anywhere, hear, refusing_address, talking
from support.server import MODEL, Fail, ModelServer

HOSTED = [preset for preset in PRESETS.values() if preset.key_variable]


def reached(settings):
    with closing(connect(settings, anywhere)) as client:
        hear(client)
        return client


def address_for(**settings):
    """Where the client would go. It is forbidden to, so nothing is contacted."""

    def forbid(url):
        raise PermissionError(url)

    with pytest.raises(PermissionError) as caught:
        connect(Settings(api_key="key", **settings), forbid)
    return str(caught.value)


@pytest.mark.parametrize(
    ("provider", "typed", "path"),
    [
        (None, "{}", "/v1/chat/completions"),
        (None, " http://{}/ ", "/v1/chat/completions"),
        (None, "HTTP://{}/v1/", "/v1/chat/completions"),
        (None, "{}/v1/chat/completions", "/v1/chat/completions"),
        (None, "{}/chat/completions", "/v1/chat/completions"),
        (None, "{}/v1/models", "/v1/chat/completions"),
        (None, "{}/gateway", "/gateway/v1/chat/completions"),
        (None, "{}/plain/v1", "/plain/chat/completions"),
        (None, "{}/v1?api-version=1", "/v1/chat/completions?api-version=1"),
        (None, "{}/v1/responses", "/v1/responses"),
        (None, "{}/v1/messages", "/v1/messages"),
        (None, "{}/api/chat", "/api/chat"),
        ("Ollama", "{}/v1", "/api/chat"),
        ("ollama", "{}/v1/chat/completions", "/api/chat"),
        ("anthropic", "{}/gateway", "/gateway/v1/messages"),
        ("LM Studio", "{}", "/v1/chat/completions"),
        ("llama.cpp", "{}", "/v1/chat/completions"),
    ],
)
def test_an_address_works_however_it_is_typed(provider, typed, path):
    listing = {"data": [{"id": MODEL}]}
    with ModelServer("Hi.", pages={"/gateway/v1/models": listing, "/plain/models": listing}) as server:
        reached(Settings(provider=provider, base_url=typed.format(f"127.0.0.1:{server.port}")))
    assert server.seen[-1].path == path


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("models.example.com", "https://models.example.com/v1"),
        ("workstation:5000", "http://workstation:5000/v1"),
        ("192.168.1.20", "http://192.168.1.20/v1"),
        ("openrouter.ai", "https://openrouter.ai/api/v1"),
    ],
)
def test_a_public_host_is_reached_by_https_and_only_when_permitted(typed, address):
    assert address_for(base_url=typed) == address


@pytest.mark.parametrize("preset", HOSTED, ids=lambda preset: preset.name)
def test_a_hosted_provider_needs_only_its_name_and_key(preset):
    assert address_for(provider=preset.name) == preset.base_url
    with pytest.raises(UsageError, match=preset.key_variable):
        connect(Settings(provider=preset.name), pytest.fail)


@pytest.mark.parametrize("preset", HOSTED, ids=lambda preset: preset.name)
def test_a_providers_key_goes_to_that_provider_only(preset, monkeypatch):
    for other in HOSTED:
        monkeypatch.setenv(other.key_variable, f"key-of-{other.name}")
    with ModelServer("Hi.", models=["dear", preset.model]) as home, ModelServer("Hi.") as elsewhere:
        monkeypatch.setitem(PRESETS, preset.name, replace(preset, base_url=f"{home.url}/v1"))
        assert reached(Settings(provider=preset.name)).model == preset.model
        reached(elsewhere.settings(preset.name))
    assert all(f"key-of-{preset.name}" in str(seen.headers) for seen in home.seen)
    assert "key-of" not in str(elsewhere.seen)


@pytest.mark.parametrize(
    "pasted", [" sk-abc123\r\n", "Bearer sk-abc123", '"sk-abc\n123"', "\u200bsk-abc123\xa0"]
)
def test_a_key_works_however_it_is_pasted(pasted):
    with talking("Hi.", api_key=pasted) as (client, server):
        hear(client)
    assert server.seen[-1].headers["authorization"] == "Bearer sk-abc123"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"provider": "olama"}, "no provider 'olama'. Choose one of: ollama"),
        ({"provider": "openai-compatible"}, "needs a base URL"),
        ({"provider": "openai", "api_key": "sk-…abc"}, "Copy it again"),
        *(
            ({"base_url": url}, "not a web address")
            for url in ("ftp://a", "http://", "a b", "a:b", "a:99999")
        ),
    ],
)
def test_a_wrong_setting_is_refused_before_anything_is_contacted(settings, message):
    with pytest.raises(UsageError, match=message):
        connect(Settings(**settings), pytest.fail)


def test_with_nothing_configured_the_first_local_server_with_a_model_is_used(monkeypatch):
    with refusing_address() as off, ModelServer(models=[]) as empty, ModelServer("Hi.") as ready:
        monkeypatch.setenv("COREAI_LOCAL_SERVERS", f"llamacpp={off},ollama={empty.url},lmstudio={ready.url}")
        client = reached(Settings(api_key="meant-for-another"))
    assert (client.provider, client.model) == ("lmstudio", MODEL)
    assert "meant-for-another" not in str(empty.seen + ready.seen)


def test_a_named_model_is_looked_for_on_every_local_server(monkeypatch):
    with ModelServer() as first, ModelServer("Hi.", models=["wanted"]) as second:
        monkeypatch.setenv("COREAI_LOCAL_SERVERS", f"ollama={first.url},lmstudio={second.url}")
        assert reached(Settings(model="wanted")).provider == "lmstudio"


def test_the_chosen_model_is_local_and_has_tools():
    def show(body):
        return {"capabilities": ["completion"] if body["model"] == "plain" else ["completion", "tools"]}

    names = ["nomic-embed-text", "big:120b-cloud", "plain", "capable"]
    with ModelServer("Hi.", models=names, pages={"/api/show": show}) as server:
        assert reached(server.settings("ollama", model=None)).model == "capable"


def test_a_server_that_lists_nothing_works_with_a_named_model():
    with ModelServer("Hi.", pages={"/v1/models": None}) as server:
        assert reached(server.settings()).base_url == f"{server.url}/v1"
        with pytest.raises(ModelError, match="name a model"):
            reached(server.settings(model=None))


def listing(**facts):
    return {"/v1/models": {"data": [{"id": MODEL, **facts}]}}


def test_ollama_behind_a_bare_address_is_spoken_to_natively():
    pages = {**listing(owned_by="library"), "/api/version": {"version": "0.24.0"}}
    with talking("Hi.", pages=pages) as (client, server):
        hear(client)
    assert (client.provider, server.seen[-1].path) == ("ollama", "/api/chat")


def trained_on(tokens, **more):
    return {"/api/show": {"model_info": {"general.architecture": "a", "a.context_length": tokens}, **more}}


RUNNING = {"/api/ps": {"models": [{"name": MODEL, "context_length": 32768}]}}


@pytest.mark.parametrize(
    ("pages", "setting", "window"),
    [
        (trained_on(131072), None, 16384),
        (trained_on(8192), None, 8192),
        (trained_on(131072, parameters="num_ctx    65536"), None, 65536),
        (trained_on(131072) | RUNNING, None, 32768),
        (trained_on(131072), 6000, 6000),
        ({"/api/show": None}, None, 16384),
    ],
)
def test_ollama_is_told_the_window_that_the_turn_budgets_for(pages, setting, window):
    with talking("Hi.", provider="ollama", pages=pages, context_window=setting) as (client, server):
        hear(client)
    assert client.context_window() == server.requests[0]["options"]["num_ctx"] == window


@pytest.mark.parametrize(
    ("pages", "window"),
    [
        (listing(), None),
        (listing(max_model_len=9000), 9000),
        (listing(max_input_tokens=200000), 200000),
        (listing(owned_by="library"), 4096),
        (listing(owned_by="library") | RUNNING, 32768),
        (listing(owned_by="llamacpp") | {"/props": {"default_generation_settings": {"n_ctx": 7000}}}, 7000),
        (
            listing(owned_by="organization_owner")
            | {"/api/v0/models": {"data": [{"id": MODEL, "loaded_context_length": 5000}]}},
            5000,
        ),
    ],
)
def test_the_window_is_learnt_from_the_server(pages, window):
    with talking(provider="openai-compatible", pages=pages) as (client, _):
        assert client.context_window() == window


def test_a_diagnosis_tells_what_was_found_and_costs_no_tokens():
    with ModelServer(models=[MODEL, "other"], pages=trained_on(8192, capabilities=["completion"])) as server:
        found = diagnose(server.settings("ollama"), anywhere)
    assert (found.ok, found.models, server.requests) == (True, (MODEL, "other"), [])
    assert found.found == (
        f"Ollama at {server.url}, with scripted (a window of 8,192 tokens, no tool support, no vision)."
    )
    assert "ollama pull" in found.next_step


@pytest.mark.parametrize(
    ("server_options", "model", "step"),
    [
        ({"models": []}, None, "has no chat model. Run `ollama pull"),
        ({"then": Fail(404, "model 'scriptid' not found")}, "scriptid", "it has: scripted"),
        ({"then": Fail(401), "pages": {"/api/tags": Fail(401)}}, MODEL, "Check the API key"),
    ],
)
def test_a_diagnosis_names_the_next_step(server_options, model, step):
    with ModelServer(**server_options) as server:
        found = diagnose(server.settings("ollama", model=model), anywhere)
    assert (found.ok, found.no_server, found.configured) == (False, False, True)
    assert step in found.next_step


def test_with_no_server_the_diagnosis_says_where_it_looked_and_what_to_install(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key")
    with refusing_address() as off:
        monkeypatch.setenv("COREAI_LOCAL_SERVERS", f"ollama={off}")
        found = diagnose(Settings(), anywhere)
    assert (found.ok, found.no_server, found.configured) == (False, True, False)
    for part in (f"Ollama at {off}", "Install Ollama", "--provider anthropic"):
        assert part in found.next_step
