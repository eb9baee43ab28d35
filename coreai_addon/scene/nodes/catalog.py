"""Blender's own node types, by any of the names that they go by in any version."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools.names import fold, quote, unknown

SHADER, GEOMETRY, COMPOSITOR = "ShaderNodeTree", "GeometryNodeTree", "CompositorNodeTree"
WORDS = {SHADER: "shader", GEOMETRY: "geometry", COMPOSITOR: "compositor"}
# The families that a kind of tree takes nodes from, its own first.
_FAMILIES = {
    SHADER: ("ShaderNode", "Node", "FunctionNode", "GeometryNode"),
    GEOMETRY: ("GeometryNode", "FunctionNode", "Node", "ShaderNode"),
    COMPOSITOR: ("CompositorNode", "Node", "ShaderNode", "FunctionNode", "GeometryNode"),
}
_FAMILY = re.compile(r"^(Shader|Geometry|Function|Compositor)?Node", re.IGNORECASE)
# Entries of the Add menu that are a type with a property, and types that a version has dropped.
_VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "mixcolor": ("Mix", {"data_type": "RGBA"}),
    "mixvector": ("Mix", {"data_type": "VECTOR"}),
    "mixrgb": ("Mix", {"data_type": "RGBA"}),
    "separatergb": ("SeparateColor", {}),
    "combinergb": ("CombineColor", {}),
    "musgravetexture": ("TexNoise", {}),
    "texmusgrave": ("TexNoise", {}),
    "color": ("RGB", {}),
    "transform": ("GeometryNodeTransform", {}),
    "bsdfglossy": ("BsdfAnisotropic", {}),
    "ao": ("AmbientOcclusion", {}),
    "hue/saturation": ("Hue/Saturation/Value", {}),
    "bright/contrast": ("Brightness/Contrast", {}),
    "separatehsv": ("SeparateColor", {"mode": "HSV"}),
    "combinehsv": ("CombineColor", {"mode": "HSV"}),
    "seprgba": ("SeparateColor", {}),
    "combrgba": ("CombineColor", {}),
}
# Words of a label that people leave out, as in "Voronoi" and "Glass".
_LONGER = ("{} Texture", "{} BSDF", "Curve {}", "Mesh {}")
ENDS = ("ShaderNodeOutputMaterial", "ShaderNodeOutputWorld", "CompositorNodeComposite", "NodeGroupOutput")
_END_NAMES = ("materialoutput", "outputmaterial", "worldoutput", "outputworld", "composite", "groupoutput")


def add(tree: Any, name: str, loosely: bool = False) -> tuple[Any, dict[str, Any]]:
    """A new node of that type, or None, and the properties that the name implies."""
    for wanted, properties in _readings(name, loosely):
        for kind in meant(tree.bl_idname, wanted):
            with suppress(RuntimeError):  # It is not for this kind of tree.
                return tree.nodes.new(kind), properties
    return None, {}


def is_of_type(node: Any, name: str) -> bool:
    return any(node.bl_idname in meant(node.id_data.bl_idname, each) for each, _ in _readings(name, True))


def is_end(name: str) -> bool:
    """Whether it names a type of node in which a graph ends. One is taken for another."""
    return _short(name) in _END_NAMES


@functools.lru_cache(maxsize=1024)
def meant(tree_kind: str, name: str) -> tuple[str, ...]:
    """The types that `name` may mean in such a tree, the likeliest first."""
    kinds = _by_name().get(_short(name), ())
    ranked = [kind for family in _FAMILIES[tree_kind] for kind in kinds if kind.startswith(family)]
    return tuple(sorted(ranked, key=lambda kind: kind != name))


def is_native(tree_kind: str, name: str) -> bool:
    return any(kind.startswith(_FAMILIES[tree_kind][0]) for kind in meant(tree_kind, name))


def no_such_type(tree_kind: str, name: str, groups: list[str]) -> ToolError:
    for other in _FAMILIES:
        if other != tree_kind and is_native(other, name):
            return ToolError(
                f"{quote(name)} is a node for graphs of kind {quote(WORDS[other])}, and this one is of kind "
                f"{quote(WORDS[tree_kind])}. Give that kind, or use another node."
            )
    if (zone := _short(name).removesuffix("zone")) and meant(tree_kind, f"{zone}Output"):
        return ToolError(f'A zone is two nodes, of types "{zone.title()} Input" and "{zone.title()} Output".')
    advice = "read_nodes with `type` searches them."
    return ToolError(unknown("type of node", name, [*labels(tree_kind), *groups], advice))


def labels(tree_kind: str) -> list[str]:
    """The names, as in the Add menu, of the types that such a tree may take."""
    families = _FAMILIES[tree_kind][: 2 if tree_kind == SHADER else 4]
    return sorted({label for kind, label in _labels().items() if kind.startswith(families)})


def group_type(tree_kind: str) -> str:
    return tree_kind.replace("Tree", "Group")


def _readings(name: str, loosely: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    """The types that `name` may stand for, each with the properties that it then implies."""
    yield name, {}
    if variant := _VARIANTS.get(_short(name)):
        yield variant
    if loosely:
        yield from ((longer.format(name), {}) for longer in _LONGER)
        operations: Any = bpy.types.ShaderNodeMath.bl_rna.properties["operation"]
        for item in operations.enum_items:
            if fold(item.name) == fold(name):
                yield "ShaderNodeMath", {"operation": item.identifier}


@functools.lru_cache(maxsize=1024)
def _short(name: str) -> str:
    return fold(_FAMILY.sub("", name))


@functools.cache
def _labels() -> dict[str, str]:
    """An add-on's nodes are left out, since they run its code."""
    kinds: dict[str, Any] = {name: getattr(bpy.types, name) for name in dir(bpy.types) if _FAMILY.match(name)}
    return {
        name: kind.bl_rna.name
        for name, kind in kinds.items()
        if issubclass(kind, bpy.types.NodeInternal) and kind.is_registered_node_type()
    }


@functools.cache
def _by_name() -> dict[str, list[str]]:
    found = defaultdict(list)
    # A label wins over what is left of another type's identifier.
    for kind, label in _labels().items():
        found[fold(label)].append(kind)
    for kind in _labels():
        if kind not in found[_short(kind)]:
            found[_short(kind)].append(kind)
    return dict(found)
