"""Model clients, kept from turn to turn for their open connections and for what they have learned."""

import sys
import threading
from typing import TYPE_CHECKING

from ..agent.cancel import Cancel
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
    from ..models.connect import connect

    key = tuple(getattr(settings, name) for name in _CLIENT_SETTINGS)
    if key not in _clients:
        # Connecting can take seconds, and close_all must not wait for it.
        client = connect(settings, permit, cancel)
        with _lock:
            if _clients.setdefault(key, client) is not client:
                client.close()
    return _clients[key]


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
