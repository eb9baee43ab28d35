"""The settings in force: what the caller gives, then the environment, then what is saved."""

import os
from collections.abc import Mapping

from ..agent.settings import Endpoint, Settings
from . import preferences

_VARIABLES = {
    "base_url": "COREAI_BASE_URL",
    "model": "COREAI_MODEL",
    "api_key": "COREAI_API_KEY",
    "headers": "COREAI_HEADERS",
}


def resolve(given: Mapping[str, object] | None = None, role: str | None = None) -> Settings:
    """Settings for `role`, whose own model, if it has one, yields only to what is `given`."""
    saved = preferences.load()
    if saved.provider and not saved.base_url and os.environ.get(f"{saved.provider.upper()}_API_KEY"):
        # The provider's own variable comes before a saved key. The client reads it.
        saved = saved.model_copy(update={"api_key": None})
    variables = {name: os.environ.get(variable, "").strip() for name, variable in _VARIABLES.items()}
    environment = preferences.validated(variables, "the environment")
    chosen = preferences.validated(given or {}, "the arguments")
    role_models = {**saved.role_models, **chosen.role_models}
    own = next(
        (item for name, item in role_models.items() if name.casefold() == (role or "").casefold()), None
    )
    if own is None or chosen.provider or chosen.base_url:
        # COREAI_API_KEY names no server: it is the key for whichever one this command is pointed at.
        return overlay(saved, environment.model_copy(update=_set_in(chosen)))
    return overlay(overlay(overlay(saved, environment), own), chosen)


def overlay(base: Settings, top: Endpoint) -> Settings:
    """`top` over `base`. Where `top` names another server, nothing that was meant for the first is kept."""
    forgotten: list[str] = []
    if any(_differs(getattr(top, name), getattr(base, name)) for name in ("provider", "base_url")):
        forgotten = ["provider", "base_url", "api_key", "headers"]
        if base.provider or base.base_url:
            forgotten += ["model", "context_window"]
    return base.model_copy(update=dict.fromkeys(forgotten) | _set_in(top))


def _differs(top: str | None, base: str | None) -> bool:
    return bool(top) and (top or "").strip().rstrip("/") != (base or "").strip().rstrip("/")


def _set_in(layer: Endpoint) -> dict[str, object]:
    return {
        name: value for name in layer.model_fields_set if (value := getattr(layer, name)) not in (None, "")
    }
