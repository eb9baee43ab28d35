"""Finds a node's sockets by name, identifier or place, whatever a version of Blender calls them."""

import re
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
    ("color1", "a", "background", "image"),
    ("color2", "b", "foreground", "image001"),
    ("mesh1", "mesh2"),
    ("height", "fac", "factor"),
    ("attribute", "value"),
    ("color", "image", "rgba"),
    ("r", "red"),
    ("g", "green"),
    ("b", "blue"),
    ("degr", "angle"),
    ("z", "depth"),
    ("bsdf", "shader"),
    ("result", "image"),
    ("result", "color"),
    ("bright", "brightness"),
)
# The first, second and third of the inputs that share a name.
_OPERANDS = {"a": 0, "b": 1, "c": 2, "color1": 0, "color2": 1, "background": 0, "foreground": 1}
# "Value[1]" and "Value.001" count from 0, and "Value 2" from 1.
_NUMBERED = re.compile(r"(?P<name>.+?)(\[(?P<index>\d{1,2})\]|\.(?P<suffix>0\d\d)|[ _]?(?P<count>[1-9]))")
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
    # A socket that the user has renamed keeps its identifier, which may be the name of another.
    if named := next((each for each in usable if key and each.name == key), None):
        return named
    if not (wanted := _folded(key)):
        return None
    for attribute in ("identifier", "name", "label"):
        if found := next((each for each in usable if _folded(getattr(each, attribute)) == wanted), None):
            return found
    if key.isdecimal() and len(key) < 4:
        place = int(key)
        return sockets[place] if place < len(sockets) and sockets[place].enabled else find(sockets, place)
    if numbered := _numbered(usable, key):
        return numbered
    others = [name for alike in _ALIKE if wanted in alike for name in alike]
    found = [socket for socket in usable if {fold(socket.name), fold(socket.identifier)} & {*others}]
    if wanted in _GEOMETRY:
        found = [socket for socket in usable if socket.type == "GEOMETRY"]
    return found[0] if len(found) == 1 else None


def namesakes(socket: Any) -> list[Any]:
    """The inputs that are shown under the name of this one, with itself."""
    name = socket.name
    return [each for each in socket.node.inputs if each.name == name and each.enabled]


def listed(sockets: Any) -> str:
    return quote_all(_names(sockets), 40)


def require(node: Any, side: str, key: str | int) -> Any:
    """`side` is "inputs" or "outputs"."""
    sockets = getattr(node, side)
    if socket := find(sockets, key):
        return socket
    names = _names(sockets)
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
    name, identifier = str(socket.name), str(socket.identifier)
    place = [other for other in among if other.name == name].index(socket)
    if name and place and not (name in identifier and not identifier.startswith(("Socket_", "Input_"))):
        # A group's identifiers would be others in a copy of it.
        return f"{name}[{place}]"
    return identifier if place or not name else name


def best_fit(sockets: Any, other: Any) -> Any:
    """For a link that names no socket at this end: the first one that suits the `other` end."""
    usable = shown(sockets)
    if other and other.is_output:
        usable.sort(key=lambda socket: socket.is_linked and not socket.is_multi_input)
    suited = (socket for socket in usable if other and are_compatible(socket, other))
    return next(suited, usable[0] if usable else None)


def are_compatible(one: Any, other: Any) -> bool:
    return _family(one) == _family(other)


def _names(sockets: Any) -> list[str]:
    usable = shown(sockets)
    return [name_of(socket, usable) for socket in usable]


def _folded(name: str) -> str:
    return fold(name).replace("-", "")


def _numbered(usable: list[Any], key: str) -> Any:
    """One of several sockets that have the same name."""
    if (place := _OPERANDS.get(fold(key))) is not None:
        names = [socket.name for socket in usable]
        alike = [socket for socket in usable if names.count(socket.name) > 1]
    elif match := _NUMBERED.fullmatch(key):
        place = int(match["count"]) - 1 if match["count"] else int(match["index"] or match["suffix"])
        name = match["name"]
        alike = [socket for socket in usable if socket.name == name]
        alike = alike or [socket for socket in usable if fold(socket.name) == fold(name)]
        alike = usable if name in ("inputs", "outputs") else alike
    else:
        return None
    return alike[place] if place < len(alike) else None


def _family(socket: Any) -> str:
    """Blender converts freely among plain values."""
    return "VALUE" if socket.type in ("INT", "BOOLEAN", "VECTOR", "RGBA") else str(socket.type)
