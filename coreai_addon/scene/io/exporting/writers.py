"""Runs Blender's exporter for each format on the plain scene."""

import math
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core import timeline
from .. import gltf_file, operators
from . import clips
from .clips import Clip
from .request import FBX, GLTF, OBJ, STL, USD, Format, Request
from .snapshots import Snapshots


def write(scene: Any, request: Request, path: Path, animations: Sequence[Clip]) -> None:
    _WRITERS[request.format](scene, request, path, animations)


def _run(operator: str, path: Path, **options: Any) -> None:
    operators.run(operator, f"Blender could not write the {path.suffix} file", filepath=str(path), **options)


def _axis(axis: str) -> str:
    return axis.upper().replace("-", "NEGATIVE_")


def _gltf(scene: Any, request: Request, path: Path, animations: Sequence[Clip]) -> None:
    """Tracks of one name become one animation."""
    fps, base = scene.render.fps, scene.render.fps_base
    for number, clip in enumerate(animations):
        frames = clip.motion.frames
        start = frames[0] if request.for_engine else min(frames[0], 0)
        for block, channels in clip.channels.items():
            # The exporter multiplies by the frame rate's base, where Blender divides.
            action = clips.new_action(
                block, clip.name, channels, (frames - start) * fps / timeline.fps(scene)
            )
            track = block.animation_data_create().nla_tracks.new()
            track.name, track.mute = f"Clip {number}", True
            clips.hold(track.strips.new(clip.name, 0, action), action)
    scene.render.fps_base = 1
    _run(
        "export_scene.gltf",
        path,
        export_format="GLB" if path.suffix == ".glb" else "GLTF_SEPARATE",
        export_yup=request.up == "y",
        use_active_scene=True,
        export_extras=True,
        export_cameras=True,
        export_lights=True,
        export_current_frame=True,
        export_rest_position_armature=False,
        export_all_influences=True,
        export_animations=bool(animations),
        export_animation_mode="ACTIONS",
        export_merge_animation="NLA_TRACK",
        export_force_sampling=False,
        export_anim_single_armature=False,
        export_reset_pose_bones=False,
        export_morph_reset_sk_data=False,
    )
    scene.render.fps_base = base
    if animations:
        # The exporter shortens some names, and sorts them. Viewers play the first.
        document = gltf_file.read(path)
        written = {animation["name"]: animation for animation in document["animations"]}
        document["animations"] = [
            written[f"Clip {number}"] | {"name": clip.name} for number, clip in enumerate(animations)
        ]
        gltf_file.rewrite(path, document)


def _fbx(scene: Any, request: Request, path: Path, animations: Sequence[Clip]) -> None:
    """The exporter makes a take of each NLA strip's frames, but plays that strip alone.

    So the clips lie one after another under empty strips, and a handler poses the scene at each frame.
    """
    present = clips.as_they_stand(animations)
    poses: dict[int, tuple[Clip, int]] = {}
    if animations:
        carrier = scene.objects[0]
        track, start = carrier.animation_data_create().nla_tracks.new(), 10
        for clip in animations:
            frames = clip.motion.frames
            length = math.ceil(frames[-1] - frames[0] - 0.01)
            blank = clips.new_action(carrier, "", {"pass_index": np.zeros((1, 1))}, np.array([0, length]))
            clips.hold(strip := track.strips.new(clip.name, start, blank), blank)
            strip.name = clip.name
            nearest = np.abs(frames[0] + np.arange(length + 1)[:, np.newaxis] - frames).argmin(axis=1)
            poses |= {start + step: (clip, place) for step, place in enumerate(nearest)}
            start += length + 2

    cameras = {obj for clip in animations for obj in clip.snapshots}
    lenses = {obj: (obj.data, obj.data.lens, obj.data.dof.focus_distance) for obj in cameras}

    def pose(*_: Any) -> None:
        clip, place = poses.get(scene.frame_current, (None, 0))
        if place == 0:
            clips.show(present, 0)
        if clip:
            clips.show(clip.channels, place)
        for obj, (own, lens, focus) in lenses.items():
            taken = clip.snapshots.get(obj) if clip else None
            shown = _at(taken, place) if taken else None
            own.lens, own.dof.focus_distance = (
                (shown.lens, shown.dof.focus_distance) if shown else (lens, focus)
            )

    is_static = not (animations or any(obj.type == "ARMATURE" for obj in scene.objects))
    scene.frame_current, scene.unit_settings.scale_length = 1, 1 / request.units_per_metre
    with _before_each_frame(pose):
        _run(
            "export_scene.fbx",
            path,
            axis_up=request.up.upper(),
            axis_forward=request.forward.upper(),
            # Unity then shows a scale of 1, and no quarter turn on what does not move.
            apply_scale_options="FBX_SCALE_ALL" if request.preset == "unity" else "FBX_SCALE_NONE",
            bake_space_transform=request.preset == "unity" and is_static and _is_flat(scene),
            mesh_smooth_type="FACE" if request.preset == "unreal" else "OFF",
            path_mode="COPY",
            embed_textures=True,
            use_custom_props=True,
            add_leaf_bones=False,
            bake_anim=bool(animations),
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=True,
            bake_anim_simplify_factor=0.01,
        )


@contextmanager
def _before_each_frame(handler: Callable[..., None]) -> Iterator[None]:
    handlers: Any = bpy.app.handlers.frame_change_pre
    handlers.append(handler)
    try:
        yield
    finally:
        handlers.remove(handler)


def _at(changes: Snapshots, place: int) -> Any:
    """What holds at a place in a motion's frames."""
    return next(changes[earlier] for earlier in range(place, -1, -1) if earlier in changes)


def _is_flat(scene: Any) -> bool:
    """Baking the axes into the meshes misplaces grandchildren."""
    return not any(obj.parent and obj.parent.parent for obj in scene.objects)


def _usd(scene: Any, request: Request, path: Path, animations: Sequence[Clip]) -> None:
    for clip in animations:
        frames = clip.motion.frames - min(clip.motion.frames[0], 0)
        scene.frame_start, scene.frame_end = math.floor(frames[0]), math.ceil(frames[-1])
        for block, channels in clip.channels.items():
            clips.hold(block.animation_data_create(), clips.new_action(block, clip.name, channels, frames))
    # A skeleton's pose is written, and the values of shape keys are read, only as animation.
    morphed = any(getattr(obj.data, "shape_keys", None) for obj in scene.objects)
    posed = [obj for obj in scene.objects if obj.pose and not obj.animation_data and _is_posed(obj)]
    for rig in posed:
        still = clips.new_action(rig, "Pose", {"pass_index": np.zeros((1, 1))}, np.array([0, 1]))
        clips.hold(rig.animation_data_create(), still)
    if not animations:
        scene.frame_start = scene.frame_end = 1
    taken = dict(animations[0].snapshots) if animations else {}
    volumes = {obj.data: obj for obj in scene.objects if obj.type == "VOLUME"}
    for volume, obj in volumes.items():
        own = taken.pop(obj, None)
        frames = range(scene.frame_end - scene.frame_start + 1)
        shown = [_at(own, place) for place in frames] if own else [volume]
        _bring_along(volume, [each.filepath for each in shown], path, scene.frame_start)
    with _before_each_frame(_player(scene, taken)):
        _run(
            "wm.usd_export",
            path,
            export_animation=bool(animations or posed or morphed),
            export_textures=True,
            export_textures_mode="NEW",
            export_custom_properties=True,
            convert_world_material=False,
            convert_orientation=(request.up, request.forward) != ("z", "y"),
            export_global_up_selection=_axis(request.up),
            export_global_forward_selection=_axis(request.forward),
        )


def _player(scene: Any, taken: dict[Any, Snapshots]) -> Callable[..., None]:
    """A handler that shows the snapshots of a USD file's one animation."""
    # The exporter writes only once what has no animation data.
    for obj, own in taken.items():
        for block in (obj, own[0]):
            block.animation_data_create().nla_tracks.new()

    def play(*_: Any) -> None:
        place = max(scene.frame_current - scene.frame_start, 0)
        for obj, own in taken.items():
            if (data := _at(own, place)) != obj.data:
                name, obj.data.name = obj.data.name, f"~{obj.data.session_uid}"
                obj.data, data.name = data, name

    return play


def _bring_along(volume: Any, files: Sequence[str], draft: Path, first_frame: int) -> None:
    """The exporter only refers to a volume's files, of which there is one, or one for each frame."""
    # A .usdz takes them in.
    folder = Path(files[0]).parent if draft.suffix == ".usdz" else draft.parent / "volumes"
    folder.mkdir(exist_ok=True)
    stem = bpy.path.clean_name(f"{draft.stem}_{volume.name}")
    places = [folder / f"{stem}_{number:05}.vdb" for number in range(1, len(files) + 1)]
    for file, place in zip(files, places, strict=True):
        shutil.copyfile(file, place)
    volume.filepath, volume.is_sequence = str(places[0]), len(files) > 1
    volume.frame_start, volume.frame_duration = first_frame, len(files)


def _is_posed(rig: Any) -> bool:
    return any(not np.allclose(bone.matrix_basis, np.identity(4), atol=1e-5) for bone in rig.pose.bones)


def _obj(scene: Any, request: Request, path: Path, animations: Sequence[Clip]) -> None:
    axes = {"up_axis": _axis(request.up), "forward_axis": _axis(request.forward)}
    _run("wm.obj_export", path, path_mode="COPY", export_colors=True, **axes)


def _stl(scene: Any, request: Request, path: Path, animations: Sequence[Clip]) -> None:
    _run("wm.stl_export", path, up_axis=_axis(request.up), forward_axis=_axis(request.forward))


_WRITERS: dict[Format, Callable[[Any, Request, Path, Sequence[Clip]], None]] = {
    GLTF: _gltf,
    FBX: _fbx,
    USD: _usd,
    OBJ: _obj,
    STL: _stl,
}
