"""What rigid bodies and colliders share: in Blender they are one thing, and only a mesh can have it.

Any other object gets a stand-in: a hidden mesh that is simulated in its place. So does a mesh whose
origin is to one side, or whose shape may change with time. One that is scaled far down may have one too.
"""

from itertools import product
from typing import Any

import bpy
from bpy.types import Mesh, Object
from mathutils import Matrix, Vector

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..animation import keyframes
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import bounds, component_state, helper_objects, mounting
from ..objects.delete import delete
from . import shape_source
from . import world as physics_world

STAND_IN = "Body"
# Blender centres a shape on the origin and sizes it to the mesh. Any other is a child in a compound.
_SHAPE = "Collider"
_KINEMATIC = "rigid_body.kinematic"
NO_LAYERS = (False,) * 20
PRIMITIVES = ("BOX", "SPHERE", "CAPSULE")
_RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


def body_object(view: SceneView, obj: Object) -> Any:
    """The object that Blender simulates for `obj`, or None."""
    if obj.rigid_body and not component_state.read(obj).leaving:
        return obj
    return helper_objects.find_detached(view, obj, STAND_IN)


def body(view: SceneView, obj: Object) -> Any:
    return (found := body_object(view, obj)) and found.rigid_body


def is_dynamic(settings: Any) -> bool:
    return bool(settings and settings.type == "ACTIVE" and not settings.kinematic)


def needs_stand_in(view: SceneView, obj: Object) -> bool:
    """To move freely. Blender takes the origin for the centre of mass, so this mesh would keel over."""
    x, y, z = _origin_offset(view, obj)
    return max(x, y) > 0.25 or z > 0.51


def note_origin(view: SceneView, obj: Object) -> None:
    if body_object(view, obj) == obj and max(_origin_offset(view, obj)) > 0.25:
        view.note(
            f"The origin of {quote(obj.name)} is far from its middle, and Blender takes it for the centre "
            "of mass. For an even weight, give the rigidbody to an empty that is its parent."
        )


def _origin_offset(view: SceneView, obj: Object) -> tuple[float, ...]:
    """From the middle of a mesh, as a share of each side."""
    box = mounting.own_box(view, obj) if obj.type == "MESH" else None
    if box is None or not box.size.length:
        return 0, 0, 0
    return tuple(abs(box.center[axis]) / max(box.size[axis], box.size.length / 100) for axis in range(3))


def rejoin(edit: Edit, obj: Object) -> Steps[None]:
    """An object that was appended, or linked from another scene, has a body's settings but is in no world."""
    if (found := body_object(edit, obj)) and is_left_out(edit, found):
        yield from physics_world.unbake(edit)
        physics_world.join(edit, edit.touch(found))


def is_left_out(view: SceneView, holder: Object) -> bool:
    return not (physics_world.is_member(view, holder) or component_state.read(holder).carried)


def ensure(edit: Edit, obj: Object, stand_in: bool = False) -> Any:
    """The object's body. A new one is a collider that follows the object, and may be on a `stand_in`."""
    if found := body_object(edit, obj):
        return physics_world.join(edit, found)
    if helper_objects.is_helper(obj):
        raise ToolError(f"{quote(obj.name)} only backs another object's component. Name that object.")
    holder = obj
    if obj.type != "MESH" or stand_in or not (obj.rigid_body or shape_source.is_static(obj)):
        holder = helper_objects.add_detached(edit, obj, STAND_IN, points_mesh(edit, obj.name, []))
        holder.display_type = "WIRE"
        for ray in _RAYS:
            setattr(holder, f"visible_{ray}", False)
    component_state.write(edit, obj, leaving=False, follows=True)
    settings = physics_world.join(edit, holder)
    defaults = {"type": "PASSIVE", "kinematic": False, "collision_shape": "CONVEX_HULL", "mass": 1}
    defaults |= {"linear_damping": 0, "angular_damping": 0.05, "use_margin": True}
    # Bullet multiplies the values of two bodies, so a collider passes the other body's bounce on.
    defaults |= {"collision_margin": 0.001 * edit.space.metre, "friction": 0.75, "restitution": 1}
    for attribute, value in defaults.items():
        edit.journal.set(settings, attribute, value)
    shape_source.choose(edit, holder)
    shape_source.note_approximation(edit, obj, holder)
    return settings


def remove(edit: Edit, obj: Object) -> Steps[None]:
    parts = [
        part for part in helper_objects.detached(edit, obj) if part.rigid_body or part.rigid_body_constraint
    ]
    if layers := component_state.read(obj).layers:
        edit.journal.set(body(edit, obj), "collision_collections", layers)
    set_following(edit, body_object(edit, obj), False)
    _untie(edit, obj)
    yield from delete(edit, [*parts, *helper_objects.children(edit, obj, _SHAPE)])
    blank = {
        name: getattr(component_state.Stored(), name)
        for name in ("collider", "trigger", "size", "center", "layers")
    }
    component_state.write(
        edit, obj, **blank, asleep=False, carried=False, follows=False, leaving=obj.rigid_body is not None
    )


def set_following(edit: Edit, holder: Any, on: bool) -> None:
    """Let a collider follow its animation, from the simulation's second step on.

    One that does so from the start is built at scale 1, and flings away whatever is near.
    """
    if on != bool(holder.animation_data and holder.animation_data.drivers.find(_KINEMATIC)):
        keyframes.animation_of(edit, holder)
        edit.journal.keep(holder, _KINEMATIC)
        if on:
            holder.driver_add(
                _KINEMATIC
            ).driver.expression = f"frame > {physics_world.first_frame(edit.scene) + 1}"
        else:
            holder.driver_remove(_KINEMATIC)
            holder.rigid_body.kinematic = False


def shape(view: SceneView, obj: Object) -> str:
    settings = body(view, obj)
    inner: Any = settings.collision_shape == "COMPOUND" and helper_objects.child(view, obj, _SHAPE)
    return str((inner.rigid_body if inner else settings).collision_shape)


def extent(view: SceneView, obj: Object) -> tuple[Vector, Vector]:
    """The collider's size and centre, before the object's scale."""
    kept = component_state.read(obj)
    half = Vector((0.5, 0.5, 0.5)) * view.space.metre
    box = mounting.own_box(view, obj) or bounds.Box(-half, half)
    return Vector(kept.size) if kept.size else box.size, Vector(kept.center) if kept.center else box.center


def set_shape(edit: Edit, obj: Object, wanted: str) -> Steps[None]:
    """Give the body a shape, at the size and centre that are stored or else around the object."""
    shape_source.choose(edit, body_object(edit, obj))
    size, center = extent(edit, obj)
    fits = component_state.read(obj).size is None and center.length <= 1e-4 * size.length
    compound = body_object(edit, obj) == obj and wanted in PRIMITIVES and not fits
    inner: Any = (
        helper_objects.child(edit, obj, _SHAPE) if body(edit, obj).collision_shape == "COMPOUND" else None
    )
    if compound:
        if inner is None:
            inner = helper_objects.add_child(edit, obj, _SHAPE, points_mesh(edit, obj.name, []))
            inner.display_type, inner.hide_select = "BOUNDS", True
            physics_world.join(edit, inner).type = "PASSIVE"
        _swap_mesh(edit, inner, points_mesh(edit, obj.name, corners(size)))
        edit.journal.set(inner, "location", center)
        edit.journal.set(inner, "display_bounds_type", wanted)
        edit.journal.set(inner.rigid_body, "collision_shape", wanted)
    elif inner:
        yield from delete(edit, [inner])
    edit.journal.set(body(edit, obj), "collision_shape", "COMPOUND" if compound else wanted)


def place_proxy(edit: Edit, obj: Object, stand_in: Any) -> Matrix:
    """Fit the stand-in to the object, and let the one that is moved lead the other. Gives its matrix."""
    size, center = extent(edit, obj)
    offset = Matrix.Translation(center)
    form = stand_in.rigid_body.collision_shape
    points, faces = ([], []) if form in PRIMITIVES else mounting.surface(edit, obj, form == "MESH")
    if form == "MESH" and not faces:
        edit.journal.set(stand_in.rigid_body, "collision_shape", "CONVEX_HULL")
    start = mounting.rest_matrix(obj) @ offset
    dynamic = is_dynamic(stand_in.rigid_body)
    location, turn, scale = (start if dynamic else offset).decompose()
    points = [point - center for point in points] or corners(size)
    if dynamic:
        # Its mesh has the true size, since Blender leaves an object's scale out of its inertia.
        points, scale = [point * scale for point in points], Vector((1, 1, 1))
    _swap_mesh(edit, stand_in, points_mesh(edit, obj.name, points, faces))
    leader, follower = (stand_in, obj) if dynamic else (obj, stand_in)
    _untie(edit, leader)
    rest = Matrix.LocRotScale(location, turn, scale)
    _tie(edit, follower, leader, rest.inverted_safe() if dynamic else Matrix.Identity(4))
    for attribute, value in (("location", location), ("rotation_euler", turn.to_euler()), ("scale", scale)):
        edit.journal.set(stand_in, attribute, value)
    return start


def points_mesh(edit: Edit, name: str, points: Any, faces: Any = ()) -> Mesh:
    """Without faces it shows in no render, whatever is done to its object."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    return mesh


def corners(size: Vector) -> list[Vector]:
    return [Vector(signs) * size / 2 for signs in product((-1, 1), repeat=3)]


def _swap_mesh(edit: Edit, helper: Any, mesh: Mesh) -> None:
    edit.journal.remove_if_unused_on_commit(helper.data)
    edit.journal.set(helper, "data", mesh)


def _tie(edit: Edit, follower: Any, leader: Object, inverse: Matrix) -> None:
    edit.journal.checkpoint(follower, "constraints")
    if (tie := follower.constraints.get(helper_objects.FOLLOW_CONSTRAINT)) is None:
        tie = follower.constraints.new("CHILD_OF")
        tie.name, tie.set_inverse_pending = helper_objects.FOLLOW_CONSTRAINT, False
    tie.target, tie.inverse_matrix = leader, inverse


def _untie(edit: Edit, obj: Any) -> None:
    if tie := obj.constraints.get(helper_objects.FOLLOW_CONSTRAINT):
        edit.journal.checkpoint(obj, "constraints")
        obj.constraints.remove(tie)
