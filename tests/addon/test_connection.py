"""The first run, the pickers and the keys."""

import logging

import bpy
import pytest

from support.server import Fail, ModelServer
from support.sidebar import spawn

KEY = "sk-test-5f2c9d41e7"


def test_the_first_run_finds_a_local_server_and_lists_its_models(sidebar, monkeypatch):
    with ModelServer("Hello.", models=("small", "large")) as local:
        monkeypatch.setenv("COREAI_LOCAL_SERVERS", f"lmstudio={local.url}")
        sidebar.preferences.property_unset("provider")
        assert "provider" not in sidebar.draw().properties
        assert set(sidebar.module("operators.connection").models) == {"small", "large"}
        sidebar.fields.model = "large"
        sidebar.ask()
    assert local.requests[0]["model"] == "large"


def test_with_no_server_the_first_run_says_what_to_do_until_a_test_finds_one(sidebar, server, monkeypatch):
    sidebar.preferences.property_unset("provider")
    drawing = sidebar.draw()
    assert "provider" in drawing.properties
    assert drawing.offers("Get Ollama")
    assert "--provider" not in drawing.text
    monkeypatch.setenv("COREAI_LOCAL_SERVERS", f"lmstudio={server.url}")
    drawing.press("coreai.test_connection")
    assert "LM Studio at" in sidebar.draw().text


def test_the_test_explains_a_missing_key_and_a_refused_one(sidebar, server, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", server.url)
    server.pages["/v1/models"] = Fail(401, "no")
    sidebar.preferences.server.api_key = KEY
    assert "key" in sidebar.draw().text
    assert not sidebar.module("operators.connection").diagnosis.ok
    sidebar.preferences.provider = "anthropic"
    assert "Anthropic needs an API key" in sidebar.draw().text


def test_a_key_goes_to_its_own_provider_only(sidebar, server):
    sidebar.preferences.server.api_key = KEY
    server.add("Hello.")
    sidebar.ask()
    assert server.seen[-1].headers["authorization"] == f"Bearer {KEY}"
    with ModelServer("Hello.") as other:
        sidebar.preferences.provider = "vllm"
        sidebar.preferences.server.base_url = other.url
        sidebar.ask()
    assert other.requests
    assert KEY not in str(other.seen)


def test_a_key_is_in_no_saved_file_log_chat_or_panel(sidebar, server, tmp_path, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    sidebar.preferences.server.api_key = KEY
    server.add(spawn("Box"), Fail(401, f"The key {KEY} is wrong"))
    sidebar.ask()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"), compress=False)
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"OBBox" in written
    assert KEY.encode() not in written
    assert "[ToolCall]" in caplog.text
    assert KEY not in caplog.text + sidebar.draw().text + "".join(capfd.readouterr())


def test_a_role_can_have_a_model_of_its_own(sidebar, server):
    server.then = "Hello."
    sidebar.fields.model = "shared"
    sidebar.fields.role = "PlainChat"
    sidebar.fields.own_model = True
    sidebar.fields.model = "own"
    sidebar.ask()
    sidebar.fields.role = "Designer"
    sidebar.ask()
    assert [request["model"] for request in server.requests] == ["own", "shared"]


def test_the_preferences_have_the_packages_defaults(sidebar):
    sidebar.preferences.property_unset("provider")
    sidebar.preferences.property_unset("auto_check")
    assert sidebar.session
    settings = sidebar.module("coreai_addon.store.settings")
    assert settings.resolve().model_dump() == settings.Settings().model_dump()


@pytest.mark.filterwarnings("ignore:Folder.path")
def test_folders_are_allowed_in_the_preferences_and_an_empty_row_allows_nothing(sidebar, tmp_path):
    for _ in range(3):
        sidebar.draw("preferences").press("Allow a Folder")
    sidebar.preferences.folders[0].path = str(tmp_path)
    sidebar.preferences.folders[1].path = "//"
    resolve = sidebar.module("coreai_addon.store.settings").resolve
    assert resolve().allowed_folders == (tmp_path,)
    sidebar.draw("preferences").press("coreai.remove_folder")
    assert resolve().allowed_folders == ()


def test_a_wrong_setting_is_named_and_the_prompt_is_kept(sidebar):
    sidebar.preferences.context_window = 5
    assert "“Context Window” in the preferences is wrong" in sidebar.draw().text
    with pytest.raises(RuntimeError, match="context_window"):
        sidebar.send("Keep me")
    assert sidebar.fields.prompt == "Keep me"


def test_headers_and_reasoning_effort_belong_to_their_provider(sidebar, server):
    sidebar.preferences.server.headers = f"api-key: {KEY}; x-team: props"
    sidebar.preferences.server.reasoning_effort = "low"
    server.add("Hello.")
    sidebar.ask()
    assert {"api-key": KEY, "x-team": "props"}.items() <= server.seen[-1].headers.items()
    assert server.requests[-1]["reasoning_effort"] == "low"
    with ModelServer("Hello.") as other:
        sidebar.preferences.provider = "vllm"
        sidebar.preferences.server.base_url = other.url
        sidebar.ask()
    assert "reasoning_effort" not in other.requests[0]
    assert KEY not in str(other.seen)


def test_mistyped_headers_are_explained_in_the_panel(sidebar, server):
    sidebar.preferences.server.headers = KEY
    text = sidebar.draw().text
    assert "setting headers" in text
    assert KEY not in text
