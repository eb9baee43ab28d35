"""Ground cover: one object whose points each hold an instance of a kit item."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...agent.steps import Steps
from ..core.edit import Edit
from ..modelling.along_curve import set_inputs
from ..nodes.graph import Graph, Value, shared_group_in_steps
from ..spatial.shapes import Array, phasor
from . import meshes

_NAME = "Ground Cover"


def add(
    edit: Edit, obj: Any, sources: list[Object], turns: Array, scales: Array, kinds: Array
) -> Steps[None]:
    """A modifier for each source, which takes the points whose `kinds` is its number."""
    for name, values in (("turn", turns), ("scale", scales), ("kind", kinds)):
        meshes.write(obj.data, name, values)
    for number, source in enumerate(sources):
        group = yield from shared_group_in_steps(edit, _NAME, "GeometryNodeTree", _build)
        modifier = obj.modifiers.new(source.name, "NODES")
        modifier.node_group = group
        set_inputs(modifier, {"Item": source, "Kind": number})


def turns(spins: Array, slopes: Array) -> Array:
    """Euler angles that spin a thing about its own upright, and lean that with the ground."""
    local = slopes * phasor(-spins)
    return np.stack((np.arctan(local.imag), -np.arctan(local.real), spins), axis=-1)


def _build(graph: Graph) -> Steps[None]:
    graph.tree.is_modifier = True
    points, source = graph.input("Geometry", "Geometry"), graph.input("Item", "Object")
    kind, percent = graph.input("Kind", "Int"), graph.input("Viewport Percent", "Int", 20)

    def named(name: str, data_type: str) -> Value:
        node = graph.add("GeometryNodeInputNamedAttribute", {0: meshes.PREFIX + name}, data_type=data_type)
        return node.outputs[0]

    # The instances of the modifiers before this one are passed on, and are no points to it.
    own = graph.add("GeometryNodeSeparateComponents", {0: points}).outputs[0]
    # The points are in no order, so every so many of them are spread evenly.
    is_kept = graph.math(
        "LESS_THAN", graph.math("MODULO", graph.add("GeometryNodeInputIndex").outputs[0], 100), percent
    )
    is_shown = graph.math(
        "MAXIMUM", is_kept, graph.math("SUBTRACT", 1, graph.add("GeometryNodeIsViewport").outputs[0])
    )
    yield None
    inputs = {
        "Points": own,
        "Selection": graph.math(
            "MULTIPLY", graph.math("COMPARE", named("kind", "FLOAT"), kind, 0.1), is_shown
        ),
        "Instance": graph.add("GeometryNodeObjectInfo", {"Object": source}).outputs["Geometry"],
        "Rotation": named("turn", "FLOAT_VECTOR"),
        "Scale": named("scale", "FLOAT"),
    }
    joined = graph.add("GeometryNodeJoinGeometry", {0: points})
    graph.feed(joined.inputs[0], graph.add("GeometryNodeInstanceOnPoints", inputs).outputs[0])
    graph.output("Geometry", "Geometry", joined.outputs[0])
