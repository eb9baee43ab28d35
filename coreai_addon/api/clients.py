"""Model clients, kept from turn to turn for their open connections and for what they have learned."""

import sys
import threading
from collections.abc import Generator
from typing import TYPE_CHECKING

from ..agent.cancel import Cancel
from ..agent.events import Notice
from ..agent.settings import Endpoint, Settings

if TYPE_CHECKING:
    from ..models.client import Client

_CLIENT_SETTINGS = (
    *Endpoint.model_fields,
    "stream",
    "timeout",
    "context_window",
    "max_output_tokens",
    "max_reply_mb",
)
_clients: dict[tuple[object, ...], "Client"] = {}
_lock = threading.Lock()


def client_for(settings: Settings, cancel: Cancel) -> "Client":
    """As `open_client`, for a caller that shows no notices."""
    opening = open_client(settings, cancel)
    while True:
        try:
            next(opening)
        except StopIteration as end:
            client: Client = end.value
            return client


def open_client(settings: Settings, cancel: Cancel) -> Generator[Notice, None, "Client"]:
    """The kept client for these settings, or a new one. Waits for a server that is loading its model."""
    from ..models.client import FIRST_PAUSE_SECONDS
    from ..models.connect import connect
    from ..models.errors import ModelLoading
    from ..models.retries import Retries

    values = (getattr(settings, name) for name in _CLIENT_SETTINGS)
    key = tuple(tuple(value.items()) if isinstance(value, dict) else value for value in values)
    retries = Retries(FIRST_PAUSE_SECONDS, settings.timeout)
    while (kept := _clients.get(key)) is None:
        try:
            # Connecting can take seconds, and close_all must not wait for it.
            client = connect(settings, permit, cancel)
        except ModelLoading:
            if (wait := retries.while_loading()) is None:
                raise
            pause, notice = wait
            if notice:
                yield Notice(notice)
            cancel.sleep(pause)
            continue
        with _lock:
            kept = _clients.setdefault(key, client)
        if kept is not client:
            client.close()
        break
    return kept


def forget(client: "Client") -> None:
    with _lock:
        for key in [key for key, kept in _clients.items() if kept is client]:
            del _clients[key]
    client.close()


def close_all() -> None:
    for client in list(_clients.values()):
        forget(client)


def permit(url: str) -> None:
    """Blender's online access setting applies where there is a Blender."""
    if "bpy" in sys.modules:
        from ..scene import application

        application.permit(url)
