"""Finds things by a few words: in their names, their tags and what is said about them."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from .help import are_akin

T = TypeVar("T")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FILLERS = frozenset({"a", "an", "and", "for", "in", "of", "on", "the", "with"})
_WORDS_SEARCHED = 12


class Texts(NamedTuple):
    """What is known of one thing. A word counts for most in the name."""

    name: str
    tags: str = ""
    about: str = ""


class Found(NamedTuple, Generic[T]):
    """Both lists have the best first."""

    by_all_words: list[T]
    by_some_words: list[T]


def search(query: str, things: Sequence[T], texts: Callable[[T], Texts]) -> Found[T]:
    wanted = [word for word in dict.fromkeys(_words(query[:400])) if word not in _FILLERS][:_WORDS_SEARCHED]
    known = [_weights(texts(thing)) for thing in things] if wanted else []
    vocabulary = {word for weights in known for word in weights}
    scores, counts = [0.0] * len(known), [0] * len(known)
    for word in wanted:
        like = {other: likeness for other in vocabulary if (likeness := _likeness(word, other))}
        hits = {
            number: max(weights[other] * like[other] for other in shared)
            for number, weights in enumerate(known)
            if (shared := like.keys() & weights.keys())
        }
        for number, hit in hits.items():
            scores[number] += hit * math.log(1 + len(known) / len(hits))
            counts[number] += 1
    ranked = sorted(range(len(known)), key=lambda number: (-scores[number], len(texts(things[number]).name)))
    return Found(
        [things[number] for number in ranked if counts[number] == len(wanted)],
        [things[number] for number in ranked if 0 < counts[number] < len(wanted)],
    )


def _words(text: str) -> list[str]:
    return _WORD.findall(_CASE_CHANGE.sub(" ", unicodedata.normalize("NFC", text)).casefold())


def _weights(texts: Texts) -> dict[str, int]:
    weighted = ((texts.about, 1), (texts.tags, 3), (texts.name, 6))
    return {word: weight for text, weight in weighted for word in _words(text)}


def _likeness(word: str, other: str) -> float:
    short, long = sorted((word, other), key=len)
    if long in (short, f"{short}s", f"{short}es"):
        return 1
    return 0.5 if len(short) > 3 and are_akin(word, other) else 0
