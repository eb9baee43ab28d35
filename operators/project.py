"""The id that ties the open file to its chats and memory."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bpy

from ..coreai_addon.agent.errors import CoreAIError, ToolError
from ..coreai_addon.scene.core import file_data
from ..coreai_addon.scene.io import blend_file
from ..coreai_addon.store import projects

_SECTION = "project"


class Project:
    def __init__(self) -> None:
        path, found = bpy.data.filepath, blend_file.project_id()
        # A file that has no id is known by its path, so its chat returns even if it is not saved.
        self.id = found or (uuid.uuid5(uuid.NAMESPACE_URL, path) if path else uuid.uuid4()).hex
        # Whether the file carries the id. One in which CoreAI was never used gains nothing.
        self.is_claimed = bool(found)
        self._recorded_path = ""
        self._fork = ""
        if path:
            with _store():
                self.id = projects.identify(self.id, path)
        self.stamp()

    def claim(self) -> None:
        self.is_claimed = True
        self.stamp()
        self._record_path()

    def stamp(self) -> None:
        """An undo can take the id out of the file, or bring an earlier one back."""
        if self.is_claimed:
            stamp(self.id)

    def before_save(self, path: str) -> None:
        if not path:
            # The startup file, or every new file would share this one's chat.
            stamp(None)
        elif self.is_claimed:
            self._fork = uuid.uuid4().hex if bpy.data.filepath not in ("", path) else ""
            stamp(self._fork or self.id)

    def after_save(self, path: str | None) -> dict[int, int] | None:
        """`path` is None if the save has failed. If the open file is now a fork, gives its chats' new ids."""
        fork, self._fork, moved = self._fork, "", None
        if fork and path:
            with _store():
                twins = projects.fork(self.id, fork, path)
                # After Save Copy, the open file is still the one that it was.
                if bpy.data.filepath == path:
                    self.id, moved = fork, twins
        self.stamp()
        self._record_path()
        return moved

    def _record_path(self) -> None:
        if self.is_claimed and (path := bpy.data.filepath) != self._recorded_path:
            with _store():
                projects.set_path(self.id, path)
                self._recorded_path = path


def stamp(project: str | None) -> None:
    """Write the id into the file, or with None take it out. Data of a newer format is left as it is."""
    with suppress(ToolError):
        if blend_file.project_id() != project:
            file_data.write(_SECTION, project)


@contextmanager
def _store() -> Iterator[None]:
    """A store that cannot be used must not get in the way of a save. The chat panel says what is wrong."""
    try:
        yield
    except CoreAIError as error:
        logging.getLogger("coreai").warning("%s", error)
