"""Each simulation has a last frame of its own, after which it stands still while the timeline goes on."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from ...agent.steps import Steps
from ...tools.names import quote
from ..core import bullet
from ..core.edit import Edit
from ..core.view import SceneView

_CACHED_MODIFIERS = {"CLOTH": "cloth", "SOFT_BODY": "soft body"}


class Simulation(NamedTuple):
    # None for the scene's rigid bodies.
    obj: Any
    what: str
    cache: Any

    @property
    def can_grow(self) -> bool:
        return not (self.cache.is_baked or self.cache.id_data.library)

    @property
    def ending(self) -> str:
        said = f"{self.what} ends at frame {self.cache.frame_end}, and stands still after it."
        if self.cache.is_baked:
            return f"{said} It is baked, so the user must delete the bake before it can run longer."
        return said if self.can_grow else f"{said} It is linked from a library file."


def of_bodies(scene: Any) -> Iterator[Simulation]:
    world = scene.rigidbody_world
    members = bullet.members(scene).all_objects if bullet.members(scene) is not None else ()
    if any(obj.rigid_body and obj.rigid_body.type == "ACTIVE" for obj in members) and world.enabled:
        yield Simulation(None, "The rigid body physics", world.point_cache)


def of_object(obj: Any) -> Iterator[Simulation]:
    for modifier in obj.modifiers:
        if kind := _CACHED_MODIFIERS.get(modifier.type):
            yield Simulation(obj, f"The {kind} of {quote(obj.name)}", modifier.point_cache)


def note_early_end(view: SceneView, frame: int, only_bodies: bool = False) -> None:
    """For a call that shows or plays the scene up to `frame`."""
    scene = view.scene
    others = (each for obj in (() if only_bodies else scene.objects) for each in of_object(obj))
    for each in (*of_bodies(scene), *others):
        if each.cache.frame_end < frame:
            mend = f" set_render with endFrame {max(frame, scene.frame_end)} makes it run that long."
            view.note(each.ending + mend * each.can_grow)


def reach_scene_end(edit: Edit) -> int:
    """Let simulations run as long as the timeline does. Gives the last frame of the rigid bodies."""
    # Once, at the call's end: finding cloth takes a walk over the scene.
    if not any(getattr(planned, "func", None) is _lengthen_modifiers for planned in edit.afterwards):
        edit.afterwards.append(partial(_lengthen_modifiers, edit))
    return lengthen_bodies(edit)


def lengthen_bodies(edit: Edit) -> int:
    """Let the rigid bodies run as long as the timeline does. Gives their last frame."""
    world, end = edit.scene.rigidbody_world, edit.scene.frame_end
    if world is None:
        return end
    cache = world.point_cache
    if cache.frame_end < end and cache.is_baked:
        edit.note(f"The baked physics still ends at frame {cache.frame_end}.")
    elif cache.frame_end < end:
        edit.journal.checkpoint(edit.scene, "rigidbody_world")
        cache.frame_end = end
        edit.physics_ends.add(end)
    return cache.frame_end


def follow_timeline(edit: Edit) -> None:
    """Keep up with a timeline that the call has made longer by any means, as a script may through `bpy`."""
    world = edit.scene.rigidbody_world
    is_chosen = world and world.point_cache.frame_end not in edit.physics_ends
    if edit.scene.frame_end > edit.timeline_end and not is_chosen:
        reach_scene_end(edit)


def _lengthen_modifiers(edit: Edit) -> Steps[None]:
    yield None
    for each in [each for obj in edit.scene.objects for each in of_object(obj)]:
        if each.cache.frame_end >= edit.scene.frame_end:
            continue
        if each.can_grow:
            edit.journal.checkpoint(each.obj, "modifiers")
            each.cache.frame_end = edit.scene.frame_end
        else:
            edit.note(each.ending)
