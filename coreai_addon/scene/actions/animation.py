"""Playing, stopping and listing animations."""

import math
from functools import cache
from typing import Any

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import choose, quote
from ...tools.paging import Paged
from ..animation import clip_names, nla
from ..animation.nla import Clip
from ..core import refs, timeline
from ..core.edit import Edit
from ..core.space import rounded
from ..core.timeline import Frame
from ..core.view import SceneView
from ..physics import bodies
from .arguments import Targeted
from .keyframe import extend_timeline
from .toolset import world_command

_MOST_PARTS = 4


class PlayAnimation(Targeted):
    animation: Name = Field(alias="animationName", description="One that `list_animations` shows.")
    loop: bool = Field(default=False, description="Repeat it up to the scene's last frame.")
    speed: float = Field(default=1, ge=0.01, le=100, description="2 plays it twice as fast.")
    cycles: int | None = Field(
        default=None,
        ge=1,
        le=1000,
        description="Fit it so many times into the timeline, for a seamless loop.",
    )
    start_frame: Frame | None = Field(
        default=None, description="Take over at this frame, and keep what it plays until then."
    )
    blend_frames: int = Field(default=6, ge=0, le=1000, description="How long that takes.")


class ListAnimations(Paged, Targeted):
    pass


@world_command.action(
    "play_animation", group="animation", common=True, sample={"targetName": "Chair", "animationName": "Hop"}
)
def play_animation(arguments: PlayAnimation, edit: Edit) -> str:
    """Play an action or an NLA strip from the current frame, in place of what the object played.

    What it played before is kept, in a muted NLA track. For a sequence of clips that blend into each other,
    give each later one a startFrame.
    """
    obj = edit.target(arguments.name)
    known = _by_name(edit, obj, arguments.animation)
    advice = "list_animations shows them." if known else "It has none. Make one with keyframe."
    name = choose("animation", arguments.animation, known, advice)
    if _unshare_shape_keys(edit, obj, {clip.player for clip in known[name]}):
        known = _by_name(edit, obj, name)
    scene, cycles = edit.scene, arguments.cycles
    if cycles and arguments.speed != 1:
        raise ToolError("cycles sets the speed. Give one or the other.")
    if cycles and arguments.start_frame is not None:
        raise ToolError("cycles fills the whole timeline. With startFrame, give loop and a speed.")
    frame = scene.frame_start if cycles else scene.frame_current
    for clip in {clip.player: clip for clip in known[name]}.values():
        first, last = clip.action.frame_range
        speed = cycles * max(last - first, 1) / (scene.frame_end + 1 - frame) if cycles else arguments.speed
        if arguments.start_frame is None:
            nla.play(edit, clip, frame, arguments.loop, speed, cycles)
        else:
            frame = arguments.start_frame
            nla.play_next(edit, clip, frame, arguments.loop, speed, arguments.blend_frames)
            extend_timeline(edit, frame + math.ceil((last - first) / speed))
    if bodies.is_dynamic(bodies.body(edit, obj)):
        edit.note("Its rigidbody overrides the animation unless isKinematic is set.")
    return f"{quote(obj.name)} plays {quote(name)} from frame {frame}."


@world_command.action("stop_animation", group="animation", common=True, sample={"targetName": "Chair"})
def stop_animation(arguments: Targeted, edit: Edit) -> str:
    """Hold an object in its present pose. Its animations are kept, and can be played again."""
    obj = edit.target(arguments.name)
    _unshare_shape_keys(edit, obj, {clip.player for clip in nla.own(edit, obj) if clip.playing})
    stopped = [player for player in nla.players(edit, obj) if nla.stop(edit, player)]
    return (
        f"Stopped the animation of {quote(obj.name)}."
        if stopped
        else f"{quote(obj.name)} was playing nothing."
    )


@world_command.action(
    "list_animations", group="animation", reads=True, common=True, sample={"targetName": "Chair"}
)
def list_animations(arguments: ListAnimations, view: SceneView) -> Steps[Json]:
    """List the animations of an object and its parts, then the file's other actions that fit it.

    `own` is false for those others. They can be played as well. `playsOn` names the parts that play one.
    """
    obj = view.find(arguments.name)
    own = _own(view, obj)

    def row(named: tuple[str, list[Clip]]) -> JsonObject:
        name, found = named
        first, last = found[0].action.frame_range
        seconds = rounded([(last - first) / timeline.fps(view.scene)], 2)[0]
        parts = [clip.player.name for clip in found if clip.playing and clip.player != obj]
        return {
            "name": name,
            "seconds": seconds,
            "playing": any(clip.playing for clip in found),
            "own": name in own,
            **({"playsOn": list(dict.fromkeys(parts))[:_MOST_PARTS]} if parts else {}),
        }

    return view.listing("animations", list(_by_name(view, obj).items()), row, arguments)


def _unshare_shape_keys(edit: Edit, obj: Object, players: set[Any]) -> bool:
    """Shape keys belong to the mesh, so a copy that shares it would play along. Says whether any did."""
    meshes = (
        member for member in edit.relations.family(obj) if getattr(member.data, "shape_keys", None) in players
    )
    shared = [member for member in meshes if member.data and refs.is_shared(member.data)]
    for member in shared:
        edit.own_data(edit.touch(member))
    return bool(shared)


def _own(view: SceneView, obj: Object) -> dict[str, list[Clip]]:
    """One name may stand for a clip on each of several parts."""
    names = cache(clip_names.of)
    known: dict[str, list[Clip]] = {}
    for clip in nla.own(view, obj):
        name = names(clip.player)[clip.action] if clip.name == clip.action.name else clip.name
        known.setdefault(name, []).append(clip)
    return known


def _by_name(view: SceneView, obj: Object, wanted: str | None = None) -> dict[str, list[Clip]]:
    known = _own(view, obj)
    if wanted in known:
        return known
    own = [clip for clips in known.values() for clip in clips]
    if wanted and (numbered := [clip for clip in own if clip.action.name == wanted]):
        return {wanted: numbered}
    actions = {clip.action for clip in own}
    others = nla.fitting(view, obj, wanted)
    return known | {
        clip.name: [clip] for clip in others if clip.action not in actions and clip.name not in known
    }
