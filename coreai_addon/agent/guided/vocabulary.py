"""The verbs that one role may use, and the few of them that a request is shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from ..messages import ToolCall
from ..roles import MEMORY, Role
from ..tool import Tool
from .verb import TEXT, WORLD, Calls, Example, Step, Topic, Verb, given
from .verbs import TOPICS

ANSWER = Verb(
    "answer", "Answer a question or chat, and change nothing", {"text": TEXT}, ("text",), lambda _: (), None
)
# For a role whose words come from a request of their own.
NOTHING = Verb("nothing", "No tool is needed", {}, (), lambda _: (), None)
_REMEMBER = Verb(
    "remember",
    "Keep a lasting fact or preference in memory",
    {"text": TEXT},
    ("text",),
    lambda step: [ToolCall(MEMORY, {"action": "append", "content": step["text"]})],
    MEMORY,
)
_FORGET = Verb(
    "forget", "Empty the memory", {}, (), lambda _: [ToolCall(MEMORY, {"action": "clear"})], MEMORY
)
_CHECK = Verb(
    "check",
    "Look for faults in the scene, and only report them",
    {},
    (),
    lambda _: [ToolCall("scene_tool", {"action": "check"})],
    "scene_tool",
    reports=True,
)
_EXAMPLES = (
    Example("What is on the stove?", ({"do": "answer", "text": "The kettle and the pan are on the stove."},)),
    Example("Hello", ({"do": "nothing"},)),
    Example("I always work in inches", ({"do": "remember", "text": "The user works in inches."},)),
)
_SUMMARY_CHARS = 120
_FURTHER_VERBS = 3


@dataclass(frozen=True)
class Menu:
    """One topic in full, which servers can cache, and a few verbs from others."""

    verbs: tuple[Verb, ...]
    examples: tuple[Example, ...]
    further: tuple[tuple[Verb, Example | None], ...]
    shows_sizes: bool

    @property
    def by_name(self) -> dict[str, Verb]:
        return {verb.name: verb for verb in (*self.verbs, *(verb for verb, _ in self.further))}


class Vocabulary:
    def __init__(self, role: Role, tools: Sequence[Tool]) -> None:
        present = {None, *(tool.name for tool in tools)}
        self.edits = WORLD in present
        own = [*role.actions, *(tool for tool in tools if tool.name in ("game_config", "get_inventory"))]
        verbs = [ANSWER if self.edits else NOTHING, _REMEMBER, _FORGET, _CHECK, *map(_for_tool, own)]
        talking = Topic(True, [verb for verb in verbs if verb.tool in present], list(_EXAMPLES))
        self._topics = [*(TOPICS if self.edits else ()), talking]
        # A program's own tool wins over a verb of the same name.
        self.verbs = {verb.name: verb for topic in self._topics for verb in topic.verbs}

    def menu(self, chosen: Iterable[str] = ()) -> Menu:
        """With nothing chosen, the verbs that leave the scene alone."""
        first, *rest = [self.verbs[name] for name in dict.fromkeys(chosen)] or self._topics[-1].verbs
        topic = self._topic(first)
        verbs = tuple(verb for verb in topic.verbs if self.verbs[verb.name] is verb)
        further = [verb for verb in rest if verb not in verbs][:_FURTHER_VERBS]
        names = {verb.name for verb in verbs}
        return Menu(
            verbs,
            tuple(
                example for example in topic.examples if all(step["do"] in names for step in example.steps)
            ),
            tuple((verb, self._example(verb)) for verb in further),
            topic.shows_sizes,
        )

    def _topic(self, verb: Verb) -> Topic:
        return next(topic for topic in self._topics if verb in topic.verbs)

    def _example(self, verb: Verb) -> Example | None:
        examples = self._topic(verb).examples
        return next((one for one in examples if {step["do"] for step in one.steps} == {verb.name}), None)


def _for_tool(tool: Tool) -> Verb:
    fields, required = tool.parameters.get("properties", {}), tuple(tool.parameters.get("required", ()))
    summary = " ".join(tool.description.split())
    return Verb(
        tool.name,
        summary[:_SUMMARY_CHARS].removesuffix("."),
        fields,
        required,
        partial(_call, tool.name),
        tool.name,
        summary[_SUMMARY_CHARS:],
        reports=True,
    )


def _call(name: str, step: Step) -> Calls:
    return [ToolCall(name, given(step))]
