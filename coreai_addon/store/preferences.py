"""Saved settings: a file for the pip command, or whatever the host program keeps."""

import json
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path

from pydantic import SecretStr, ValidationError

from ..agent import jsondata
from ..agent.errors import UsageError
from ..agent.settings import Settings
from .database import newer_format
from .files import read_text, write_atomically
from .home import home

VERSION = 1

_host: Callable[[], Mapping[str, object]] | None = None


def use_host(supplier: Callable[[], Mapping[str, object]] | None) -> None:
    """Take saved settings from `supplier`, by their names in Settings, and not from the file.

    It is called on whichever thread resolves settings. Empty text and None mean unset.
    """
    global _host
    _host = supplier


def preferences_path() -> Path:
    return home() / "preferences.json"


def location() -> str:
    return "the add-on's preferences" if _host else str(preferences_path())


def load() -> Settings:
    return validated(_host() if _host else _read(preferences_path()), location())


def save(settings: Settings) -> None:
    if _host:
        raise UsageError("Inside Blender, settings are saved in Edit > Preferences > Add-ons > CoreAI.")
    path = preferences_path()
    values = {"version": VERSION, **settings.model_dump(exclude_defaults=True)}
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make {path.parent}: {error.strerror}. Set COREAI_HOME.") from error
    write_atomically(path, json.dumps(values, indent=2, default=_plain).encode() + b"\n", mode=0o600)


def validated(values: Mapping[str, object], origin: str) -> Settings:
    """Settings in which only what `values` gives counts as set."""
    try:
        return Settings.model_validate(
            {name: value for name, value in values.items() if value not in (None, "")}
        )
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(map(str, fault["loc"]))
        if fault["type"] != "extra_forbidden":
            raise UsageError(f"The setting {name} in {origin} is wrong: {fault['msg']}.") from None
        nearest = get_close_matches(name, Settings.model_fields, n=3) or list(Settings.model_fields)
        raise UsageError(f"There is no setting {name!r} (in {origin}). Try {', '.join(nearest)}.") from None


def _read(path: Path) -> dict[str, object]:
    try:
        values = jsondata.loads(read_text(path, max_mb=1).strip() or "{}") if path.exists() else {}
    except (ValueError, OSError) as error:
        raise UsageError(f"{path} cannot be read as JSON: {error}. Mend it, or delete it.") from None
    if not isinstance(values, dict):
        raise UsageError(f'{path} must hold one JSON object, such as {{"version": 1, "model": "name"}}.')
    if not isinstance(version := values.pop("version", VERSION), int):
        raise UsageError(f'The version in {path} must be a whole number, as in "version": {VERSION}.')
    if version > VERSION:
        raise newer_format(path, version, VERSION)
    return values


def _plain(value: object) -> str:
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)
