"""Patterns for terrain, water and paths. Terrain and water read what their meshes say of each point."""

from ...agent.steps import Steps
from ..nodes.graph import Graph, Value
from .coordinates import Coordinates
from .patterns import Surface

_SAND, _EARTH, _SNOW = (0.6, 0.46, 0.26, 1), (0.2, 0.135, 0.075, 1), (0.85, 0.87, 0.9, 1)
_ROCK, _HAZE = (0.11, 0.1, 0.095, 1), (0.16, 0.24, 0.38, 1)


def _layer(graph: Graph, name: str) -> Value:
    return graph.add("ShaderNodeAttribute", attribute_name=f"coreai_{name}").outputs[2]


def _shaded(graph: Graph, color: Value, by: Value, dark: float, light: float) -> Value:
    return graph.mix(1, color, graph.remap(by, 0.3, 0.7, dark, light), "MULTIPLY")


def terrain(graph: Graph, at: Coordinates, color: Value) -> Steps[Surface]:
    """The colour on level ground, rock on steep ground, and the mesh's sand, earth, woods and snow."""
    distance = graph.vector("LENGTH", at.solid)
    patches, fine = graph.noise(at.solid, 0.03, 6, 0.68), graph.noise(at.solid, 1.6, 5, 0.75)
    # Edges are ragged by what can be seen from the middle: clods nearby, and gullies far off.
    ragged = graph.mix(graph.remap(distance, 50, 160), fine, patches)

    def where(amount: Value, softness: float) -> Value:
        return graph.remap(graph.math("MULTIPLY_ADD", ragged, 1.3, amount), 1.15 - softness, 1.15 + softness)

    yield None
    red, green, _ = graph.split(color)
    is_green = graph.math("GREATER_THAN", green, red)
    dry = graph.math("MULTIPLY", graph.remap(patches, 0.42, 0.62), is_green)
    ground = graph.mix(dry, color, (1.75, 1.25, 1, 1), "MULTIPLY")
    yield None
    ground = graph.mix(where(_layer(graph, "woods"), 0.1), ground, (0.35, 0.45, 0.45, 1), "MULTIPLY")
    ground = graph.mix(where(_layer(graph, "dirt"), 0.16), ground, _EARTH)
    yield None
    level = graph.split(graph.add("ShaderNodeNewGeometry").outputs["Normal"])[2]
    steep = graph.remap(graph.math("MULTIPLY_ADD", is_green, -0.06, level), 0.86, 0.68)
    # Sand is steep too, so a desert has rock only far off.
    steep = graph.math("MULTIPLY", steep, graph.math("MAXIMUM", is_green, graph.remap(distance, 250, 400)))
    yield None
    strata = graph.mix(
        graph.remap(distance, 50, 160),
        graph.noise(graph.vector("MULTIPLY", at.solid, (1, 1, 2.5)), 0.22, 4, 0.7),
        patches,
    )
    rock = graph.mix(is_green, graph.mix(1, color, (0.5, 0.35, 0.35, 1), "MULTIPLY"), _ROCK)
    yield None
    ground = graph.mix(where(steep, 0.08), ground, _shaded(graph, rock, strata, 0.45, 1.6))
    yield None
    sand = where(_layer(graph, "sand"), 0.1)
    ground = graph.mix(sand, ground, _SAND)
    yield None
    contrast = graph.math("MULTIPLY", is_green, graph.remap(sand, 0, 1, 0.8, 0))
    ground = graph.mix(graph.math("ADD", contrast, 0.2), ground, _shaded(graph, ground, fine, 0.6, 1.4))
    yield None
    wet = graph.math("MULTIPLY", graph.remap(_layer(graph, "shore"), 2, 0.3, 0, 0.4), sand)
    ground = graph.mix(wet, ground, (0, 0, 0, 1))
    yield None
    snow = graph.math("MULTIPLY", _layer(graph, "snow"), graph.remap(level, 0.55, 0.85, 0.4, 1))
    ground = graph.mix(where(snow, 0.03), ground, _SNOW)
    yield None
    haze = graph.math("DIVIDE", distance, graph.math("ADD", distance, 2000))
    height = graph.math("MULTIPLY", ragged, graph.remap(distance, 50, 700, 1, 120))
    yield None
    return Surface(
        graph.mix(haze, ground, _HAZE),
        graph.math("MULTIPLY", height, graph.remap(is_green, 0, 1, 0.3, 1)),
        0.1,
    )


def shallows(graph: Graph, at: Coordinates, color: Value) -> Surface:
    """Still water, whose bed shows near the shore."""
    depth = _layer(graph, "depth")
    ripples = graph.noise(graph.vector("MULTIPLY", at.solid, (1, 1.8, 1)), 1.3, 2, 0.5)
    color = graph.mix(graph.remap(depth, 0, 0.6), (0.09, 0.085, 0.04, 1), color)
    return Surface(color, ripples, 0.012, graph.remap(depth, 0, 0.12))


def surf(graph: Graph, at: Coordinates, color: Value) -> Steps[Surface]:
    """The sea: turquoise over sand, with lines of foam."""
    depth = _layer(graph, "depth")
    waves = graph.noise(graph.vector("MULTIPLY", at.solid, (1, 2, 1)), 0.45, 4, 0.6)
    shallow = graph.mix(graph.remap(depth, 0, 0.7), (0.33, 0.42, 0.3, 1), (0.03, 0.4, 0.38, 1))
    color = graph.mix(graph.remap(depth, 0.6, 4), shallow, color)
    yield None
    swell = graph.math("SINE", graph.math("MULTIPLY", graph.math("MULTIPLY_ADD", waves, 0.45, depth), 17))
    froth = graph.math("MULTIPLY_ADD", graph.noise(at.solid, 5, 3, 0.7), 2.4, swell)
    foam = graph.remap(graph.math("MULTIPLY_ADD", depth, -0.9, froth), 1.55, 1.95)
    yield None
    # Far off, waves that are smaller than a pixel would only sparkle.
    height = graph.math("MULTIPLY", waves, graph.remap(graph.vector("LENGTH", at.solid), 30, 200, 1, 0.25))
    return Surface(graph.mix(foam, color, (0.85, 0.87, 0.87, 1)), height, 0.14, graph.remap(depth, 0, 0.04))


def gravel(graph: Graph, at: Coordinates, color: Value) -> Surface:
    stones = graph.noise(at.solid, 28, 2, 0.7)
    color = _shaded(graph, color, graph.noise(at.solid, 0.8, 3), 0.85, 1.12)
    return Surface(_shaded(graph, color, stones, 0.6, 1.35), stones, 0.012)


def asphalt(graph: Graph, at: Coordinates, color: Value) -> Surface:
    color = _shaded(graph, color, graph.noise(at.solid, 0.45, 5, 0.7), 0.75, 1.25)
    return Surface(_shaded(graph, color, graph.noise(at.solid, 70, 1), 0.8, 1.2))


def _paving(
    graph: Graph, at: Coordinates, color: Value, size: float, irregular: float, joint: float
) -> Surface:
    inputs = {"Vector": at.solid, "Scale": 1 / size, "Randomness": irregular}
    stone = graph.add("ShaderNodeTexVoronoi", inputs, voronoi_dimensions="2D").outputs[1]
    edge = graph.add("ShaderNodeTexVoronoi", inputs, voronoi_dimensions="2D", feature="DISTANCE_TO_EDGE")
    top = graph.remap(edge.outputs[0], 0, joint / size, 0.3, 1)
    color = _shaded(graph, _shaded(graph, color, stone, 0.82, 1.15), graph.noise(at.solid, 0.7, 3), 0.8, 1.2)
    return Surface(graph.mix(1, color, top, "MULTIPLY"), top, joint / 2)


def cobbles(graph: Graph, at: Coordinates, color: Value) -> Surface:
    return _paving(graph, at, color, 0.22, 0.6, 0.025)


def flagstones(graph: Graph, at: Coordinates, color: Value) -> Surface:
    return _paving(graph, at, color, 0.7, 0, 0.014)
