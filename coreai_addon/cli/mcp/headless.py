"""Carries out an MCP client's calls in this process, on a scene that has no window."""

from argparse import Namespace

from ...agent.cancel import Cancel
from ...agent.errors import CoreAIError, UsageError
from ...agent.jsondata import JsonObject
from ...agent.messages import ToolCall
from ...agent.roles import find_role
from ...api import remote
from ...scene.transaction import Transaction
from .. import flags
from ..output import note
from ..scene_files import open_scene, save_out


class Headless:
    def __init__(self, options: Namespace) -> None:
        self._role = find_role(options.role)
        self._settings = flags.settings_from(options)
        self._project = options.project
        self._options = options
        # A chat client starts its servers anew at each launch, which must not overwrite earlier work.
        open_scene(options, resume=True)
        out = options.out
        saving = f"It is saved to {out} after each edit." if out else "It is never saved: there is no --out."
        note(f"Serving MCP on a scene with no window. {saving}")
        where = f"These tools work on a Blender scene that has no window. {saving}"
        self._description = remote.describe(self._role, self._settings, where)

    def describe(self) -> JsonObject:
        return self._description

    def call(self, name: str, arguments: JsonObject, cancel: Cancel) -> JsonObject:
        with Transaction(self._settings) as transaction:
            call = ToolCall(name, arguments)
            outcome = remote.perform(self._role, call, self._settings, transaction, cancel, self._project)
            edited = transaction.changed
        if edited and self._options.out:
            try:
                save_out(self._options)
            except CoreAIError as error:
                raise UsageError(f"The edit was made. {error}") from None
        return remote.answer(outcome, self._settings)
