"""Removing objects."""

from bpy.types import BooleanModifier, Object

from ...agent.steps import Steps
from ...tools.names import quote
from ..core.edit import Edit
from ..modelling import modifiers
from ..objects import uses
from ..objects.delete import release, take_out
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
    gone = yield from take_out(edit, family)
    _remove_booleans(edit, gone)
    yield from release(edit, gone)
    under = f" and the {len(family) - len(roots):,} under {'it' if len(roots) == 1 else 'them'}"
    return f"Destroyed {named}{under if len(family) > len(roots) else ''}."


def _remove_booleans(edit: Edit, gone: list[Object]) -> None:
    """One is no use without its cutter."""
    booleans = [
        (owner, reference.struct.name)
        for owner, reference in uses.of(edit, gone)
        if isinstance(reference.struct, BooleanModifier) and reference.struct.operand_type == "OBJECT"
    ]
    for owner, name in booleans:
        if not owner.override_library:
            edit.note(f"{quote(owner.name)} has lost its cutter, so that boolean modifier is removed.")
            modifiers.remove(edit, edit.touch(owner), owner.modifiers[name])
