"""A turn as the sidebar shows it, built from its events as they come or from the stored chat."""

import itertools
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..coreai_addon.agent.conversation import Ending
from ..coreai_addon.agent.errors import Cancelled
from ..coreai_addon.agent.events import Call, CallFinished, CallStarted, Done, Event, Notice, Reasoning, Text
from ..coreai_addon.agent.jsondata import JsonObject, dumps, loads
from ..coreai_addon.agent.messages import Image
from ..coreai_addon.store.chat_format import Effect
from ..coreai_addon.store.history import StoredTurn

STOPPED = str(Cancelled())
_numbers = itertools.count(1)
_TOOL_TITLES = {
    "execute_lua": "Lua script",
    "camera_snapshot": "Snapshot",
    "get_context": "Read the scene summary",
    "get_inventory": "Read the inventory",
}
_TOOL_NOUNS = {"memory": "memory", "game_config": "config"}
_WRITERS = ("render", "export")
_SIDE_FILES = (".mtl", ".bin", ".png", ".jpg")
_SUBJECTS = ("targetName", "targetNames", "componentType")


@dataclass
class Step:
    """A tool call. It is running until it has its `call`."""

    name: str
    arguments: JsonObject
    call: Call | None = None

    @property
    def title(self) -> str:
        if self.name in _TOOL_TITLES:
            return _TOOL_TITLES[self.name]
        verb = str(self.arguments.get("action") or ("update" if self.name in _TOOL_NOUNS else self.name))
        verb = verb.replace("_", " ").capitalize()
        if self.name in _TOOL_NOUNS:
            return f"{verb} {_TOOL_NOUNS[self.name]}"
        given = filter(None, map(self.arguments.get, _SUBJECTS))
        subjects = [
            str(name) for value in given for name in (value[:9] if isinstance(value, list) else [value])
        ]
        return " ".join(f"{verb}: {', '.join(subjects)}"[:200].split()) if subjects else verb[:200]

    @property
    def files(self) -> list[Path]:
        """Those that it has written, with what an export only refers to last."""
        written = map(Path, self.call.files if self.call else ())
        return self._listed_files() or sorted(written, key=lambda path: path.suffix in _SIDE_FILES)

    def _listed_files(self) -> list[Path]:
        """In the result of a render or an export, which is all that a turn from the command line has."""
        if not (self.call and self.name == "world_command" and str(self.arguments.get("action")) in _WRITERS):
            return []
        result = self.call.result
        with suppress(ValueError):
            # A stored chat has the text that the model saw.
            result = loads(result) if isinstance(result, str) else result
        if not isinstance(result, dict):
            return []
        return [Path(path) for path in result.get("files") or [result.get("file")] if isinstance(path, str)]

    @property
    def details(self) -> list[str]:
        """The arguments, with a script as it was written, and then the result."""
        lines = [
            value if name == "code" and isinstance(value, str) else f"{name}: {dumps(value)}"
            for name, value in self.arguments.items()
        ]
        parts = ["\n".join(lines) or "No arguments"]
        if self.call is not None:
            result = self.call.result if self.call.text is None else self.call.text
            parts.append(result if isinstance(result, str) else dumps(result))
        return parts


Item = Text | Reasoning | Notice | Step


@dataclass
class Card:
    prompt: str
    images: tuple[Image, ...] = ()
    items: list[Item] = field(default_factory=list)
    # None while the turn runs.
    ending: Ending | None = None
    # The calls of an MCP client, which are no part of the conversation.
    remote: bool = False
    reverted: bool = False
    # The turn's key in the store, and those of all attempts at its prompt.
    key: int = 0
    attempts: tuple[int, ...] = ()
    # None if it left the scene as it was.
    effect: Effect | None = None
    # Why it has no restore point, or why going back has failed.
    remark: str = ""
    # How full the model's window was at its end.
    fullness: float | None = None
    # Which of the card's parts the user has opened.
    unfolded: set[str] = field(default_factory=set)
    number: int = field(default_factory=lambda: next(_numbers))
    started: float = field(default_factory=time.monotonic)

    @classmethod
    def of(cls, turn: StoredTurn) -> "Card":
        exchange = turn.exchange
        items: list[Item] = [
            Text(item) if isinstance(item, str) else Step(item.name, item.arguments, item)
            for item in exchange.items()
        ]
        ending = exchange.ending or Ending("Blender closed before this turn ended.")
        text, images = exchange.prompt.text, exchange.prompt.images
        return cls(text, images, items, ending, key=exchange.key, attempts=turn.attempts, effect=turn.effect)

    @property
    def steps(self) -> list[Step]:
        return [item for item in self.items if isinstance(item, Step)]

    @property
    def has_failed(self) -> bool:
        return self.ending is not None and self.ending.error not in (None, STOPPED)

    @property
    def seconds(self) -> float:
        return self.ending.seconds if self.ending else time.monotonic() - self.started

    @property
    def words(self) -> str:
        return "\n\n".join(item.text.strip() for item in self.items if isinstance(item, Text))

    def resume(self) -> None:
        """Run again, with the clock going on from where it stopped."""
        self.started, self.ending = time.monotonic() - self.seconds, None

    def add(self, event: Event) -> None:
        last = self.items[-1] if self.items else None
        if isinstance(event, Done):
            self.ending = Ending(event.reply.error, event.reply.usage, self.seconds, event.unchanged)
        elif isinstance(event, CallStarted):
            self.items.append(Step(event.name, event.arguments))
        elif isinstance(event, CallFinished):
            next(item for item in reversed(self.items) if isinstance(item, Step)).call = event.call
        elif isinstance(last, Text | Reasoning) and type(last) is type(event):
            self.items[-1] = type(last)(last.text + event.text)
        else:
            self.items.append(event)
