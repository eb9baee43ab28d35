"""One turn's, or one command file's, access to the scene. Every call to a scene tool passes through here."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Self, cast

import bpy

from ..agent.cancel import Cancel
from ..agent.errors import Cancelled, CoreAIError, ToolError
from ..agent.jsondata import JsonObject
from ..agent.overview import Overview
from ..agent.settings import Settings
from ..agent.steps import Steps, uninterrupted
from ..agent.tool import Result, Tool
from ..tools import main_thread
from ..tools.actions import ActionTool
from .actions.toolset import ACTION_TOOLS
from .checking import auto_check, overview, summary
from .components import sync
from .core import authorship, overrides, refs
from .core.approval import Approver, Question, is_approved
from .core.edit import Edit, as_tool_error, outcome
from .core.journal import Journal, Savepoint
from .io import backups
from .modelling.editing import access
from .physics import ranges
from .single_tools import camera_snapshot, execute_lua, game_config, get_inventory

Work = Callable[[Edit], Any]
# The groups of actions that a user who has selected part of an object might expect to reach just that.
_OF_WHOLE_OBJECTS = ("transform", "material")
_NO_CHANGE = "Nothing changed"


class Transaction:
    """May be used from any thread: the work is done on the main one.

    Edits can be reverted until `close`, which makes them final and frees what they destroyed.
    """

    def __init__(
        self,
        settings: Settings,
        approve: Approver | None = None,
    ) -> None:
        self._settings = settings
        self._approve = approve
        self._journal = Journal()
        self._loads = refs.loads
        self._scene: refs.Ref[bpy.types.Scene] | None = None
        self._touched: dict[str, None] = {}
        # How many calls have changed something.
        self._changes = 0
        self._editing = False
        self._wrote = False
        self._batching = False
        self._kept: tuple[int, Edit] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def changed(self) -> bool:
        """Whether there is anything to revert. A call that is under way counts, if it may edit."""
        return self._loads == refs.loads and (self._changes > 0 or self._editing)

    @property
    def needs_undo_step(self) -> bool:
        """After any call that was not read-only, whatever the journal saw of it."""
        return self.changed or (self._wrote and self._loads == refs.loads)

    def tools(self, read_only_config: bool = False, read_only_scene: bool = False) -> dict[str, Tool]:
        declared = [tool.tool(partial(self._act, tool, read_only_scene)) for tool in ACTION_TOOLS]
        declared += [
            camera_snapshot.TOOL.bind(self._run),
            execute_lua.TOOL.bind(self._run),
            game_config.tool(read_only_config).bind(self._run),
            get_inventory.TOOL.bind(self._run),
        ]
        return {tool.name: tool for tool in declared}

    def summary(self) -> str:
        return str(self._run(summary.summarise, None, reads=True).value)

    def overview(self, request: str = "") -> Overview:
        return cast(Overview, self._run(partial(overview.overview, request=request), None, reads=True).value)

    def review(self, cancel: Cancel | None = None) -> str | None:
        """What is wrong with the objects that were touched, and how to mend it."""
        if not self._touched:
            return None
        found = self._run(partial(auto_check.review, names=list(self._touched)), cancel, reads=True).value
        return str(found) if found else None

    @contextmanager
    def batch(self) -> Iterator[None]:
        """For a run of calls with nothing else changing the scene between them, which is then quicker."""
        self._batching = True
        try:
            yield
        finally:
            self._batching, self._kept = False, None

    def revert(self, approve: Approver | None = None, cancel: Cancel | None = None) -> list[str]:
        """Take back every edit made here, and give what could not be. What the user did meanwhile stays.

        Where some of their work would go too, `approve` is asked, and a no raises Cancelled.
        """
        if not self.needs_undo_step:
            return []
        if approve:
            main_thread.run(self._confirm_revert(approve), cancel)
        not_restored = main_thread.run(self._roll_back())
        self._touched, self._kept, self._changes = {}, None, 0
        return not_restored

    def close(self) -> None:
        if self._loads == refs.loads and self._journal.has_garbage:
            main_thread.run(self._journal.commit())
        self._journal.clear()
        self._changes = 0

    def _confirm_revert(self, approve: Approver) -> Steps[None]:
        if losses := (yield from _until_undo(self._journal.users_losses())):
            text = f"Revert the turn, and lose your own later work on {_some(losses)}?"
            if not (yield from is_approved(approve, Question(text, True, answers=("Revert", "Cancel")))):
                raise Cancelled("The turn was not reverted.")

    def _roll_back(self) -> Steps[list[str]]:
        return (yield from self._journal.roll_back())

    def _act(self, tool: ActionTool[Edit], read_only: bool, given: JsonObject, cancel: Cancel) -> Result:
        action, arguments = tool.resolve(given)
        if read_only and not action.reads:
            raise ToolError(f"This role may look at the scene but not change it, so it cannot {action.name}.")

        def work(edit: Edit) -> Steps[Any]:
            edit.means_to_change = action.edits
            value = yield from outcome(action.handler(arguments, edit))
            if action.group in _OF_WHOLE_OBJECTS:
                access.note_whole_object(edit)
            return value

        return replace(self._run(work, cancel, action.reads), measured=action.measures)

    def _run(self, work: Work, cancel: Cancel | None, reads: bool) -> Result:
        return main_thread.run(self._call(work, reads), cancel)

    def _call(self, work: Work, reads: bool) -> Steps[Result]:
        """One call, all or nothing."""
        edit = self._begin()
        if not reads:
            backups.remember_if_unsaved(edit.scene)
        self._editing, start = not reads, self._journal.now()
        try:
            with self._journal.recording():
                value = yield from edit.all_or_nothing(_until_undo(_perform(work, edit, reads)))
        except BaseException as error:
            self._kept = None
            if self._approve and isinstance(error, Exception):
                yield from self._record_authorship(start)
            if edit.not_restored and isinstance(error, Exception):
                raise _with_leftovers(error, edit.not_restored) from error
            if isinstance(error, CoreAIError) or not isinstance(error, Exception):
                raise
            raise as_tool_error(error) from error
        finally:
            self._editing = False
        self._changes += self._journal.changed_since(start)
        self._wrote |= not (reads or (isinstance(value, Result) and value.read_only))
        if edit.means_to_change and not self._journal.had_effect_since(start):
            _note_no_change(edit, value)
        if edit.not_restored:
            edit.note(f"A command that failed could not be wholly taken back: {_some(edit.not_restored)}.")
        self._scene = refs.Ref(edit.scene)
        self._touched |= edit.touched.names
        result = _result(value, edit, reads)
        if self._approve and not reads:
            yield from self._record_authorship(start)
        return result

    def _record_authorship(self, start: Savepoint) -> Steps[None]:
        edited, self._journal.edited_again = self._journal.edited_again, []

        def steps() -> Steps[None]:
            yield from authorship.record_all([*edited, *(yield from self._journal.made_in_steps(start))])

        # The call has ended, so a Stop that arrives now is for the turn to act on.
        with suppress(Cancelled):
            yield from uninterrupted(steps())

    def _begin(self) -> Edit:
        refs.watch()
        if self._loads != refs.loads:
            raise Cancelled("Stopped, because another file was opened.")
        if self._kept and self._kept[0] == refs.epoch:
            self._kept[1].begin_call()
            return self._kept[1]
        # The turn stays in its scene even if the user looks at another.
        scene = self._scene.get() if self._scene else bpy.context.scene
        if scene is None:
            raise Cancelled("Stopped, because the scene was deleted.")
        edit = Edit(scene, self._settings, self._journal, self._approve)
        self._kept = (refs.epoch, edit) if self._batching else None
        return edit


def _perform(work: Work, edit: Edit, reads: bool) -> Steps[Any]:
    with nullcontext() if reads else edit.journal.keeping_unkeyed_values(edit.scene):
        edit.remember_ends()
        touches = len(edit.touched)
        value = yield from outcome(work(edit))
        if not reads:
            ranges.follow_timeline(edit)
        if edit.touched.unsettled:
            yield from sync.settle(edit)
        for obj in filter(refs.alive, edit.touched.since(touches)):
            overrides.note_unsaved(edit.note, obj)
        for finish in edit.afterwards:
            yield from finish()
    return value


def _note_no_change(edit: Edit, value: Any) -> None:
    """Unless the action has said so itself, with a reason."""
    if not any(_NO_CHANGE in str(said) for said in (value, *edit.notes)):
        edit.note(f"{_NO_CHANGE}: the scene is as it was before this call.")


def _with_leftovers(error: Exception, not_restored: list[str]) -> CoreAIError:
    known = error if isinstance(error, CoreAIError) else as_tool_error(error)
    cause = str(known).removesuffix(f" {execute_lua.UNCHANGED}")
    return type(known)(f"{cause} The rest is taken back, but not {_some(not_restored)}. Tell the user.")


def _some(items: list[str]) -> str:
    return "; ".join(items[:4]) + (f" and {len(items) - 4:,} more" if len(items) > 4 else "")


def _until_undo(steps: Steps[Any]) -> Steps[Any]:
    """Run `steps`, but never resume them after an undo, which leaves their references dangling."""
    epoch = refs.epoch
    try:
        while refs.epoch == epoch:
            yield next(steps)
    except StopIteration as end:
        return end.value
    finally:
        steps.close()
    raise Cancelled("Stopped by undo.")


def _result(value: Any, edit: Edit, reads: bool) -> Result:
    result = _with_notes(value if isinstance(value, Result) else Result(value), list(edit.notes))
    return replace(result, touched=tuple(edit.touched.names), read_only=reads or result.read_only)


def _with_notes(result: Result, notes: list[str]) -> Result:
    value = result.value
    if notes and isinstance(value, dict):
        value = value | {"notes": [*value.get("notes", ()), *notes]}
    elif notes and isinstance(value, str) and not result.images:
        value = " ".join([value, *(f"Note: {note}" for note in notes)])
    return replace(result, value=value)
