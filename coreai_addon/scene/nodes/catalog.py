"""Blender's own node types, by any of the names that they go by in any version."""

import functools
import re
from collections import defaultdict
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
}
ENDS = ("ShaderNodeOutputMaterial", "ShaderNodeOutputWorld", "CompositorNodeComposite", "NodeGroupOutput")
_END_NAMES = ("materialoutput", "outputmaterial", "worldoutput", "outputworld", "composite", "groupoutput")


def add(tree: Any, name: str) -> tuple[Any, dict[str, Any]]:
    """A new node of that type, or None, and the properties that the name implies."""
    variant, implied = _VARIANTS.get(_short(name), ("", {}))
    for wanted, properties in ((name, {}), (variant, implied)):
        for kind in meant(tree.bl_idname, wanted):
            with suppress(RuntimeError):  # It is not for this kind of tree.
                node = tree.nodes.new(kind)
                return node, properties if "data_type" in node.bl_rna.properties else {}
    return None, {}


def is_of_type(node: Any, name: str) -> bool:
    variant, _ = _VARIANTS.get(_short(name), ("", {}))
    return any(node.bl_idname in meant(node.id_data.bl_idname, each) for each in (name, variant))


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
                f"{quote(WORDS[tree_kind])}."
            )
    advice = "read_nodes with `type` searches them."
    return ToolError(unknown("type of node", name, [*labels(tree_kind), *groups], advice))


def labels(tree_kind: str) -> list[str]:
    """The names, as in the Add menu, of the types that such a tree may take."""
    families = _FAMILIES[tree_kind][: 2 if tree_kind == SHADER else 4]
    return sorted({label for kind, label in _labels().items() if kind.startswith(families)})


def group_type(tree_kind: str) -> str:
    return tree_kind.replace("Tree", "Group")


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
