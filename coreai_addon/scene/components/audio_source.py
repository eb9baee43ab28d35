"""The audiosource component: a speaker."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Sound

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools import folders
from ...tools.names import quote, quote_all
from ..animation.keyframes import Channel
from ..core import timeline
from ..core.edit import Edit
from ..core.refs import alive
from ..core.view import SceneView
from ..objects import component_state, helper_objects
from ..objects.delete import delete
from . import kinds
from .declaration import Component, Property, carried, remove_child

_ROLE = "Speaker"
# A speaker plays once for each strip, and Python cannot add one. So each further play is a child speaker.
_REPEAT = "Repeat"
_MOST_REPEATS = 200
_SUFFIXES = (".aac", ".ac3", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav")


def _template(edit: Edit) -> Object:
    """A speaker with a sound strip, which only an operator can make. In a scene apart, it selects nothing."""
    if active := bpy.context.object:
        edit.leave_edit_mode([active])
    scene = bpy.data.scenes.new("Speaker")
    try:
        with bpy.context.temp_override(
            scene=scene, view_layer=scene.view_layers[0], collection=scene.collection
        ):
            bpy.ops.object.speaker_add(location=(0, 0, 0), rotation=(0, 0, 0))
        template: Any = scene.objects[0]
        template.select_set(False, view_layer=scene.view_layers[0])
        scene.view_layers[0].update()
    finally:
        bpy.data.scenes.remove(scene)
    template.name = template.data.name = "~template"
    edit.journal.remove_if_unused_on_commit(template)
    return template  # type: ignore[no-any-return]


def _speaker(edit: Edit, obj: Object, role: str, data: Any, frame: float) -> Any:
    template = edit.cached(_template)
    helper = helper_objects.add_child(edit, obj, role, template if alive(template) else _template(edit))
    helper.data = data
    _strip(helper).frame_start_ui = frame
    return helper


def _add(edit: Edit, obj: Object) -> None:
    data = bpy.data.speakers.new(obj.name)
    data.attenuation, data.distance_reference = 0, edit.space.metre
    _speaker(edit, obj, _ROLE, data, edit.scene.frame_start)


def _strip(speaker: Any) -> Any:
    tracks = speaker.animation_data.nla_tracks if speaker.animation_data else ()
    return next((strip for track in tracks for strip in track.strips if strip.type == "SOUND"), None)


def _own(edit: Edit, holder: Any) -> Any:
    """The speaker's data, which only its own repeats share."""
    repeats, data = helper_objects.children(edit, holder, _REPEAT), holder.data
    if data.library or data.users - data.use_fake_user > 1 + len(repeats):
        data = data.copy()
        for speaker in (holder, *repeats):
            edit.journal.set(speaker, "data", data)
    return data


def _put(edit: Edit, holder: Object, attribute: str, value: Any) -> None:
    data = _own(edit, holder)
    # Blender does not notice by itself that a speaker has changed.
    edit.journal.on_undo_together(data, _tag)
    edit.journal.set(data, attribute, value)
    data.update_tag()


def _tag(speakers: list[Any]) -> None:
    for data in speakers:
        data.update_tag()


def _start(view: SceneView, holder: Object) -> float | None:
    strips = [
        strip for part in (holder, *helper_objects.children(view, holder, _REPEAT)) if (strip := _strip(part))
    ]
    return min((strip.frame_start for strip in strips), default=None)


def play(edit: Edit, holder: Object, frame: float) -> Steps[None]:
    """Sound the clip from `frame` on, and no longer from where it started before."""
    _put(edit, holder, "muted", False)
    yield from _schedule(edit, holder, frame)


def _schedule(edit: Edit, holder: Any, frame: float | None = None) -> Steps[None]:
    start = _start(edit, holder) if frame is None else frame
    if start is None:
        return
    frames = _loop_starts(edit, holder, start) if component_state.read(holder).loop else [start]
    if strip := _strip(holder):
        edit.journal.set(strip, "frame_start_ui", frames.pop(0))
    if repeats := helper_objects.children(edit, holder, _REPEAT):
        yield from delete(edit, repeats)
    for again in frames:
        _speaker(edit, holder, _REPEAT, holder.data, again).hide_select = True
        yield None


def _loop_starts(view: SceneView, holder: Any, start: float) -> list[float]:
    seconds = _seconds(view, holder.data.sound) if holder.data.sound else 0
    if seconds <= 0:
        return [start]
    length = seconds / holder.data.pitch * timeline.fps(view.scene)
    plays = max(1, math.ceil((view.scene.frame_end + 1 - start) / length))
    if plays > _MOST_REPEATS:
        view.note(f"The clip is so short that its loop ends after {_MOST_REPEATS} plays.")
    return [start + length * play for play in range(min(plays, _MOST_REPEATS))]


def _seconds(view: SceneView, sound: Any) -> float:
    if not bpy.app.build_options.audaspace:
        view.note("This build of Blender has no audio, so the clip cannot be measured and plays once.")
        return 0
    import aud  # Only a build with audio has it.

    clip: Any = sound.evaluated_get(bpy.context.evaluated_depsgraph_get()).factory
    try:
        clip = clip or aud.Sound.file(bpy.path.abspath(sound.filepath, library=sound.library))
        return float(clip.length / clip.specs[0])
    except aud.error:  # type: ignore[misc]
        raise ToolError(f"Blender cannot read the sound {quote(sound.name)}. Choose another clip.") from None


def _find_clip(edit: Edit, name: str) -> Sound:
    sounds, wanted = list(bpy.data.sounds), name.casefold()
    matches = [sound for sound in sounds if sound.name == name] or [
        sound for sound in sounds if wanted in (sound.name.casefold(), Path(sound.name).stem.casefold())
    ]
    if matches:
        return matches[0]
    try:
        path = folders.readable(name, edit.settings.allowed_folders, _SUFFIXES)
    except ToolError as error:
        held = quote_all([sound.name for sound in sounds]) or "none"
        raise ToolError(f"This file has no sound {quote(name)} (it has {held}). {error}") from None
    sound = bpy.data.sounds.load(str(path), check_existing=True)
    if sound not in sounds and bpy.app.build_options.audaspace:
        _seconds(edit, sound)  # Blender loads any file in silence.
    return sound


def _set_clip(edit: Edit, holder: Any, name: str) -> Steps[None]:
    if old := holder.data.sound:
        edit.journal.remove_if_unused_on_commit(old)
    _put(edit, holder, "sound", _find_clip(edit, name) if name else None)
    yield from _schedule(edit, holder)


def _set_pitch(edit: Edit, holder: Object, pitch: float) -> Steps[None]:
    _put(edit, holder, "pitch", pitch)
    yield from _schedule(edit, holder)


def _set_loop(edit: Edit, holder: Object, on: bool) -> Steps[None]:
    component_state.write(edit, holder, loop=on)
    yield from _schedule(edit, holder)


def _plays_on_awake(view: SceneView, holder: Any) -> bool:
    start = _start(view, holder)
    return not holder.data.muted and start is not None and start <= view.scene.frame_start


def _set_play_on_awake(edit: Edit, holder: Object, on: bool) -> Steps[None]:
    if on:
        yield from play(edit, holder, edit.scene.frame_start)
    elif _plays_on_awake(edit, holder):
        _put(edit, holder, "muted", True)


def _set_blend(edit: Edit, holder: Any, blend: float) -> None:
    _put(edit, holder, "attenuation", blend)
    edit.note(
        "spatialBlend sets the fade with distance. Blender always pans a mono clip, and never a stereo one."
    )


def _channel(attribute: str, edit: Edit, holder: Object) -> list[Channel]:
    return [Channel(holder.data, attribute)]


AUDIO_SOURCE = Component(
    "audiosource",
    "A speaker, heard from the scene's camera.",
    carried("SPEAKER", _ROLE),
    _add,
    partial(remove_child, role=_ROLE),
    (
        Property(
            "clip",
            kinds.TEXT,
            "A sound in the file, or a sound file in an allowed folder.",
            lambda _, holder: holder.data.sound and holder.data.sound.name,
            _set_clip,
        ),
        Property(
            "volume",
            kinds.FRACTION,
            "1 is the clip's own loudness.",
            lambda _, holder: holder.data.volume,
            lambda edit, holder, volume: _put(edit, holder, "volume", volume),
            partial(_channel, "volume"),
        ),
        Property(
            "pitch",
            kinds.number(0.1, 10),
            "2 is twice as fast, and an octave higher.",
            lambda _, holder: holder.data.pitch,
            _set_pitch,
            partial(_channel, "pitch"),
        ),
        Property(
            "playOnAwake",
            kinds.SWITCH,
            "It sounds from the first frame.",
            _plays_on_awake,
            _set_play_on_awake,
        ),
        Property(
            "loop",
            kinds.SWITCH,
            "It repeats up to the scene's last frame.",
            lambda _, holder: component_state.read(holder).loop,
            _set_loop,
        ),
        Property(
            "spatialBlend",
            kinds.FRACTION,
            "0 is as loud everywhere, and 1 fades with distance.",
            lambda _, holder: min(holder.data.attenuation, 1.0),
            _set_blend,
        ),
    ),
)
