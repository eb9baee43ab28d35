"""Replaces a text or a curve by a mesh object that looks the same. Blender's own way cannot be taken back."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote, quote_all
from ..core import authorship, refs
from ..core.edit import Edit
from ..objects import helper_objects, transforms
from ..objects.delete import delete
from . import modifiers
from .merge import merge

TYPES = ("FONT", "CURVE", "SURFACE")
# In this order, since setting a parent resets what follows it.
_PLACE = (
    *("parent", "parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse", "rotation_mode"),
    *("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"),
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
)
_LOOK = ("color", "pass_index", "display_type", "is_holdout", "is_shadow_catcher", "lightgroup")
_SWITCHES = ("hide_", "visible_", "show_", "lock_")


def to_mesh(edit: Edit, obj: Any, applied: Collection[str]) -> Steps[Object]:
    """The new object has its name, place, keyframes, constraints and children."""
    if loss := _loss(edit, edit.touch(obj), applied):
        raise ToolError(
            f"{quote(obj.name)} is no mesh, and making one of it would lose {loss}. "
            "Leave it as it is: export applies modifiers."
        )
    edit.leave_edit_mode([obj])
    name = obj.name
    mesh, _ = yield from merge(edit, name, [obj], transforms.world_matrix(edit, obj))
    if not mesh.polygons:
        raise ToolError(
            f"{quote(name)} shows no surface to make a mesh of. Give it a bevel or a depth first."
        )
    homes = [held for held, _ in edit.relations.collections(obj)]
    pointers, children = edit.relations.pointers(obj), edit.relations.children(obj)
    pointers = [(struct.id_data, struct.path_from_id(attribute)) for struct, attribute in pointers]
    selected, active = obj.select_get(), edit.view_layer.objects.active == obj
    is_users = authorship.is_users_work(obj)
    yield from delete(edit, [obj])
    made: Any = edit.new_object(name, mesh, homes[0])
    if is_users:
        refs.reworked.add(made.session_uid)
    for home in homes[1:]:
        edit.link(made, home)
    _copy_settings(obj, made)
    _copy_motion(obj, made)
    if made.parent:
        edit.relations.parented(made, made.parent)
    for child in children:
        _adopt(edit, child, made)
    for owner, path in pointers:
        inner, _, attribute = path.rpartition(".")
        edit.journal.set(owner.path_resolve(inner) if inner else owner, attribute, made)
    edit.relations.pointers_changed()
    if selected:
        edit.view_layer.update()
        made.select_set(True)
        if active:
            edit.view_layer.objects.active = made
    return made  # type: ignore[no-any-return]


def _loss(edit: Edit, obj: Any, applied: Collection[str]) -> str | None:
    if left := [each.name for each in modifiers.own(obj) if each.name not in applied]:
        return f"the modifiers that are not applied: {quote_all(left)}"
    if obj.data.shape_keys or obj.data.animation_data:
        return "the animation of its shape"
    if obj.animation_data and obj.animation_data.nla_tracks:
        return "its NLA tracks"
    if obj.rigid_body or helper_objects.detached(edit, obj):
        return "its physics or components"
    if obj.asset_data or obj.override_library:
        return "its asset mark or its link to a library"
    edit.view_layer.update()
    if not obj.visible_get(view_layer=edit.view_layer):
        return "its shape, which Blender does not work out while it is hidden"
    # What follows a curve, or reads it through a driver or a node, would be left with nothing.
    followers = (
        {struct.id_data for struct, _ in edit.relations.pointers(obj)} if obj.type == "FONT" else set()
    )
    followers |= {child for child in edit.relations.children(obj) if child.parent_type == "OBJECT"}
    users = bpy.data.user_map(subset=[obj])[obj] - followers - {obj}  # type: ignore[call-arg]
    others = sorted(
        user.name for user in users if not isinstance(user, bpy.types.Scene | bpy.types.Collection)
    )
    return f"its use by {quote_all(others)}" if others else None


def _copy_settings(old: Any, new: Any) -> None:
    switches = (prop for prop in old.bl_rna.properties if prop.identifier.startswith(_SWITCHES))
    for name in (*_PLACE, *_LOOK, *(prop.identifier for prop in switches if not prop.is_readonly)):
        if name != "parent_type" or old.parent:
            setattr(new, name, getattr(old, name))
    for key, value in old.items():
        new[key] = value
        with suppress(TypeError):  # A group of properties has no range or tooltip.
            new.id_properties_ui(key).update_from(old.id_properties_ui(key))


def _copy_motion(old: Any, new: Any) -> None:
    for constraint in old.constraints:
        new.constraints.copy(constraint)
    if (source := old.animation_data) is None:
        return
    animation = new.animation_data_create()
    animation.action = source.action
    if source.action and hasattr(source, "action_slot"):
        animation.action_slot = source.action_slot
    for curve in source.drivers:
        if not curve.data_path.startswith("modifiers["):
            variables = animation.drivers.from_existing(src_driver=curve).driver.variables
            for target in (target for variable in variables for target in variable.targets):
                if target.id == old:
                    target.id = new


def _adopt(edit: Edit, child: Any, parent: Object) -> None:
    inverse = edit.touch(child).matrix_parent_inverse.copy()
    edit.journal.set(child, "parent", parent)
    edit.journal.set(child, "matrix_parent_inverse", inverse)
    edit.relations.parented(child, parent)
