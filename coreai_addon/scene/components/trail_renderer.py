"""The trailrenderer component: simulation nodes that remember where an object has been.

A baked curve would go stale with each change to the motion. This one follows whatever moves the object.
"""

from functools import partial
from typing import Any

import bpy
from bpy.types import Object

from ...agent.errors import ToolError
from ...tools.colors import Rgba, html
from ...tools.names import quote
from ..core.edit import Edit
from ..objects import helper_objects, mounting
from ..shading import materials
from . import kinds
from .declaration import Component, Property, remove_child

_ROLE = "Trail"
_AGE = "coreai_age"


class _Nodes:
    """Adds nodes from left to right. Sockets go by identifier or place, since names are translated."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def add(self, kind: str, inputs: dict[str | int, Any] | None = None, **settings: Any) -> Any:
        node = self.tree.nodes.new(kind)
        node.location = (190 * len(self.tree.nodes), 0)
        for attribute, value in settings.items():
            setattr(node, attribute, value)
        for key, value in (inputs or {}).items():
            self.feed(node.inputs[key] if isinstance(key, int) else materials.socket(node, key), value)
        return node

    def feed(self, socket: Any, value: Any) -> None:
        if isinstance(value, bpy.types.Node):
            value = value.outputs[0]
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = value

    def value(self, name: str, number: float) -> Any:
        node = self.add("ShaderNodeValue", name=name, label=name)
        node.outputs[0].default_value = number
        return node


def _output(node: Any, identifier: str) -> Any:
    return next(socket for socket in node.outputs if socket.identifier == identifier)


def _remember(nodes: _Nodes, here: Any, seconds: Any) -> Any:
    """World-space points, newest last, each with its age."""
    begin, end = nodes.add("GeometryNodeSimulationInput"), nodes.add("GeometryNodeSimulationOutput")
    begin.pair_with_output(end)
    age = nodes.add("GeometryNodeInputNamedAttribute", {"Name": _AGE})
    older = nodes.add("ShaderNodeMath", {0: age, 1: begin.outputs[0]}, operation="ADD")
    aged = nodes.add("GeometryNodeStoreNamedAttribute", {0: begin.outputs[1], "Name": _AGE, "Value": older})
    expired = nodes.add("ShaderNodeMath", {0: age, 1: seconds}, operation="GREATER_THAN")
    kept = nodes.add("GeometryNodeDeleteGeometry", {0: aged, 1: expired})
    joined = nodes.add("GeometryNodeJoinGeometry", {0: kept})
    nodes.feed(joined.inputs[0], nodes.add("GeometryNodePoints", {"Position": _output(here, "Location")}))
    nodes.feed(end.inputs[1], joined)
    return end


def _build(tree: Any, metre: float, material: bpy.types.Material) -> None:
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    nodes = _Nodes(tree)
    seconds = nodes.value("time", 1)
    start_width, end_width = nodes.value("startWidth", 0.2 * metre), nodes.value("endWidth", 0)
    here = nodes.add("GeometryNodeObjectInfo", {0: nodes.add("GeometryNodeSelfObject")})
    points = _remember(nodes, here, seconds)
    age = nodes.add("GeometryNodeInputNamedAttribute", {"Name": _AGE})
    curve = nodes.add("GeometryNodePointsToCurves", {0: points, "Weight": age})
    along = nodes.add("GeometryNodeSplineParameter")
    width = nodes.add("ShaderNodeMapRange", {0: along, 3: start_width, 4: end_width})
    curve = nodes.add("GeometryNodeSetCurveRadius", {0: curve, "Radius": width})
    ring = nodes.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": 8, "Radius": 0.5})
    tube = nodes.add("GeometryNodeCurveToMesh", {0: curve, 1: ring})
    if scale := materials.socket(tube, "Scale"):  # Blender 4.5 stopped reading the curve's radius.
        nodes.feed(scale, width)
    inward = nodes.add("FunctionNodeInvertMatrix", {0: _output(here, "Transform")})
    local = nodes.add("FunctionNodeTransformPoint", {0: nodes.add("GeometryNodeInputPosition"), 1: inward})
    tube = nodes.add("GeometryNodeSetPosition", {0: tube, "Position": local})
    tube = nodes.add("GeometryNodeSetMaterial", {0: tube, "Material": material}, name="color")
    nodes.add("NodeGroupOutput", {0: tube})


def _add(edit: Edit, obj: Object) -> None:
    helper = mounting.mount(edit, obj, _ROLE, bpy.data.meshes.new(obj.name))
    groups: Any = bpy.data.node_groups
    tree = groups.new(helper.name, "GeometryNodeTree")
    _build(tree, edit.space.metre, _painted(edit, helper, Rgba(1, 1, 1)))
    helper.modifiers.new(_ROLE, "NODES").node_group = tree
    edit.note("A trail is drawn as the frames play from the start, so it shows once the object has moved.")


def _socket(holder: Any, name: str) -> Any:
    modifier = holder.modifiers.get(_ROLE)
    node = modifier and modifier.node_group and modifier.node_group.nodes.get(name)
    if not node:
        raise ToolError(f"The nodes of {quote(holder.name)} were changed. Remove the trail and add it again.")
    return materials.socket(node, "Material") or node.outputs[0]


def _put(edit: Edit, holder: Any, name: str, value: Any) -> None:
    if (tree := _socket(holder, name).id_data).users > 1:
        edit.journal.set(holder.modifiers[_ROLE], "node_group", tree.copy())
    edit.journal.set(_socket(holder, name), "default_value", value)


def _number(name: str, description: str, is_length: bool) -> Property:
    def unit(edit: Edit) -> float:
        return edit.space.metre if is_length else 1

    return Property(
        name,
        kinds.number(),
        description,
        lambda edit, holder: _socket(holder, name).default_value / unit(edit),
        lambda edit, holder, value: _put(edit, holder, name, value * unit(edit)),
    )


def _color(edit: Edit, holder: Object) -> str | None:
    material = _socket(holder, "color").default_value
    return html(material.diffuse_color[:]) if material else None


def _set_color(edit: Edit, holder: Object, color: Rgba) -> None:
    _put(edit, holder, "color", _painted(edit, holder, color))


def _painted(edit: Edit, holder: Object, color: Rgba) -> Any:
    """The material is in a slot as well as in the nodes, where the user and the tidying up look for it."""
    materials.paint(edit, holder, color)
    return holder.material_slots[0].material


TRAIL_RENDERER = Component(
    "trailrenderer",
    "A streak behind a moving object. It is drawn as the frames play.",
    lambda edit, obj: helper_objects.child(edit, obj, _ROLE),
    _add,
    partial(remove_child, role=_ROLE),
    (
        _number("time", "Seconds that it lasts.", is_length=False),
        _number("startWidth", "Metres across at the object.", is_length=True),
        _number("endWidth", "Metres across at the tail.", is_length=True),
        Property("color", kinds.COLOR, "The trail's colour.", _color, _set_color),
    ),
)
