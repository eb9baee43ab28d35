"""How a refused request is changed for another try. Each change is as narrow as the refusal allows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..agent.messages import AssistantMessage
from ..agent.model import Request
from .errors import HTTPStatusError, overflow
from .history import fingerprint, pictures
from .quirks import Quirk, says_something_of_the_request, suspects

_BAD_PICTURE = re.compile(
    r"(image|picture).{0,80}(exceed|too.(large|big|small|many)|dimension|corrupt|media.type)"
    r"|(invalid|unsupported|process|decode|load|at most \d+|many).image\b(?!_url| input)"
    r"|invalid_image|image_parse"
)
_BAD_REASONING = re.compile(r"reasoning|extra_content|thinking|signature|encrypted.content")
_OUTPUT_LIMIT = re.compile(
    r"max_(?:\w+_)?tokens.{0,80}?(?:\d > |at most |or equal to `?|range of max_tokens is \[1, )(\d{3,})"
)


@dataclass(frozen=True)
class Adjustments:
    """What is done differently for one server. Used both for all that is known and for a single change."""

    quirks: frozenset[Quirk] = frozenset()
    # Fingerprints of single pictures and signed reasoning that the server refused.
    refused: frozenset[int] = frozenset()
    output_limit: int | None = None

    def changed_by(self, change: "Adjustments") -> "Adjustments":
        limit = change.output_limit or self.output_limit
        # The two names of the output limit are the one choice that can be wrong either way.
        swapped = self.quirks & change.quirks & {Quirk.MAX_COMPLETION_TOKENS}
        return Adjustments((self.quirks | change.quirks) - swapped, self.refused | change.refused, limit)


def remedies(
    error: HTTPStatusError, request: Request, accepted_pictures: set[int]
) -> Iterator[tuple[Adjustments, str | None]]:
    """The changes that may get `request` accepted, likeliest first, each with what to tell the user."""
    if _BAD_PICTURE.search(error.detail) and error.status != 429:
        yield from _without_one_picture(error, request, accepted_pictures)
        return
    if not says_something_of_the_request(error):
        return
    if limit := _OUTPUT_LIMIT.search(error.detail):
        yield Adjustments(output_limit=int(limit[1])), None
    if overflow(error):
        return
    for quirk in suspects(error):
        if not (quirk is Quirk.NO_VISION and accepted_pictures):
            yield Adjustments(quirks=frozenset({quirk})), None
    if "image" in error.detail:
        yield from _without_one_picture(error, request, accepted_pictures)
    if _BAD_REASONING.search(error.detail):
        replays = [
            item.replay for item in request.messages if isinstance(item, AssistantMessage) and item.replay
        ]
        notice = "The server refused the model's reasoning so far, so it carries on without that."
        yield Adjustments(refused=frozenset(map(fingerprint, replays))), notice


def _without_one_picture(
    error: HTTPStatusError, request: Request, accepted: set[int]
) -> Iterator[tuple[Adjustments, str]]:
    """A picture that the server has not yet taken is the likeliest cause, and of those the largest."""
    notice = f"The server refused a picture, so the model does not see that one: {error.reason}."
    for picture in sorted(
        pictures(request), key=lambda image: (fingerprint(image) in accepted, -len(image.base64))
    ):
        yield Adjustments(refused=frozenset({fingerprint(picture)})), notice
