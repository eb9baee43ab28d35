"""Tells the caller what a file will not hold."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ....tools.names import quote, quote_all
from ...animation import fcurves
from ...core.view import SceneView
from ...objects import helper_objects
from . import clips, motion, pictures, properties
from .clips import Clip
from .hierarchy import Hierarchy
from .motion import Motion
from .parts import Array, Part, Parts
from .request import FBX, GLTF, USD, Format

# Of a mesh's size.
_TOLERANCE = 0.01
_NAMES = 4
_LENS_IN_FBX = {"lens", "dof.focus_distance"}


def of_format(view: SceneView, parts: Parts, into: Format, animation: bool) -> None:
    objects = list(parts.of_object)
    if not into.is_scene:
        moves = bool(motion.own_clips(parts)) or any(_follows_time(obj) for obj in objects)
        kinds = {obj.type for obj in objects} | {
            item.object.type for _, _, item in parts.everything(parts.depsgraph)
        }
        present = {
            "animation": animation and moves,
            "rigs": "ARMATURE" in kinds,
            "shape keys": any(getattr(obj.data, "shape_keys", None) for obj in objects),
            "lights": "LIGHT" in kinds,
            "cameras": "CAMERA" in kinds,
            "custom properties": any(part.properties for part in parts) or _has_properties(list(parts)),
            "colours": not into.has_materials and any(obj.active_material for obj in objects),
        }
        if lost := [name for name, is_there in present.items() if is_there]:
            frame = view.scene.frame_current
            view.note(
                f"{into.name} holds no {', '.join(lost)}. It has the surfaces as they are at frame {frame}."
            )
        return
    if into is GLTF and (lamps := [part.name for part in parts if getattr(part.data, "type", "") == "AREA"]):
        view.note(f"glTF has no area lights, so these give no light: {quote_all(lamps, _NAMES)}.")
    if animation and (keyed := sorted(obj.name for obj in objects if _has_keyed_looks(obj, into))):
        view.note(
            f"In {into.name}, the animated materials, visibility or other settings of these stand still: "
            f"{quote_all(keyed, _NAMES)}."
        )


def of_shape(
    view: SceneView,
    scene: Any,
    hierarchy: Hierarchy,
    now: dict[Part, Array],
    animations: Sequence[Clip],
) -> None:
    """Compare the plain scene with what was recorded. That finds cloth, lattices, waves and all the rest."""
    names = dict.fromkeys(_differing(scene, hierarchy, now))
    present = clips.as_they_stand(animations)
    for clip in animations:
        recorded = clip.motion
        names |= dict.fromkeys(part.name for part in hierarchy.nodes if part in recorded.emitters)
        rest = [part for part, node in hierarchy.nodes.items() if node.obj not in clip.snapshots]
        for place, probes in recorded.probes.items():
            clips.show(clip.channels, place)
            names |= dict.fromkeys(_differing(scene, hierarchy, {p: probes[p] for p in rest if p in probes}))
        clips.show(present, 0)
    if names:
        view.note(
            "These deform or emit in ways that the file does not hold, and "
            f"differ from the scene: {quote_all(sorted(names), _NAMES)}."
        )


def of_one_timeline(view: SceneView, kept: Sequence[Motion], dropped: Sequence[Motion]) -> None:
    if dropped:
        held = f"It has {quote(kept[0].name)}, and not" if kept else "It lacks"
        names = quote_all([each.name for each in dropped], _NAMES)
        view.note(
            f"A USD file holds one animation. {held} {names}. Name one in clips, or write .glb or .fbx."
        )


def for_printing(view: SceneView, parts: Iterable[Part]) -> None:
    if names := [part.name for part in parts if part.has_mesh and not _is_closed(part.data)]:
        view.note(f"These are not watertight, so a slicer may reject them: {quote_all(names, _NAMES)}.")


def _is_closed(mesh: Any) -> bool:
    """Whether two faces meet at each edge, once vertices in one place are taken for one, as in an STL."""
    corners = np.empty(len(mesh.loop_triangles) * 3, np.int32)
    mesh.loop_triangles.foreach_get("vertices", corners)
    points = np.array([vertex.co[:] for vertex in mesh.vertices], np.float32) + 0.0
    welded = np.unique(points, axis=0, return_inverse=True)[1].ravel()[corners].reshape(-1, 3)
    edges = np.sort(np.stack([welded, np.roll(welded, 1, axis=1)], axis=-1).reshape(-1, 2), axis=1)
    return bool((np.unique(edges[edges[:, 0] != edges[:, 1]], axis=0, return_counts=True)[1] % 2 == 0).all())


def _differing(scene: Any, hierarchy: Hierarchy, probes: dict[Part, Array]) -> Iterable[str]:
    layer = scene.view_layers[0]
    layer.update()
    for part in probes.keys() & hierarchy.nodes.keys():
        evaluated = hierarchy.nodes[part].obj.evaluated_get(layer.depsgraph)
        wanted, got = hierarchy.placed(probes[part]), motion.probe(evaluated, evaluated.matrix_world)
        allowed = _TOLERANCE * np.ptp(wanted, axis=0).max() + 1e-5 * (1 + np.abs(wanted).max())
        if wanted.shape != got.shape or np.abs(wanted - got).max() > allowed:
            yield part.name


def _follows_time(obj: Any) -> bool:
    simulated = any(hasattr(item, "point_cache") or item.type == "PARTICLE_SYSTEM" for item in obj.modifiers)
    simulated = simulated or helper_objects.FOLLOW_CONSTRAINT in obj.constraints
    return simulated or bool(obj.animation_data or (obj.rigid_body and obj.rigid_body.type == "ACTIVE"))


def _has_properties(parts: Sequence[Part]) -> bool:
    blocks = {*pictures.materials(parts), *(part.data for part in parts if part.data)}
    return any(map(properties.read, blocks))


def _has_keyed_looks(obj: Any, into: Format) -> bool:
    held = _LENS_IN_FBX if into is FBX else set()
    if into is not USD and obj.type in ("LIGHT", "CAMERA") and fcurves.animated_paths(obj.data).keys() - held:
        return True
    if any(path.startswith('["') for path in fcurves.animated_paths(obj)):
        return True
    blocks = [slot.material for slot in obj.material_slots]
    blocks += [block.node_tree for block in blocks if getattr(block, "node_tree", None)]
    if any(block and fcurves.animated_paths(block) for block in blocks):
        return True
    return bool(fcurves.animated_paths(obj).keys() & {"hide_render", "hide_viewport", "color"})
