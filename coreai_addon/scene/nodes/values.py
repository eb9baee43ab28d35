"""Single values of nodes and sockets, among them pictures and node groups that the file does not have yet."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...tools.colors import html, parse_color
from ...tools.names import fold, quote
from ..core import animated, rna
from ..core.view import SceneView
from . import files

# Choices that stand for one another, in different versions or in people's shorthand. Each set is folded.
_ALIKE = (
    {"nishita", "singlescattering", "multiplescattering"},
    {"gauss", "gaussian"},
    {"fastgauss", "fastgaussian"},
    {"liftgammagain", "lift/gamma/gain"},
    {"offsetpowerslope", "offset/power/slope(asc-cdl)"},
    {"sharpen", "boxsharpen"},
    {"voxelsize", "size"},
    {"voxelamount", "amount"},
    {"ngons", "n-gons"},
    {"preservecorners", "keepcorners"},
    {"preserveboundaries", "keepboundaries"},
    {"smoothall", "all"},
    {"sin", "sine"},
    {"cos", "cosine"},
    {"tan", "tangent"},
    {"abs", "absolute"},
    {"min", "minimum"},
    {"max", "maximum"},
    {"color", "rgba", "floatcolor"},
    {"vector", "floatvector"},
)
_HAVE_ALIKE = set().union(*_ALIKE)
# With no link, those of these that show no value take the geometry's own.
_IMPLICIT = ("Vector", "Position", "Normal")


@dataclass(frozen=True)
class Sources:
    """Where what a graph names comes from. Each brings it into the file if need be."""

    # Given a picture's file, and whether it holds numbers and not colours.
    image: Callable[[str, bool], Any]
    # Given a kind of tree and a name. None if there is no such group.
    group: Callable[[str, str], Any]
    group_names: Callable[[str], list[str]]
    # Given a Render Layers node and an output's name, it switches that pass on, if there is one.
    render_pass: Callable[[Any, str], None]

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


def spelt(struct: Any, name: str, given: Any) -> Any:
    """A choice for the property `name`, as this version of Blender spells it."""
    prop = struct.bl_rna.properties.get(name)
    if not (isinstance(given, str) and fold(given) in _HAVE_ALIKE and prop and prop.type == "ENUM"):
        return given
    valid = {fold(choice): choice for choice in rna.choices(struct, prop)}
    others = (other for alike in _ALIKE if fold(given) in alike for other in sorted(alike, reverse=True))
    return next((valid[each] for each in (fold(given), *others) if each in valid), given)


def is_unusual(socket: Any, value: Any) -> bool:
    """Whether it is a factor outside 0 to 1, which RNA's description forbids and Blender takes."""
    prop = socket.bl_rna.properties["default_value"]
    return prop.subtype == "FACTOR" and type(value) in (int, float) and not 0 <= value <= 1


def write(view: SceneView, sources: Sources, socket: Any, given: Any) -> bool:
    """Give a socket a value, and say whether that changed it."""
    node = socket.node
    what = f"{quote(socket.name)} of {quote(node.name)}"
    prop = socket.bl_rna.properties.get("default_value")
    if prop is None:
        raise ToolError(f'{what} takes only a link, such as "other.Output", and no value.')
    if is_literal := isinstance(given, dict) and "value" in given:
        given = given["value"]
    if isinstance(given, str) and prop.type in ("FLOAT", "INT"):
        with suppress(ValueError):
            given = float(given)
    if doubt := _doubt(socket, given):
        view.note(f"{what} {doubt}")
    # A Saturation of 1.2 is everyday work, and a Roughness of 50 is a mistake.
    if is_unusual(socket, given) and abs(given) < 1e30 and (is_literal or not _is_shader(node)):
        before, socket.default_value = socket.default_value, given
        return not math.isclose(before, socket.default_value, rel_tol=2e-5)
    if socket.type == "MENU":
        given = spelt(socket, "default_value", given)
    elif socket.type == "IMAGE":
        given = sources.image_name(given)
    elif given and files.is_path(socket):
        given = files.to_import(view, node, given)
    try:
        return rna.put(view, socket, prop, given, what)
    except ToolError as error:
        if "data_type" not in node.bl_rna.properties:
            raise
        raise ToolError(f"{error} The node's property data_type is {node.data_type}.") from None


def _doubt(socket: Any, given: Any) -> str:
    """Why a value that Blender takes will not do what was meant, if so."""
    if animation := socket.id_data.animation_data:
        path = socket.path_from_id("default_value")
        if any(
            curve.data_path == path for curve in (*animation.drivers, *animated.playing_curves(animation))
        ):
            return "is animated, so this value lasts only until the frame changes."
    if socket.hide_value and socket.name in _IMPLICIT and socket.node.type != "GROUP":
        return "ignores a value. Link a node to it."
    if socket.type == "RGBA" and isinstance(given, list) and any(type(p) is int and p > 100 for p in given):
        return "is very bright: colours are linear numbers from 0 to 1, or #rrggbb."
    return ""


def _is_shader(node: Any) -> bool:
    return any(output.type == "SHADER" for output in node.outputs)
