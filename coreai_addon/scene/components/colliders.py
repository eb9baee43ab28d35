"""The four collider components."""

from functools import partial

from bpy.types import Mesh, Object
from mathutils import Vector

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ..core.edit import Edit
from ..core.space import Point
from ..core.view import SceneView
from ..objects import component_state, mounting
from ..physics import bodies
from . import kinds
from .declaration import Component, Property
from .rigidbody import of_body

_UNSCALED = "in metres, before the object's scale."


def _holder(view: SceneView, obj: Object, shape: str) -> Object | None:
    if not bodies.body_object(view, obj) or component_state.read(obj).collider != "given":
        return None
    present = bodies.shape(view, obj)
    return obj if (present if present in bodies.PRIMITIVES else "MESH") == shape else None


def _add(edit: Edit, obj: Object, shape: str) -> Steps[None]:
    if bodies.body_object(edit, obj) and component_state.read(obj).collider == "given":
        edit.note("A Blender body has one collider, so this takes the place of the one that it had.")
    settings = bodies.ensure(edit, obj)
    component_state.write(edit, obj, collider="given", size=None, center=None)
    # As in Unity, a mesh that moves collides by its hull. So does a plane, whose diagonal deflects balls.
    is_plane = isinstance(obj.data, Mesh) and len(obj.data.polygons) == 1 and not obj.modifiers
    by_hull = shape == "MESH" and (settings.type == "ACTIVE" or is_plane)
    yield from bodies.set_shape(edit, obj, "CONVEX_HULL" if by_hull else shape)
    if shape not in ("SPHERE", "CAPSULE"):
        return
    scale = mounting.stretch(obj)[: 3 if shape == "SPHERE" else 2]
    if max(scale) > 1.01 * min(scale):
        edit.note("This collider stays round under an uneven scale. A meshcollider follows the shape.")


def remove(edit: Edit, obj: Object) -> Steps[None]:
    if bodies.body(edit, obj).type == "PASSIVE":
        yield from bodies.remove(edit, obj)
        return
    component_state.write(edit, obj, collider="removed", trigger=False, size=None, center=None)
    yield from bodies.set_shape(edit, obj, "CONVEX_HULL")
    edit.note("A body without a collider falls through everything.")


def _size(view: SceneView, obj: Object) -> Vector:
    return bodies.extent(view, obj)[0]


def _resize(edit: Edit, obj: Object, size: Vector) -> Steps[None]:
    if min(size.to_tuple()) < 0 or size.length == 0:
        raise ToolError("A collider's size must be above zero. Give x, y and z in metres.")
    component_state.write(edit, obj, size=size.to_tuple())
    yield from bodies.set_shape(edit, obj, bodies.shape(edit, obj))


def _set_center(edit: Edit, obj: Object, center: Point) -> Steps[None]:
    component_state.write(
        edit, obj, center=edit.space.point_in(center.parts, bodies.extent(edit, obj)[1]).to_tuple()
    )
    yield from bodies.set_shape(edit, obj, bodies.shape(edit, obj))


def _set_capsule_radius(edit: Edit, obj: Object, radius: float) -> Steps[None]:
    across = 2 * radius * edit.space.metre
    return _resize(edit, obj, Vector((across, across, max(across, _size(edit, obj).z))))


def _set_capsule_height(edit: Edit, obj: Object, height: float) -> Steps[None]:
    size = _size(edit, obj)
    return _resize(edit, obj, Vector((size.x, size.y, height * edit.space.metre)))


_CENTER = Property(
    "center",
    kinds.VECTOR,
    f"From the object's origin, {_UNSCALED}",
    lambda edit, obj: edit.space.point_out(bodies.extent(edit, obj)[1]),
    _set_center,
)
_SIZE = Property(
    "size",
    kinds.VECTOR,
    f"Its sides {_UNSCALED}",
    lambda edit, obj: edit.space.point_out(_size(edit, obj)),
    lambda edit, obj, size: _resize(edit, obj, edit.space.point_in(size.parts, _size(edit, obj))),
)
_SPHERE_RADIUS = Property(
    "radius",
    kinds.number(0.001),
    _UNSCALED.capitalize(),
    lambda edit, obj: max(_size(edit, obj).to_tuple()) / 2 / edit.space.metre,
    lambda edit, obj, radius: _resize(edit, obj, Vector((2, 2, 2)) * radius * edit.space.metre),
)
_CAPSULE_RADIUS = Property(
    "radius",
    kinds.number(0.001),
    _UNSCALED.capitalize(),
    lambda edit, obj: max(_size(edit, obj).xy.to_tuple()) / 2 / edit.space.metre,
    _set_capsule_radius,
)
_HEIGHT = Property(
    "height",
    kinds.number(0.001),
    f"From end to end {_UNSCALED}",
    lambda edit, obj: _size(edit, obj).z / edit.space.metre,
    _set_capsule_height,
)
_CONVEX = Property(
    "convex",
    kinds.SWITCH,
    "Its hull collides, which is steadier. Off, hollows count.",
    lambda edit, obj: bodies.shape(edit, obj) != "MESH",
    lambda edit, obj, on: bodies.set_shape(edit, obj, "CONVEX_HULL" if on else "MESH"),
)
_SHARED = (
    Property(
        "isTrigger",
        kinds.SWITCH,
        "Bodies pass through it, and `simulate` reports which did.",
        lambda _, obj: component_state.read(obj).trigger,
        lambda edit, obj, on: component_state.write(edit, obj, trigger=on),
    ),
    of_body("friction", kinds.number(), "Multiplied by that of what touches it.", "friction"),
    of_body("bounciness", kinds.FRACTION, "Multiplied by that of what hits it.", "restitution"),
)


def _collider(shape: str, description: str, *properties: Property) -> Component:
    holder, add = partial(_holder, shape=shape), partial(_add, shape=shape)
    return Component(
        f"{shape.lower()}collider", description, holder, add, remove, (*properties, *_SHARED), physical=True
    )


COLLIDERS = (
    _collider("BOX", "A box that bodies land on. It starts out around the object.", _SIZE, _CENTER),
    _collider("SPHERE", "A ball that bodies collide with.", _SPHERE_RADIUS, _CENTER),
    _collider("CAPSULE", "An upright capsule that bodies collide with.", _CAPSULE_RADIUS, _HEIGHT, _CENTER),
    _collider(
        "MESH", "Bodies collide with the object's own shape, or with that of a group's parts.", _CONVEX
    ),
)
