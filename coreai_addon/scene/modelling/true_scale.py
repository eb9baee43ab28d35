"""Lets modifiers measure in metres on an object that is scaled, however unevenly, now or later.

Blender runs modifiers before the object's scale, which stretches a bevel with the box. So they go
between two node modifiers: one applies the scale as it is at that moment, the other takes it off again.
"""

import math
from functools import partial
from typing import Any

from ..core.edit import Edit
from ..nodes.graph import Graph, group_name, shared_group

APPLY = "Apply Scale"
RESTORE = "Restore Scale"
# Angles too are true only while the scale is applied.
SMOOTH_AND_RESTORE = "Smooth and Restore Scale"


def group(edit: Edit, name: str) -> Any:
    return shared_group(edit, name, "GeometryNodeTree", partial(_build, name))


def role(modifier: Any) -> str | None:
    """Which of the three `modifier` is, if any."""
    name = group_name(modifier.node_group) if modifier.type == "NODES" else None
    return name if name in (APPLY, RESTORE, SMOOTH_AND_RESTORE) else None


def _build(name: str, graph: Graph) -> None:
    graph.tree.is_modifier = True
    geometry = graph.input("Geometry", "Geometry")
    if name == SMOOTH_AND_RESTORE:
        angle = graph.add("GeometryNodeInputMeshEdgeAngle").outputs[0]
        gentle = graph.math("LESS_THAN", angle, math.radians(35))
        for domain, smooth in (("FACE", True), ("EDGE", gentle)):
            geometry = graph.add(
                "GeometryNodeSetShadeSmooth", {0: geometry, 2: smooth}, domain=domain
            ).outputs[0]
    myself = graph.add("GeometryNodeSelfObject").outputs[0]
    scale = graph.add("GeometryNodeObjectInfo", {"Object": myself}).outputs["Scale"]
    size = graph.vector("MAXIMUM", graph.vector("ABSOLUTE", scale), (1e-5, 1e-5, 1e-5))
    factors = size if name == APPLY else graph.vector("DIVIDE", (1, 1, 1), size)
    scaled = graph.add("GeometryNodeTransform", {"Geometry": geometry, "Scale": factors})
    graph.output("Geometry", "Geometry", scaled.outputs[0])
