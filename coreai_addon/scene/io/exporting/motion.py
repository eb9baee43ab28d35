"""Records how the parts move: on the scene's timeline, and in each of their own clips."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....agent.errors import ToolError
from ....agent.steps import Steps
from ....tools.names import choose, quote, quote_all
from ... import background
from ...animation import clip_names, fcurves, keyframes, rest
from ...core.view import SceneView
from . import meshes
from .parts import Array, Part, Parts
from .snapshots import Recorder, Snapshots

# Keyframes, drivers, constraints and physics together, as playback shows them.
TIMELINE = "Scene"
_MOST_FRAMES, _MOST_NUMBERS = 20_000, 250_000_000
_MOST_PLAIN_ACTIONS = 32
_POSING = ("location", "rotation_", "scale", "delta_", "pose.bones", "key_blocks")
_PROBES, _PROBED_VERTICES = 4, 200


@dataclass(eq=False)
class Motion:
    name: str
    frames: Array
    # A state for each frame, of the parts that take part.
    tracks: dict[Part, Array] = field(default_factory=dict)
    # Those that have it as a clip of their own.
    players: set[Part] = field(default_factory=set)
    # At a few places in `frames`: where some of each mesh's vertices really are.
    probes: dict[int, dict[Part, Array]] = field(default_factory=dict)
    # Those whose instances come into being during it.
    emitters: set[Part] = field(default_factory=set)
    # On the timeline, and in formats that hold such changes.
    snapshots: dict[Part, Snapshots] = field(default_factory=dict)

    def changes(self, parts: Iterable[Part]) -> bool:
        return any(part in self.tracks or part in self.snapshots for part in parts)


class Playing(NamedTuple):
    part: Part
    # Its object, or the shape keys of that.
    player: Any
    action: Any
    slot: Any


def own_clips(parts: Parts) -> dict[str, list[Playing]]:
    clips = defaultdict(list)
    for part, player in _players(parts):
        holders = [
            player.animation_data,
            *(s for track in player.animation_data.nla_tracks for s in track.strips),
        ]
        slots = {holder.action: keyframes.slot_of(holder) for holder in reversed(holders)}
        for action, name in clip_names.of(player).items():
            if any(fcurves.curves(action, slots[action])):
                clips[name].append(Playing(part, player, action, slots[action]))
    return clips


def record(view: SceneView, parts: Parts, wanted: Sequence[str]) -> Steps[list[Motion]]:
    """The timeline first, and then the clips. With `wanted`, just those."""
    clips = own_clips(parts)
    timeline = next(name for number in range(9) if (name := TIMELINE + "_" * number) not in clips)
    names = [choose("animation", name, [timeline, *clips]) for name in wanted]
    names = list(dict.fromkeys(names)) or [timeline, *_without_crowd(view, clips)]
    scene, motions = view.scene, []
    if timeline in names:
        motions.append(Motion(timeline, _frames(timeline, scene.frame_start, scene.frame_end)))
        yield from background.go_to(scene, scene.frame_start, from_start=True)
        yield from _sample(view, parts, motions[0], {part: part.state for part in parts})
    if names := [name for name in names if name != timeline]:
        _stop_everything(view, parts)
        still = _states(parts, parts.depsgraph, None)[0]
    for name in names:
        ranges = [playing.action.frame_range for playing in clips[name]]
        first, last = min(span[0] for span in ranges), max(span[1] for span in ranges)
        motion = Motion(name, _frames(name, first, last), players={playing.part for playing in clips[name]})
        with _played(clips[name]):
            yield from _sample(view, parts, motion, still)
        moves = any(not np.allclose(track, still[part], atol=1e-6) for part, track in motion.tracks.items())
        # An action that only keys a modifier or visibility is no clip.
        if wanted or moves or any(map(_poses, clips[name])):
            motions.append(motion)
    return motions


def probe(evaluated: Any, matrix: Any) -> Array:
    points = meshes.positions(evaluated.data.vertices)
    world = np.array(matrix)
    return np.asarray(points[:: len(points) // _PROBED_VERTICES + 1] @ world[:3, :3].T + world[:3, 3])


def probes(parts: Parts, depsgraph: Any, of: set[Part]) -> dict[Part, Array]:
    found = ((parts.drawn.get(key), item) for key, _, item in (parts.items(depsgraph) if of else ()))
    return {
        part: probe(item.object, item.matrix_world)
        for part, item in found
        if part in of and item.object.type == "MESH"
    }


def _players(parts: Parts) -> Iterator[tuple[Part, Any]]:
    for obj, part in parts.of_object.items():
        for player in (obj, getattr(obj.data, "shape_keys", None)):
            if player and player.animation_data:
                yield part, player


def _poses(playing: Playing) -> bool:
    paths = (curve.data_path for curve in fcurves.curves(playing.action, playing.slot))
    return any(path.startswith(_POSING) for path in paths)


def _without_crowd(view: SceneView, clips: dict[str, list[Playing]]) -> list[str]:
    """Hundreds of things that each have a few keyframes are one animation, not hundreds."""
    plain = {
        name
        for name, playing in clips.items()
        if not any(each.part.bones or each.player.animation_data.nla_tracks for each in playing)
    }
    if len(plain) <= _MOST_PLAIN_ACTIONS:
        return list(clips)
    view.note(f"The actions of {len(plain):,} objects play together, as the one animation {quote(TIMELINE)}.")
    return [name for name in clips if name not in plain]


def _frames(name: str, first: float, last: float) -> Array:
    if last - first > _MOST_FRAMES:
        raise ToolError(
            f"The animation {quote(name)} has more than {_MOST_FRAMES:,} frames. Shorten it, name others in "
            "clips, or set animation to false."
        )
    whole = range(math.ceil(first + 0.01), math.ceil(last - 0.01))
    return np.array([first, *whole, last if last > first + 0.01 else first + 1], float)


def _sample(view: SceneView, parts: Parts, motion: Motion, usual: dict[Part, Array]) -> Steps[None]:
    """Keeps the parts that differ at some frame from their `usual` state."""
    count = len(motion.frames)
    probed = set(np.linspace(0, count - 1, _PROBES).astype(int).tolist()) | {min(5, count - 1)}
    reshaped: set[Any] = set()
    recorder = Recorder(parts)
    for place, frame in enumerate(motion.frames):
        updated, deformed = _show(view.scene, frame)
        if place > 0 and not updated:
            for track in motion.tracks.values():
                track[place:] = track[place - 1]
            break  # Nothing depends on time.
        depsgraph = view.view_layer.depsgraph
        states, emitters = _states(parts, depsgraph, updated if place else None)
        motion.emitters |= emitters
        for part, state in states.items():
            changed = part in motion.players or not np.allclose(state, usual[part], rtol=1e-6, atol=1e-6)
            if part not in motion.tracks and changed:
                _require_room(motion, state)
                motion.tracks[part] = np.tile(usual[part], (count, 1))
            if part in motion.tracks:
                motion.tracks[part][place:] = state
        if not motion.players:
            recorder.take(place, depsgraph, updated, deformed)
        reshaped |= deformed if place else set()
        if place in probed:
            # What a clip does not move is left as it stands at the current frame, whatever it does here.
            affected = {
                part
                for part in parts
                if (part.member if part.is_instance else part.source) in reshaped
                and (not motion.players or part.rig in motion.tracks)
            }
            motion.probes[place] = probes(parts, depsgraph, affected | set(motion.tracks))
        yield f"recording {motion.name}"
    motion.snapshots = recorder.finish()


def _require_room(motion: Motion, state: Array) -> None:
    if (len(motion.tracks) + 1) * len(motion.frames) * 16 + len(motion.frames) * len(state) > _MOST_NUMBERS:
        raise ToolError(
            f"Too much moves for too long in {quote_all([motion.name])}. Export fewer objects, shorten the "
            "frame range, or set animation to false."
        )


def _states(parts: Parts, depsgraph: Any, only: set[Any] | None) -> tuple[dict[Part, Array], set[Part]]:
    """Of the objects in `only`, and of every instance. Also the makers of instances that are not known."""
    objects = parts.of_object.keys() if only is None else only & parts.of_object.keys()
    states = {(part := parts.of_object[obj]): part.read(depsgraph) for obj in objects}
    emitters = set()
    if parts.instances or any(obj.modifiers for obj in objects):
        # An instance that has gone shrinks to nothing.
        states |= {part: part.state * np.tile((0, 0, 0, 1), 4) for part in parts.instances}
        for key, owner, item in parts.items(depsgraph):
            if (found := parts.drawn.get(key)) is None:
                # A mesh that is empty at the current frame has snapshots, where the format holds them.
                if key is not owner or "MESH" not in parts.format.changing:
                    emitters.add(owner)
            elif found.is_instance:
                states[found] = np.ravel(item.matrix_world)
    return states, emitters


def _show(scene: Any, frame: float) -> tuple[set[Any], set[Any]]:
    """Go to the frame. Gives the objects that Blender evaluated anew, and those with new geometry."""
    updated, deformed = set(), set()

    def notice(_: Any, depsgraph: Any) -> None:
        for update in depsgraph.updates:
            if isinstance(update.id, bpy.types.Object):
                updated.add(update.id.original)
                if update.is_updated_geometry:
                    deformed.add(update.id.original)

    handlers: Any = bpy.app.handlers.frame_change_post
    handlers.append(notice)
    try:
        scene.frame_set(math.floor(frame), subframe=frame % 1)
    finally:
        handlers.remove(notice)
    return updated, deformed


def _stop_everything(view: SceneView, parts: Parts) -> None:
    """A clip is recorded by itself, with the rest as it stands at the current frame."""
    if world := view.scene.rigidbody_world:
        world.enabled = False
    for block in [*bpy.data.objects, *bpy.data.shape_keys]:
        if animation := block.animation_data:
            animation.use_tweak_mode = False
            for struct, attribute, value in list(rest.values(block, fcurves.animated_paths(block))):
                setattr(struct, attribute, value)
            animation.action, animation.use_nla = None, False
            animation.action_blend_type, animation.action_influence = "REPLACE", 1


@contextmanager
def _played(clip: list[Playing]) -> Iterator[None]:
    before = []
    for _, player, action, slot in clip:
        paths = {curve.data_path for curve in fcurves.curves(action, slot)}
        before += [
            (struct, name, rest.plain(getattr(struct, name))) for struct, name in rest.find(player, paths)
        ]
        player.animation_data.action = action
        if slot is not None:
            player.animation_data.action_slot = slot
    yield
    for playing in clip:
        playing.player.animation_data.action = None
    for struct, attribute, value in before:
        setattr(struct, attribute, value)
