"""Single values of nodes and sockets, among them pictures and node groups that the file does not have yet."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...tools.colors import html, parse_color
from ...tools.names import quote
from ..core import rna
from ..core.view import SceneView
from . import files


@dataclass(frozen=True)
class Sources:
    """Where what a graph names comes from. Each brings it into the file if need be."""

    # Given a picture's file, and whether it holds numbers and not colours.
    image: Callable[[str, bool], Any]
    # Given a kind of tree and a name. None if there is no such group.
    group: Callable[[str, str], Any]
    group_names: Callable[[str], list[str]]

    def image_name(self, given: Any, is_data: bool | None = None) -> Any:
        if not (given and isinstance(given, str)):
            return given
        image: Any = bpy.data.images.get(given)
        if image and is_data in (None, image.colorspace_settings.is_data):
            return given
        return self.image(bpy.path.abspath(image.filepath) if image else given, bool(is_data)).name


def read(view: SceneView, struct: Any, name: str = "default_value") -> Json:
    """None where there is no such value."""
    prop = struct.bl_rna.properties.get(name)
    return prop and as_text(prop, rna.plain(view, struct, prop))


def as_text(prop: Any, value: Json) -> Json:
    """A colour is HTML text where that gives it exactly."""
    if prop.subtype == "COLOR":
        text = html(tuple(value))
        if all(abs(part - exact) < 2e-6 for part, exact in zip(value, parse_color(text), strict=False)):
            return text
    return value


def write(view: SceneView, sources: Sources, socket: Any, given: Any) -> bool:
    """Give a socket a value, and say whether that changed it."""
    node = socket.node
    what = f"{quote(socket.name)} of {quote(node.name)}"
    prop = socket.bl_rna.properties.get("default_value")
    if prop is None:
        raise ToolError(f'{what} takes only a link, such as "other.Output", and no value.')
    if socket.type == "IMAGE":
        given = sources.image_name(given)
    elif given and files.is_path(socket):
        given = files.to_import(view, node, given)
    try:
        return rna.put(view, socket, prop, given, what)
    except ToolError as error:
        if "data_type" not in node.bl_rna.properties:
            raise
        raise ToolError(f"{error} The node's property data_type is {node.data_type}.") from None
