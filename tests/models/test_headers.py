"""The `headers` setting reaches its own server, and nothing else."""

import json
from argparse import ArgumentParser

import pytest

from coreai_addon.agent.errors import ModelError, UsageError
from coreai_addon.agent.settings import Settings
from coreai_addon.cli import flags
from coreai_addon.cli.batch.cluster import travelling_settings
from coreai_addon.models.connect import connect
from coreai_addon.store import preferences
from coreai_addon.store.settings import resolve
from support.exchange import anywhere, hear, talking
from support.server import PROVIDERS, Fail, ModelServer

SECRET = "hush-0123456789"
BOTH = {"api-key": SECRET, "Cookie": "a=1; b=https://c"}


def plain(settings):
    return settings.headers and {name: value.get_secret_value() for name, value in settings.headers.items()}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_they_go_with_every_request_and_replace_our_own(provider):
    headers = {"api-key": SECRET, "authorization": "Token t"}
    with talking("Hi.", provider=provider, api_key="key", headers=headers) as (client, server):
        hear(client)
    assert len(server.seen) > 1
    assert all(headers.items() <= seen.headers.items() for seen in server.seen)


@pytest.mark.parametrize(
    "typed",
    [
        BOTH,
        json.dumps(BOTH),
        f"api-key: {SECRET}; Cookie: a=1; b=https://c;",
        f" api-key:{SECRET}\r\nCookie : a=1; b=https://c\n",
    ],
)
def test_they_can_be_typed_in_several_ways(typed):
    assert plain(resolve({"headers": typed})) == BOTH


def test_they_come_from_flags_the_environment_and_the_saved_file(monkeypatch):
    parser = ArgumentParser()
    flags.add_model(parser)
    options = parser.parse_args(["--header", "a: 1", "--header", "b: 2", "--reasoning-effort", "LOW"])
    given = flags.settings_from(options)
    assert (plain(given), given.reasoning_effort) == ({"a": "1", "b": "2"}, "low")
    preferences.save(Settings(headers=BOTH))
    assert plain(resolve()) == BOTH
    monkeypatch.setenv("COREAI_HEADERS", "c: 3")
    assert plain(resolve()) == {"c": "3"}


@pytest.mark.parametrize(
    "typed", [SECRET, f"a b: {SECRET}", {"a": f"{SECRET}\nb: c"}, f"a: {SECRET}é", [SECRET], "{" + SECRET]
)
def test_a_mistake_is_named_without_the_text(typed):
    with pytest.raises(UsageError, match="setting headers") as caught:
        resolve({"headers": typed})
    assert SECRET not in str(caught.value)


def test_they_are_not_shown():
    assert SECRET not in repr(Settings(headers=BOTH))
    with (
        talking(Fail(401, f"Wrong: {SECRET}"), headers={"x-token": f"Bearer {SECRET}"}) as (client, _),
        pytest.raises(ModelError, match=r"Wrong: \[key\]"),
    ):
        hear(client)


def test_they_do_not_go_to_another_server_or_a_cluster(monkeypatch):
    roles = {"Merchant": {"base_url": "http://role.invalid"}}
    preferences.save(Settings(base_url="http://saved.invalid", headers=BOTH, role_models=roles))
    assert resolve({"base_url": "http://other.invalid"}).headers is resolve(role="Merchant").headers is None
    assert "headers" not in travelling_settings({}, "Designer")
    with ModelServer() as found:
        monkeypatch.setenv("COREAI_LOCAL_SERVERS", f"llamacpp={found.url}")
        connect(Settings(headers=BOTH), anywhere).close()
    assert found.seen
    assert SECRET not in str(found.seen)
