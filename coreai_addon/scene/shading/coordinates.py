"""Where a point of a surface is, in true lengths, so that no scale stretches a texture."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...agent.steps import Steps, at_once
from ..core.edit import Edit
from ..nodes.graph import Graph, Value, group_name, shared_group, shared_group_in_steps

# A mesh of many boards says in this attribute how the grain runs on each: along x, where z is 1.
GRAIN = "coreai_grain"
_NORMAL_GROUP = "True Size Normal"
_AXES = ((1, 0, 0), (0, 1, 0), (0, 0, 1))


class Coordinates(NamedTuple):
    # In the object's own space.
    solid: Value
    # On the face: x is level and y is up.
    flat: Value
    # On the face: x runs along the object's longer side. No two objects start at the same place.
    grain: Value


def group(edit: Edit) -> Steps[Any]:
    return shared_group_in_steps(edit, "True Size Coordinates", "ShaderNodeTree", _build)


def add(edit: Edit, graph: Graph, size: Value) -> Coordinates:
    """Coordinates in which `size`, in Blender's units, is 1."""
    node = graph.add("ShaderNodeGroup", node_tree=at_once(group(edit)))
    graph.feed(node.inputs[0], size)
    return Coordinates(*node.outputs)


def normal(edit: Edit, graph: Graph, color: Value) -> Value:
    """For a normal map that is laid by `flat`. Blender's own node would turn it as the UV map runs."""
    tree = shared_group(edit, _NORMAL_GROUP, "ShaderNodeTree", _build_normal)
    return graph.add("ShaderNodeGroup", {0: color}, node_tree=tree).outputs[0]


def use_uv_normals(materials: Sequence[Any]) -> None:
    """Put Blender's node in the place of each `normal`, where the pictures are to follow the UV map."""
    for tree, node in [(each.node_tree, node) for each in materials for node in each.node_tree.nodes]:
        if group_name(getattr(node, "node_tree", None)) == _NORMAL_GROUP and node.inputs[0].is_linked:
            decoder = Graph(tree).add("ShaderNodeNormalMap", {"Color": node.inputs[0].links[0].from_socket})
            for target in [link.to_socket for link in node.outputs[0].links]:
                tree.links.new(decoder.outputs[0], target)


def _build(graph: Graph) -> Steps[None]:
    size = graph.input("Size", "Float", 1)
    axes = _world_axes(graph)
    lengths = [graph.vector("LENGTH", axis) for axis in axes]
    local = graph.add("ShaderNodeTexCoord").outputs["Object"]
    solid = graph.vector("MULTIPLY", local, graph.vector("DIVIDE", graph.combine(*lengths), size))
    x, y, z = graph.split(solid)

    yield None
    on_side, on_top = _facing(graph, axes)

    def on_face(x: Value, y: Value, z: Value) -> Value:
        wall = graph.mix(on_side, graph.combine(x, z), graph.combine(y, z))
        return graph.mix(on_top, wall, graph.combine(x, y))

    yield None
    flat = on_face(x, y, z)
    (u, v, _), (width, height, _) = graph.split(flat), graph.split(on_face(*lengths))
    yield None
    # Where the sides are equal, grain stands upright, as on a turned leg, and lies along x on top.
    upright = graph.math(
        "GREATER_THAN", graph.math("DIVIDE", height, width), graph.remap(on_top, 0, 1, 0.99, 1.01)
    )
    start = graph.math("MULTIPLY", graph.add("ShaderNodeObjectInfo").outputs["Random"], 37)
    given = graph.add("ShaderNodeAttribute", attribute_name=GRAIN).outputs["Vector"]
    yield None
    along = graph.mix(upright, flat, graph.combine(v, u))
    along = graph.mix(graph.split(given)[2], along, graph.vector("DIVIDE", given, size))
    grain = graph.vector("ADD", along, graph.combine(0, 0, start))
    for name, value in (("Solid", solid), ("Flat", flat), ("Grain", grain)):
        graph.output(name, "Vector", value)


def _build_normal(graph: Graph) -> None:
    x, y, z = graph.split(
        graph.vector("MULTIPLY_ADD", graph.input("Color", "Color"), (2, 2, 2), (-1, -1, -1))
    )
    axes, normal = _world_axes(graph), graph.add("ShaderNodeNewGeometry").outputs["Normal"]
    on_side, on_top = _facing(graph, axes)
    level = graph.mix(on_top, graph.mix(on_side, axes[0], axes[1]), axes[0])
    total = graph.vector("MULTIPLY", normal, z)
    for axis, amount in ((level, x), (graph.mix(on_top, axes[2], axes[1]), y)):
        along = graph.vector(
            "NORMALIZE", graph.vector("SUBTRACT", axis, graph.vector("PROJECT", axis, normal))
        )
        total = graph.vector("MULTIPLY_ADD", along, amount, total)
    graph.output("Normal", "Vector", graph.vector("NORMALIZE", total))


def _world_axes(graph: Graph) -> list[Value]:
    to_world = {"vector_type": "VECTOR", "convert_from": "OBJECT", "convert_to": "WORLD"}
    return [graph.add("ShaderNodeVectorTransform", {0: axis}, **to_world).outputs[0] for axis in _AXES]


def _facing(graph: Graph, axes: list[Value]) -> tuple[Value, Value]:
    """Whether the face looks more along x than along y, and whether it is level."""
    normal = graph.add("ShaderNodeNewGeometry").outputs["True Normal"]
    facing = [
        graph.math("ABSOLUTE", graph.vector("DOT_PRODUCT", normal, graph.vector("NORMALIZE", axis)))
        for axis in axes
    ]
    # Roofs count as walls, so that their tiles lie in level rows.
    return graph.math("GREATER_THAN", facing[0], facing[1]), graph.math("GREATER_THAN", facing[2], 0.9)
