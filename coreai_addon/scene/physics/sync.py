"""Keeps rigid bodies and their joints true when objects are moved, hidden or destroyed."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from bpy.types import Object
from mathutils import Matrix

from ...agent.steps import Steps
from ...tools.names import quote
from ..animation import fcurves
from ..core import bullet
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import component_state, helper_objects, mounting
from ..objects.hierarchy import Nearest, topmost
from . import accuracy, bodies, joints, shape_source
from . import world as physics_world

_TRANSFORM = ("location", "rotation", "scale")


class _Above(NamedTuple):
    """What is known of ancestors, so that a chain of parents is walked once."""

    animated: Nearest
    moving: Nearest
    matrices: dict[Object, Matrix]


def spares_bake(edit: Edit, changed: list[Object]) -> bool:
    """Whether no body or joint was made, moved, hidden or destroyed: a new colour must not cost a bake."""
    if any((obj.rigid_body or obj.rigid_body_constraint) and not obj.users for obj in changed):
        return False
    uids = edit.journal.made_or_moved()
    moved = Nearest(lambda obj: obj.session_uid in uids)
    if any(obj.rigid_body_constraint and moved(obj) for obj in changed):
        return False
    return not any(
        _is_hidden(obj) != component_state.read(obj).asleep or moved(obj)
        for obj in _affected(edit, changed)
        if bodies.body_object(edit, obj)
    )


def _is_hidden(obj: Object) -> bool:
    return obj.hide_viewport and obj.hide_render


def settle(edit: Edit, changed: list[Object]) -> Steps[None]:
    stale = any(obj.rigid_body or obj.rigid_body_constraint for obj in changed)
    leaving: dict[Object, None] = {}
    movers: list[Object] = []
    above = _Above(Nearest(_is_animated), Nearest(partial(_carries_parts, edit)), {})
    for obj in _affected(edit, (obj for obj in changed if obj.users)):
        if carrier := bodies.body_object(edit, obj):
            stale = True
            yield from _settle_body(edit, obj, carrier, above)
            movers += [obj] if bodies.is_dynamic(carrier.rigid_body) else []
        elif obj.rigid_body:
            leaving[obj] = None
            component_state.write(edit, obj, leaving=False)
        yield None
    touched = dict.fromkeys([*changed, *edit.touched.unsettled])
    outside = [obj for obj in touched if _is_outside(edit, obj) and obj not in leaving]
    loose = [obj for obj in touched if obj.rigid_body_constraint and not obj.users]
    if (leaving or outside or loose) and bullet.members(edit.scene) is not None:
        stale = True
        yield from physics_world.unbake(edit)
        physics_world.release(edit, list(leaving), outside, loose)
    if stale:
        accuracy.fit_steps_to_sizes(edit, movers)
        accuracy.fit_steps_to_loads(edit)
        yield from physics_world.refresh(edit)


def _is_outside(view: SceneView, obj: Object) -> bool:
    """Whether it has a body's settings, and is in no world."""
    if obj.rigid_body is None or physics_world.is_member(view, obj):
        return False
    return not view.relations.collections(obj) or component_state.read(obj).carried


def _affected(view: SceneView, changed: Iterable[Object]) -> list[Object]:
    """What is under the changed objects moves with them, and a group's shape is that of its parts."""
    below: dict[Object, None] = {}
    above: dict[Object, None] = {}
    for obj in topmost(list(changed)):
        below |= dict.fromkeys(view.relations.family(obj))
        outer = obj.parent
        while outer is not None and outer not in above:
            above[outer], outer = None, outer.parent
    groups = dict.fromkeys(obj for obj in above if obj.type != "MESH")
    return [obj for obj in below | groups if not helper_objects.is_helper(obj) and not obj.library]


def _is_animated(obj: Object) -> bool:
    keyed = any(path.removeprefix("delta_").startswith(_TRANSFORM) for path in fcurves.animated_paths(obj))
    return (
        keyed
        or obj.parent_type != "OBJECT"
        or any(item.name != helper_objects.FOLLOW_CONSTRAINT for item in obj.constraints)
    )


def _settle_body(edit: Edit, obj: Object, carrier: Any, above: _Above) -> Steps[None]:
    start = (
        mounting.rest_matrix(obj, above.matrices)
        if carrier == obj
        else bodies.place_proxy(edit, obj, carrier)
    )
    if carrier.rigid_body.mesh_source != "BASE" and component_state.read(obj) != component_state.Stored():
        # It is a body that we have worked on, and its modifiers or keyframes may be new.
        shape_source.choose(edit, carrier)
    _settle_contact(edit, obj, carrier.rigid_body)
    _settle_carried(edit, carrier, above.moving(obj.parent) is not None)
    if component_state.read(obj).follows:
        bodies.set_following(edit, carrier, above.animated(obj) is not None)
    elif carrier.rigid_body.kinematic and min(mounting.stretch(obj)) < 0.9:
        edit.note("Blender starts a kinematic body at scale 1, which may fling what is near it.")
    if carrier != obj and fcurves.animated_paths(carrier).get("rigid_body.kinematic") == "keyframes":
        edit.note(
            f"A stand-in is simulated for {quote(obj.name)}, and cannot switch between keys and physics. For "
            "that, remove its rigidbody and collider, and add the rigidbody to a mesh with component_command."
        )
    yield from joints.build_joints(edit, obj, carrier, start.to_translation())


def _carries_parts(view: SceneView, obj: Object) -> bool:
    body = bodies.body(view, obj)
    return bodies.is_dynamic(body) and body.collision_shape != "COMPOUND"


def _settle_carried(edit: Edit, carrier: Any, moved: bool) -> None:
    """A part's collider would block the body that carries it, so it sits the simulation out."""
    carried = moved and carrier.rigid_body.type == "PASSIVE"
    if carried and physics_world.is_member(edit, carrier):
        edit.unlink(edit.touch(carrier), physics_world.ensure(edit).collection)
        edit.note("A body collides by its own shape, so the colliders of the parts under it are idle.")
    elif not carried and component_state.read(carrier).carried:
        physics_world.join(edit, carrier)
    component_state.write(edit, carrier, carried=carried)


def _settle_contact(edit: Edit, obj: Object, body: Any) -> None:
    kept = component_state.read(obj)
    asleep = _is_hidden(obj)
    if asleep != kept.asleep:
        component_state.write(edit, obj, asleep=asleep)
        edit.journal.set(body, "enabled", not asleep)
    ghost = asleep or kept.trigger or kept.collider == "removed"
    if ghost and kept.layers is None:
        component_state.write(edit, obj, layers=list(body.collision_collections))
        edit.journal.set(body, "collision_collections", bodies.NO_LAYERS)
    elif not ghost and kept.layers is not None:
        edit.journal.set(body, "collision_collections", kept.layers)
        component_state.write(edit, obj, layers=None)
