"""Reasoning in tags at the start of a reply, for a reader that expects the reply to start with JSON."""

from collections.abc import Iterable, Iterator

from ..events import Reasoning, Text
from ..partial_text import PartialText
from . import tokens


def split_leading_reasoning(pieces: Iterable[Text | Reasoning]) -> Iterator[Text | Reasoning]:
    stream = iter(pieces)
    awaited, inside, held = tokens.THOUGHT_TAGS, False, ""
    for piece in stream:
        if isinstance(piece, Reasoning):
            yield piece
            continue
        held = held + piece.text if inside else (held + piece.text).lstrip()
        undecided = awaited.undecided(PartialText(held, complete=False), 0)
        if not inside:
            if undecided == 0:
                continue
            tag = awaited.search(held, 0, len(held))
            if not (
                tag and tag.start() == 0 and (closings := tokens.THOUGHT_CLOSINGS.get(tokens.fold(tag[0])))
            ):
                break
            awaited, inside, held = tokens.token_set(*closings), True, held[tag.end() :]
            undecided = awaited.undecided(PartialText(held, complete=False), 0)
        closing = awaited.search(held, 0, len(held))
        if thought := held[: closing.start() if closing else undecided]:
            yield Reasoning(thought)
        held = held[closing.end() if closing else undecided :]
        if closing:
            inside = False
            break
    if held:
        yield Reasoning(held) if inside else Text(held)
    yield from stream
