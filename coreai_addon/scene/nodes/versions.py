"""Takes what was written for one version of Blender in another.

Blender 4.5 and 5 made inputs of many properties, above all in the compositor. Most kept their names, and
need no row here.
"""

import math
from typing import Any

from ...tools.names import fold
from . import flow, sockets
from .patch import NodeSpec

# By type of node: each later input, and the properties that it was. Two are the parts of a vector.
_MASK = {"Position": ("x", "y"), "Size": ("mask_width", "mask_height"), "Operation": ("mask_type",)}
_MOVED: dict[str, dict[str, tuple[str, ...]]] = {
    "CompositorNodeAlphaOver": {"Straight Alpha": ("use_premultiply",)},
    "CompositorNodeBlur": {"Size": ("size_x", "size_y")},
    "CompositorNodeBoxMask": _MASK,
    "CompositorNodeDBlur": {
        "Samples": ("iterations",),
        "Center": ("center_x", "center_y"),
        "Rotation": ("spin",),
    },
    "CompositorNodeDilateErode": {"Size": ("distance",)},
    "CompositorNodeEllipseMask": _MASK,
    "CompositorNodeGlare": {"Streaks Angle": ("angle_offset",), "Diagonal": ("use_rotate_45",)},
    "CompositorNodeIDMask": {"Anti-Alias": ("use_antialiasing",)},
    "CompositorNodeInpaint": {"Size": ("distance",)},
    "CompositorNodeInvert": {"Invert Color": ("invert_rgb",)},
    "CompositorNodeKuwahara": {"Type": ("variation",)},
    "CompositorNodeLumaMatte": {"Minimum": ("limit_min",), "Maximum": ("limit_max",)},
    "CompositorNodePixelate": {"Size": ("pixel_size",)},
    "CompositorNodeRotate": {"Interpolation": ("filter_type",)},
    "CompositorNodeScale": {"Type": ("space",), "Frame Type": ("frame_method",)},
    "CompositorNodeTransform": {"Interpolation": ("filter_type",)},
    "CompositorNodeVecBlur": {"Shutter": ("factor",)},
    "GeometryNodeRaycast": {"Interpolation": ("mapping",)},
}
# The property that became the input "Type".
_TYPES = ("glare_type", "filter_type", "correction_method", "tonemap_type", "distortion_type", "mode")
# Properties that stand for one another.
_RENAMED = {"dust_density": "aerosol_density", "aerosol_density": "dust_density"}
_CURVE_TO_MESH = "GeometryNodeCurveToMesh"


def translate(node: Any, given: dict[Any, Any]) -> dict[Any, Any]:
    """`given`, a node's properties or its inputs, under the names that they have in this version."""
    kind, known = node.bl_idname, node.bl_rna.properties
    if kind == "ShaderNodeTexSky":
        return {key if key in known else _RENAMED.get(key, key): value for key, value in given.items()}
    if kind in ("CompositorNodeMixRGB", "GeometryNodeCaptureAttribute"):
        # One mixes only colours. The other's type is that of what it is given.
        return {key: value for key, value in given.items() if key != "data_type"}
    if not (kind in _MOVED or kind.startswith("Compositor")):
        return given
    given = _glare(node, dict(given)) if kind == "CompositorNodeGlare" else dict(given)
    moved = _MOVED.get(kind, {})
    if moved is _MASK:
        given = {f"mask_{key}" if key in ("width", "height") else key: value for key, value in given.items()}
    type_names = [name for name in _TYPES if name in known or name in given]
    for later, earlier in ({"Type": type_names[:1]} | moved).items():
        if earlier and earlier[0] in known:
            _as_properties(given, later, earlier, later in node.inputs)
        elif any(name in given for name in earlier) and (socket := sockets.find(node.inputs, later)):
            parts = socket.default_value if len(earlier) > 1 else [None]
            value = [given.pop(name, part) for name, part in zip(earlier, parts, strict=False)]
            given[later] = value if len(earlier) > 1 else value[0]
    return given


def radius_for_scale(node: Any, spec: NodeSpec) -> tuple[NodeSpec, NodeSpec] | None:
    """Before Blender 4.5, Curve to Mesh has no Scale. Gives a node that sets the radius, and `spec` anew."""
    if node.bl_idname != _CURVE_TO_MESH or "Scale" in node.inputs:
        return None
    inputs = {fold(key) if fold(str(key)) in ("curve", "scale") else key: v for key, v in spec.inputs.items()}
    if not {"curve", "scale"} <= inputs.keys():
        return None
    name, own = f"{spec.key} radius", {"Curve": inputs.pop("curve"), "Radius": inputs.pop("scale")}
    radius = NodeSpec(name=name, type="GeometryNodeSetCurveRadius", inputs=own)
    return radius, spec.model_copy(update={"inputs": inputs | {"Curve": name}})


def scale_by_radius(tree: Any, node: Any) -> None:
    """Since Blender 4.5, Curve to Mesh ignores a radius that was set unless that is linked to its Scale."""
    scale = node.inputs.get("Scale") if node.bl_idname == _CURVE_TO_MESH else None
    if scale is None or scale.is_linked:
        return
    if any(tree.nodes[name].type == "SET_CURVE_RADIUS" for name in flow.leading_to(tree, [node.name])):
        radius = tree.nodes.new("GeometryNodeInputRadius")
        radius.select = False
        tree.links.new(radius.outputs[0], scale)


def _as_properties(given: dict[Any, Any], later: str, earlier: Any, is_input: bool) -> None:
    key = next((key for key in given if fold(str(key)) == fold(later)), None)
    value = given.get(key)
    # A Blur also has an input Size, which scales the two properties. A count of pixels is not for that.
    is_input &= not (type(value) is int and value > 1)
    if key and len(earlier) == 1:
        given[earlier[0]] = given.pop(key)
    elif key and (isinstance(value, list) or (isinstance(value, int | float) and not is_input)):
        del given[key]
        given |= zip(earlier, value if isinstance(value, list) else [value, value], strict=False)


def _glare(node: Any, given: dict[Any, Any]) -> dict[Any, Any]:
    """Its size was a power of two up to 9, and is a share of the picture. A mix of -1 is a strength of 0."""
    is_earlier = "mix" in node.bl_rna.properties
    for key, value in [(key, value) for key, value in given.items() if type(value) in (int, float)]:
        name = fold(str(key))
        if name == "size" and is_earlier and 0 < value <= 1:
            given[key] = max(1, round(9 + math.log2(value)))
        elif name == "size" and not is_earlier and 1 < value <= 9:
            given[key] = 2 ** (value - 9)
        elif name == "strength" and is_earlier and value <= 1:
            given["mix"] = given.pop(key) - 1
        elif name == "mix" and not is_earlier and value <= 0:
            given["Strength"] = given.pop(key) + 1
    return given
