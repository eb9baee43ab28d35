"""Showing a text on an object."""

from pydantic import Field

from ...agent.steps import Steps
from ...tools.arguments import Storable
from ...tools.names import quote
from ..components.text_mesh import TEXT_MESH
from ..core.edit import Edit
from .arguments import Targeted
from .toolset import world_command
from .visibility import set_visible


class ShowText(Targeted):
    text: Storable = Field(alias="textToDisplay", description="It may have several lines.")


@world_command.action(
    "show_text", group="media", common=True, sample={"targetName": "Chair", "textToDisplay": "Hello"}
)
def show_text(arguments: ShowText, edit: Edit) -> Steps[str]:
    """Write a text on an object, and show both.

    It goes into the object's textmesh, or else a text object under it, or else a new textmesh.
    """
    obj = edit.target(arguments.name)
    labels = [part for part in edit.relations.children(obj) if part.type == "FONT"]
    label = obj if TEXT_MESH.holder(edit, obj) or not labels else edit.touch(labels[0])
    yield from TEXT_MESH.apply(edit, label, {"text": arguments.text})
    yield from set_visible(edit, [obj], True)
    return f"{quote(obj.name)} shows {quote(arguments.text)}."
