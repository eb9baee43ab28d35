"""Keeps components true when their objects are moved, hidden, copied or destroyed."""

from bpy.types import Object

from ...agent.steps import Steps
from ..core import bake
from ..core.edit import Edit
from ..core.refs import alive
from ..objects import component_state, helper_objects
from ..physics import bodies, ranges
from ..physics import sync as physics_sync
from ..physics import world as physics_world
from . import particle_system


def settle(edit: Edit) -> Steps[None]:
    """Bring helpers and the physics cache up to date with what a call has changed."""
    yield None
    changed = edit.touched.unsettled
    edit.touched.mark_settled()
    for obj in changed:
        yield None
        if alive(obj) and not obj.hide_render and component_state.read(obj).renderer != "on":
            edit.journal.set(obj, "hide_render", True)
    changed = list(filter(alive, changed))
    if edit.scene.rigidbody_world and not (
        bake.is_baked(edit.scene) and physics_sync.spares_bake(edit, changed)
    ):
        yield from physics_sync.settle(edit, changed)
    if any(not obj.users and helper_objects.is_helper(obj) for obj in [*changed, *edit.touched.unsettled]):
        _remove_empty_helper_collection(edit)
    edit.touched.mark_settled()
    yield None


def before_frame_change(edit: Edit) -> Steps[None]:
    """In the middle of a script, so that Bullet does not step on with bodies and joints as they were."""
    ranges.follow_timeline(edit)
    if edit.scene.rigidbody_world and edit.touched.unsettled:
        yield from settle(edit)


def _remove_empty_helper_collection(edit: Edit) -> None:
    collection = helper_objects.helper_collection(edit)
    if collection is None or collection.objects:
        return
    edit.journal.checkpoint(edit.scene, "collection", "view_layers")
    edit.scene.collection.children.unlink(collection)
    edit.journal.remove_on_commit(collection)


def copied(edit: Edit, copies: dict[Object, Object]) -> None:
    for source, copy in copies.items():
        if copy.rigid_body:
            physics_world.join_copy(edit, copy)
        elif stand_in := bodies.body_object(edit, source):
            twin = helper_objects.add_detached(edit, copy, bodies.STAND_IN, stand_in)
            physics_world.join_copy(edit, twin)
            for tied, leader in ((copy, twin), (twin, copy)):
                if tie := tied.constraints.get(helper_objects.FOLLOW_CONSTRAINT):
                    tie.target = leader
        if copy.rigid_body_constraint:
            physics_world.join_copied_joint(edit, copy)
        if copy.particle_systems:
            particle_system.own_settings(edit, copy)
