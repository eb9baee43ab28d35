"""A material in words and numbers that agree with its picture."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object

from ...agent.jsondata import JsonObject
from ...tools.colors import html
from ..core.space import rounded
from ..nodes.graph import socket
from . import appearance

_LONGEST_SIDE_READ = 2048
_MOST_WEARERS = 20
_MAGENTA = np.array((1.0, 0.0, 1.0))


def describe(material: Material, wearers: Sequence[Object] = ()) -> JsonObject:
    """A texture's colour is its mean over the faces that wear it among `wearers`, as an atlas has many."""
    look = appearance.of(material, partial(_mean_color, material=material, wearers=wearers))
    opacity = look.shader and socket(look.shader, "Alpha")
    alpha = opacity.default_value if opacity and not opacity.is_linked else 1
    described: JsonObject = {"name": material.name}
    if not look.from_attribute:
        described["color"] = html((*look.color, alpha))
    for name in ("Metallic", "Roughness"):
        if look.shader and (given := socket(look.shader, name)):
            described[name.lower()] = rounded([given.default_value], 2)[0]
    strength, light = appearance.glow(appearance.node_tree(material))
    if strength:
        described |= {
            "emission": rounded([strength], 2)[0],
            "emissionColor": html((*np.clip(light, 0, 1), 1)),
        }
    clear = look.shader and socket(look.shader, "Transmission Weight")
    if_any = {
        "textured": bool(look.image_nodes) or look.patterned or look.procedural or look.from_attribute,
        "images": list(dict.fromkeys(node.image.name for node in look.image_nodes if node.image)),
        "transmission": clear and rounded([clear.default_value], 2)[0],
        "colorFromAttribute": look.from_attribute,
        "missingImages": appearance.missing_images(material),
    }
    return described | {key: value for key, value in if_any.items() if value}


def _mean_color(image: Any, material: Material, wearers: Sequence[Object]) -> Any:
    if not image.size[0]:
        return _MAGENTA
    pixels = _pixels(image)
    spots = [found for obj in wearers[:_MOST_WEARERS] if (found := _face_centres(obj, material)) is not None]
    places = np.concatenate(spots) if spots else np.empty((0, 3))
    if places[:, 2].sum() > 0:
        column, row = (
            (np.nan_to_num(places[:, :2]) % 1 * np.subtract(pixels.shape[1::-1], 1e-3)).astype(int).T
        )
        colors, weights = pixels[row, column], places[:, 2]
    else:
        colors, weights = pixels[:: len(pixels) // 64 + 1].reshape(-1, pixels.shape[2]), None
    colors = colors[:, :3] if colors.shape[1] >= 3 else colors[:, :1].repeat(3, axis=1)
    if not (image.is_float or image.colorspace_settings.is_data):
        colors = np.where(colors <= 0.04045, colors / 12.92, ((colors + 0.055) / 1.055) ** 2.4)
    return np.average(colors, axis=0, weights=weights)


def _pixels(image: Any) -> Any:
    source = image if max(image.size) <= _LONGEST_SIDE_READ else image.copy()
    try:
        if source != image:
            source.scale(512, 512)
        pixels = np.empty(len(source.pixels), np.float32)
        source.pixels.foreach_get(pixels)
        return pixels.reshape(source.size[1], source.size[0], -1)
    finally:
        if source != image:
            bpy.data.images.remove(source)


def _face_centres(obj: Object, material: Material) -> Any:
    """Rows of u, v and area: a few spots on each triangle that wears the material."""
    mesh: Any = obj.data
    slots = [number for number, slot in enumerate(obj.material_slots) if slot.material == material]
    if obj.type != "MESH" or not slots or obj.mode == "EDIT":
        return None
    layer = next((layer for layer in mesh.uv_layers if layer.active_render), None)
    if layer is None:
        return None
    triangles = mesh.loop_triangles
    uv = _column(layer.uv, "vector", np.float32, 2)[_column(triangles, "loops", np.int32, 3)]
    worn = np.isin(_column(triangles, "material_index", np.int32, 1)[:, 0], slots)
    spots = (np.eye(3) / 2 + 1 / 6) @ uv[worn]
    areas = _column(triangles, "area", np.float32, 1)[worn].repeat(3, axis=0)
    return np.hstack((spots.reshape(-1, 2), areas))


def _column(items: Any, attribute: str, kind: type, width: int) -> Any:
    values: Any = np.empty(len(items) * width, kind)
    items.foreach_get(attribute, values)
    return values.reshape(-1, width)
