"""One model on one server: sends a request, and sends it again where that can help."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import reduce

from ..agent.cancel import Cancel
from ..agent.errors import ModelError
from ..agent.events import Notice, Text
from ..agent.jsondata import JsonObject, dumps
from ..agent.markup.leading import split_leading_reasoning
from ..agent.messages import AssistantMessage, Replay, ToolCall
from ..agent.model import Completion, Piece, Request
from ..agent.settings import Settings
from . import prompted
from .call_loops import until_calls_loop, until_json_loops
from .catalog import MISSHAPEN, ModelFacts, examine, list_models
from .connection import Connection
from .decoding import WHOLE
from .errors import HTTPStatusError, TruncatedResponse, explain, overflow
from .history import fingerprint, pictures
from .presets import ProviderPreset
from .quirks import NOTICES, Quirk
from .recovery import Adjustments, remedies
from .request_body import WIRES, RequestWriter
from .retries import Retries
from .wire import Draft, finish_calls

FIRST_PAUSE_SECONDS = 0.5


class Client:
    """Made by `connect`. Keep it between turns: it holds the connection and what it learnt of the server."""

    def __init__(
        self, connection: Connection, preset: ProviderPreset, facts: ModelFacts, settings: Settings
    ) -> None:
        self.provider = preset.name
        self.base_url = connection.address
        self.model = facts.name
        self.facts = facts
        self._connection = connection
        self._preset = preset
        self._wire = WIRES[preset.wire]
        self._settings = settings
        self._origin = f"{preset.wire} {self.base_url} {self.model}"
        self._known = Adjustments(preset.quirks | _lacking(facts))
        self._accepted_pictures: set[int] = set()
        self._told: set[str] = set()

    def close(self) -> None:
        self._connection.close()

    def context_window(self) -> int | None:
        return self._settings.context_window or self.facts.window

    @property
    def supports_tools(self) -> bool:
        """False once the server has said, or shown by refusing them, that the model has no tool support."""
        return Quirk.NO_TOOLS not in self._known.quirks

    def list_models(self, cancel: Cancel | None = None) -> list[str]:
        try:
            models = list_models(self._connection, self._preset.wire, cancel or Cancel())
        except HTTPStatusError as error:
            raise explain(error, self.base_url, self._preset.key_variable) from None
        return [model.name for model in models]

    def check_key(self, cancel: Cancel) -> None:
        """Raises for a wrong key, where the provider lists its models to anyone."""
        try:
            if self._preset.key_check:
                self._connection.look_up(self._preset.key_check, cancel)
        except HTTPStatusError as error:
            if error.wrong_key:
                raise explain(error, self.base_url, self._preset.key_variable) from None

    def respond(self, request: Request, cancel: Cancel) -> Iterator[Piece]:
        retries = Retries(FIRST_PAUSE_SECONDS, self._settings.timeout)
        # Each change that was tried, with the error that it was to mend.
        tried: dict[Adjustments, str] = {}
        suspected: set[Adjustments] = set()
        while True:
            spoken = False
            try:
                with closing(self._attempt(request, self._with(tried), cancel)) as pieces:
                    for piece in pieces:
                        cancel.check()
                        spoken |= isinstance(piece, Text)
                        if isinstance(piece, Completion):
                            self._known = self._with(_effective(tried))
                            yield from self._after_reply(request, bool(retries.waited_for_loading), cancel)
                        yield piece
                return
            except (HTTPStatusError, TruncatedResponse) as fault:
                if isinstance(fault, HTTPStatusError) and (problem := fault.unreadable_call):
                    yield Completion((ToolCall("unreadable_call", {}, problem=problem),))
                    return
                # Text that was shown cannot be taken back. Calls leave only with the Completion.
                if not spoken and (remedy := self._remedy(fault, request, tried)):
                    if _may_pass(fault) and remedy[0] not in suspected:
                        suspected.add(remedy[0])
                        continue
                    tried[remedy[0]] = str(fault)
                    pause, notice = 0.0, remedy[1]
                elif not spoken and (wait := retries.after(fault)):
                    pause, notice = wait
                else:
                    raise self._explain(fault, cancel) from None
            if notice:
                yield Notice(notice)
            if pause:
                cancel.sleep(pause)

    def _with(self, changes: Iterable[Adjustments]) -> Adjustments:
        return reduce(Adjustments.changed_by, changes, self._known)

    def _writer(self) -> RequestWriter:
        return RequestWriter(self._preset, self.facts, self._settings, self._origin)

    def _attempt(
        self, request: Request, adjustments: Adjustments, cancel: Cancel
    ) -> Generator[Piece, None, None]:
        writer = self._writer()
        body = writer.body(request, adjustments)
        costs = self._costs(request, adjustments, body)
        draft = Draft()
        with closing(self._connection.post(self._wire.path, body, cancel)) as events:
            checked = self._check_first_event(events)
            pieces = self._wire.read(checked if request.form else until_calls_loop(checked, draft), draft)
            if Quirk.NO_TOOLS in adjustments.quirks and prompted.applies(request):
                pieces = prompted.read(split_leading_reasoning(until_json_loops(pieces, draft)), draft)
            try:
                for piece in pieces:
                    yield from self._once(*costs)
                    yield piece
            except MISSHAPEN:
                raise self._connection.invalid_response("JSON of an unknown shape") from None
        if not draft.complete:
            raise TruncatedResponse
        yield from self._once(*costs)
        if _was_truncated(request, draft):
            yield from self._once(
                f"The server read only {draft.usage.input_tokens} tokens of a longer conversation. "
                "Give the model a larger window there, or set `context_window` to the one that it has."
            )
        if Quirk.NO_VISION not in adjustments.quirks:
            self._accepted_pictures |= set(map(fingerprint, pictures(request))) - adjustments.refused
        earlier = (message for message in request.messages if isinstance(message, AssistantMessage))
        calls = tuple(finish_calls(draft, {call.id for message in earlier for call in message.calls}))
        if draft.replay:
            draft.replay |= writer.binding(request, adjustments)
        replay = Replay(self._origin, draft.replay) if draft.replay or calls else None
        yield Completion(calls, draft.usage, replay, draft.truncated, looped=draft.looped)

    def _check_first_event(self, events: Iterator[JsonObject]) -> Iterator[JsonObject]:
        """Pass the events on. An empty body is a cut reply, and JSON with no known key is another API's."""
        first = next(events, None)
        if first is None or first is WHOLE:
            raise TruncatedResponse
        if first and not first.keys() & {"choices", "message", "done", "type", "output", "usage", "id"}:
            raise self._connection.invalid_response("JSON of an unknown shape")
        yield first
        yield from events

    def _remedy(
        self, fault: HTTPStatusError | TruncatedResponse, request: Request, tried: dict[Adjustments, str]
    ) -> tuple[Adjustments, str | None] | None:
        if isinstance(fault, TruncatedResponse):
            return None
        writer, current = self._writer(), self._with(tried)
        sent = writer.body(request, current)
        for change, notice in remedies(fault, request, self._accepted_pictures):
            if change not in tried and writer.body(request, current.changed_by(change)) != sent:
                return change, notice
        return None

    def _costs(self, request: Request, adjustments: Adjustments, body: JsonObject) -> list[str]:
        """The notices, not yet given, of the quirks that change this request."""
        return [
            text
            for quirk, text in NOTICES.items()
            if quirk in adjustments.quirks
            and text not in self._told
            and (quirk is not Quirk.NO_TOOLS or request.tools)
            and self._writer().body(request, replace(adjustments, quirks=adjustments.quirks - {quirk}))
            != body
        ]

    def _after_reply(self, request: Request, waited_for_loading: bool, cancel: Cancel) -> Iterator[Notice]:
        """A server that loads a model on demand tells its window only then, and may load it again."""
        if waited_for_loading or self.facts.loads_on_demand:
            with suppress(ModelError):
                self.facts = examine(self._connection, self.provider, self.facts, cancel)
                self._known = self._known.changed_by(Adjustments(_lacking(self.facts)))
        window = self.facts.window
        if self.facts.loads_on_demand and window and _characters(request) / 4 > window * 0.6:
            yield from self._once(
                f"The model is loaded with a window of {window:,} tokens, which this chat nearly fills. "
                "LM Studio may drop the middle of a longer one. Load the model there with a context length "
                "of 16,000 or more."
            )

    def _once(self, *texts: str) -> Iterator[Notice]:
        for text in texts:
            if text not in self._told:
                self._told.add(text)
                yield Notice(text)

    def _explain(self, fault: HTTPStatusError | TruncatedResponse, cancel: Cancel) -> ModelError:
        if isinstance(fault, TruncatedResponse):
            return fault
        if too_long := overflow(fault):
            return too_long
        if not fault.unknown_model:
            return explain(fault, self.base_url, self._preset.key_variable)
        names: list[str] = []
        with suppress(ModelError):
            names = self.list_models(cancel)
        nearest = ", ".join(get_close_matches(self.model, names, n=8, cutoff=0))
        step = f"Choose one that it has: {nearest}." if names else "Check the name."
        if self.provider == "ollama":
            step += f" Or download it: `ollama pull {self.model}`."
        return ModelError(f"The model {self.model!r} was not found at {self.base_url}. {step}")


def _may_pass(fault: ModelError) -> bool:
    """A fault that passes by itself would make any change seem to have mended it, so it must come twice."""
    return isinstance(fault, HTTPStatusError) and fault.status == 500


def _effective(tried: dict[Adjustments, str]) -> list[Adjustments]:
    """Of the changes that were tried against one error, only the last made it go."""
    return list({error: change for change, error in tried.items()}.values())


def _lacking(facts: ModelFacts) -> frozenset[Quirk]:
    lacks = {Quirk.NO_TOOLS: facts.tools is False, Quirk.NO_VISION: facts.vision is False}
    return frozenset(quirk for quirk, lacking in lacks.items() if lacking)


def _characters(request: Request) -> int:
    tools = dumps([(tool.description, tool.parameters) for tool in request.tools])
    return len(request.system) + len(tools) + sum(len(message.text) for message in request.messages)


def _was_truncated(request: Request, draft: Draft) -> bool:
    """No tokenizer packs eight characters into a token, and no window is as small as a thousand."""
    return 1000 < draft.usage.input_tokens < _characters(replace(request, tools=())) / 8
