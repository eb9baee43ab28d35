"""Showing and hiding."""

from bpy.types import Object
from pydantic import Field

from ...agent.steps import Steps
from ...tools.names import quote
from ..animation import warnings
from ..core.edit import Edit
from ..modelling import modifiers
from .arguments import Matched, families, mention
from .toolset import world_command


class SetActive(Matched):
    active: bool = Field(default=True, description="False hides it.")


@world_command.action(
    "set_active",
    group="organise",
    common=True,
    hint="targetName, active?",
    lua={"set_active": ("name", "active")},
    sample={"targetName": "Chair"},
)
def set_active(arguments: SetActive, edit: Edit) -> Steps[str]:
    """Show or hide an object and its children, in the viewport and in renders."""
    return _show_all(arguments, edit, arguments.active)


@world_command.action("hide_panel", group="organise", common=True, sample={"targetName": "Chair"})
def hide_panel(arguments: Matched, edit: Edit) -> Steps[str]:
    """Hide an object and its children, such as a text from `show_text`."""
    return _show_all(arguments, edit, False)


def _show_all(arguments: Matched, edit: Edit, visible: bool) -> Steps[str]:
    roots = arguments.roots(edit)
    yield from set_visible(edit, roots, visible)
    return f"{mention(roots)} {'is' if len(roots) == 1 else 'are'} {'shown' if visible else 'hidden'}."


def set_visible(edit: Edit, roots: list[Object], visible: bool) -> Steps[None]:
    family = yield from families(edit, roots)
    edit.leave_edit_mode(() if visible else family)
    # Asked before any change, each of which makes Blender go over the whole view layer again.
    closed = [member for member in family if visible and member.hide_get(view_layer=edit.view_layer)]
    for member in closed:
        edit.journal.keep_layer_state(member, changing=True)
        member.hide_set(False, view_layer=edit.view_layer)
    for member in family:
        edit.touch(member)
        stays_unrendered = visible and modifiers.is_cutter(edit, member)
        for switch in ("hide_viewport",) if stays_unrendered else ("hide_viewport", "hide_render"):
            if getattr(member, switch) == visible:
                edit.journal.set(member, switch, not visible)
        warnings.note_animated(edit, member, "hide_")
        yield None
    for obj in roots if visible and not edit.in_script else ():
        if not obj.visible_get(view_layer=edit.view_layer):
            edit.note(f"{quote(obj.name)} is in a hidden or excluded collection, which the user must show.")
