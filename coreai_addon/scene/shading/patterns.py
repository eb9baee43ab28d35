"""Procedural surfaces. Each varies one colour, so that any colour suits it. Lengths are in metres."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...agent.steps import Steps, at_once
from ..core.edit import Edit, outcome
from ..nodes.graph import Graph, Value, group_name, shared_group_in_steps
from . import coordinates
from .coordinates import Coordinates


@dataclass(frozen=True)
class Surface:
    color: Value
    # Relief from about 0 to 1, and how many metres that is.
    height: Value = None
    depth: float = 0
    alpha: Value = None


# One of many nodes is built in steps.
Pattern = Callable[[Graph, Coordinates, Value], Surface | Steps[Surface]]


def add(edit: Edit, graph: Graph, pattern: Pattern) -> Any:
    """A node with the inputs Color and Size, whose outputs are named for the shader's inputs."""
    return graph.add("ShaderNodeGroup", node_tree=at_once(group(edit, pattern)))


def group(edit: Edit, pattern: Pattern) -> Steps[Any]:
    name = f"{pattern.__name__.title()} Pattern"
    return shared_group_in_steps(edit, name, "ShaderNodeTree", partial(_build, edit, pattern))


def is_pattern(node: Any) -> bool:
    return node.bl_idname == "ShaderNodeGroup" and (group_name(node.node_tree) or "").endswith("Pattern")


def _build(edit: Edit, pattern: Pattern, graph: Graph) -> Steps[None]:
    yield from coordinates.group(edit)
    color, size = graph.input("Color", "Color", (0.8, 0.8, 0.8, 1)), graph.input("Size", "Float", 1)
    surface = yield from outcome(pattern(graph, coordinates.add(edit, graph, size), color))
    yield None
    graph.output("Base Color", "Color", surface.color)
    if surface.height is not None:
        relief = {"Height": surface.height, "Distance": graph.math("MULTIPLY", size, surface.depth)}
        graph.output("Normal", "Vector", graph.add("ShaderNodeBump", relief).outputs[0])
    if surface.alpha is not None:
        graph.output("Alpha", "Float", surface.alpha)


def _vary(graph: Graph, color: Value, by: Value, dark: float, light: float, spread: float = 0.2) -> Value:
    """`color`, darker where `by` is low. Noise keeps within about 0.2 of a half."""
    return graph.mix(1, color, graph.remap(by, 0.5 - spread, 0.5 + spread, dark, light), "MULTIPLY")


def _tinge(graph: Graph, color: Value, by: Value, red: float, green: float, blue: float) -> Value:
    return graph.mix(by, color, (red, green, blue, 1), "MULTIPLY")


def _courses(
    graph: Graph, where: Value, width: float, height: float, joint: float, **layout: Any
) -> tuple[Value, Value]:
    """Blocks in rows: a random number for each, and 1 in the joints."""
    sizes = {
        "Scale": 1,
        "Brick Width": width,
        "Row Height": height,
        "Mortar Size": joint,
        "Mortar Smooth": 0.6,
    }
    inputs = {"Vector": where, "Color1": (0, 0, 0, 1), "Color2": (1, 1, 1, 1), **sizes}
    block, gap = graph.add("ShaderNodeTexBrick", inputs, **layout).outputs
    return block, gap


def _warp(graph: Graph, where: Value, scale: float, by: float) -> Value:
    noise = graph.add("ShaderNodeTexNoise", {"Vector": where, "Scale": scale, "Detail": 1}).outputs[1]
    return graph.vector("MULTIPLY_ADD", noise, (by, by, by), where)


def _timber(graph: Graph, where: Value, color: Value) -> Value:
    figure = graph.noise(graph.vector("MULTIPLY", where, (0.45, 5, 1)), 1, 2, 0.45)
    rings = graph.math("POWER", graph.math("FRACT", graph.math("MULTIPLY", figure, 22)), 2.5)
    pores = graph.noise(graph.vector("MULTIPLY", where, (3, 140, 1)), 1)
    color = _tinge(graph, color, rings, 0.66, 0.58, 0.5)
    return _vary(graph, _vary(graph, color, pores, 0.85, 1.25), figure, 0.88, 1.15)


def wood(graph: Graph, at: Coordinates, color: Value) -> Surface:
    return Surface(_timber(graph, at.grain, color))


def planks(graph: Graph, at: Coordinates, color: Value) -> Surface:
    board, gap = _courses(graph, at.grain, 1.7, 0.15, 0.0022, offset=0.37)
    color = _timber(graph, graph.vector("MULTIPLY_ADD", board, (9, 5, 30), at.grain), color)
    color = _tinge(graph, _vary(graph, color, board, 0.74, 1.2, 0.5), gap, 0.2, 0.16, 0.13)
    return Surface(color, gap, -0.001)


def stone(graph: Graph, at: Coordinates, color: Value) -> Surface:
    rough = graph.noise(at.solid, 2.5, 6, 0.68)
    color = _tinge(graph, color, graph.remap(graph.noise(at.solid, 0.7), 0.45, 0.7), 0.95, 0.82, 0.66)
    return Surface(_vary(graph, color, rough, 0.55, 1.35), rough, 0.08)


def masonry(graph: Graph, at: Coordinates, color: Value) -> Surface:
    block, joint = _courses(
        graph, _warp(graph, at.flat, 1.6, 0.09), 0.8, 0.38, 0.022, squash=0.7, squash_frequency=3
    )
    stains = graph.noise(graph.vector("MULTIPLY", at.solid, (1, 1, 0.3)), 0.55, 5, 0.7)
    color = _tinge(
        graph, _vary(graph, color, block, 0.72, 1.25, 0.5), graph.remap(stains, 0.45, 0.7), 0.5, 0.5, 0.44
    )
    height = graph.math("SUBTRACT", graph.noise(at.solid, 7), joint)
    return Surface(_tinge(graph, color, joint, 0.5, 0.48, 0.45), height, 0.025)


def brick(graph: Graph, at: Coordinates, color: Value) -> Surface:
    block, joint = _courses(graph, at.flat, 0.225, 0.075, 0.007)
    rough = graph.noise(at.solid, 30, 3)
    color = _vary(graph, _vary(graph, color, block, 0.6, 1.3, 0.5), rough, 0.85, 1.15)
    return Surface(
        graph.mix(joint, color, (0.45, 0.42, 0.38, 1)), graph.math("SUBTRACT", rough, joint), 0.004
    )


def tiles(graph: Graph, at: Coordinates, color: Value) -> Surface:
    tile, joint = _courses(graph, at.flat, 0.3, 0.3, 0.004, offset=0)
    return Surface(
        graph.mix(joint, _vary(graph, color, tile, 0.9, 1.06, 0.5), (0.3, 0.29, 0.27, 1)), joint, -0.002
    )


def shingles(graph: Graph, at: Coordinates, color: Value) -> Surface:
    tile, joint = _courses(graph, at.flat, 0.3, 0.25, 0.012)
    up = graph.math("FRACT", graph.math("DIVIDE", graph.split(at.flat)[1], 0.25))
    color = _vary(graph, _vary(graph, color, tile, 0.7, 1.3, 0.5), up, 1.2, 0.6, 0.5)
    color = _vary(graph, color, graph.noise(at.solid, 0.8), 0.8, 1.2)
    return Surface(_tinge(graph, color, joint, 0.4, 0.4, 0.4), graph.math("ADD", up, joint), -0.02)


def marble(graph: Graph, at: Coordinates, color: Value) -> Surface:
    slanted = graph.add("ShaderNodeMapping", {"Vector": at.solid, "Rotation": (0.7, 0.4, 0.6)}).outputs[0]
    flow = graph.noise(graph.vector("MULTIPLY", slanted, (0.5, 2.2, 1)), 2, 7, 0.56)
    from_vein = graph.math("ABSOLUTE", graph.math("SUBTRACT", flow, 0.5))
    veins = graph.math("POWER", graph.remap(from_vein, 0, 0.09, 0.92, 0), 7)
    return Surface(graph.mix(veins, _vary(graph, color, flow, 0.86, 1.05), (0.26, 0.24, 0.22, 1)))


def concrete(graph: Graph, at: Coordinates, color: Value) -> Surface:
    color = _vary(graph, color, graph.noise(at.solid, 2, 6, 0.75), 0.78, 1.18)
    return Surface(color, graph.noise(at.solid, 90, 1), 0.001)


def plaster(graph: Graph, at: Coordinates, color: Value) -> Surface:
    return Surface(_vary(graph, color, graph.noise(at.solid, 2.5, 4, 0.7), 0.95, 1.04))


def fabric(graph: Graph, at: Coordinates, color: Value) -> Surface:
    warp, weft = (
        graph.noise(graph.vector("MULTIPLY", at.flat, threads), 1, 0)
        for threads in ((260, 30, 1), (30, 260, 1))
    )
    color = _vary(graph, _vary(graph, color, warp, 0.9, 1.1), weft, 0.9, 1.1)
    return Surface(color, graph.noise(at.solid, 7, 0), 0.008)


def leather(graph: Graph, at: Coordinates, color: Value) -> Surface:
    worn = graph.noise(at.solid, 9, 4, 0.65)
    return Surface(_vary(graph, color, worn, 0.78, 1.22), worn, 0.003)


def grass(graph: Graph, at: Coordinates, color: Value) -> Surface:
    """Gives way to rock where the ground is steep."""
    patches, rough = graph.noise(at.solid, 0.09, 4, 0.65), graph.noise(at.solid, 0.9, 5, 0.72)
    turf = _tinge(
        graph, _vary(graph, color, rough, 0.65, 1.3), graph.remap(patches, 0.4, 0.65), 1.9, 1.25, 0.9
    )
    fractured = {
        "Vector": graph.vector("MULTIPLY", at.solid, (1, 1, 0.6)),
        "Scale": 0.4,
        "Detail": 2,
        "Roughness": 0.55,
    }
    blocks = graph.add("ShaderNodeTexVoronoi", fractured, distance="CHEBYCHEV", normalize=True).outputs[0]
    rock = _vary(graph, _vary(graph, (0.15, 0.145, 0.135, 1), blocks, 1.25, 0.3), rough, 0.6, 1.4)
    level = graph.split(graph.add("ShaderNodeNewGeometry").outputs["Normal"])[2]
    steep = graph.remap(graph.math("MULTIPLY_ADD", rough, 0.4, graph.math("ABSOLUTE", level)), 0.98, 0.92)
    height = graph.math("SUBTRACT", rough, graph.math("MULTIPLY", blocks, graph.math("MULTIPLY", steep, 4)))
    return Surface(graph.mix(steep, turf, rock), height, 0.4)


def foliage(graph: Graph, at: Coordinates, color: Value) -> Surface:
    leaves = graph.noise(at.solid, 4, 3, 0.7)
    color = _tinge(graph, color, graph.add("ShaderNodeObjectInfo").outputs["Random"], 1.9, 1.35, 0.8)
    return Surface(_vary(graph, color, leaves, 0.5, 1.35), leaves, 0.12)


def sand(graph: Graph, at: Coordinates, color: Value) -> Surface:
    drifts = graph.noise(graph.vector("MULTIPLY", at.solid, (1, 3, 1)), 2, 4)
    return Surface(
        _vary(graph, _vary(graph, color, drifts, 0.88, 1.1), graph.noise(at.solid, 150, 0), 0.9, 1.1),
        drifts,
        0.04,
    )


def water(graph: Graph, at: Coordinates, color: Value) -> Surface:
    ripples = graph.noise(graph.vector("MULTIPLY", at.solid, (1, 1.8, 1)), 1.1, 2, 0.5)
    return Surface(color, ripples, 0.03)


def glass(graph: Graph, at: Coordinates, color: Value) -> Surface:
    """Lets lamps and the sun shine through, which true refraction does only as noise."""
    shadow = graph.add("ShaderNodeLightPath").outputs["Is Shadow Ray"]
    return Surface(color, alpha=graph.remap(shadow, 0, 1, 1, 0.15))


def shade(graph: Graph, at: Coordinates, color: Value) -> Surface:
    """Lets through part of the light of the lamp inside it."""
    shadow = graph.add("ShaderNodeLightPath").outputs["Is Shadow Ray"]
    return Surface(color, alpha=graph.remap(shadow, 0, 1, 1, 0.35))


def leaf(graph: Graph, at: Coordinates, color: Value) -> Surface:
    color = _tinge(graph, color, graph.remap(graph.noise(at.solid, 1.3), 0.4, 0.7), 1.7, 1.3, 0.8)
    return Surface(_vary(graph, color, graph.noise(at.solid, 11, 1), 0.7, 1.3))


def bark(graph: Graph, at: Coordinates, color: Value) -> Surface:
    furrows = graph.noise(graph.vector("MULTIPLY", at.solid, (1, 1, 0.12)), 28, 3)
    return Surface(_vary(graph, color, furrows, 0.5, 1.4), furrows, 0.03)
