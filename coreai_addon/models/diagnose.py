"""The connection test: what was found, and what to do next."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from ..agent.cancel import Cancel
from ..agent.errors import ModelError, UsageError
from ..agent.messages import UserMessage
from ..agent.model import Request
from ..agent.settings import Settings
from .catalog import is_listed_as
from .client import Client
from .connect import RECOMMENDED_LOCAL_MODEL, NoServer, connect
from .presets import PRESETS

SMALL_WINDOW = 8000


@dataclass(frozen=True)
class Diagnosis:
    """When `ok` is false, `next_step` holds the cause as well as the mend."""

    ok: bool
    found: str
    next_step: str
    provider: str | None = None
    base_url: str | None = None
    model: str | None = None
    models: tuple[str, ...] = ()
    context_window: int | None = None
    # A provider, an address or a model was chosen, and not looked for.
    configured: bool = False
    # A server was looked for, and there is none.
    no_server: bool = False


def diagnose(settings: Settings, permit: Callable[[str], None], cancel: Cancel | None = None) -> Diagnosis:
    """Costs no tokens, unless the server does not list the model. Raises only Cancelled."""
    cancel = cancel or Cancel()
    configured = bool(settings.provider or settings.base_url or settings.model)
    try:
        client = connect(settings.model_copy(update={"max_output_tokens": 16}), permit, cancel)
    except (ModelError, UsageError) as error:
        absent = isinstance(error, NoServer)
        return Diagnosis(False, "No model is ready.", str(error), configured=configured, no_server=absent)
    with closing(client):
        models = _models(client, cancel)
        ok, step = True, _advice(client)
        try:
            client.check_key(cancel)
            if not any(is_listed_as(client.model, listed) for listed in models):
                # It may be an alias, or the server may list nothing. Only a request can tell.
                list(client.respond(Request("", (UserMessage("Say OK."),)), cancel))
        except (ModelError, UsageError) as error:
            ok, step = False, str(error)
    server = f"{PRESETS[client.provider].label.removeprefix('Other ')} at {client.base_url}"
    found = f"{server}, with {_describe(client)}." if ok else f"{server}, but {client.model} does not answer."
    window = client.context_window()
    return Diagnosis(
        ok, found, step, client.provider, client.base_url, client.model, models, window, configured
    )


def _models(client: Client, cancel: Cancel) -> tuple[str, ...]:
    try:
        return tuple(client.list_models(cancel))
    except ModelError:
        return ()


def _describe(client: Client) -> str:
    window = client.context_window()
    traits = [f"a window of {window:,} tokens"] if window else []
    for name, has in (("tool support", client.facts.tools), ("vision", client.facts.vision)):
        if has is not None:
            traits.append(name if has else f"no {name}")
    return f"{client.model} ({', '.join(traits)})" if traits else client.model


def _advice(client: Client) -> str:
    if (client.context_window() or SMALL_WINDOW) < SMALL_WINDOW:
        return "It works, but the window is small for building scenes. Give the model 16,000 tokens or more."
    if client.facts.tools is False:
        example = f": `ollama pull {RECOMMENDED_LOCAL_MODEL}`" if client.provider == "ollama" else ""
        return f"It works, but a model with tool support builds better scenes{example}."
    return "Ask for something, such as: a wooden table with four legs."
