"""Types and helpers that the readers and writers of every API format use."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from ..agent.errors import ModelError
from ..agent.events import Reasoning, Text
from ..agent.jsondata import Json, JsonObject
from ..agent.messages import AssistantMessage, Image, ToolCall, Usage, new_call_id
from ..agent.model import Request
from ..agent.tool import Tool
from .arguments import assemble
from .quirks import Quirk

CUT_OFF = "The call was cut off by the output limit and did not run. Do the work in smaller steps."
CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
LOOPING = "The call's arguments only repeated themselves, so it was cut off and did not run. Be brief."


@dataclass(frozen=True)
class Options:
    model: str
    stream: bool
    quirks: frozenset[Quirk]
    max_output_tokens: int | None = None
    window: int | None = None
    # Constrains the reply's text.
    schema: JsonObject | None = None
    # Temperature 0, and no reasoning.
    direct: bool = False
    # The most that the model can write, where the server has told.
    model_max_output: int | None = None
    effort: str | None = None
    # The values of `thinking.type` that Anthropic lists for the model. Empty where there is no listing.
    thinking_types: frozenset[str] = frozenset()
    provider: str = ""
    # The model is Claude behind a gateway, which caches only what is marked.
    mark_cache: bool = False

    @property
    def shows_reasoning(self) -> bool:
        """Whether to ask for the reasoning's text, where an API gives it only when asked."""
        return Quirk.NO_REASONING_SUMMARY not in self.quirks and self.effort != "none" and not self.direct


@dataclass
class RawCall:
    """A call as the server wrote it, gathered from its fragments."""

    id: str = ""
    name: str = ""
    fragments: list[str] = field(default_factory=list)
    # Opaque data that must come back on this call.
    extra: Json = None

    def add(self, arguments: Json) -> None:
        if arguments not in (None, ""):
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            self.fragments.append(text)

    @property
    def arguments(self) -> str:
        return "".join(self.fragments).strip()

    @property
    def whole(self) -> bool:
        try:
            assemble(self.fragments)
        except ValueError:
            return False
        return bool(self.arguments)


@dataclass
class Draft:
    """The calls, usage and ending of a reply, which a reader fills in while it yields the text."""

    calls: list[RawCall] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    replay: JsonObject = field(default_factory=dict)
    truncated: bool = False
    looped: bool = False
    complete: bool = False

    def keep_signed(self, block: JsonObject, calls_before: int) -> None:
        """Keep a block of signed reasoning, with its place among the calls."""
        self.replay.setdefault("signed", []).append({"calls_before": calls_before, "block": block})


Prose: TypeAlias = Iterator[Text | Reasoning]


def serialise(value: Json) -> str:
    """JSON without the half surrogate pairs that a model can write, which would fail every later request."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace").decode()


def bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


@dataclass(frozen=True)
class Wire:
    path: str
    write: Callable[[Request, Options], JsonObject]
    read: Callable[[Iterable[JsonObject], Draft], Prose]
    headers: Callable[[str], dict[str, str]] = bearer


def prose(text: Json = None, reasoning: Json = None) -> Prose:
    if reasoning and isinstance(reasoning, str):
        yield Reasoning(reasoning)
    if text and isinstance(text, str):
        yield Text(text)


def count_usage(counts: Json, input_key: str, output_key: str) -> Usage:
    """The details are named as OpenAI names them, and DeepSeek its cache."""
    cached = (counts.get(f"{input_key}_details") or {}).get("cached_tokens") or counts.get(
        "prompt_cache_hit_tokens"
    )
    reasoning = (counts.get(f"{output_key}_details") or {}).get("reasoning_tokens")
    read, written, total = (int(counts.get(key) or 0) for key in (input_key, output_key, "total_tokens"))
    # Gemini counts its reasoning in the total alone.
    uncounted = max(total - read - written, 0) if read else 0
    return Usage(read, written + uncounted, int(cached or 0), int(reasoning or uncounted))


def declined(reason: str) -> ModelError:
    return ModelError(
        f"The provider ended the reply early ({reason}), so nothing in it was run. "
        "Reword the request, or try another model."
    )


def replayed(message: AssistantMessage) -> JsonObject:
    return message.replay.data if message.replay else {}


def interleave(
    message: AssistantMessage, text: list[JsonObject], calls: list[JsonObject]
) -> list[JsonObject]:
    """The text and the calls, with each block of signed reasoning back where it stood."""
    placed = [(entry["calls_before"], entry["block"]) for entry in replayed(message).get("signed", ())]
    placed += [(0, block) for block in text] + list(enumerate(calls))
    return [block for _, block in sorted(placed, key=lambda pair: pair[0])]


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{image.base64}"


def declare(tool: Tool, quirks: frozenset[Quirk], schema_key: str = "parameters") -> JsonObject:
    schema = {"properties": {}, **portable({**tool.parameters, "type": "object"})}
    if Quirk.NO_FREE_OBJECTS in quirks:
        schema["properties"] = {name: _objects_as_text(field) for name, field in schema["properties"].items()}
    return {"name": tool.name, "description": tool.description, schema_key: schema}


def _objects_as_text(field: JsonObject) -> JsonObject:
    """For a server that refuses an object whose fields are not declared."""
    if "items" in field:
        return {**field, "items": _objects_as_text(field["items"])}
    if "properties" in field:
        return {
            **field,
            "properties": {name: _objects_as_text(inner) for name, inner in field["properties"].items()},
        }
    if field.get("type") != "object":
        return field
    return {
        "type": "string",
        "description": f"{field.get('description', '')} A JSON object, in a string.".strip(),
    }


def portable(schema: JsonObject) -> JsonObject:
    """Only the keywords that every server accepts: one unknown keyword can fail the whole request."""
    options = [option for option in schema.get("anyOf", ()) if option.get("type") != "null"]
    schema = {**options[0], **schema} if options else schema
    kept = {key: schema[key] for key in ("type", "description", "required") if schema.get(key)}
    if isinstance(kept.get("type"), list):
        kept["type"] = next((kind for kind in kept["type"] if kind != "null"), "string")
    choices = schema.get("enum") or ([schema["const"]] if "const" in schema else [])
    if choices and all(isinstance(choice, str) for choice in choices):
        kept["enum"] = choices
    # llama.cpp takes an empty list of fields to mean that there may be none.
    if schema.get("properties"):
        kept["properties"] = {name: portable(inner) for name, inner in schema["properties"].items()}
    if kept.get("type") == "array":
        kept["items"] = portable(schema.get("items") or {"type": "string"})
    return kept


def finish_calls(draft: Draft, taken: set[str]) -> Iterator[ToolCall]:
    """Give each call an id that is not `taken`, a clean name, and arguments or the reason it has none."""
    for raw, name, arguments, problem in _without_resends(draft):
        call_id = raw.id if raw.id and raw.id not in taken else new_call_id()
        taken.add(call_id)
        if raw.extra:
            draft.replay.setdefault("calls", {})[call_id], raw.extra = raw.extra, None
        yield ToolCall(name, arguments, call_id, problem=problem)


class _ReadCall(NamedTuple):
    raw: RawCall
    name: str
    arguments: JsonObject
    problem: str | None = None


def _without_resends(draft: Draft) -> list[_ReadCall]:
    """Under one id and name, an equal call is a resend, and an empty one only announces the call."""
    calls = [call for raw in draft.calls for call in _read_calls(raw, draft)]
    filled = {(call.raw.id, call.name) for call in calls if call.arguments}
    kept: dict[object, _ReadCall] = {}
    for index, call in enumerate(calls):
        if not call.raw.id or call.problem:
            kept[index] = call
        elif call.arguments or (call.raw.id, call.name) not in filled:
            kept.setdefault((call.raw.id, call.name, json.dumps(call.arguments, sort_keys=True)), call)
    return list(kept.values())


def _read_calls(raw: RawCall, draft: Draft) -> list[_ReadCall]:
    # gpt-oss leaks the tokens of its own format into the name.
    name = re.sub(r"(?s)^functions\.|<\|.*", "", raw.name).strip()
    if (draft.truncated or draft.looped) and raw is draft.calls[-1] and not raw.whole:
        return [_ReadCall(raw, name, {}, LOOPING if draft.looped else CUT_OFF)]
    try:
        return [_ReadCall(raw, name, arguments) for arguments in assemble(raw.fragments)]
    except ValueError as error:
        problem = f"The arguments are not valid JSON ({error}). Send the call again with one JSON object."
        return [_ReadCall(raw, name, {}, problem)]
