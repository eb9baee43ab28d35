"""Hangs up on a reply whose calls have fallen into a loop.

Calls leave the client only when the reply ends, so the turn cannot watch them as it watches text.
"""

from collections.abc import Iterable, Iterator

from ..agent.events import Reasoning, Text
from ..agent.jsondata import JsonObject
from ..agent.loops import CALLS_WATCHED, TextLoop, loop_start
from .wire import Draft, Prose


def until_calls_loop(events: Iterable[JsonObject], draft: Draft) -> Iterator[JsonObject]:
    """Pass events on to the reader that fills `draft`, until the calls, or the arguments of one, loop."""
    finished: list[tuple[str, str]] = []
    arguments, fed = TextLoop(all_code=True), 0
    for event in events:
        yield event
        if not draft.calls:
            continue
        if len(draft.calls) > len(finished) + 1:
            finished += [(call.name, call.arguments) for call in draft.calls[len(finished) : -1]]
            arguments, fed = TextLoop(all_code=True), 0
            if loop_start(finished[-CALLS_WATCHED:]) is not None:
                # The newest has only begun.
                draft.calls.pop()
                draft.looped = True
        fragments = draft.calls[-1].fragments
        # A gateway that sends all of the arguments so far in each fragment is not looping.
        resends = (
            len(fragments) > 1
            and fragments[-1].startswith(("{", '"{'))
            and fragments[-1].startswith(fragments[-2])
        )
        new = "".join(fragments[fed:])[len(fragments[-2]) if resends else 0 :]
        fed = len(fragments)
        if draft.looped or arguments.feed(new):
            draft.looped = draft.complete = True
            return


def until_json_loops(pieces: Iterable[Text | Reasoning], draft: Draft) -> Prose:
    """The same for a call that is written as text, to a schema. Its usual loop is endless white space."""
    text = TextLoop(all_code=True)
    for piece in pieces:
        yield piece
        if isinstance(piece, Text) and text.feed(piece.text):
            draft.looped = draft.complete = True
            return
