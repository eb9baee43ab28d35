"""Where an MCP client's calls are carried out: in this process, or in the user's open Blender."""

from argparse import Namespace

from ..agent.cancel import Cancel
from ..agent.errors import CoreAIError, UsageError
from ..agent.jsondata import JsonObject
from ..agent.messages import ToolCall
from ..agent.roles import find_role
from ..api import attach
from ..tools import progress
from . import flags
from .output import note
from .scene_files import open_scene, save_out


def _local_tools(role: str) -> list[JsonObject]:
    from ..api import remote

    return remote.listing(find_role(role))


class Attached:
    instructions = "These tools work in the user's open Blender. They see each call, and can undo it."

    def __init__(self, role: str) -> None:
        self._role = role

    def tools(self, cancel: Cancel) -> list[JsonObject]:
        try:
            return list(attach.request({"role": self._role}, cancel)["tools"])
        except UsageError as error:
            # Clients list the tools once, as they start, which is often before Blender does.
            note(f"coreai: {error}")
            return _local_tools(self._role)

    def call(self, name: str, arguments: JsonObject, cancel: Cancel) -> JsonObject:
        message = {"role": self._role, "name": name, "arguments": arguments}
        return attach.request(message, cancel, progress.announce)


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
        self.instructions = f"These tools work on a Blender scene that has no window. {saving}"

    def tools(self, cancel: Cancel) -> list[JsonObject]:
        return _local_tools(self._role.name)

    def call(self, name: str, arguments: JsonObject, cancel: Cancel) -> JsonObject:
        from ..api import remote
        from ..scene.transaction import Transaction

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
