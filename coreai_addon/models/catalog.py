"""A server's list of models, and each model's window and abilities."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ..agent.cancel import Cancel
from ..agent.errors import ModelError
from ..agent.jsondata import Json, JsonObject
from .connection import Connection
from .errors import ModelLoading
from .presets import WireName

# Ollama's own default, on most computers, holds little more than our first request. Memory grows with it.
OLLAMA_WINDOW = 16384
OLLAMA_DEFAULT_WINDOW = 4096
LM_STUDIO_DEFAULT_WINDOW = 4096
_MAX_PAGES = 50
_OUTPUT_KEYS = ("max_tokens", "max_output_tokens", "max_completion_tokens")
_WINDOW_KEYS = ("max_model_len", "max_input_tokens", "context_window", "context_length", "max_context_length")
_NOT_FOR_CHAT = re.compile(r"embed|rerank|whisper|tts|moderation|\bbge\b|minilm|dall-e", re.IGNORECASE)
# JSON of another shape than the API's raises these where it is taken apart.
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)


@dataclass(frozen=True)
class ModelFacts:
    """None stands for what the server does not tell."""

    name: str
    owner: str = ""
    window: int | None = None
    tools: bool | None = None
    vision: bool | None = None
    loaded: bool = False
    parameters: int | None = None
    max_output: int | None = None
    # The values of `thinking.type` that Anthropic lists for it.
    thinking_types: frozenset[str] = frozenset()
    # The server loads it when it is asked for, and `window` is a guess until then.
    loads_on_demand: bool = False


def list_models(connection: Connection, wire: WireName, cancel: Cancel) -> list[ModelFacts]:
    """The chat models, in the server's order."""
    try:
        if wire == "ollama":
            models = [
                ModelFacts(str(entry["name"])) for entry in connection.look_up("api/tags", cancel)["models"]
            ]
        else:
            models = [_listed(entry) for entry in _entries(connection, wire, cancel)]
    except MISSHAPEN:
        raise connection.invalid_response("no list of models") from None
    return [model for model in models if not _NOT_FOR_CHAT.search(model.name)]


def is_listed_as(name: str, listed: str) -> bool:
    """Ollama lists a model with its tag, Gemini under `models/`, and Anthropic an alias with its date."""
    return re.fullmatch(rf"(models/)?{re.escape(name)}(:latest|-\d{{8}})?", listed) is not None


def examine(connection: Connection, provider: str, model: ModelFacts, cancel: Cancel) -> ModelFacts:
    """Add what local servers tell at addresses of their own. Older versions tell less."""
    try:
        if provider == "ollama":
            return _ollama(connection, model, cancel)
        if model.owner == "library":
            return replace(
                model, window=_ollama_running(connection, model.name, cancel) or OLLAMA_DEFAULT_WINDOW
            )
        if provider == "llamacpp" or model.owner == "llamacpp":
            return _llama_server(connection, model, cancel)
        if provider == "lmstudio" or model.owner == "organization_owner":
            return _lm_studio(connection, model, cancel)
    except ModelLoading:
        raise
    except (ModelError, *MISSHAPEN):
        pass
    return replace(model, window=OLLAMA_WINDOW) if provider == "ollama" else model


def _entries(connection: Connection, wire: WireName, cancel: Cancel) -> Iterator[JsonObject]:
    """Anthropic lists its models in pages."""
    query = {"limit": "1000"} if wire == "anthropic" else {}
    for _ in range(_MAX_PAGES):
        page = connection.look_up("models", cancel, query=query)
        yield from page["data"] or ()
        if not page.get("has_more") or page.get("last_id") in (None, query.get("after_id")):
            return
        query["after_id"] = str(page["last_id"])


def _listed(entry: JsonObject) -> ModelFacts:
    window = next((entry[key] for key in _WINDOW_KEYS if entry.get(key)), None)
    facts = ModelFacts(str(entry["id"]), str(entry.get("owned_by") or ""), _size(window))
    facts = replace(facts, parameters=_size((entry.get("meta") or {}).get("n_params")))
    limits = {**entry, **(entry.get("top_provider") or {})}
    facts = replace(
        facts, max_output=next(filter(None, (_size(limits.get(key)) for key in _OUTPUT_KEYS)), None)
    )
    if isinstance(capabilities := entry.get("capabilities"), dict) and isinstance(
        capabilities.get("thinking"), dict
    ):
        types = capabilities["thinking"].get("types") or {}
        facts = replace(
            facts, thinking_types=frozenset(kind for kind, has in types.items() if has and has["supported"])
        )
    if modalities := (entry.get("architecture") or {}).get("input_modalities"):
        return replace(facts, vision="image" in modalities)
    return facts


def _ollama(connection: Connection, model: ModelFacts, cancel: Cancel) -> ModelFacts:
    shown = connection.look_up("api/show", cancel, {"model": model.name})
    details = shown.get("model_info") or {}
    trained = _size(details.get(f"{details.get('general.architecture')}.context_length"))
    chosen = re.search(r"num_ctx\s+(\d+)", shown.get("parameters") or "")
    running = _ollama_running(connection, model.name, cancel)
    # Asking for another window than the running one makes Ollama load the model again.
    window = int(chosen[1]) if chosen else max(OLLAMA_WINDOW, running or 0)
    model = replace(model, window=min(window, trained or window), loaded=running is not None)
    model = replace(model, parameters=_size(details.get("general.parameter_count")))
    if capabilities := shown.get("capabilities"):
        return replace(model, tools="tools" in capabilities, vision="vision" in capabilities)
    return model


def _ollama_running(connection: Connection, name: str, cancel: Cancel) -> int | None:
    with suppress(ModelError):
        for entry in connection.look_up("/api/ps", cancel).get("models") or ():
            if entry["name"] in (name, f"{name}:latest"):
                return _size(entry.get("context_length"))
    return None


def _llama_server(connection: Connection, model: ModelFacts, cancel: Cancel) -> ModelFacts:
    properties = connection.look_up("/props", cancel)
    template = properties.get("chat_template_caps", {})
    return replace(
        model,
        window=_size(properties["default_generation_settings"].get("n_ctx")),
        # It accepts `tools` whatever its chat template does. That may leave the tools out of the prompt, or
        # the model's earlier calls out of the history.
        tools=template.get("supports_tool_calls", True) and template.get("supports_tools"),
        vision=properties.get("modalities", {}).get("vision"),
    )


def _lm_studio(connection: Connection, model: ModelFacts, cancel: Cancel) -> ModelFacts:
    entry = {entry["id"]: entry for entry in connection.look_up("/api/v0/models", cancel)["data"]}[model.name]
    return replace(
        model,
        window=_size(entry.get("loaded_context_length")) or LM_STUDIO_DEFAULT_WINDOW,
        vision={"vlm": True, "llm": False}.get(entry.get("type")),
        loads_on_demand=True,
        tools=True if "tool_use" in entry.get("capabilities", ()) else None,
        loaded=entry.get("state") == "loaded",
    )


def _size(value: Json) -> int | None:
    return value if isinstance(value, int) and value > 0 else None
