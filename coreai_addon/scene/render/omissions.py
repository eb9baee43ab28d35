"""Notes on where a picture differs from what the user sees, or from what the scene means."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from bpy.types import Material, Object

from ...tools.names import quote_all
from ..core.view import SceneView
from ..objects import helper_objects
from ..shading import appearance

_NAMED = 4
# As the screen shows it.
_BLACK = 0.08
DRAWN = {"MESH", "CURVE", "SURFACE", "META", "FONT", "CURVES", "POINTCLOUD", "VOLUME"}


def note_left_out(view: SceneView, bare: Sequence[Object], materials: Collection[Material]) -> None:
    """What a render would not show as the viewport does."""
    layer = view.view_layer
    rendered = _rendered(layer.layer_collection)
    left_out: list[str] = []
    unseen: list[str] = []
    for obj in layer.objects:
        if obj.type in DRAWN or obj.instance_collection:
            in_render = obj in rendered and obj.visible_camera and not obj.hide_render
            if in_render != obj.visible_get(view_layer=layer) and not helper_objects.is_helper(obj):
                (unseen if in_render else left_out).append(obj.name)
    blank = [material.name for material in materials if appearance.is_blank(material)]
    # The sky comes first, since it colours the whole picture.
    shaders = filter(None, (view.scene.world, *(each for each in materials if each.name not in blank)))
    missing = [name for shader in shaders for name in appearance.missing_images(shader)]
    edited: list[Any] = [obj for obj in [layer.objects.active] if obj and obj.mode == "EDIT"]
    for text, names in (
        (
            "In Edit Mode, and so shown with no pose and no mix of shape keys: {}.",
            [obj.name for obj in edited if obj.pose or getattr(obj.data, "shape_keys", None)],
        ),
        ("A render leaves out curves and edges that have no thickness: {}.", [obj.name for obj in bare]),
        ("Materials with no shader, which render black: {}.", blank),
        ("In the viewport, but hidden from renders: {}.", left_out),
        ("In renders, but hidden in the viewport: {}.", unseen),
        ("Missing image files, which render as magenta or black: {}.", list(dict.fromkeys(missing))),
    ):
        if names:
            view.note(text.format(quote_all(names, _NAMED)))


def note_black(view: SceneView, pixels: Any) -> None:
    if np.quantile(pixels[..., :3].max(axis=2), 0.995) < _BLACK:
        view.note(
            "The picture is black, or nearly so. audit finds why, set_lighting lights a scene, "
            'and shading "solid" needs no light.'
        )


def _rendered(branch: Any) -> set[Object]:
    if branch.exclude or branch.collection.hide_render:
        return set()
    return set(branch.collection.objects).union(*map(_rendered, branch.children))
