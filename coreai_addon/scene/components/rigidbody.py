"""The rigidbody and rigidbody2d components."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from bpy.types import Object

from ...agent.steps import Steps
from ..animation import fcurves
from ..animation.keyframes import Channel
from ..core import bullet
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import component_state
from ..physics import accuracy, bodies, ranges
from ..physics import world as physics_world
from . import kinds, sync
from .declaration import Component, Property


def _holder(view: SceneView, obj: Object, planar: bool) -> Object | None:
    settings = bodies.body(view, obj)
    return (
        obj if settings and settings.type == "ACTIVE" and component_state.read(obj).planar == planar else None
    )


def _add(edit: Edit, obj: Object, planar: bool) -> None:
    is_new = not bodies.body_object(edit, obj)
    settings = bodies.ensure(edit, obj, is_new and not obj.rigid_body and bodies.needs_stand_in(edit, obj))
    bodies.note_origin(edit, obj)
    ranges.lengthen_bodies(edit)
    if settings.type == "ACTIVE":
        edit.note("An object has one body, so this takes the place of the one that it had.")
    else:
        bodies.set_following(edit, settings.id_data, False)
        component_state.write(edit, obj, follows=False)
        edit.journal.set(settings, "type", "ACTIVE")
        edit.journal.set(settings, "kinematic", False)
        if settings.restitution == 1:
            edit.journal.set(settings, "restitution", 0)
    component_state.write(edit, obj, planar=planar, **({"collider": "implied"} if is_new else {}))
    accuracy.note_sluggish(edit, [obj])
    if is_new:
        edit.note("A body moves as the frames play, and lands only on what has a collider or a body.")
    if any(path.startswith(("location", "rotation")) for path in fcurves.animated_paths(obj)):
        edit.note("Physics overrides an object's keyframes unless isKinematic is set.")


def stand_in_for_small(edit: Edit, objects: Sequence[Object]) -> Steps[None]:
    """Before meshes that are scaled far down get a rigidbody: only a stand-in of their true size turns truly.

    One that has a rigidbody or a joint already keeps its own body.
    """

    def may_get_one(obj: Any) -> bool:
        holder = bodies.body_object(edit, obj)
        return holder is None or (holder == obj and obj.rigid_body.type == "PASSIVE")

    small = [obj for obj in objects if may_get_one(obj) and accuracy.is_sluggish(edit, obj)]
    colliders = {obj: body.friction for obj in small if (body := bodies.body(edit, obj))}
    holders = bullet.joint_holders(edit.scene) if colliders else []
    joined = {getattr(holder.rigid_body_constraint, end) for holder in holders for end in bullet.ENDS}
    if not (small := [obj for obj in small if obj not in joined]):
        return
    yield from physics_world.unbake(edit)
    for obj in (obj for obj in small if obj in colliders):
        yield from bodies.remove(edit, edit.touch(obj))
    if any(obj.rigid_body for obj in small):
        yield from sync.settle(edit)
    for obj in small:
        settings = bodies.ensure(edit, edit.touch(obj), stand_in=True)
        if obj in colliders:
            edit.journal.set(settings, "friction", colliders[obj])
        else:
            component_state.write(edit, obj, collider="implied")
        yield None


def _remove(edit: Edit, obj: Object) -> Steps[None]:
    component_state.write(edit, obj, gravity=1, planar=False, kicks={})
    if component_state.read(obj).collider == "given":
        edit.journal.set(bodies.body(edit, obj), "type", "PASSIVE")
        edit.journal.set(bodies.body(edit, obj), "kinematic", False)
        component_state.write(edit, obj, follows=True)
    else:
        yield from bodies.remove(edit, obj)


def of_body(
    name: str,
    kind: kinds.Kind,
    description: str,
    attribute: str,
    inward: Callable[[Any], Any] = lambda value: value,
    outward: Callable[[Any], Any] = lambda value: value,
) -> Property:
    return Property(
        name,
        kind,
        description,
        lambda edit, obj: outward(getattr(bodies.body(edit, obj), attribute)),
        lambda edit, obj, value: edit.journal.set(bodies.body(edit, obj), attribute, inward(value)),
        lambda edit, obj: [Channel(bodies.body(edit, obj), attribute)],
    )


def _drag(name: str, description: str, attribute: str) -> Property:
    """Unity's drag is a rate of decay. Blender's damping is the share of speed that is lost each second."""
    return of_body(
        name,
        kinds.number(),
        description,
        attribute,
        lambda drag: 1 - math.exp(-min(drag, 15)),
        lambda damping: round(-math.log(max(1 - damping, math.exp(-15))), 3),
    )


_PROPERTIES = (
    of_body("mass", kinds.number(0.001), "Kilograms.", "mass"),
    Property(
        "useGravity",
        kinds.SWITCH,
        "Without it, the body floats, and still moves when it is pushed or hit.",
        lambda _, obj: component_state.read(obj).gravity != 0,
        lambda edit, obj, on: component_state.write(
            edit, obj, gravity=(component_state.read(obj).gravity or 1) if on else 0
        ),
    ),
    Property(
        "gravityScale",
        kinds.SIGNED,
        "1 is the scene's gravity. Below 0 it rises.",
        lambda _, obj: component_state.read(obj).gravity,
        lambda edit, obj, scale: component_state.write(edit, obj, gravity=scale),
    ),
    of_body("isKinematic", kinds.SWITCH, "It follows its keyframes, and pushes other bodies.", "kinematic"),
    _drag("drag", "Slows it down: 1 leaves 37% of its speed after a second.", "linear_damping"),
    _drag("angularDrag", "Slows its spin in the same way.", "angular_damping"),
    of_body("friction", kinds.number(), "0 is ice.", "friction"),
    of_body("bounciness", kinds.FRACTION, "The share of its speed that it keeps in a bounce.", "restitution"),
)


def _component(name: str, description: str, planar: bool) -> Component:
    return Component(
        name,
        description,
        partial(_holder, planar=planar),
        partial(_add, planar=planar),
        _remove,
        _PROPERTIES,
        physical=True,
    )


RIGIDBODY = _component(
    "rigidbody", "Falls and collides as the frames play. It needs no collider of its own.", False
)
RIGIDBODY_2D = _component("rigidbody2d", "A rigidbody held to Blender's XZ plane, which is Unity's XY.", True)
