"""Finds a node's sockets by name, identifier or place, whatever a version of Blender calls them."""

from typing import Any

from ...agent.errors import ToolError
from ...tools.names import fold, nearest, quote, quote_all

# Names that stand for one another, in different versions or different nodes.
_ALIKE = (
    ("fac", "factor"),
    ("specular", "speculariorlevel"),
    ("emission", "emissioncolor"),
    ("transmission", "transmissionweight"),
    ("clearcoat", "coat", "coatweight"),
    ("clearcoatroughness", "coatroughness"),
    ("subsurface", "subsurfaceweight"),
    ("sheen", "sheenweight"),
    ("color1", "a"),
    ("color2", "b"),
    ("bsdf", "shader"),
    ("result", "image"),
    ("result", "color"),
    ("bright", "brightness"),
)
_GEOMETRY = ("geometry", "mesh", "curve", "curves", "points", "instances")


def shown(sockets: Any) -> list[Any]:
    """Without those that the node's properties rule out, and the blank one to which users drag links."""
    return [socket for socket in sockets if socket.enabled and socket.identifier != "__extend__"]


def find(sockets: Any, key: str | int) -> Any:
    """None if there is no such socket. A number counts those shown, and digits are Blender's index."""
    if isinstance(key, str) and (socket := sockets.get(key)) and socket.enabled and socket.name == key:
        return socket
    usable = shown(sockets)
    if isinstance(key, int):
        return usable[key] if 0 <= key < len(usable) else None
    wanted = fold(key)
    for attribute in ("identifier", "name", "label"):
        if found := next((each for each in usable if fold(getattr(each, attribute)) == wanted), None):
            return found
    if key.isdecimal() and len(key) < 4:
        place = int(key)
        return sockets[place] if place < len(sockets) and sockets[place].enabled else find(sockets, place)
    others = [name for alike in _ALIKE if wanted in alike for name in alike]
    found = [socket for socket in usable if fold(socket.name) in others]
    if wanted in _GEOMETRY:
        found = [socket for socket in usable if socket.type == "GEOMETRY"]
    return found[0] if len(found) == 1 else None


def require(node: Any, side: str, key: str | int) -> Any:
    """`side` is "inputs" or "outputs"."""
    sockets = getattr(node, side)
    if socket := find(sockets, key):
        return socket
    names = [name_of(socket, usable) for usable in [shown(sockets)] for socket in usable]
    message = f"The node {quote(node.name)} ({node.bl_label}) has no {side[:-1]} {quote(str(key))}"
    if any(fold(socket.name) == fold(str(key)) for socket in sockets):
        message += " with the properties that it has now"
    if len(names) > 8 and (close := nearest(str(key), names)):
        message += f". Nearest: {quote_all(close)}"
    message += f". It has: {quote_all(names, 40)}." if names else ". It has none."
    if node.type in ("GROUP_INPUT", "GROUP_OUTPUT"):
        message += f" Declare a new one in the call's {'inputs' if side == 'outputs' else 'outputs'}."
    raise ToolError(message)


def name_of(socket: Any, among: list[Any]) -> str:
    """What `find` takes for it."""
    first = next(other for other in among if other.name == socket.name)
    return str(socket.name if socket.name and first == socket else socket.identifier)


def best_fit(sockets: Any, other: Any) -> Any:
    """For a link that names no socket at this end: the first one that suits the `other` end."""
    usable = shown(sockets)
    if other and other.is_output:
        usable.sort(key=lambda socket: socket.is_linked and not socket.is_multi_input)
    suited = (socket for socket in usable if other and are_compatible(socket, other))
    return next(suited, usable[0] if usable else None)


def are_compatible(one: Any, other: Any) -> bool:
    return _family(one) == _family(other)


def _family(socket: Any) -> str:
    """Blender converts freely among plain values."""
    return "VALUE" if socket.type in ("INT", "BOOLEAN", "VECTOR", "RGBA") else str(socket.type)
