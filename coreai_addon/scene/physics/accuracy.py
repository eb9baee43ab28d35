"""What Bullet needs in order to be right about small bodies and heavy loads."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

from bpy.types import Object
from mathutils import Vector

from ...tools.names import quote_all
from ..core import bullet, timeline
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import helper_objects, mounting
from . import bodies
from . import world as physics_world

# So many keep a chain of 14 links within 1% of its length.
_STEPS_FOR_EQUAL_MASSES, _MOST_STEPS = 4, 150
_HARMLESS_RATIO = 10
# Metres a second, after a fall of half a metre. In one step, a body may go half its thickness at that speed.
_USUAL_SPEED = 3
# In metres. What is thinner is a sheet, for which no number of steps is enough.
_FLAT = 1e-5
# With so many times its true inertia, a box takes nearly twice as long to tip over.
_HARMLESS_INERTIA = 10


def is_sluggish(view: SceneView, obj: Object) -> bool:
    """Whether a body on the mesh itself would turn far too slowly.

    Blender works out the inertia before it gives the shape the object's scale, so a unit cube that is scaled
    down to a domino is as hard to tip as a cube of a metre.
    """
    if obj.type != "MESH" or min(map(abs, scale := mounting.stretch(obj))) ** 2 * _HARMLESS_INERTIA >= 1:
        return False
    size = bodies.extent(view, obj)[0]
    return any(
        size[a] ** 2 + size[b] ** 2
        > _HARMLESS_INERTIA * ((size[a] * scale[a]) ** 2 + (size[b] * scale[b]) ** 2)
        for a, b in combinations(range(3), 2)
    )


def note_sluggish(view: SceneView, objects: Iterable[Object]) -> None:
    own = (obj for obj in objects if bodies.is_dynamic(obj.rigid_body))
    if names := [obj.name for obj in own if is_sluggish(view, obj)]:
        view.note(
            f"Blender turns a body as if its scale were 1, so {quote_all(names, 4)} will tip and roll too "
            "slowly. apply_transform with scale mends that."
        )


def fit_steps_to_sizes(edit: Edit, movers: Iterable[Object]) -> None:
    """A body that goes further in a step than it is thick passes through a floor."""
    sides = (bodies.extent(edit, obj)[0] * Vector(mounting.stretch(obj)) for obj in movers)
    lengths = (abs(side) / edit.space.metre for size in sides for side in size.to_tuple())
    if (thinnest := min((length for length in lengths if length > _FLAT), default=None)) is None:
        return
    seconds = physics_world.ensure(edit).time_scale / timeline.fps(edit.scene)
    needed = math.ceil(2 * _USUAL_SPEED * seconds / thinnest)
    if not _raise_steps(edit, needed):
        edit.note(
            f"A body that is {thinnest * 1000:.2g} mm thin may pass through a thin floor. Make the floor a "
            f"thick box, or raise the rigid body world's substeps_per_frame to {needed}."
        )


def fit_steps_to_loads(edit: Edit) -> None:
    """A chain stretches by the ratio of its load to its links, over the square of the steps in a frame."""
    holders: Sequence[Any] = bullet.joint_holders(edit.scene)
    joints = [holder.rigid_body_constraint for holder in holders if not helper_objects.is_helper(holder)]
    ends = (getattr(joint, end) for joint in joints for end in bullet.ENDS)
    masses = [body.mass for end in ends if end and (body := end.rigid_body) and body.type == "ACTIVE"]
    ratio = max(masses, default=1) / min(masses, default=1)
    needed = math.ceil(_STEPS_FOR_EQUAL_MASSES * math.sqrt(ratio))
    if ratio >= _HARMLESS_RATIO and not _raise_steps(edit, needed):
        edit.note(
            f"Joints will stretch, since one joined body is {ratio:,.0f} times as heavy as another. Make the "
            f"light ones heavier, or raise the rigid body world's substeps_per_frame to {needed}."
        )


def _raise_steps(edit: Edit, needed: int) -> bool:
    """Whether the world has so many steps in a frame now. The user's own world is left as it is."""
    world = physics_world.ensure(edit)
    if world.substeps_per_frame < needed <= _MOST_STEPS and physics_world.is_ours(world):
        edit.journal.set(world, "substeps_per_frame", needed)
    return bool(world.substeps_per_frame >= needed)
