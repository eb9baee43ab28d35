"""Sorts what feeds a shader's input by how it can leave Blender."""

from enum import Enum, auto
from typing import Any

# Their result at a point depends on their inputs alone.
_PURE = frozenset(
    {
        *("RGB", "VALUE", "REROUTE", "GROUP", "GROUP_INPUT", "GROUP_OUTPUT", "FRAME", "BLACKBODY"),
        *(
            "MIX",
            "MIX_RGB",
            "MATH",
            "VECT_MATH",
            "MAP_RANGE",
            "CLAMP",
            "VALTORGB",
            "CURVE_RGB",
            "CURVE_FLOAT",
        ),
        *("HUE_SAT", "GAMMA", "BRIGHTCONTRAST", "INVERT", "RGBTOBW"),
        *("SEPARATE_COLOR", "COMBINE_COLOR", "SEPXYZ", "COMBXYZ"),
    }
)
_GLTF_KNOWS = ("RGB", "VALUE", "REROUTE", "SEPARATE_COLOR", "VERTEX_COLOR", "TEX_IMAGE")


class Feed(Enum):
    # The exporter understands it as it is.
    PORTABLE = auto()
    # Arithmetic on pictures that lie on each other, such as a tint. It can be made one picture, exactly.
    FLAT = auto()
    # It depends on where the point is, so it takes a bake for each object.
    SPATIAL = auto()


def classify(given: Any, for_gltf: bool) -> Feed:
    nodes = upstream(given)
    images = [node for node in nodes if node.type == "TEX_IMAGE"]
    if given.type == "VECTOR" or not all(map(follows_uvs, images)):
        return Feed.SPATIAL
    if not nodes or (len(nodes) == 1 and images):
        return Feed.PORTABLE
    if for_gltf and len(images) <= 1 and all(_gltf_knows(node, given) for node in nodes):
        return Feed.PORTABLE
    is_pure = all(node.type in _PURE or (node in images and node.id_data == given.id_data) for node in nodes)
    return Feed.FLAT if is_pure and len({_coordinates(node) for node in images}) <= 1 else Feed.SPATIAL


def upstream(given: Any) -> list[Any]:
    """The nodes that feed it, those within groups too, but not those that place a picture."""
    nodes = [link.from_node for link in given.links]
    for node in nodes:
        inputs = () if node.type == "TEX_IMAGE" else node.inputs
        feeding = [link.from_node for each in inputs if each.enabled for link in each.links]
        feeding += node.node_tree.nodes if node.type == "GROUP" and node.node_tree else ()
        nodes += [other for other in dict.fromkeys(feeding) if other not in nodes]
    return nodes


def follows_uvs(image: Any) -> bool:
    links = image.inputs[0].links
    while links and links[0].from_node.type in ("MAPPING", "REROUTE"):
        links = links[0].from_node.inputs[0].links
    by_uv = not links or links[0].from_socket.identifier == "UV" or links[0].from_node.type == "ATTRIBUTE"
    return by_uv and bool(image.projection == "FLAT")


def _coordinates(image: Any) -> Any:
    return next((link.from_socket for link in image.inputs[0].links), None)


def _gltf_knows(node: Any, given: Any) -> bool:
    """glTF multiplies a picture by a factor and by painted colours, and cuts alpha at a threshold."""
    if node.type == "MATH":
        return bool(node.operation == "MULTIPLY" or given.identifier == "Alpha")
    if node.type == "MIX":
        factor = node.inputs[0]
        return (node.data_type, node.blend_type, factor.default_value, factor.is_linked) == (
            "RGBA",
            "MULTIPLY",
            1,
            False,
        )
    return node.type in _GLTF_KNOWS
