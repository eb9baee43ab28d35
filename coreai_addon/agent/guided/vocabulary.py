"""The verbs that one role may use, and the few of them that a request is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ..messages import ToolCall
from ..roles import MEMORY, Role
from ..tool import Tool
from .verb import TEXT, WORLD, Calls, Example, Step, Verb, given
from .verbs import EXAMPLES, VERBS

ANSWER = Verb(
    "answer", "Answer a question, or chat", {"text": TEXT}, ("text",), lambda _: (), None, shows_sizes=True
)
# For a role whose words come from a request of their own.
NOTHING = Verb("nothing", "No tool is needed", {}, (), lambda _: (), None)
_REMEMBER = Verb(
    "remember",
    "Remember a fact or a preference",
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
    "Report faults in the scene",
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
KEEP = Verb("keep", "Leave it, because the request asks for this", {}, (), lambda _: (), None)
_CORRECTIONS = (
    Example(
        'Give the doll a hat\nFault: "Hat" floats 0.2 m from "Doll".', ({"do": "ground", "things": ["Hat"]},)
    ),
    Example('A drone over the van\nFault: "Drone" floats 3 m from "Van".', ({"do": "keep"},)),
    Example(
        'Add a bed and a piano\nFault: "Piano" runs 0.4 m into "Bed".',
        ({"do": "place", "things": ["Piano"], "where": "beside", "of": "Bed"},),
    ),
)
_SUMMARY_CHARS = 120
_FURTHER_VERBS = 2


@dataclass(frozen=True)
class Menu:
    """The verb that was picked first with its kin, which servers can cache, and a few further verbs."""

    verbs: tuple[Verb, ...]
    examples: tuple[Example, ...]
    further: tuple[tuple[Verb, Example | None], ...] = ()

    @property
    def by_name(self) -> dict[str, Verb]:
        return {verb.name: verb for verb in (*self.verbs, *(verb for verb, _ in self.further))}


class Vocabulary:
    def __init__(self, role: Role, tools: Sequence[Tool]) -> None:
        present = {None, *(tool.name for tool in tools)}
        self.edits = WORLD in present
        own = [*role.actions, *(tool for tool in tools if tool.name in ("game_config", "get_inventory"))]
        built_in = [*VERBS, ANSWER if self.edits else NOTHING, _REMEMBER, _FORGET, _CHECK]
        # A program's own tool wins over a verb of the same name.
        self.verbs = {verb.name: verb for verb in (*built_in, *map(_for_tool, own)) if verb.tool in present}
        usable = self.verbs.keys() - {tool.name for tool in own}
        self._examples = [example for example in (*EXAMPLES, *_EXAMPLES) if example.verbs <= usable]

    def menu(self, chosen: Sequence[str]) -> Menu:
        first = self.verbs[chosen[0]]
        names = [first.name, *(name for name in first.kin if name in self.verbs)]
        most = 0 if first.is_complete else _FURTHER_VERBS
        further = [name for name in dict.fromkeys(chosen) if name not in names][:most]
        # A small model leans to what it has read last.
        examples = sorted(self._showing(names), key=lambda example: first.name in example.verbs)
        return Menu(
            tuple(self.verbs[name] for name in names),
            tuple(examples),
            tuple((self.verbs[name], next(iter(self._showing([name])), None)) for name in further),
        )

    def menu_of(self, name: str) -> Menu:
        return Menu((self.verbs[name],), tuple(self._showing([name])))

    def whole_menu(self) -> Menu:
        """For a role that has too few verbs to be worth a choice."""
        return Menu(tuple(self.verbs.values()), tuple(self._examples))

    def correcting_menu(self) -> Menu:
        """For what the automatic check has found."""
        built_in = [verb for verb in VERBS if verb.name in ("ground", "place")]
        return Menu((*built_in, KEEP), _CORRECTIONS)

    def _showing(self, names: list[str]) -> list[Example]:
        return [example for example in self._examples if example.verbs <= set(names)]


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
