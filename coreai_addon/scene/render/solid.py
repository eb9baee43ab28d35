"""The solid look in Workbench: quick, but it knows only a material's viewport colour and one image."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy
from bpy.types import Material

from ..core.journal import Journal
from ..core.view import SceneView
from ..nodes.graph import socket
from ..shading import appearance
from ..shading.appearance import Appearance
from ..spatial.reader import is_backdrop
from .render import configure

BACKGROUND = (0.035, 0.05, 0.08)
Looks = dict[Material, Appearance]


def looks_in(view: SceneView) -> Looks:
    return {material: appearance.of(material) for material in materials_in(view)}


def materials_in(view: SceneView) -> list[Material]:
    """The materials of the scene, with those of instances and geometry nodes."""
    layer: Any = view.view_layer
    layer.update()
    used = {block.original: None for block in layer.depsgraph.ids if isinstance(block, Material)}
    unseen = (obj for obj in layer.objects if obj.hide_viewport and not obj.hide_render)
    used |= {slot.material: None for obj in unseen for slot in obj.material_slots if slot.material}
    return [material for material in used if material]


def is_light(view: SceneView) -> bool:
    """False with a landscape's thousands of plants, which Workbench draws one by one and Cycles does not."""
    return not any(is_backdrop(obj) and obj.modifiers and not obj.hide_render for obj in view.scene.objects)


def can_show(looks: Looks) -> bool:
    """Whether Workbench gets each of these right, but for our presets' patterns."""
    return all(_is_simple(material, look) for material, look in looks.items())


def draws_too_much(scene: Any) -> bool:
    """Workbench also renders what is hidden from the camera, such as a collider's stand-in."""
    unseen = (obj for obj in scene.objects if not (obj.visible_camera or obj.hide_render))
    return any(getattr(obj.data, "polygons", None) for obj in unseen)


def _is_simple(material: Material, look: Appearance) -> bool:
    if look.procedural or look.from_attribute:
        return False
    nodes = list(appearance.all_nodes(appearance.node_tree(material)))
    if not any(getattr(node, "image", None) for node in nodes):
        return True
    # Python cannot ask which of several textures Workbench would take.
    textures = [
        node for node in nodes if isinstance(getattr(node, "texture_mapping", None), bpy.types.TexMapping)
    ]
    if textures != look.image_nodes or len(textures) != 1 or min(look.color) < 1:
        return False
    return textures[0].projection == "FLAT" and not textures[0].inputs[0].is_linked


@contextmanager
def base_colors(looks: Looks) -> Iterator[None]:
    """Within the block, each material's viewport colour is its base colour."""
    before: dict[Any, Any] = {}
    try:
        for material, look in looks.items():
            opacity = look.shader and socket(look.shader, "Alpha")
            alpha = min(material.diffuse_color[3], opacity.default_value if opacity else 1)
            if not look.image_nodes and (color := (*look.color, alpha)) != material.diffuse_color[:]:
                before[material] = material.diffuse_color[:]
                material.diffuse_color = color
        yield
    finally:
        for material, color in before.items():
            material.diffuse_color = color


def use_workbench(journal: Journal, scene: Any) -> None:
    show_colors_as_they_are(journal, scene)
    world = bpy.data.worlds.new("Snapshot")
    world.color = BACKGROUND
    journal.set(scene, "world", world)
    configure(journal, scene.render, engine="BLENDER_WORKBENCH")
    # In this one direction, Y is up.
    configure(journal, scene.display, render_aa="FXAA", light_direction=(-0.3, 0.88, 0.36), shadow_shift=0.02)
    shading = {
        "light": "STUDIO",
        "color_type": "TEXTURE",
        "show_xray": False,
        "show_object_outline": True,
        "show_backface_culling": False,
        "use_dof": False,
        # A shadow is what shows whether something stands or floats.
        "show_shadows": True,
        "shadow_intensity": 0.45,
    }
    configure(journal, scene.display.shading, **shading)


def show_colors_as_they_are(journal: Journal, scene: Any) -> None:
    settings = scene.view_settings
    journal.checkpoint(scene, "view_settings")
    # A studio's own colour configuration may have other names.
    with suppress(TypeError):
        configure(journal, settings, view_transform="Standard")
    settings.look = "None"
    # The studio light is dim: without the exposure, white is mid grey.
    configure(journal, settings, exposure=0.8, gamma=1, use_curve_mapping=False, use_white_balance=False)
