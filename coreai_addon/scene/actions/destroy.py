"""Removing objects."""

from typing import Any

from bpy.types import BooleanModifier, Object

from ...agent.steps import Steps
from ...tools.names import quote
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..modelling import modifiers
from ..objects import helper_objects
from ..objects.delete import delete
from .arguments import Matched, families, mention
from .toolset import world_command


@world_command.action(
    "destroy",
    group="organise",
    common=True,
    examples={"Delete Post": {"targetName": "Post"}},
    sample={"targetName": "Chair"},
)
def destroy(arguments: Matched, edit: Edit) -> Steps[str]:
    """Remove an object with its children, its components, and the data that only they used."""
    yield from edit.approve("Delete", (yield from families(edit, arguments.roots(edit))))
    # Looked up again, as the user may have changed it while they thought.
    roots = arguments.roots(edit)
    family, named = (yield from families(edit, roots)), mention(roots)
    pointers = [pointer for obj in family for pointer in edit.relations.pointers(obj)]
    yield from delete(edit, family)
    _report_loose_ends(edit, pointers)
    under = f" and the {len(family) - len(roots):,} under {'it' if len(roots) == 1 else 'them'}"
    return f"Destroyed {named}{under if len(family) > len(roots) else ''}."


def _report_loose_ends(edit: Edit, pointers: list[tuple[Any, str]]) -> None:
    """Tell of the modifiers and constraints that have lost their object. A boolean is no use without."""
    for struct, attribute in pointers:
        owner = struct.id_data
        stays = (
            isinstance(owner, Object) and not has_freed_name(owner) and not helper_objects.is_helper(owner)
        )
        if not stays or getattr(struct, attribute):
            continue
        if (
            isinstance(struct, BooleanModifier)
            and struct.operand_type == "OBJECT"
            and not owner.override_library
        ):
            edit.note(f"{quote(owner.name)} has lost its cutter, so that boolean modifier is removed.")
            modifiers.remove(edit, edit.touch(owner), struct)
        else:
            edit.note(f"{quote(struct.name)} on {quote(owner.name)} has lost its target.")
