"""The id that ties the open file to its chats and memory."""

import uuid
from contextlib import suppress

import bpy

from ..coreai_addon.agent.errors import ToolError
from ..coreai_addon.scene.core import file_data
from ..coreai_addon.scene.io import blend_file

_SECTION = "project"


def identify() -> str:
    """The file's id. One that has none is known by its path, so its chat returns even if it is not saved."""
    with suppress(ToolError):
        if found := blend_file.project_id():
            return found
    return (uuid.uuid5(uuid.NAMESPACE_URL, bpy.data.filepath) if bpy.data.filepath else uuid.uuid4()).hex


def stamp(project: str | None) -> None:
    """Write the id into the file, or with None take it out. Data of a newer format is left as it is."""
    with suppress(ToolError):
        if blend_file.project_id() != project:
            file_data.write(_SECTION, project)
