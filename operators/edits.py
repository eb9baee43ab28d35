"""A turn's access to the scene from the sidebar, with all that is needed to take it back later."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from .. import preferences
from ..coreai_addon.agent.cancel import Cancel
from ..coreai_addon.agent.errors import CoreAIError, ToolError
from ..coreai_addon.agent.settings import Settings
from ..coreai_addon.agent.steps import Steps, filter_in_steps
from ..coreai_addon.agent.tool import Result
from ..coreai_addon.scene.core import authorship, held, marks, name_index, refs
from ..coreai_addon.scene.core.approval import Approver, Question, is_approved
from ..coreai_addon.scene.core.edit import Edit, outcome
from ..coreai_addon.scene.core.marks import Mark
from ..coreai_addon.scene.io import restore_points
from ..coreai_addon.scene.transaction import Transaction
from ..coreai_addon.store.chat_format import Effect, Names
from ..coreai_addon.store.settings import resolve
from ..coreai_addon.tools import folders, main_thread
from . import showing, undo
from .windows import Place

_NAMES_KEPT = 2000
_FOLDER_QUESTION = "Allow a folder for the file that the model wants to read or write?"


class Edits(Transaction):
    """Works in the scene of `place`. `name` is that of its undo step."""

    def __init__(self, name: str, settings: Settings, approve: Approver | None, place: Place) -> None:
        super().__init__(settings, approve)
        self.name = name
        self.place = place
        self._scene = place.scene
        self._prepared_in: int | None = None

    @property
    def holds_deleted(self) -> bool:
        """Whether there are data-blocks that only wait for `close` to be removed."""
        return self._journal.has_garbage

    def perform(self, work: Callable[[Edit], Any], cancel: Cancel) -> None:
        self._run(work, cancel, reads=False)

    def _prepare(self, scene: Scene) -> Steps[None]:
        """Before the first edit."""
        authorship.forget_unrecorded()
        undo.push_start(self.name)
        yield None

    def _call(self, work: Callable[[Edit], Any], reads: bool) -> Steps[Result]:
        # An undo that comes before any change takes back the preparations too.
        if not (reads or self.changed or self._prepared_in == refs.epoch):
            self._prepared_in = refs.epoch
            yield from self._prepare(self._begin().scene)
        files: list[str] = []

        def noting_files(edit: Edit) -> Steps[Any]:
            value = yield from outcome(work(edit))
            # Files are staged, and delivered by a job that runs afterwards.
            files.extend(str(path) for job in edit.afterwards for path in getattr(job, "files", ()))
            return value

        result = yield from super()._call(noting_files, reads)
        return replace(result, files=tuple(dict.fromkeys(files)))


class TurnEdits(Edits):
    """Those of a turn in the chat. They have a restore point, and a mark in the file."""

    def __init__(self, name: str, settings: Settings, approve: Approver | None, place: Place) -> None:
        super().__init__(name, settings, approve, place)
        self.mark = secrets.token_hex(6)
        # Why it has no restore point.
        self.fault = ""
        # What was done to bring the work into sight.
        self.remark = ""
        self._view_before: tuple[float, ...] = ()
        self.room = preferences.restore_room()
        self._objects_before: dict[int, str] = {}
        self._unused_before: set[int] = set()
        self._cube: refs.Ref[Object] | None = None
        self._may_ask_for_folder = approve is not None

    def conclude(self) -> Effect | None:
        """On the turn's thread, after its last call. None if the scene is as it was."""
        if self._prepared_in is None:
            return None
        try:
            self._clear_the_way(self._touched, is_final=True)
            effect = main_thread.run(self._conclude())
        except CoreAIError:  # The file is closing.
            effect = Effect(mark=self.mark)
        if effect is None:
            restore_points.discard(self.mark)
        restore_points.prune(self.room)
        return effect

    def _prepare(self, scene: Scene) -> Steps[None]:
        self._cube = refs.Ref(cube) if (cube := showing.default_cube(scene)) else None
        self._unused_before = {block.session_uid for block in held.unused()}
        yield None
        self._objects_before = _objects(self._begin().scene)
        yield None
        yield from super()._prepare(self._begin().scene)
        scene = self._begin().scene
        self.fault = write_restore_point(self.mark, scene)
        marks.put(self.mark, Mark(scene.name, is_whole=False))
        yield None
        self._view_before = showing.view_matrix()
        if self.room and not self.fault:
            showing.take_picture(self._begin().scene, self.mark, "before")
            yield None

    def _found(self, names: Iterable[str]) -> Iterator[Object]:
        """Those of the turn's scene. They are not to be kept beyond a step."""
        scene = self._scene.get() if self._scene else None
        return filter(None, (name_index.find(scene, name) for name in names)) if scene else iter(())

    def _clear_the_way(self, touched: Iterable[str], is_final: bool) -> None:
        def find() -> str:
            cube = self._cube and self._cube.get()
            if not cube or cube.name in self._touched or self.mark not in marks.read():
                return ""
            added = (obj for obj in self._found(touched) if obj.session_uid not in self._objects_before)
            return cube.name * showing.is_in_the_way(cube, added, is_final)

        if self._cube and self.changed and (name := main_thread.call(find)):
            super()._run(partial(showing.hide, name), None, reads=False)
            self.remark = f"{name} stood in the way of the new work, and is now hidden."

    def _conclude(self) -> Steps[Effect | None]:
        yield None
        if not self.changed:
            marks.remove(self.mark)
            return None
        if (mark := marks.read().get(self.mark)) is None:
            return Effect(mark=self.mark)
        marks.put(self.mark, mark._replace(is_whole=True))
        held.hold([block for block in held.unused() if block.session_uid not in self._unused_before])
        yield None
        before, after, touched = self._objects_before, _objects(self._begin().scene), self._touched
        yield None
        # What the user has added meanwhile is left out, as no call has touched it.
        added = {name: None for uid, name in after.items() if uid not in before and name in touched}
        scene = self._begin().scene
        is_shot = scene.camera is not None and scene.camera.name in touched
        showing.bring_into_view(self._found(added), self._view_before, is_shot)
        yield None
        if self.room and not self.fault:
            showing.take_picture(self._begin().scene, self.mark, "after")
        # A thing's parts go without saying.
        things = yield from filter_in_steps(
            added,
            lambda name: not any(obj.parent and obj.parent.name in added for obj in self._found([name])),
        )
        yield None
        return Effect(
            mark=self.mark,
            added=_names(things),
            changed=_names(name for uid, name in after.items() if uid in before and name in touched),
            removed=_names(name for uid, name in before.items() if uid not in after and name in touched),
        )

    def _run(self, work: Callable[[Edit], Any], cancel: Cancel | None, reads: bool) -> Result:
        result = self._run_with_folder(work, cancel, reads)
        if result.touched:
            # At once, or a room would be furnished around the cube.
            self._clear_the_way(result.touched, is_final=False)
        return result

    def _run_with_folder(self, work: Callable[[Edit], Any], cancel: Cancel | None, reads: bool) -> Result:
        """A call that lacks a folder has been taken back whole, so it can be made again once it has one."""
        while True:
            try:
                return super()._run(work, cancel, reads)
            except ToolError as error:
                if not (self._may_ask_for_folder and folders.HOW_TO_ALLOW in str(error)):
                    raise
                if not main_thread.run(self._ask_for_folder(str(error)), cancel):
                    self._may_ask_for_folder = False
                    raise

    def _ask_for_folder(self, why: str) -> Steps[bool]:
        text = f"{why.partition(folders.HOW_TO_ALLOW)[0]}{_FOLDER_QUESTION}"
        question = Question(text, always_ask=True, wants_folder=True)
        if allowed := (yield from is_approved(self._approve, question)):
            self._settings = self._settings.model_copy(update={"allowed_folders": resolve().allowed_folders})
        return allowed


def write_restore_point(name: str, scene: Scene) -> str:
    """Gives why there is none, unless the user has turned them off."""
    try:
        if room := preferences.restore_room():
            restore_points.write(name, scene, room)
    except CoreAIError as error:
        return str(error)
    return ""


def _objects(scene: Scene) -> dict[int, str]:
    objects: Any = scene.objects
    numbers = np.empty(len(objects), np.int32)
    objects.foreach_get("session_uid", numbers)
    return dict(zip(numbers.tolist(), objects.keys(), strict=True))


def _names(names: Iterable[str]) -> Names:
    listed = list(names)
    return Names(count=len(listed), names=listed[:_NAMES_KEPT])
