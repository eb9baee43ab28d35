"""The node group that keeps copies of a thing along a curve, however either is edited."""

from typing import Any

from ..core.edit import Edit
from ..nodes.graph import Graph, Value, shared_group
from ..nodes.rows import NAME, input_of

# For each spline. It holds however long the curve is later drawn.
MOST_COPIES = 10_000


def group(edit: Edit) -> Any:
    return shared_group(edit, NAME, "GeometryNodeTree", _build)


def set_inputs(modifier: Any, values: dict[str, Any]) -> bool:
    """Says whether any changed."""
    before = [input_of(modifier, name) for name in values]
    for name, value in values.items():
        identifier = modifier.node_group.interface.items_tree[name].identifier
        if hasattr(modifier, "properties"):
            getattr(modifier.properties.inputs, identifier).value = value
        else:
            modifier[identifier] = value
    modifier.id_data.update_tag()
    return before != [input_of(modifier, name) for name in values]


def _build(graph: Graph) -> None:
    graph.tree.is_modifier = True
    graph.input("Geometry", "Geometry")
    path, parts, root = (
        graph.input(name, kind)
        for name, kind in (("Curve", "Object"), ("Parts", "Collection"), ("Origin", "Object"))
    )
    spacing, count = graph.input("Spacing", "Float"), graph.input("Count", "Int")
    span, upright = graph.input("Span", "Bool"), graph.input("Upright", "Bool", True)
    aside, height, twist = (graph.input(name, "Float") for name in ("Aside", "Height", "Twist"))
    corners = graph.input("At Corners", "Bool")
    items = graph.tree.interface.items_tree
    items["Spacing"].min_value = items["Count"].min_value = 0
    items["Twist"].subtype = "ANGLE"
    items["Twist"].description = "How far each rolls beyond the last. They are then centred on the curve"
    items["Aside"].description = "How far to the left of the curve"
    items["Spacing"].description = "About how far apart. At 0 they touch"
    items["Count"].description = "How many, in place of the spacing"
    items["Span"].description = "Stretch each along its X from one place to the next"
    items["At Corners"].description = "For a path of straight sides: space them side by side"
    items["Origin"].description = "The part whose origin stands over the curve"

    is_twisted = graph.math("ABSOLUTE", twist)
    thing, width = _at_origin(graph, parts, root, span, is_twisted, graph.combine(0, aside, height))
    curve = graph.add("GeometryNodeObjectInfo", {"Object": path}, transform_space="RELATIVE").outputs[
        "Geometry"
    ]
    spacing = _either(graph, "FLOAT", graph.math("GREATER_THAN", spacing, 0), width, spacing)
    is_cornered = graph.math("MULTIPLY", corners, graph.math("LESS_THAN", count, 0.5))
    places = _divided(graph, curve, spacing, count, span, is_cornered)

    ahead, has_next = _to_next(graph)
    tangent = graph.add("GeometryNodeInputTangent").outputs[0]
    follows_chord = graph.math("MULTIPLY", has_next, graph.math("MAXIMUM", span, is_cornered))
    x, y, z = graph.split(_either(graph, "VECTOR", follows_chord, tangent, ahead))
    z = _either(graph, "FLOAT", upright, z, 0)
    slope = graph.math("ARCTAN2", z, graph.vector("LENGTH", graph.combine(x, y, 0)))
    stretch = graph.math("DIVIDE", graph.vector("LENGTH", graph.combine(x, y, z)), width)
    roll = graph.math("MULTIPLY", twist, graph.add("GeometryNodeInputIndex").outputs[0])
    inputs = {
        "Points": places,
        "Selection": _either(graph, "BOOLEAN", span, True, has_next),
        "Instance": thing,
        "Rotation": graph.combine(roll, graph.math("MULTIPLY", slope, -1), graph.math("ARCTAN2", y, x)),
        "Scale": graph.combine(_either(graph, "FLOAT", span, 1, stretch), 1, 1),
    }
    graph.output("Geometry", "Geometry", graph.add("GeometryNodeInstanceOnPoints", inputs).outputs[0])


def _either(graph: Graph, kind: str, condition: Value, if_not: Value, if_so: Value) -> Value:
    return graph.add("GeometryNodeSwitch", {0: condition, 1: if_not, 2: if_so}, input_type=kind).outputs[0]


def _at_origin(
    graph: Graph, parts: Value, root: Value, span: Value, is_centred: Value, place: Value
) -> tuple[Value, Value]:
    """The parts with their base at `place`, and how wide they are. A span starts there too.

    Parts that lie above their root's origin, as a fence's rails do, stay that far up.
    """
    thing = graph.add("GeometryNodeCollectionInfo", {"Collection": parts}).outputs[0]
    whole = graph.add("GeometryNodeRealizeInstances", {0: thing}).outputs[0]
    box = graph.add("GeometryNodeBoundBox", {0: whole})
    low, high = graph.split(box.outputs["Min"]), graph.split(box.outputs["Max"])
    x, y, z = graph.split(graph.add("GeometryNodeObjectInfo", {"Object": root}).outputs["Location"])
    middle = graph.split(graph.vector("MULTIPLY", graph.vector("ADD", *box.outputs[1:]), (0.5,) * 3))
    anchor = graph.combine(
        _either(graph, "FLOAT", span, x, low[0]),
        _either(graph, "FLOAT", is_centred, y, middle[1]),
        _either(graph, "FLOAT", is_centred, graph.math("MINIMUM", z, low[2]), middle[2]),
    )
    shift = graph.vector("SUBTRACT", place, anchor)
    moved = graph.add("GeometryNodeTransform", {"Geometry": thing, "Translation": shift}).outputs[0]
    return moved, graph.math("SUBTRACT", high[0], low[0])


def _to_next(graph: Graph) -> tuple[Value, Value]:
    """The way from each point to the next, and whether there is one."""
    following = graph.add("GeometryNodeOffsetPointInCurve", {"Offset": 1})
    here = graph.add("GeometryNodeInputPosition").outputs[0]
    inputs = {"Index": following.outputs[1], "Value": here}
    there = graph.add("GeometryNodeFieldAtIndex", inputs, data_type="FLOAT_VECTOR").outputs[0]
    return graph.vector("SUBTRACT", there, here), following.outputs[0]


def _divided(
    graph: Graph, curve: Value, spacing: Value, count: Value, span: Value, is_cornered: Value
) -> Value:
    """A point at each place. A spline with corners is divided side by side, so that each corner is one."""
    length = graph.add("GeometryNodeSplineLength").outputs[0]
    spacing = graph.math("MAXIMUM", spacing, graph.math("DIVIDE", length, MOST_COPIES))
    is_open = graph.math("SUBTRACT", 1, graph.add("GeometryNodeInputSplineCyclic").outputs[0])
    fitting = graph.math("MAXIMUM", graph.math("ROUND", graph.math("DIVIDE", length, spacing)), 1)
    asked = graph.math("MULTIPLY_ADD", is_open, span, graph.math("MINIMUM", count, MOST_COPIES))
    points = _either(graph, "FLOAT", count, graph.math("ADD", fitting, is_open), asked)
    side = graph.math("DIVIDE", graph.vector("LENGTH", _to_next(graph)[0]), spacing)
    cuts = graph.math("MULTIPLY", graph.math("SUBTRACT", graph.math("ROUND", side), 1), is_cornered)
    curve = graph.add("GeometryNodeSubdivideCurve", {"Curve": curve, "Cuts": cuts}).outputs[0]
    inputs = {"Curve": curve, "Selection": graph.math("SUBTRACT", 1, is_cornered), "Count": points}
    return graph.add("GeometryNodeResampleCurve", inputs).outputs[0]
