"""The two requests of guided mode. Each starts with text that does not depend on the scene or the request."""

from collections.abc import Iterable, Iterator, Sequence

from ..jsondata import JsonObject, dumps
from ..messages import AssistantMessage, Image, Message, UserMessage
from ..model import Form, Request
from . import schemas
from .names import Names
from .schemas import NOTHING, spaced
from .verb import Example, Verb
from .vocabulary import Menu, Vocabulary

_CHOICE_TOKENS = 120
_PLAN_TOKENS = 700
_CHOOSE = 'Name the goal of the request, and pick the action for it. "also" is for a second, separate wish.'
_CHOICES = {
    "Add an orange cone, 2 m tall, next to the van": ("create one cone", "create_shape", NOTHING),
    "Put a cone named Tip at x 3, y 7": ("create at coordinates", "create_at", NOTHING),
    "Set the kettle 20 cm right of the stove": ("put kettle beside stove", "place", NOTHING),
    "Build a stool": ("create a seat", "create_furniture", NOTHING),
    "A 9 m pub, full of tables": ("create pub", "create_room", NOTHING),
    "Is the mast taller than the van?": ("question", "answer", NOTHING),
    "Make the van green and twice as big": ("colour and enlarge van", "paint", "scale"),
    "Six of this tent, around the campfire": ("copy tent around campfire", "copy_around", NOTHING),
    "Show all of the ship, but don't move anything": ("fit ship in picture", "zoom", NOTHING),
    "Let the tyre tumble down the hill": ("tyre falls by physics", "fall_or_roll", NOTHING),
}
_PLAN = "Turn the request into steps, as JSON. Use as few as you can. Lengths are in metres."


def choose(vocabulary: Vocabulary, context: str, request: str, *, things: int) -> Request:
    verbs = [verb for verb in vocabulary.verbs.values() if verb.listed]
    system = "\n".join([_CHOOSE, *(f"{spaced(verb.name)}: {verb.summary}" for verb in verbs)])
    first = [verb for verb in verbs if verb.things_needed <= things]
    examples = [
        (asked, {"goal": goal, "do": spaced(do), "also": spaced(also)})
        for asked, (goal, do, also) in _CHOICES.items()
    ]
    messages = (*_shown(examples), UserMessage(_asked(context, request)))
    return Request(system, messages, form=Form(schemas.choice(first, verbs), _CHOICE_TOKENS))


def plan(
    menu: Menu, names: Names, preamble: str, context: str, request: str, images: tuple[Image, ...]
) -> Request:
    system = "\n".join([preamble, _PLAN, *map(_card, menu.verbs)]).strip()
    further = [_card(verb) + (f"\n{_in_line(example)}" if example else "") for verb, example in menu.further]
    context = "\n".join([*["Only if the request needs them:"] * bool(further), *further, context]).strip()
    examples = _shown((example.request, {"steps": example.steps}) for example in menu.examples)
    schema = schemas.plan([verb for verb in menu.by_name.values() if names.has(verb.needs)], names)
    return Request(
        system, (*examples, UserMessage(_asked(context, request), images)), form=Form(schema, _PLAN_TOKENS)
    )


def mending(request: str, done: Sequence[str], failed: Sequence[str]) -> str:
    """In place of the request, for a second plan."""
    lines = [request, *(f"Done already: {step}" for step in done), *(f"Failed: {step}" for step in failed)]
    return "\n".join([*lines, "Give only new steps, in place of what failed."])


def correcting(request: str, findings: Sequence[str]) -> str:
    return "\n".join([request, *(f"Fault: {finding.removeprefix('- ')}" for finding in findings)])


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
