"""The `help` action, which explains the actions of several tools: by name, by group or by search."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from pydantic import Field

from ..agent import jsondata
from ..agent.errors import ToolError
from ..agent.jsondata import Json, JsonObject
from .actions import Action, ActionTool, lua_signature
from .arguments import Arguments
from .names import fold, quote_all, unknown
from .schema import schema, type_name

# Of one answer, in characters. It fits a result of the default size.
_ROOM = 6000
_MOST_FOUND = 8
_WORDS_SEARCHED = 12
_NAMED = 6
_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W\d_]+")


class Help(Arguments):
    topic: str | None = Field(
        default=None, description="An action, a group, or a few words to search for. Without it, a list."
    )


# Given a topic and the call's context, it says what there is on that topic beside the actions.
LookUp = Callable[[str, Any], JsonObject]


def add_help(tools: Sequence[ActionTool[Any]], look_up: LookUp = lambda topic, context: {}) -> None:
    """Give each tool a `help` action that knows them all."""
    for tool in tools:
        tool.siblings = [other for other in tools if other is not tool]
        _declare(tool, look_up)


def _declare(tool: ActionTool[Any], look_up: LookUp) -> None:
    @tool.action(
        "help",
        group="query",
        reads=True,
        common=True,
        hint="topic: action|group|words",
        lua={"help": ("topic",)},
        sample={},
    )
    def explain(arguments: Help, context: object) -> Json:
        """Explain an action and all its fields, list a group's actions, or search them by a few words."""
        if not arguments.topic:
            return _overview(tool)
        topic = arguments.topic.strip()
        return _answer(tool, topic, lambda: look_up(topic, context))


def _overview(tool: ActionTool[Any]) -> JsonObject:
    """The tool's actions in a line each. Where they are too many for that, the groups."""
    lines: JsonObject = {name: action.summary for name, action in tool.actions.items()}
    if len(jsondata.dumps(lines)) <= _ROOM:
        return lines
    used = {action.group for action in _everything(tool)}
    return {
        "groups": {group: about for group, about in tool.groups.items() if group in used},
        "next": "Give a group, an action or a few words as the topic.",
    }


def _answer(tool: ActionTool[Any], topic: str, look_up: Callable[[], JsonObject]) -> JsonObject:
    actions = _everything(tool)
    action = next((action for action in actions if fold(action.name) == fold(topic)), None)
    group = next((group for group in tool.groups if fold(group) == fold(topic)), None)
    members = [action for action in actions if action.group == group]
    if action and members:
        return describe(action) | {"groupOfThisName": _listing(members, _ROOM // 2)}
    if action:
        return describe(action)
    if group and members:
        return {"group": group, "description": tool.groups[group]} | _listing(members, _ROOM)
    more = look_up()
    if found := search(actions, tool.groups, topic):
        return _listing(found, _ROOM) | more
    if more:
        return more
    names = [*tool.groups, *(action.name for action in actions)]
    raise ToolError(
        unknown("action or group", topic, names, f"The groups are {quote_all(tool.groups, most=30)}.")
    )


def _everything(tool: ActionTool[Any]) -> list[Action[Any]]:
    """The tool's own actions first, so that they win where two tools share a name."""
    theirs = (action for other in tool.siblings for action in other.ranked() if action.name != "help")
    return [*tool.ranked(), *theirs]


def _listing(actions: Sequence[Action[Any]], room: int) -> JsonObject:
    """A line for as many as fit, under their tools' names."""
    lines: dict[str, JsonObject] = {}
    for count, action in enumerate(actions):
        room -= len(action.tool) + len(action.brief) + len(action.summary)
        if room < 0:
            rest = quote_all([action.name for action in actions[count:]], most=20)
            return {"actions": lines, "more": f"{rest}. Search with a few words."}
        lines.setdefault(action.tool, {})[action.brief] = action.summary
    return {"actions": lines}


def describe(action: Action[Any]) -> JsonObject:
    fields = {
        name: f"{type_name(field)}. {field.get('description', '')}".strip()
        for name, field in schema(action.arguments)["properties"].items()
    }
    described: JsonObject = {
        "tool": action.tool,
        "group": action.group,
        "call": action.signature,
        "description": action.description,
        "fields": fields,
        "lua": [lua_signature(action, function) for function in action.lua],
    }
    return described if action.sample is None else described | {"example": action.example}


def search(actions: Sequence[Action[Any]], groups: Mapping[str, str], query: str) -> list[Action[Any]]:
    """The actions that fit best. A word counts for more the rarer it is, and the nearer to the name."""
    weights = [_weights(action, groups[action.group]) for action in actions]
    scores = [0.0] * len(actions)
    for word in list(dict.fromkeys(words(query[:400])))[:_WORDS_SEARCHED]:
        hits = [
            max((weight for other, weight in known.items() if are_akin(word, other)), default=0)
            for known in weights
        ]
        # A word that a quarter of the actions have, such as "the", tells only of one that it names.
        if sum(map(bool, hits)) > len(actions) / 4:
            hits = [hit * (hit == _NAMED) for hit in hits]
        if count := sum(map(bool, hits)):
            rarity = math.log(len(actions) / count)
            scores = [score + hit * rarity for score, hit in zip(scores, hits, strict=True)]
    best = sorted(range(len(actions)), key=lambda number: -scores[number])[:_MOST_FOUND]
    return [actions[number] for number in best if scores[number] > scores[best[0]] / 5]


def _weights(action: Action[Any], about_group: str) -> dict[str, int]:
    fields = schema(action.arguments)["properties"]
    choices = " ".join(choice for field in fields.values() for choice in field.get("enum", ()))
    details = " ".join(f"{name} {field.get('description', '')}" for name, field in fields.items())
    texts = (
        (f"{action.group} {about_group}", 1),
        (f"{action.description} {details}", 2),
        (f"{action.summary} {action.hint or ''} {choices}", 4),
        (action.name, _NAMED),
    )
    return {word: weight for text, weight in texts for word in words(text)}


def words(text: str, shortest: int = 3) -> Iterable[str]:
    return (word.casefold() for word in _WORD.findall(text) if len(word) >= shortest)


def are_akin(a: str, b: str) -> bool:
    """The same but for an ending, as `light` and `lighting`, or `rotate` and `rotation`."""
    shorter = min(len(a), len(b))
    stem = shorter - (shorter > 3)
    return a[:stem] == b[:stem] and (a[:shorter] == b[:shorter] or shorter > 4) and abs(len(a) - len(b)) <= 4
