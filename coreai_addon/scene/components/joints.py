"""What Blender's bodies cannot do by themselves, each done by a constraint to an anchor that stands still.

A motor gives one body a force or a velocity along one world axis, and needs no keyframes on the user's
object. It pushes where its anchor stood when the simulation began, so that must be the body's origin.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bpy.types import Mesh, Object
from mathutils import Vector

from ...agent.steps import Steps
from .. import deletion, helpers, timeline
from ..edit import Edit
from ..refs import alive
from . import bodies, physics_world, stored
from .stored import Kick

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


def rig(edit: Edit, obj: Object, carrier: Any, origin: Vector) -> Steps[None]:
    """Make the joints of a body match what is stored for it."""
    present = {
        helpers.role(part): part for part in helpers.detached(edit, carrier) if part.rigid_body_constraint
    }
    for joint in _wanted(edit, stored.read(obj), carrier.rigid_body):
        anchor: Any = present.pop(joint.role, None) or _new(edit, carrier, joint)
        edit.journal.set(anchor, "location", origin)
        edit.journal.set(anchor, "rotation_euler", joint.axis.to_track_quat("X", "Z").to_euler())
        for attribute, value in joint.settings.items():
            edit.journal.set(anchor.rigid_body_constraint, attribute, value)
    if present:
        yield from deletion.delete(edit, list(present.values()))


def _wanted(edit: Edit, kept: stored.Stored, body: Any) -> Iterator[_Joint]:
    if body.type != "ACTIVE":
        return
    scene: Any = edit.scene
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


def _kick(frame: int, kick: Kick, mass: float, seconds: float, planar: bool) -> Iterator[_Joint]:
    impulse = Vector(kick.impulse)
    if kick.velocity is not None:
        velocity = Vector(kick.velocity) + impulse / mass
        for name, axis in _AXES.items():
            if not (planar and name == "Y"):
                yield _motor(
                    f"Velocity {name} {frame}", axis, velocity.dot(axis), _UNLIMITED_FORCE, frame + 1
                )
    elif impulse.length:
        yield _motor(f"Impulse {frame}", impulse, _UNREACHED_SPEED, impulse.length / seconds, frame + 1)


def _motor(role: str, axis: Vector, speed: float, force: float, frame: int | None = None) -> _Joint:
    # The speed is the anchor's as the body sees it, and what Blender calls an impulse is a force.
    settings = {"motor_lin_target_velocity": -speed, "motor_lin_max_impulse": force}
    return _Joint(role, axis, {"type": "MOTOR", "use_motor_lin": True, **settings}, frame)


def _new(edit: Edit, carrier: Object, joint: _Joint) -> Any:
    mesh = edit.cached(_dot)
    anchor = helpers.add_backstage(edit, carrier, joint.role, mesh if alive(mesh) else _dot(edit))
    body = physics_world.join(edit, anchor)
    body.type, body.collision_shape, body.collision_collections = "PASSIVE", "SPHERE", bodies.NO_LAYERS
    constraint = physics_world.join_constraint(edit, anchor)
    constraint.object1, constraint.object2 = anchor, carrier
    if joint.frame is not None:
        _switch_on_at(anchor, joint.frame)
    return anchor


def _dot(edit: Edit) -> Mesh:
    return bodies.points_mesh(edit, "Anchor", [(0, 0, 0)])


def _switch_on_at(anchor: Any, frame: int) -> None:
    # Blender evaluates so simple an expression itself, also where scripts are not trusted.
    switch = "rigid_body_constraint.enabled"
    anchor.driver_add(switch).driver.expression = f"{frame - 1} < frame <= {frame}"
    # The simulation waits for a body's transform, but races with a switch. So the transform waits for it.
    wait = anchor.driver_add("scale", 0).driver
    variable = wait.variables.new()
    variable.name, variable.targets[0].id, variable.targets[0].data_path = "on", anchor, switch
    wait.expression = "1 + 0 * on"
