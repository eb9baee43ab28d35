"""Makes a client from the settings, finding the server and the model where they are not given."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace

import httpx

from ..agent.cancel import Cancel
from ..agent.errors import ModelError, UsageError
from ..agent.settings import Settings
from .address import api_root, clean_key, parse_address
from .catalog import ModelFacts, examine, is_listed_as, list_models
from .client import Client
from .connection import Connection
from .errors import HTTPStatusError, InvalidResponse, ModelLoading, ServerUnreachable, explain
from .presets import COMPATIBLE, PRESETS, ProviderPreset, find_preset
from .request_body import WIRES

LOCAL_PROVIDERS = ("ollama", "lmstudio", "llamacpp")
RECOMMENDED_LOCAL_MODEL = "qwen3.5:9b"
SEARCH_SECONDS = 2
MAX_MODELS_COMPARED = 12


class NoServer(ModelError):
    """No server is configured, and none was found on this computer."""


def connect(settings: Settings, permit: Callable[[str], None], cancel: Cancel | None = None) -> Client:
    """Find the server and the model, and ask what it can do.

    `permit(url)` is called before a host is contacted, and raises to forbid it.
    Raises UsageError, ModelError or Cancelled. After a ModelLoading it is worth calling again.
    """
    cancel = cancel or Cancel()
    if not (settings.provider or settings.base_url):
        settings = _search(settings, permit, cancel)
    preset, url = _locate(settings)
    with ExitStack() as on_failure:
        connection = _open(preset, url, settings, permit)
        on_failure.callback(connection.close)
        models = _find_models(connection, preset, settings, cancel)
        if not settings.provider and preset is COMPATIBLE and _is_ollama(connection, models, cancel):
            preset, connection.root = PRESETS["ollama"], api_root(url, "ollama")
        client = Client(connection, preset, _choose(connection, preset, models, settings, cancel), settings)
        on_failure.pop_all()
    return client


def local_servers() -> list[tuple[ProviderPreset, str]]:
    """Where to look when nothing is configured: COREAI_LOCAL_SERVERS, or else the usual ports."""
    listed = os.environ.get("COREAI_LOCAL_SERVERS")
    if listed is None:
        return [(PRESETS[name], _usual_address(PRESETS[name])) for name in LOCAL_PROVIDERS]
    entries = [entry.partition("=") for entry in listed.split(",") if entry.strip()]
    if not all(address for _, _, address in entries):
        raise UsageError("Write COREAI_LOCAL_SERVERS as provider=address pairs, with commas between them.")
    return [(find_preset(name), address) for name, _, address in entries]


def _usual_address(preset: ProviderPreset) -> str:
    if preset.name == "ollama" and (host := os.environ.get("OLLAMA_HOST", "").strip()):
        # Ollama's own variable says where it listens, and may leave out the port or the host.
        host = host.replace("0.0.0.0", "127.0.0.1")
        return f"127.0.0.1{host}" if host.startswith(":") else host if ":" in host else f"{host}:11434"
    return preset.base_url or ""


def _search(settings: Settings, permit: Callable[[str], None], cancel: Cancel) -> Settings:
    # Whatever listens on these ports is not who the key was meant for.
    keyless = settings.model_copy(update={"api_key": None, "headers": None})
    quick = keyless.model_copy(update={"timeout": SEARCH_SECONDS})
    found: list[tuple[tuple[bool, bool], Settings]] = []
    for preset, address in local_servers():
        with ExitStack() as cleanup, suppress(ModelError):
            connection = _open(preset, parse_address(address)[0], quick, permit)
            cleanup.callback(connection.close)
            try:
                models = list_models(connection, preset.wire, cancel)
            except ModelLoading:
                models = [ModelFacts(settings.model or "")]
            merit = (not settings.model or _named(models, settings.model) is not None, bool(models))
            found.append((merit, keyless.model_copy(update={"provider": preset.name, "base_url": address})))
            if all(merit):
                break
    if found:
        return max(found, key=lambda entry: entry[0])[1]
    tried = ", ".join(f"{preset.label} at {address}" for preset, address in local_servers())
    keyed = [preset for preset in PRESETS.values() if os.environ.get(preset.key_variable or "")]
    hosted = f"`--provider {keyed[0].name}`, whose key is set" if keyed else "`--provider` or `--base-url`"
    raise NoServer(
        f"No model server is configured, and none was found on this computer{tried and f' (tried {tried})'}. "
        f"Install Ollama from https://ollama.com and run `ollama pull {RECOMMENDED_LOCAL_MODEL}`, "
        f"or choose a provider in the preferences or with {hosted}."
    )


def _locate(settings: Settings) -> tuple[ProviderPreset, httpx.URL]:
    preset = find_preset(settings.provider) if settings.provider else COMPATIBLE
    address = settings.base_url
    if not address and preset.name in LOCAL_PROVIDERS:
        address = next((where for which, where in local_servers() if which is preset), None)
    elif not address:
        address = preset.base_url
    if not address:
        raise UsageError(f"The provider {preset.name} needs a base URL. Set `--base-url` or COREAI_BASE_URL.")
    url, wire = parse_address(address)
    if not settings.provider:
        preset = next((known for known in PRESETS.values() if _is_home(known, url)), preset)
    if _is_home(preset, url) and url.path == "/":
        url = url.copy_with(path=httpx.URL(preset.base_url or "").path)
    if wire == "ollama":
        return PRESETS["ollama"], url
    if wire == "chat" and preset.name == "ollama":
        return preset, url
    return (replace(preset, wire=wire) if wire and wire != preset.wire else preset), url


def _is_home(preset: ProviderPreset, url: httpx.URL) -> bool:
    """The address is this hosted provider's own."""
    home = httpx.URL(preset.base_url or "")
    return preset.key_variable is not None and (url.scheme, url.netloc) == (home.scheme, home.netloc)


def _open(
    preset: ProviderPreset, url: httpx.URL, settings: Settings, permit: Callable[[str], None]
) -> Connection:
    key = clean_key(settings.api_key.get_secret_value()) if settings.api_key else ""
    if not key and _is_home(preset, url):
        key = clean_key(os.environ.get(preset.key_variable or "", ""))
        if not key and not settings.headers:
            raise UsageError(
                f"{preset.label} needs an API key. Enter it in the preferences, or set {preset.key_variable}."
            )
    connection = Connection(api_root(url, preset.wire), key, settings, permit)
    connection.authorize(WIRES[preset.wire].headers)
    return connection


def _find_models(
    connection: Connection, preset: ProviderPreset, settings: Settings, cancel: Cancel
) -> list[ModelFacts]:
    """The models, from under `/v1` or not, whichever way the address was typed."""
    path = connection.root.path.rstrip("/")
    other = connection.root.copy_with(path=path.removesuffix("/v1") if path.endswith("/v1") else f"{path}/v1")
    try:
        return list_models(connection, preset.wire, cancel)
    except (ServerUnreachable, ModelLoading):
        raise
    except ModelError as error:
        fault = error
    misplaced = isinstance(fault, InvalidResponse) or (
        isinstance(fault, HTTPStatusError) and fault.status in (200, 404)
    )
    if misplaced and preset.wire != "ollama":
        typed, connection.root = connection.root, other
        with suppress(ModelError):
            return list_models(connection, preset.wire, cancel)
        connection.root = typed
    # Some gateways list nothing and chat well. The first request shows any real fault.
    if settings.model:
        return []
    if misplaced:
        raise ModelError(
            f"The server at {connection.address} gave no list of models. Check the base URL and the "
            "provider, or name a model with `--model` or COREAI_MODEL."
        )
    raise (
        explain(fault, connection.address, preset.key_variable)
        if isinstance(fault, HTTPStatusError)
        else fault
    )


def _is_ollama(connection: Connection, models: list[ModelFacts], cancel: Cancel) -> bool:
    if connection.root.port == 11434 or any(model.owner == "library" for model in models):
        with suppress(ModelError):
            return "version" in connection.look_up("/api/version", cancel)
    return False


def _named(models: list[ModelFacts], name: str) -> ModelFacts | None:
    matching = (model for model in models if is_listed_as(name, model.name))
    return min(matching, key=lambda model: model.name != name, default=None)


def _choose(
    connection: Connection,
    preset: ProviderPreset,
    models: list[ModelFacts],
    settings: Settings,
    cancel: Cancel,
) -> ModelFacts:
    if name := (settings.model or "").strip():
        # llama-server serves its one model under any name.
        alone = models[0] if len(models) == 1 and models[0].owner == "llamacpp" else ModelFacts(name)
        return examine(connection, preset.name, replace(_named(models, name) or alone, name=name), cancel)
    if preset.model and (usual := _named(models, preset.model)):
        return usual
    if not models:
        step = f"Run `ollama pull {RECOMMENDED_LOCAL_MODEL}`" if preset.name == "ollama" else "Load one there"
        raise ModelError(f"The server at {connection.address} has no chat model. {step}, and try again.")
    if _is_home(preset, connection.root):
        # Prices differ too much to guess.
        names = ", ".join(model.name for model in models[:MAX_MODELS_COMPARED])
        raise UsageError(f"Name a model with `--model` or in the preferences. {preset.label} has: {names}.")
    # Ollama's cloud models would send the scene away without the user's having chosen that.
    local = [model for model in models if not model.name.endswith(("-cloud", ":cloud"))]
    if not local:
        raise ModelError(
            f"{connection.address} has only cloud models. Name one with `--model`, or download another."
        )
    compared = [examine(connection, preset.name, model, cancel) for model in local[:MAX_MODELS_COMPARED]]
    tool_support = {True: 2, None: 1, False: 0}
    return max(compared, key=lambda model: (tool_support[model.tools], model.loaded, model.vision is True))
