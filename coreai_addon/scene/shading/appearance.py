"""The base colour that a material's nodes give, as opposed to the colour that it has in the solid view."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Material

from ..nodes import flow
from ..nodes.graph import socket
from . import patterns

IMAGE_NODE = "ShaderNodeTexImage"
_WHITE = np.ones(3)
# What the names of a shader's inputs for its light start with.
_EMITTING = {
    "EMISSION": "",
    "BACKGROUND": "",
    "BSDF_PRINCIPLED": "Emission ",
    "PRINCIPLED_VOLUME": "Emission ",
}
# The group nodes that a socket is inside of, outermost first.
_Groups = tuple[Any, ...]


@dataclass
class Appearance:
    # Linear. Where it varies over the surface, this is an estimate of the mean.
    color: tuple[float, ...] = (0.8, 0.8, 0.8)
    # The shader that gives most of the look.
    shader: Any = None
    # The image nodes that the colour comes from.
    image_nodes: list[Any] = field(default_factory=list)
    # One of our presets' patterns, which varies about `color`.
    patterned: bool = False
    # It depends on nodes that are only estimated here.
    procedural: bool = False
    from_attribute: bool = False
    # Whether any shader reaches the output. None does through a node group whose library is missing.
    has_surface: bool = False


def of(material: Material, mean_of: Callable[[Image], Any] = lambda image: _WHITE) -> Appearance:
    """`mean_of` gives the colour that stands for a picture."""
    tree: Any = node_tree(material)
    found = Appearance(color=material.diffuse_color[:3])
    output = tree and _output_node(tree)
    if output and (color := _Tracer(found, mean_of).value(output.inputs[0], ())) is not None:
        found.color = tuple(np.clip(color, 0, 1).tolist())
    return found


def node_tree(material: Material) -> Any:
    return material.node_tree if bpy.app.version >= (5, 0) or material.use_nodes else None


def all_nodes(tree: Any) -> Iterator[Any]:
    """With those inside its groups."""
    trees = [tree] if tree else []
    for each in trees:
        for node in each.nodes:
            yield node
            if (inner := getattr(node, "node_tree", None)) and inner not in trees:
                trees.append(inner)


def color_input(shader: Any) -> Any:
    """The socket that gives a shader its colour: for a black surface that glows, that of the glow."""
    base, light = socket(shader, "Base Color") or socket(shader, "Color"), socket(shader, "Emission Color")
    is_black = base and not base.is_linked and not any(base.default_value[:3])
    return light if is_black and light and socket(shader, "Emission Strength").default_value else base


def glow(tree: Any) -> tuple[float, tuple[float, ...]]:
    """The strength and the colour of its brightest shader. What nodes compute counts as 1, or as white."""
    found = [(0.0, (0.0, 0.0, 0.0))]
    for node in all_nodes(tree):
        prefix = _EMITTING.get(node.type)
        if prefix is not None and node.outputs[0].is_linked and not node.mute:
            color, strength = socket(node, f"{prefix}Color"), socket(node, f"{prefix}Strength")
            tone = (1, 1, 1) if color.is_linked else color.default_value[:3]
            found.append((1 if strength.is_linked else strength.default_value, tone))
    return max(found, key=lambda each: each[0] * max(each[1]))


def is_blank(material: Material) -> bool:
    """Whether no shader gives it a surface or a volume, so that it renders black."""
    if (tree := node_tree(material)) is None or material.is_grease_pencil:
        return False
    output = _output_node(tree)
    return output is None or not (output.inputs[1].is_linked or of(material).has_surface)


def _output_node(tree: Any) -> Any:
    return tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE")


def missing_images(owner: Any) -> list[str]:
    """The names of the files that a material or a world shows and cannot find."""
    used = (node.image for node in _nodes_in_use(node_tree(owner)) if getattr(node, "image", None))
    return list(dict.fromkeys(bpy.path.basename(image.filepath) for image in used if _is_missing(image)))


def _nodes_in_use(tree: Any) -> Iterator[Any]:
    """Those that lead to an output, with those inside such groups."""
    trees = [tree] if tree else []
    for each in trees:
        # A group may lack output sockets too, and then leads nowhere.
        names = flow.leading_to(each, [node.name for node in each.nodes if "OUTPUT" in node.type])
        for node in (node for node in each.nodes if node.name in names and not node.mute):
            yield node
            if (inner := getattr(node, "node_tree", None)) and inner not in trees:
                trees.append(inner)


def _is_missing(image: Any) -> bool:
    if image.packed_file or image.source == "GENERATED" or image.has_data:
        return False
    path = bpy.path.abspath(image.filepath, library=image.library)
    return not (image.size[0] if image.source == "TILED" else Path(path).is_file())


class _Tracer:
    """Works back from a socket. A shader's value is its colour, or None if it lets all light through."""

    def __init__(self, found: Appearance, mean_of: Callable[[Image], Any]) -> None:
        self._found, self._mean_of = found, mean_of
        self._known: dict[tuple[Any, _Groups], Any] = {}

    def value(self, target: Any, groups: _Groups) -> Any:
        links = (
            [link for link in target.links if link.is_valid and not link.is_muted] if target.is_linked else []
        )
        if not links:
            return None if target.type == "SHADER" else _constant(target)
        key = (links[0].from_socket, groups)
        if key not in self._known:
            self._known[key] = None  # In case the links go in a circle.
            self._known[key] = self._output(*key)
        return self._known[key]

    def _color(self, target: Any, groups: _Groups) -> Any:
        return np.zeros(3) if (value := self.value(target, groups)) is None else value

    def _output(self, output: Any, groups: _Groups) -> Any:
        node = output.node
        if node.mute or node.bl_idname == "NodeReroute":
            through = [link.from_socket for link in node.internal_links if link.to_socket == output]
            return self.value(through[0], groups) if through else None
        if node.bl_idname == "NodeGroupInput":
            outer = socket(groups[-1], output.identifier) if groups else None
            return self.value(outer, groups[:-1]) if outer else None
        if node.bl_idname == "ShaderNodeGroup":
            return self._group(node, output, groups)
        return self._shader(node, groups) if output.type == "SHADER" else self._computed(node, output, groups)

    def _group(self, node: Any, output: Any, groups: _Groups) -> Any:
        if patterns.is_pattern(node) and output.type != "SHADER":
            self._found.patterned = True
            return self.value(node.inputs["Color"], groups) if output.type == "RGBA" else _WHITE / 2
        inside = node.node_tree.nodes if node.node_tree and node not in groups else ()
        end = next(
            (each for each in inside if each.bl_idname == "NodeGroupOutput" and each.is_active_output), None
        )
        inner = end and socket(end, output.identifier)
        return self.value(inner, (*groups, node)) if inner else None

    def _shader(self, node: Any, groups: _Groups) -> Any:
        if node.bl_idname in ("ShaderNodeMixShader", "ShaderNodeAddShader"):
            first, second = (self.value(target, groups) for target in node.inputs[-2:])
            if first is None or second is None:
                return second if first is None else first
            if node.bl_idname == "ShaderNodeAddShader":
                return np.maximum(first, second)
            return first + (second - first) * np.clip(self._color(node.inputs[0], groups).mean(), 0, 1)
        self._found.has_surface = True
        if node.bl_idname == "ShaderNodeBsdfTransparent" or (target := color_input(node)) is None:
            return None
        self._found.shader = self._found.shader or node
        return self.value(target, groups)

    def _computed(self, node: Any, output: Any, groups: _Groups) -> Any:
        inputs = [target for target in node.inputs if target.enabled]
        match node.bl_idname:
            case "ShaderNodeRGB" | "ShaderNodeValue":
                return _constant(output)
            case "ShaderNodeTexImage":
                self._found.image_nodes.append(node)
                return self._mean_of(node.image) if node.image and output.type == "RGBA" else _WHITE
            case "ShaderNodeVertexColor" | "ShaderNodeAttribute" | "ShaderNodeObjectInfo":
                self._found.from_attribute = True
                return _WHITE
            case "ShaderNodeMix" | "ShaderNodeMixRGB":
                factor, first, second = (self._color(target, groups) for target in inputs[:3])
                self._found.procedural |= node.blend_type not in ("MIX", "MULTIPLY")
                blended = first * second if node.blend_type == "MULTIPLY" else second
                return first + (blended - first) * np.clip(factor.mean(), 0, 1)
        self._found.procedural = True
        if node.bl_idname == "ShaderNodeValToRGB":
            self.value(inputs[0], groups)
            return np.mean([node.color_ramp.evaluate(at)[:3] for at in (0.3, 0.4, 0.5, 0.6, 0.7)], axis=0)
        colors = [self._color(target, groups) for target in inputs if target.type == "RGBA"]
        return np.mean(colors[:2], axis=0) if colors else _WHITE / 2


def _constant(holder: Any) -> Any:
    value = getattr(holder, "default_value", 0)
    return np.resize(np.array(0 if isinstance(value, str) else value, float), 3)
