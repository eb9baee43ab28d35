"""Removing objects."""

from ...agent.steps import Steps
from ...tools.names import quote
from .. import deletion
from ..edit import Edit
from ..fields import Targeted
from ..toolset import world_command


@world_command.action("destroy", common=True, examples={"Delete Post": {"targetName": "Post"}})
def destroy(arguments: Targeted, edit: Edit) -> Steps[str]:
    """Remove an object with its children, its components, and the data that only they used."""
    yield from edit.approve("Delete", (yield from edit.family(edit.target(arguments.name))))
    # Looked up again, as the user may have changed it while they thought.
    family = yield from edit.family(edit.target(arguments.name))
    yield from deletion.delete(edit, family)
    others = f" and the {len(family) - 1:,} under it" if len(family) > 1 else ""
    return f"Destroyed {quote(arguments.name)}{others}."
