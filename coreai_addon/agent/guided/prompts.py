"""The two requests of guided mode. Each starts with text that does not depend on the scene or the request."""

from collections.abc import Iterable, Iterator, Sequence

from ..jsondata import JsonObject, dumps
from ..messages import AssistantMessage, Image, Message, UserMessage
from ..model import Form, Request
from . import schemas
from .names import Names
from .verb import Example, Verb
from .vocabulary import Menu, Vocabulary

_CHOICE_TOKENS = 60
_PLAN_TOKENS = 700
_CHOOSE = 'Pick the one action that does what is requested. "also" is for a second, separate wish.'
_CHOICES = {
    "Add an orange cone called Marker, 2 m tall, next to the van": ["add"],
    "Set the kettle on the stove, and leave the pan alone": ["place"],
    "How tall is the mast?": ["answer"],
    "Make the van green and twice as big": ["paint", "scale"],
    "Six of this tent, around the campfire": ["copy_around"],
    "Model a mushroom out of two shapes": ["add"],
}
_PLAN = "Turn the request into steps, as JSON. Use as few steps as you can, and do only what is asked."
_UNITS = "Lengths are in metres."


def choose(vocabulary: Vocabulary, context: str, request: str, *, scene_is_empty: bool) -> Request:
    verbs = list(vocabulary.verbs.values())
    system = "\n".join([_CHOOSE, *(f"{verb.name}: {verb.summary}" for verb in verbs)])
    first = [verb for verb in verbs if not (scene_is_empty and verb.needs_things)]
    examples = ((asked, {"do": first, "also": rest}) for asked, (first, *rest) in _CHOICES.items())
    messages = (*_shown(examples), UserMessage(_asked(context, request)))
    return Request(system, messages, form=Form(schemas.choice(first, verbs), _CHOICE_TOKENS))


def plan(
    menu: Menu, names: Names, preamble: str, context: str, request: str, images: tuple[Image, ...]
) -> Request:
    rules = f"{_PLAN} {_UNITS}" if any(verb.makes or verb.needs_things for verb in menu.verbs) else _PLAN
    system = "\n".join([preamble, rules, *map(_card, menu.verbs)]).strip()
    further = [_card(verb) + (f"\n{_in_line(example)}" if example else "") for verb, example in menu.further]
    context = "\n".join([*["More steps that you may use:"] * bool(further), *further, context]).strip()
    examples = _shown((example.request, {"steps": example.steps}) for example in menu.examples)
    schema = schemas.plan(list(menu.by_name.values()), names)
    return Request(
        system, (*examples, UserMessage(_asked(context, request), images)), form=Form(schema, _PLAN_TOKENS)
    )


def mending(request: str, done: Sequence[str], failed: Sequence[str]) -> str:
    """In place of the request, for a second plan."""
    lines = [request, *(f"Done already: {step}" for step in done), *(f"Failed: {step}" for step in failed)]
    return "\n".join([*lines, "Give only new steps, in place of what failed."])


def _card(verb: Verb) -> str:
    fields = ", ".join(name if name in verb.required else f"{name}?" for name in verb.fields)
    return f"{verb.name}({fields}): {verb.summary}. {verb.note}".strip()


def _in_line(example: Example) -> str:
    return f"{dumps(example.request)} is {', '.join(map(dumps, example.steps))}"


def _shown(examples: Iterable[tuple[str, JsonObject]]) -> Iterator[Message]:
    for request, reply in examples:
        yield UserMessage(_asked("", request))
        yield AssistantMessage(dumps(reply))


def _asked(context: str, request: str) -> str:
    return f"{context}\nRequest: {request}".strip()
