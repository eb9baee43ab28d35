"""Worlds: a colour, a picture, or a painted sky. Each is a few nodes that look alike in Cycles and EEVEE."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

from ...agent.errors import ToolError
from ...tools.colors import Rgba, parse_color
from ...tools.names import quote
from ..core.edit import Edit
from ..nodes.graph import Graph, Value
from . import textures

_TAG = "coreai_sky"
# The HDRIs that come with Blender.
BUNDLED = ("city", "courtyard", "forest", "interior", "night", "studio", "sunrise", "sunset")


@dataclass(frozen=True)
class Sky:
    ground: str
    horizon: str
    low: str
    zenith: str
    # The light around the sun.
    glow: str
    clouds: str
    strength: float
    stars: bool = False


SKIES = {
    "daylight": Sky("#8d8c84", "#dbe9f7", "#9cc5f5", "#5a92e6", "#8a8270", "#ffffff", 1.0),
    "sunset": Sky("#54463f", "#ffb066", "#e6c0a4", "#3a76c4", "#ff9a3d", "#ffc29c", 1.1),
    "night": Sky("#0e1119", "#2f4166", "#1d2c52", "#101936", "#36425c", "#303a55", 1.0, stars=True),
}


def paint(edit: Edit, sky: Sky, sun: Vector, strength: float) -> None:
    graph = _new_world(edit, parse_color(sky.low))
    looking = graph.vector("NORMALIZE", graph.add("ShaderNodeTexCoord").outputs["Generated"])
    up = graph.split(looking)[2]
    gradient = graph.add("ShaderNodeValToRGB", {0: graph.remap(up, -1, 1)})
    stops = gradient.color_ramp.elements
    stops[0].position, stops[1].position = 0.44, 0.63
    stops[0].color, stops[1].color = parse_color(sky.ground), parse_color(sky.zenith)
    for position, color in ((0.495, sky.horizon), (0.545, sky.low)):
        stops.new(position).color = parse_color(color)
    color = gradient.outputs[0]
    if sky.stars:
        nearest = graph.add("ShaderNodeTexVoronoi", {"Vector": looking, "Scale": 70}).outputs[0]
        color = graph.mix(
            graph.math("MULTIPLY", graph.remap(nearest, 0.07, 0.02), graph.remap(up, 0, 0.2)),
            color,
            (2, 2, 2, 1),
        )
    # Dividing by height lays the clouds on a level sheet, which crowds them towards the horizon.
    sheet = graph.vector("DIVIDE", looking, graph.math("ADD", graph.math("ABSOLUTE", up), 0.14))
    cover = graph.math(
        "MULTIPLY", graph.remap(graph.noise(sheet, 0.8, 5), 0.5, 0.68, 0, 0.9), graph.remap(up, 0, 0.08)
    )
    color = graph.mix(cover, color, [*(1.5 * channel for channel in parse_color(sky.clouds).rgb), 1])
    near_sun = graph.math("POWER", graph.remap(graph.vector("DOT_PRODUCT", looking, sun[:]), 0, 1), 6)
    # Cycles would spend seconds on a fine map of where this soft light comes from.
    world: Any = edit.scene.world
    world.cycles.sampling_method, world.cycles.sample_map_resolution = "MANUAL", 128
    _finish(graph, graph.mix(near_sun, color, parse_color(sky.glow), "ADD"), sky.strength * strength)


def fill(edit: Edit, color: Rgba, strength: float) -> None:
    _finish(_new_world(edit, color), (*color.rgb, 1), strength)


def wrap(edit: Edit, file: str, strength: float, degrees: float, backdrop: Rgba | None = None) -> None:
    """A panorama, such as an HDRI: a file, or one of `BUNDLED`. The camera sees `backdrop` in its place."""
    image = _bundled(file.casefold()) if file.casefold() in BUNDLED else textures.load(edit, file)
    graph = _new_world(edit, Rgba(0.3, 0.3, 0.3))
    looking = graph.add("ShaderNodeTexCoord").outputs["Generated"]
    turned = graph.add("ShaderNodeMapping", {"Vector": looking, "Rotation": (0, 0, -math.radians(degrees))})
    color = graph.add("ShaderNodeTexEnvironment", {0: turned.outputs[0]}, image=image).outputs[0]
    _finish(graph, color, strength, backdrop)


def _bundled(name: str) -> Any:
    """Packed, since Blender is in another folder on each computer."""
    images: Any = bpy.data.images
    image = next((each for each in images if each.get(_TAG) == name and not each.library), None)
    if image is None:
        folder = bpy.utils.system_resource("DATAFILES", path="studiolights/world")  # type: ignore[attr-defined]
        path = Path(folder) / f"{name}.exr"
        if not path.is_file():
            raise ToolError(f"This Blender came without its HDRI {quote(name)}. Give a file, or use sky.")
        image = bpy.data.images.load(str(path))
        image.pack()
        image.filepath_raw = image.packed_files[0].filepath = f"//textures/{name}.exr"
        image[_TAG] = name
    return image


def dim(edit: Edit, factor: float) -> None:
    """Multiply the light of the present sky."""
    world: Any = edit.scene.world
    if not world or not world.get(_TAG) or world.library:
        raise ToolError(
            "Strength alone changes only a sky that these tools set. Give color, image or sky too."
        )
    for node in world.node_tree.nodes:
        if node.bl_idname == "ShaderNodeBackground":
            strength = node.inputs[1]
            edit.journal.set(strength, "default_value", strength.default_value * factor, owner=world)


def _new_world(edit: Edit, solid_view: Rgba) -> Graph:
    old: Any = edit.scene.world
    if old and old.users == 1 and not old.library:
        if old.get(_TAG):
            edit.journal.remove_on_commit(old)
        else:
            # Blender would drop it from the file at the next save.
            edit.journal.set(old, "use_fake_user", True)
            edit.note(f"The world {quote(old.name)} is no longer shown, and stays in the file.")
    world: Any = bpy.data.worlds.new("Sky")
    world[_TAG] = True
    if bpy.app.version < (5, 0):
        world.use_nodes = True
    world.color = solid_view.rgb
    world.node_tree.nodes.clear()
    edit.journal.set(edit.scene, "world", world)
    return Graph(world.node_tree)


def _finish(graph: Graph, color: Value, strength: float, backdrop: Rgba | None = None) -> None:
    shader = graph.add("ShaderNodeBackground", {"Color": color, "Strength": strength})
    if backdrop is not None:
        # An emission, so that `dim` leaves it alone.
        plain = graph.add("ShaderNodeEmission", {"Color": (*backdrop.rgb, 1)}).outputs[0]
        is_seen = graph.add("ShaderNodeLightPath").outputs["Is Camera Ray"]
        shader = graph.add("ShaderNodeMixShader", {0: is_seen, 1: shader.outputs[0], 2: plain})
    graph.add("ShaderNodeOutputWorld", {0: shader.outputs[0]})
    graph.arrange()
