"""The schemas that a server turns into grammars."""

from collections.abc import Sequence

from ..jsondata import JsonObject
from .names import Names
from .verb import TEXT, THING, THINGS, Verb, one_of

NOTHING = "nothing"
MOST_STEPS = 10
_MOST_THINGS = 12


def spaced(name: str) -> str:
    """A model chooses better among words than among identifiers."""
    return name.replace("_", " ")


def choice(first: Sequence[Verb], later: Sequence[Verb]) -> JsonObject:
    """Writing the goal makes the model restate the request in English before it chooses."""
    fields = {
        "goal": {"type": "string", "maxLength": 60},
        "do": one_of(*(spaced(verb.name) for verb in first)),
        "also": one_of(NOTHING, *(spaced(verb.name) for verb in later)),
    }
    return _record(fields, list(fields))


def plan(verbs: Sequence[Verb], names: Names) -> JsonObject:
    # A grammar cannot hold the names that the plan itself makes. The handlers check those.
    is_open = any(verb.makes for verb in verbs)

    def field(verb: Verb, name: str, kind: JsonObject) -> JsonObject:
        if kind is not THING and kind is not THINGS:
            return _closed(kind)
        words = names.absent() if name in ("thing", "things") else []
        # A word of the verb's own name says what is to be done, and not what to.
        absent = [word for word in words if word.casefold() not in verb.name.split("_")]
        choices = [*names.choices(several=kind is THINGS), *absent]
        one = TEXT if is_open or not choices else one_of(*choices)
        return one if kind is THING else _list(one, _MOST_THINGS)

    def form(verb: Verb) -> JsonObject:
        fields = {name: field(verb, name, kind) for name, kind in verb.fields.items()}
        return _record({"do": one_of(verb.name), **fields}, ["do", *verb.required])

    return _record({"steps": _list({"anyOf": [form(verb) for verb in verbs]}, MOST_STEPS)}, ["steps"])


def _record(fields: JsonObject, required: list[str]) -> JsonObject:
    return {"type": "object", "properties": fields, "required": required, "additionalProperties": False}


def _list(items: JsonObject, most: int) -> JsonObject:
    return {"type": "array", "items": items, "minItems": 1, "maxItems": most}


def _closed(kind: JsonObject) -> JsonObject:
    """An object that names no fields is a free one, and llama.cpp takes silence for "none"."""
    is_free = kind.get("type") == "object" and not kind.get("properties")
    return {**kind, "additionalProperties": True} if is_free else kind
