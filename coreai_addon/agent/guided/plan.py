"""Reads what the model wrote. Not every server holds it to the schema, so nothing is taken on trust."""

from collections.abc import Collection, Mapping

from .. import jsondata
from ..errors import ToolError
from ..jsondata import Json, JsonObject, dumps
from ..messages import ToolCall
from .names import Names
from .schemas import MOST_STEPS, spaced
from .verb import NEW_NAME, THING, THINGS, Step, Verb

_TYPES: dict[str, type | tuple[type, ...]] = {"string": str, "number": (int, float), "integer": int}


def decode(text: str) -> JsonObject:
    """The reply's JSON object, or an empty one. A model that is not held may wrap it in words or a fence."""
    try:
        value, _ = jsondata.load_at(text, text.index("{"))
    except ValueError:
        return {}
    return dict(value)


def chosen(reply: JsonObject, verbs: Collection[str]) -> list[str]:
    by_words = {spaced(name): name for name in verbs}
    picked = (spaced(str(reply.get(key))) for key in ("do", "also"))
    return [by_words[words] for words in picked if words in by_words]


def steps(reply: JsonObject, verbs: Mapping[str, Verb]) -> list[Step]:
    """A step that comes again counts once, unless it makes something. Raises ToolError."""
    listed = [reply] if "do" in reply else reply.get("steps")
    if not isinstance(listed, list) or not 0 < len(listed) <= MOST_STEPS:
        raise ToolError(f'The reply was no plan. Write {{"steps":[...]}}, with 1 to {MOST_STEPS} steps.')
    kept: list[Step] = []
    for step in listed:
        if not (isinstance(step, dict) and isinstance(step.get("do"), str) and step["do"] in verbs):
            raise ToolError(f'{dumps(step)[:200]} is no step. "do" is one of {", ".join(verbs)}.')
        if kept and _differ_in_things(kept[-1], step):
            # As one step, a load that is named too does not move twice.
            kept[-1] = step | {"things": kept[-1]["things"] + step["things"]}
        elif verbs[step["do"]].makes or step not in kept:
            kept.append(step)
    return kept


def _differ_in_things(one: Step, other: Step) -> bool:
    both = isinstance(one.get("things"), list) and isinstance(other.get("things"), list)
    return both and one["do"] == "move" and one | {"things": None} == other | {"things": None}


def calls(step: Step, verb: Verb, names: Names) -> list[ToolCall]:
    """Raises ToolError. Most values are left for the handlers to judge."""
    if unknown := sorted(step.keys() - {"do", *verb.fields}):
        raise ToolError(f"{verb.name} has no field {dumps(unknown[0])}. It has {', '.join(verb.fields)}.")
    if missing := [name for name in verb.required if step.get(name) is None]:
        raise ToolError(f"{verb.name} needs {', '.join(missing)}.")
    fields = {name: _value(name, step, verb, names) for name in verb.fields}
    # Last, so that a step's other fields cannot mean the thing that it makes.
    fields |= {name: names.make(fields[name]) for name, kind in verb.fields.items() if kind is NEW_NAME}
    return list(verb.calls(fields))


def _value(name: str, step: Step, verb: Verb, names: Names) -> Json:
    kind, value = verb.fields[name], step.get(name)
    if value is None or verb.reports:
        return value
    if kind is THINGS:
        return names.several(
            [str(item) for item in (value if isinstance(value, list) else [value])], verb.everything
        )
    wanted = kind.get("type", "string")
    if wanted == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, _TYPES.get(wanted, object)):
        raise ToolError(f"{name} must be of the type {wanted}, but is {dumps(value)[:80]}.")
    if kind is not THING:
        return value
    return names.base(str(value), str(step["name"])) if verb.makes else names.one(str(value))
