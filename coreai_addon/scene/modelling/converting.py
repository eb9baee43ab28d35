"""Replaces a text or a curve by a mesh object that looks the same. Blender's own way cannot be taken back."""

from collections.abc import Collection
from typing import Any

from bpy.types import Object
from mathutils import Matrix

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote, quote_all
from ..core import authorship, refs
from ..core.edit import Edit
from ..objects import helper_objects, succession, transforms
from ..objects.delete import release, require_gone, take_out
from . import modifiers
from .merge import merge

TYPES = ("FONT", "CURVE", "SURFACE")
# In this order, since setting a parent resets what follows it.
_PLACE = (
    *("parent", "parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse", "rotation_mode"),
    *("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"),
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
)
_SWITCHES = ("hide_", "show_", "lock_", "display_")
_PLAYBACK = ("action_blend_type", "action_extrapolation", "action_influence")
_ADVICE = "Leave it as it is: export applies modifiers."


def to_mesh(edit: Edit, obj: Any, applied: Collection[str]) -> Steps[Object]:
    """The new object has its name, place, keyframes, constraints and children."""
    if loss := _loss(edit, edit.touch(obj), applied):
        raise ToolError(f"{quote(obj.name)} is no mesh, and making one of it would lose {loss}. {_ADVICE}")
    edit.leave_edit_mode([obj])
    name, place = obj.name, transforms.world_matrix(edit, obj)
    if not place.determinant():
        raise ToolError(f"{quote(name)} has a scale of zero. Give it a size first.")
    mesh, _ = yield from merge(edit, name, [obj], place)
    if not mesh.polygons:
        raise ToolError(
            f"{quote(name)} shows no surface to make a mesh of. Give it a bevel or a depth first."
        )
    homes = [held for held, _ in edit.relations.collections(obj)]
    spaces = {child: transforms.parent_space(edit, child) for child in edit.relations.children(obj)}
    hidden_in = [layer.name for layer in edit.scene.view_layers if obj.hide_get(view_layer=layer)]
    selected, active = obj.select_get(), edit.view_layer.objects.active == obj
    is_users = authorship.is_users_work(obj)
    gone = yield from take_out(edit, [obj])
    require_gone(obj, _ADVICE)
    made: Any = edit.new_object(name, mesh, homes[0])
    if is_users:
        refs.reworked.add(made.session_uid)
    for home in homes[1:]:
        edit.link(made, home)
    _copy_settings(obj, made)
    _copy_motion(obj, made)
    if made.parent:
        edit.relations.parented(made, made.parent)
    for child, space in spaces.items():
        _adopt(edit, child, made, place.inverted() @ space)
    edit.relations.pointers_changed()
    succession.hand_over(edit, {obj: place}, made, _ADVICE)
    for layer in (edit.scene.view_layers[each] for each in hidden_in):
        layer.update()
        made.hide_set(True, view_layer=layer)
    if selected:
        edit.view_layer.update()
        made.select_set(True)
        if active:
            edit.view_layer.objects.active = made
    yield from release(edit, gone)
    return made  # type: ignore[no-any-return]


def _loss(edit: Edit, obj: Any, applied: Collection[str]) -> str | None:
    if left := [each.name for each in modifiers.own(obj) if each.name not in applied]:
        return f"the modifiers that are not applied: {quote_all(left)}"
    if obj.data.shape_keys or obj.data.animation_data:
        return "the animation of its shape"
    if obj.animation_data and obj.animation_data.nla_tracks:
        return "its NLA tracks"
    if obj.rigid_body or (obj.field and obj.field.type != "NONE") or helper_objects.detached(edit, obj):
        return "its physics or components"
    if obj.asset_data or obj.override_library:
        return "its asset mark or its link to a library"
    edit.view_layer.update()
    if not obj.visible_get(view_layer=edit.view_layer):
        return "its shape, which Blender does not work out while it is hidden"
    return None


def _copy_settings(old: Any, new: Any) -> None:
    switches = (prop for prop in old.bl_rna.properties if prop.identifier.startswith(_SWITCHES))
    for name in (*_PLACE, *(prop.identifier for prop in switches if not prop.is_readonly)):
        if name != "parent_type" or old.parent:
            setattr(new, name, getattr(old, name))
    # In this order, since Blender 4 keeps the settings of Cycles among the custom properties.
    succession.copy_custom(old, new, old.keys())
    succession.copy_look(old, new)


def _copy_motion(old: Any, new: Any) -> None:
    for constraint in old.constraints:
        new.constraints.copy(constraint)
    if (source := old.animation_data) is None:
        return
    animation = new.animation_data_create()
    animation.action = source.action
    if source.action and hasattr(source, "action_slot"):
        animation.action_slot = source.action_slot
    for name in _PLAYBACK:
        setattr(animation, name, getattr(source, name))
    for curve in source.drivers:
        if not curve.data_path.startswith("modifiers["):
            variables = animation.drivers.from_existing(src_driver=curve).driver.variables
            for target in (target for variable in variables for target in variable.targets):
                if target.id == old:
                    target.id = new


def _adopt(edit: Edit, child: Any, parent: Object, inverse: Matrix) -> None:
    """It keeps its own numbers, also if it rode on the curve's path or on a point of it."""
    transforms.attach(edit, edit.touch(child), parent)
    edit.journal.set(child, "matrix_parent_inverse", inverse)
