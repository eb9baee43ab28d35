import json
from pathlib import Path

import pytest

from coreai_addon.agent.errors import UsageError
from coreai_addon.agent.settings import Settings
from coreai_addon.store import preferences
from coreai_addon.store.settings import resolve

SAVED = {"base_url": "http://saved.invalid", "model": "saved", "api_key": "saved-key", "max_rounds": 7}


def endpoint(settings):
    return settings.base_url, settings.model, settings.api_key and settings.api_key.get_secret_value()


def test_a_flag_beats_the_environment_which_beats_what_is_saved(monkeypatch):
    preferences.save(Settings(**SAVED))
    assert endpoint(resolve()) == ("http://saved.invalid", "saved", "saved-key")
    monkeypatch.setenv("COREAI_MODEL", "environment")
    assert endpoint(resolve()) == ("http://saved.invalid", "environment", "saved-key")
    assert (resolve({"model": "flag"}).model, resolve({"model": "flag"}).max_rounds) == ("flag", 7)


@pytest.mark.posix
def test_only_the_user_can_read_what_is_saved():
    preferences.save(Settings(**SAVED))
    assert preferences.preferences_path().stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "saved", [SAVED, {"api_key": "saved-key"}, {"provider": "openai", "api_key": "saved-key"}]
)
def test_a_saved_key_goes_to_no_other_server(saved, monkeypatch):
    preferences.save(Settings(**saved, role_models={"Merchant": {"base_url": "http://shop.invalid"}}))
    assert resolve({"base_url": "http://other.invalid"}).api_key is None
    assert resolve({"provider": "groq"}).api_key is None
    assert resolve(role="Merchant").api_key is None
    monkeypatch.setenv("COREAI_BASE_URL", "http://other.invalid")
    assert endpoint(resolve()) == ("http://other.invalid", None, None)


def test_the_key_in_the_environment_follows_a_flag_but_not_a_role(monkeypatch):
    roles = {"merchant": {"base_url": "http://shop.invalid", "model": "shop"}, "Analyzer": {"model": "big"}}
    preferences.save(Settings(**SAVED, role_models=roles))
    monkeypatch.setenv("COREAI_API_KEY", " key\n")
    assert endpoint(resolve({"base_url": "http://flag.invalid"})) == ("http://flag.invalid", None, "key")
    assert endpoint(resolve(role="Merchant")) == ("http://shop.invalid", "shop", None)
    assert endpoint(resolve(role="Analyzer")) == ("http://saved.invalid", "big", "key")


def test_a_providers_variable_comes_before_its_saved_key(monkeypatch):
    preferences.save(Settings(provider="groq", api_key="saved-key"))
    assert resolve().api_key is not None
    monkeypatch.setenv("GROQ_API_KEY", "newer-key")
    assert resolve().api_key is None


def test_the_host_takes_the_place_of_the_file(monkeypatch):
    preferences.save(Settings(**SAVED))
    monkeypatch.setattr(preferences, "_host", None)
    preferences.use_host(lambda: {"model": "host", "api_key": ""})
    assert endpoint(resolve()) == (None, "host", None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2}', "newer CoreAI"),
        ('{"version": "1"}', "must be a whole number"),
        ('{"api_key": "secret",', "line 1"),
        ("[]", "one JSON object"),
        ('{"max_round": 3}', "max_rounds"),
        ('{"api_key": ["secret"]}', "api_key"),
    ],
)
def test_broken_preferences_are_explained_without_the_key(text, cause):
    preferences.save(Settings())
    preferences.preferences_path().write_text(text)
    with pytest.raises(UsageError, match=cause) as raised:
        resolve()
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_preferences_as_windows_editors_save_them(encoding):
    preferences.save(Settings())
    preferences.preferences_path().write_text(json.dumps(SAVED, indent=1), encoding, newline="\r\n")
    assert resolve().model == "saved"


def test_the_manual_has_every_setting_with_its_default_and_description():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    for name, field in Settings.model_fields.items():
        default = "" if field.default is None else f"`{json.dumps(field.default)}`"
        assert f"| `{name}` | {default} | {field.description} |" in page
