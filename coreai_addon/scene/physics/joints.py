"""What Blender's bodies cannot do by themselves, done by constraints to an anchor that stands still.

A motor gives one body a force or a velocity along one world axis, and needs no keyframes on the user's
object. It pushes where its empty stood when the simulation began, so the empty follows the body's origin,
or the point that is pushed.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from bpy.types import Mesh, Object
from mathutils import Matrix, Vector

from ...agent.steps import Steps
from ..core import timeline
from ..core.edit import Edit
from ..core.refs import alive
from ..core.view import SceneView
from ..objects import component_state, helper_objects, mounting
from ..objects.component_state import Impulse
from ..objects.delete import delete
from . import bodies
from . import world as physics_world

_ANCHOR = "Anchor"
_AXES = {"X": Vector((1, 0, 0)), "Y": Vector((0, 1, 0)), "Z": Vector((0, 0, 1))}
_UNREACHED_SPEED = 1e7
_UNLIMITED_FORCE = 1e15


@dataclass(frozen=True)
class _Joint:
    role: str
    axis: Vector
    settings: dict[str, Any]
    # The one frame on the way to which it acts.
    frame: int | None = None
    # Where it pushes, in the object's own space. None for the centre of mass.
    point: Vector | None = None


def build_joints(edit: Edit, obj: Object, carrier: Any, origin: Vector) -> Steps[None]:
    """Make the joints of a body match what is stored for it. `origin` is where its centre of mass starts."""
    wanted = list(_wanted(edit, component_state.read(obj), carrier.rigid_body))
    parts = [part for part in helper_objects.detached(edit, carrier) if is_part(part)]
    empties: dict[str | None, Any] = {
        helper_objects.role(part): part for part in parts if part.rigid_body_constraint
    }
    if empties.keys() != {joint.role for joint in wanted}:
        if parts:
            yield from delete(edit, parts)
        anchor = _anchor(edit, carrier, origin) if wanted else None
        empties = {joint.role: _new(edit, carrier, anchor, joint) for joint in wanted}
    for joint in wanted:
        empty = empties[joint.role]
        for attribute, value in joint.settings.items():
            edit.journal.set(empty.rigid_body_constraint, attribute, value)
        place = origin if joint.point is None else mounting.rest_matrix(obj) @ joint.point
        edit.journal.set(empty, "location", place)
        edit.journal.set(empty, "rotation_euler", joint.axis.to_track_quat("X", "Z").to_euler())
        # It is evaluated after the simulation, which may begin before anything has been.
        edit.journal.set(empty, "matrix_world", Matrix.LocRotScale(place, empty.rotation_euler, None))
        if joint.point is not None:
            # Its constraint adds the body's origin to this.
            edit.journal.set(empty, "location", place - origin)


def is_part(helper: Object) -> bool:
    return helper.rigid_body_constraint is not None or helper_objects.role(helper) == _ANCHOR


def _wanted(view: SceneView, kept: component_state.Stored, body: Any) -> Iterator[_Joint]:
    if body.type != "ACTIVE":
        return
    scene: Any = view.scene
    weights = scene.rigidbody_world.effector_weights
    gravity = scene.gravity * (scene.use_gravity * weights.gravity * weights.all)
    if (lift := gravity * (kept.gravity - 1) * body.mass).length:
        yield _motor("Gravity", lift, _UNREACHED_SPEED, lift.length)
    if kept.planar:
        # The free turn is about the joint's own X, since Bullet's Y cannot pass a quarter turn.
        locked = ("lin_x", "ang_y", "ang_z")
        limits = {f"limit_{axis}_{end}": 0 for axis in locked for end in ("lower", "upper")}
        yield _Joint(
            "Plane",
            _AXES["Y"],
            {"type": "GENERIC", **limits} | {f"use_limit_{axis}": True for axis in locked},
        )
    seconds = scene.rigidbody_world.time_scale / timeline.fps(scene)
    for frame, kick in kept.kicks.items():
        yield from _kick(frame, kick, body.mass, seconds or math.inf, kept.planar)


def _kick(frame: int, kick: Impulse, mass: float, seconds: float, planar: bool) -> Iterator[_Joint]:
    impulse = Vector(kick.impulse)
    if kick.velocity is not None:
        total = sum((Vector(each) for _, each in kick.off_center), impulse)
        velocity = Vector(kick.velocity) + total / mass
        for name, axis in _AXES.items():
            if not (planar and name == "Y"):
                yield _motor(
                    f"Velocity {name} {frame}", axis, velocity.dot(axis), _UNLIMITED_FORCE, frame + 1
                )
    elif impulse.length:
        yield _motor(f"Impulse {frame}", impulse, _UNREACHED_SPEED, impulse.length / seconds, frame + 1)
    for number, (point, push) in enumerate(kick.off_center, 1):
        force = Vector(push) / seconds
        motor = _motor(f"Impulse {frame}.{number}", force, _UNREACHED_SPEED, force.length, frame + 1)
        yield replace(motor, point=Vector(point))


def _motor(role: str, axis: Vector, speed: float, force: float, frame: int | None = None) -> _Joint:
    # The speed is the anchor's as the body sees it, and what Blender calls an impulse is a force.
    settings = {"motor_lin_target_velocity": -speed, "motor_lin_max_impulse": force}
    return _Joint(role, axis, {"type": "MOTOR", "use_motor_lin": True, **settings}, frame)


def _anchor(edit: Edit, carrier: Object, origin: Vector) -> Any:
    mesh = edit.cached(_dot)
    anchor = helper_objects.add_detached(edit, carrier, _ANCHOR, mesh if alive(mesh) else _dot(edit))
    anchor.location = origin
    body = physics_world.join(edit, anchor)
    body.type, body.collision_shape, body.collision_collections = "PASSIVE", "SPHERE", bodies.NO_LAYERS
    return anchor


def _dot(edit: Edit) -> Mesh:
    return bodies.points_mesh(edit, _ANCHOR, [(0, 0, 0)])


def _new(edit: Edit, carrier: Object, anchor: Any, joint: _Joint) -> Any:
    empty = helper_objects.add_detached(edit, carrier, joint.role, None)
    following = empty.constraints.new("COPY_LOCATION")
    following.target, following.use_offset = carrier, joint.point is not None
    constraint = physics_world.join_constraint(edit, empty)
    constraint.object1, constraint.object2 = anchor, carrier
    if joint.frame is not None:
        _switch_on_at(empty, anchor, joint.frame)
    return empty


def _switch_on_at(empty: Any, anchor: Any, frame: int) -> None:
    # Blender evaluates such simple expressions itself, also where scripts are not trusted.
    switch = "rigid_body_constraint.enabled"
    empty.driver_add(switch).driver.expression = f"{frame - 1} < frame <= {frame}"
    # The simulation races with a switch, but waits for a body's transform. So the anchor's waits for it.
    wait = (
        anchor.animation_data.drivers[0] if anchor.animation_data else anchor.driver_add("scale", 0)
    ).driver
    wait.expression = "1"
    target = wait.variables.new().targets[0]
    target.id, target.data_path = empty, switch
