"""Puts an agent together, step by step."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Self, get_args

from ..agent.errors import UsageError
from ..agent.jsondata import Json
from ..agent.roles import BUILT_IN_TOOLS, MEMORY, MemoryAction, Mode, Role, find_role
from ..store.preferences import validated
from .agent import Agent, Subscribers
from .host_tools import action_tool, event_tool


class AgentBuilder:
    """Starts with no prompt and no tools. Every `with_` method returns the builder."""

    def __init__(self, name: str) -> None:
        if not name.strip():
            raise UsageError("An agent needs a name, under which its memory and chat are kept.")
        self._role = Role(name.strip())
        self._settings: dict[str, object] = {}
        self._events: dict[str, tuple[str, tuple[Callable[[], object], ...]]] = {}
        self._project: str | None = None
        self._stores_history = False

    @classmethod
    def from_role(cls, role: str) -> Self:
        """Start from a built-in role's name, prompt and tools."""
        builder = cls(role)
        builder._role = find_role(role)
        return builder

    def with_system_prompt(self, prompt: str) -> Self:
        self._role = replace(self._role, prompt=prompt)
        return self

    def with_mode(self, mode: Mode) -> Self:
        """One of "tools_and_chat" (the default), "tools_only" and "chat_only"."""
        _check_choice("mode", mode, get_args(Mode))
        self._role = replace(self._role, mode=mode)
        return self

    def with_memory(self, default_action: MemoryAction = "append") -> Self:
        """Add the memory tool, and show the model its memory at each turn."""
        _check_choice("default action", default_action, get_args(MemoryAction))
        self._role = replace(self._role, memory_action=default_action)
        return self.with_tools(MEMORY)

    def with_history(self) -> Self:
        """Store the conversation, so that an agent of the same name and project resumes it."""
        self._stores_history = True
        return self

    def with_project(self, project: str) -> Self:
        """Keep memory and history under this name, and not under the open file's id."""
        self._project = project
        return self

    def with_tools(self, *names: str) -> Self:
        """Add built-in tools."""
        for name in names:
            _check_choice("built-in tool", name, BUILT_IN_TOOLS)
        self._role = replace(self._role, tools=tuple(dict.fromkeys((*self._role.tools, *names))))
        return self

    def without_tools(self, *names: str) -> Self:
        """Take built-in tools away."""
        for name in names:
            _check_choice("built-in tool", name, BUILT_IN_TOOLS)
        self._role = replace(self._role, tools=tuple(name for name in self._role.tools if name not in names))
        return self

    def with_inventory(self, provider: Callable[[], Json]) -> Self:
        """Add get_inventory, answered by `provider` with a list of items."""
        self._role = replace(self._role, inventory=provider)
        return self.with_tools("get_inventory")

    def with_model(
        self,
        model: str | None = None,
        *,
        provider: str | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
    ) -> Self:
        """Choose the model. What is left out comes from the environment and the saved preferences."""
        return self.with_settings(model=model, provider=provider, base_url=base_url, api_key=api_key)

    def with_settings(self, **settings: object) -> Self:
        """Any other setting, by its name: `max_rounds=5`."""
        validated(settings, "the arguments")
        self._settings |= {name: value for name, value in settings.items() if value is not None}
        return self

    def with_action(
        self, name: str, description: str, function: Callable[..., object], *, repeatable: bool = False
    ) -> Self:
        """Let the model call `function`, on the main thread. Its signature is the schema.

        The same call is not run twice in a turn unless it is `repeatable`, as a look-up or a dice roll is.
        """
        self._check_name(name)
        tool = action_tool(name, description, function, repeatable=repeatable)
        self._role = replace(self._role, actions=(*self._role.actions, tool))
        return self

    def with_event_tool(self, name: str, description: str, *subscribers: Callable[[], object]) -> Self:
        """Let the model raise an event. More subscribers can be added with `Agent.subscribe`."""
        self._check_name(name)
        self._events[name] = description, subscribers
        return self

    def build(self) -> Agent:
        subscribers: Subscribers = {name: list(first) for name, (_, first) in self._events.items()}
        events = [event_tool(name, text, subscribers[name]) for name, (text, _) in self._events.items()]
        role = replace(self._role, actions=(*self._role.actions, *events))
        if role.mode == "tools_only" and not (role.tools or role.actions):
            raise UsageError(f"{role.name} is in the mode tools_only, and has no tools. Add one.")
        return Agent(
            role,
            self._settings,
            project=self._project,
            stores_history=self._stores_history,
            subscribers=subscribers,
        )

    def _check_name(self, name: str) -> None:
        if not re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name, re.ASCII):
            raise UsageError(
                f"Model servers refuse the tool name {name!r}. Use up to 64 letters, digits, _ and -, "
                "starting with a letter."
            )
        taken = (*BUILT_IN_TOOLS, *(tool.name for tool in self._role.actions), *self._events)
        if name.casefold() in (other.casefold() for other in taken):
            raise UsageError(f"There is a tool called {name!r} already. Choose another name.")


def _check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"There is no {what} {value!r}. Choose from {', '.join(choices)}.")
