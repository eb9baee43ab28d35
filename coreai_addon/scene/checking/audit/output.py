"""Settings under which a render is not the picture of the scene."""

from collections.abc import Iterator
from typing import Any

from ....tools.names import quote
from ...render import video
from ...render.output import compositors
from .findings import Audit, Finding, Problem, is_drawn, key, setting

PROBLEMS: tuple[Problem, ...] = ("no_camera", "output_replaced")


def find(audit: Audit) -> Iterator[Finding]:
    if not any(map(is_drawn, audit.objects)):
        return
    scene = audit.scene
    render, layer = scene.render, audit.view.view_layer
    if not audit.targets and (audit.camera is None or audit.camera.type != "CAMERA"):
        camera = next((obj for obj in scene.objects if obj.type == "CAMERA"), None)
        mend = camera and {"action": "set_camera", "targetName": camera.name, "active": True}
        yield Finding("no_camera", None, "The scene has no active camera.", mend or {"action": "frame"})
    in_layer, causes = f"view_layers{key(layer.name)}", list[tuple[str, str, bool | None]]()
    if not layer.use:
        causes.append((f"The view layer {quote(layer.name)} is not rendered.", f"{in_layer}.use", True))
    if render.engine == "CYCLES" and not layer.use_solid:
        causes.append(("The view layer's filter leaves surfaces out.", f"{in_layer}.use_solid", True))
    if material := layer.material_override:
        detail = f"The view layer renders everything in the material {quote(material.name)}."
        causes.append((detail, f"{in_layer}.material_override", None))
    if render.use_sequencer and _sequencer_replaces(scene):
        detail = "The sequencer's strips are rendered in place of the scene."
        causes.append((detail, "render.use_sequencer", False))
    if render.use_compositing and any(_drops(tree, scene) for tree in compositors(scene)):
        detail = "No Render Layers node of this scene reaches the compositor's output."
        causes.append((detail, "render.use_compositing", False))
    share = (render.border_max_x - render.border_min_x) * (render.border_max_y - render.border_min_y)
    if render.use_border and share < 0.99:
        causes.append((f"Only a region is rendered: {share:.0%} of the picture.", "render.use_border", False))
    for detail, path, value in causes:
        yield Finding("output_replaced", None, detail, setting(scene, "scenes", path, value))


def _sequencer_replaces(scene: Any) -> bool:
    editor = scene.sequence_editor
    strips = (strip for strip in video.strips_in(scene) if not editor.channels[strip.channel].mute)
    pictures = [strip for strip in strips if strip.type != "SOUND" and not strip.mute]
    return bool(pictures) and all(getattr(strip, "scene", None) != scene for strip in pictures)


def _drops(tree: Any, scene: Any) -> bool:
    reached = [node for node in tree.nodes if node.type in ("COMPOSITE", "GROUP_OUTPUT")]
    feeding: dict[Any, list[Any]] = {}
    for link in tree.links:
        if not link.is_muted:
            feeding.setdefault(link.to_node, []).append(link.from_node)
    for node in reached:
        reached += feeding.pop(node, [])
    sources = (node for node in reached if node.type in ("R_LAYERS", "GROUP", "GROUP_INPUT"))
    return not any(getattr(node, "scene", None) in (scene, None) and not node.mute for node in sources)
