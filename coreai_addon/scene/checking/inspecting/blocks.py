"""The scene, a collection and a material."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ....agent.jsondata import JsonObject
from ....agent.steps import Steps, filter_in_steps
from ...core import timeline
from ...core.space import rounded
from ...core.view import SceneView
from ...nodes.graph import socket
from ...objects import helper_objects
from ...render import output, video
from ...render.render import MULTILAYER
from ...shading import appearance, description
from .parts import present, some

_OF_A_SHADER = (
    *("Alpha", "IOR", "Transmission Weight", "Coat Weight", "Sheen Weight", "Subsurface Weight"),
    *("Emission Strength", "Strength"),
)


def _passes(layer: Any) -> list[str]:
    """Those that a view layer renders beside the picture itself."""
    switches = (
        each.identifier for each in layer.bl_rna.properties if each.identifier.startswith("use_pass_")
    )
    names = (switch.removeprefix("use_pass_") for switch in switches if getattr(layer, switch))
    return [name for name in names if name not in ("combined", "cryptomatte_accurate")]


def scene(view: SceneView) -> Steps[JsonObject]:
    own: Any = view.scene
    render, layer, units = own.render, view.view_layer, own.unit_settings
    objects = yield from filter_in_steps(own.objects[:], lambda obj: not helper_objects.is_helper(obj))
    active, share = layer.objects.active, render.resolution_percentage
    samples = own.cycles.samples if render.engine == "CYCLES" else own.eevee.taa_render_samples
    found: JsonObject = {
        "name": own.name,
        "type": "scene",
        "objects": dict(Counter(obj.type.lower() for obj in objects)),
        "camera": own.camera and own.camera.name,
        "world": own.world and own.world.name,
        "frame": own.frame_current,
        "units": {"system": units.system.lower(), "scale": float(f"{units.scale_length:.6g}")},
        # Under the names that set_render takes.
        "render": {
            "engine": output.engine_name(own),
            **({} if render.engine == "BLENDER_WORKBENCH" else {"samples": samples}),
            "width": render.resolution_x * share // 100,
            "height": render.resolution_y * share // 100,
            "fps": rounded([timeline.fps(own)], 3)[0],
            "startFrame": own.frame_start,
            "endFrame": own.frame_end,
            "exposure": rounded([own.view_settings.exposure])[0],
            "viewTransform": own.view_settings.view_transform,
            "transparent": render.film_transparent,
            "motionBlur": render.use_motion_blur,
            **present({"multilayer": render.image_settings.file_format == MULTILAYER}),
        },
        "output": {"path": render.filepath, "format": render.image_settings.file_format.lower()},
        "viewLayer": layer.name,
    }
    found |= present({"active": active and active.name, "mode": active and active.mode.lower()})
    found |= present({"compositor": render.use_compositing and bool(output.compositors(own))})
    found |= present({"strips": len(video.strips_in(own))})
    found |= some("selected", [obj.name for obj in layer.objects.selected])
    found |= present({"passes": _passes(layer)})
    found |= some("otherViewLayers", [each.name for each in own.view_layers if each != layer])
    found |= some("markers", [_marker(each) for each in own.timeline_markers])
    branches = list(_branches(layer.layer_collection))
    return found | some("collections", [_branch(branch, parent) for branch, parent in branches])


def collection(view: SceneView, group: Any) -> JsonObject:
    """One that is not in the scene has no place in the view layer."""
    places = (pair for pair in _branches(view.view_layer.layer_collection) if pair[0].collection == group)
    place = next(places, None)
    found = (
        _branch(*place) if place else {"name": group.name, "objects": len(group.objects), "inScene": False}
    )
    found |= {"type": "collection", "allObjects": len(group.all_objects)}
    found |= some("members", [obj.name for obj in group.objects if not helper_objects.is_helper(obj)])
    found |= some("children", [child.name for child in group.children])
    found |= some("instancedBy", [obj.name for obj in view.scene.objects if obj.instance_collection == group])
    return found | present({"linked": group.library is not None})


def material(view: SceneView, own: Any) -> Steps[JsonObject]:
    wearers = yield from filter_in_steps(
        view.scene.objects[:], lambda obj: any(slot.material == own for slot in obj.material_slots)
    )
    found = description.describe(own, wearers) | {"type": "material"}
    if shader := appearance.of(own).shader:
        inputs = (each for name in _OF_A_SHADER if (each := socket(shader, name)) and not each.is_linked)
        found["shader"] = shader.bl_label
        found["inputs"] = {each.name: rounded([each.default_value])[0] for each in inputs}
        found |= present({"linkedInputs": [each.name for each in shader.inputs if each.is_linked]})
    if tree := appearance.node_tree(own):
        found["nodes"] = len(tree.nodes)
    found |= present({"blank": appearance.is_blank(own), "linked": own.library is not None})
    return found | some("objects", [obj.name for obj in wearers])


def _branches(top: Any) -> Iterator[tuple[Any, Any]]:
    """The view layer's collections, level by level, each with the one that holds it."""
    queue = [(child, None) for child in top.children]
    for branch, parent in queue:
        if helper_objects.TAG not in branch.collection:
            yield branch, parent
            queue += [(child, branch) for child in branch.children]


def _branch(branch: Any, parent: Any) -> JsonObject:
    group = branch.collection
    switches = {
        "parent": parent and parent.name,
        "excluded": branch.exclude,
        "hidden": branch.hide_viewport or group.hide_viewport,
        "disabledInRenders": group.hide_render,
        "holdout": branch.holdout,
        "indirectOnly": branch.indirect_only,
    }
    return {"name": group.name, "objects": len(group.objects)} | present(switches)


def _marker(marker: Any) -> JsonObject:
    return {"name": marker.name, "frame": marker.frame} | present(
        {"camera": marker.camera and marker.camera.name}
    )
