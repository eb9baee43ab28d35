"""One model on one server: sends a request, and sends it again where that can help."""

import random
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from difflib import get_close_matches

from ..agent.cancel import Cancel
from ..agent.errors import ModelError
from ..agent.events import Notice, Text
from ..agent.jsondata import JsonObject
from ..agent.messages import AssistantMessage, Replay, ToolCall
from ..agent.model import Completion, Form, Piece, Request
from ..agent.settings import Settings
from . import anthropic, chat, ollama, prompted, responses
from .call_loops import until_calls_loop, until_json_loops
from .catalog import MISSHAPEN, ModelFacts, list_models
from .connection import Connection
from .decoding import WHOLE
from .errors import HTTPStatusError, TruncatedResponse, explain, overflow
from .history import fit
from .presets import ProviderPreset, WireName
from .quirks import NOTICES, Quirk, suspects
from .wire import Draft, Options, Wire, finish_calls

WIRES: dict[WireName, Wire] = {
    "chat": chat.WIRE,
    "responses": responses.WIRE,
    "anthropic": anthropic.WIRE,
    "ollama": ollama.WIRE,
}
RETRIES = 3
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 60
UNREADABLE = "The server could not read your call, which was malformed or too long. Work in smaller steps."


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
        lacking = {Quirk.NO_TOOLS: facts.tools is False, Quirk.NO_VISION: facts.vision is False}
        self._quirks = preset.quirks | {quirk for quirk, lacks in lacking.items() if lacks}
        self._told: set[str] = set()

    def close(self) -> None:
        self._connection.close()

    def context_window(self) -> int | None:
        return self._settings.context_window or self.facts.window

    @property
    def supports_tools(self) -> bool:
        """False once the server has said, or shown by refusing them, that the model has no tool support."""
        return Quirk.NO_TOOLS not in self._quirks

    def list_models(self, cancel: Cancel | None = None) -> list[str]:
        try:
            return [
                model.name for model in list_models(self._connection, self._preset.wire, cancel or Cancel())
            ]
        except HTTPStatusError as error:
            raise explain(error, self.base_url, self._preset.key_variable) from None

    def respond(self, request: Request, cancel: Cancel) -> Iterator[Piece]:
        # A quirk is a guess until a request with it succeeds.
        quirks, tried, failures = self._quirks, set[Quirk](), 0
        while True:
            spoken = False
            try:
                with closing(self._attempt(request, quirks, cancel)) as pieces:
                    for piece in pieces:
                        cancel.check()
                        spoken |= isinstance(piece, Text)
                        yield piece
                return
            except (HTTPStatusError, TruncatedResponse) as fault:
                if isinstance(fault, HTTPStatusError) and fault.broken_call:
                    yield Completion((ToolCall("unreadable_call", {}, problem=UNREADABLE),))
                    return
                # Text that was shown cannot be taken back. Calls leave only with the Completion.
                if not spoken and (quirk := self._quirk_to_try(fault, request, quirks, tried)):
                    tried.add(quirk)
                    quirks ^= {quirk}
                    continue
                pause = None if spoken else _pause(fault, failures)
                if pause is None:
                    raise self._explain(fault, cancel) from None
                cause = f"answered HTTP {fault.status}" if isinstance(fault, HTTPStatusError) else "hung up"
            failures += 1
            yield Notice(
                f"The model server {cause}. Trying again in {pause:.1f} s ({failures} of {RETRIES})."
            )
            cancel.sleep(pause)

    def _attempt(
        self, request: Request, quirks: frozenset[Quirk], cancel: Cancel
    ) -> Generator[Piece, None, None]:
        body = self._body(request, quirks)
        draft = Draft()
        with closing(self._connection.post(self._wire.path, body, cancel)) as events:
            pieces = self._wire.read(until_calls_loop(self._check_first_event(events), draft), draft)
            if Quirk.NO_TOOLS in quirks and prompted.applies(request):
                pieces = prompted.read(until_json_loops(pieces, draft), draft)
            try:
                for piece in pieces:
                    yield from self._tell(request, quirks)
                    yield piece
            except MISSHAPEN:
                raise self._connection.invalid_response("JSON of an unknown shape") from None
        if not draft.complete:
            raise TruncatedResponse
        self._quirks = quirks
        yield from self._tell(request, quirks)
        if _was_truncated(request, draft):
            yield from self._once(
                f"The server read only {draft.usage.input_tokens} tokens of a longer conversation. "
                "Give the model a larger window there, or set `context_window` to the one that it has."
            )
        yield self._completion(request, draft)

    def _check_first_event(self, events: Iterator[JsonObject]) -> Iterator[JsonObject]:
        """Pass the events on. An empty body is a cut reply, and JSON with no known key is another API's."""
        first = next(events, None)
        if first is None or first is WHOLE:
            raise TruncatedResponse
        if first and not first.keys() & {"choices", "message", "done", "type", "output", "usage", "id"}:
            raise self._connection.invalid_response("JSON of an unknown shape")
        yield first
        yield from events

    def _body(self, request: Request, quirks: frozenset[Quirk]) -> JsonObject:
        stream = self._settings.stream and Quirk.NO_STREAM not in quirks
        options = Options(self.model, stream, quirks, self._settings.max_output_tokens, self.context_window())
        if request.form:
            options = _with_form(options, request.form, self._preset.wire)
        elif Quirk.NO_TOOLS in quirks and prompted.applies(request):
            if Quirk.NO_SCHEMA not in quirks:
                options = replace(options, schema=prompted.schema(request.tools))
            request = prompted.rewrite(request)
        return self._wire.write(fit(request, self._origin, quirks), options)

    def _completion(self, request: Request, draft: Draft) -> Completion:
        earlier = (message for message in request.messages if isinstance(message, AssistantMessage))
        calls = tuple(finish_calls(draft, {call.id for message in earlier for call in message.calls}))
        replay = Replay(self._origin, draft.replay) if draft.replay or calls else None
        return Completion(calls, draft.usage, replay, draft.truncated, looped=draft.looped)

    def _quirk_to_try(
        self,
        fault: HTTPStatusError | TruncatedResponse,
        request: Request,
        quirks: frozenset[Quirk],
        tried: set[Quirk],
    ) -> Quirk | None:
        if isinstance(fault, TruncatedResponse) or overflow(fault):
            return None
        sent = self._body(request, quirks)
        for quirk in suspects(fault):
            # The two names of the output limit are the one choice that can be wrong either way.
            open_to_try = quirk not in quirks or quirk is Quirk.MAX_COMPLETION_TOKENS
            if open_to_try and quirk not in tried and self._body(request, quirks ^ {quirk}) != sent:
                return quirk
        return None

    def _tell(self, request: Request, quirks: frozenset[Quirk]) -> Iterator[Notice]:
        for quirk, text in NOTICES.items():
            if quirk in quirks and text not in self._told and _matters(quirk, request):
                yield from self._once(text)

    def _once(self, text: str) -> Iterator[Notice]:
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


def _with_form(options: Options, form: Form, wire: WireName) -> Options:
    schema = None if Quirk.NO_SCHEMA in options.quirks else form.schema
    if wire not in ("chat", "ollama") or Quirk.NO_DIRECT_REPLY in options.quirks:
        return replace(options, schema=schema)
    limit = options.max_output_tokens or form.max_tokens
    return replace(options, schema=schema, direct=True, max_output_tokens=limit)


def _pause(fault: HTTPStatusError | TruncatedResponse, failures: int) -> float | None:
    """How long to wait before the next attempt, or None when there is to be none."""
    if failures == RETRIES or (
        isinstance(fault, HTTPStatusError) and (overflow(fault) or not fault.retryable)
    ):
        return None
    if isinstance(fault, HTTPStatusError) and fault.retry_after is not None:
        return fault.retry_after if fault.retry_after <= LONGEST_PAUSE_SECONDS else None
    return FIRST_PAUSE_SECONDS * 2.0**failures * random.uniform(0.75, 1)


def _matters(quirk: Quirk, request: Request) -> bool:
    if quirk is Quirk.NO_VISION:
        return any(not isinstance(item, AssistantMessage) and item.images for item in request.messages)
    return bool(request.tools or (request.form and quirk is Quirk.NO_SCHEMA))


def _was_truncated(request: Request, draft: Draft) -> bool:
    """No tokenizer packs eight characters into a token, and no window is as small as a thousand."""
    characters = len(request.system) + sum(len(message.text) for message in request.messages)
    return 1000 < draft.usage.input_tokens < characters / 8
