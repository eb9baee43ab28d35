"""Looking ahead in text that is still arriving.

Each method either gives the answer that the whole text would give, or raises NeedMore. So a reader that
is built on them gets the same result however the text is cut into chunks.
"""

import re
from dataclasses import dataclass

_SPACE = re.compile(r"\s*")


class NeedMore(Exception):
    """The answer depends on text that has not come yet."""


@dataclass(frozen=True)
class PartialText:
    text: str
    complete: bool

    def wait(self) -> None:
        if not self.complete:
            raise NeedMore

    def ends_at(self, position: int) -> bool:
        if position < len(self.text):
            return False
        self.wait()
        return True

    def has(self, literal: str, position: int) -> bool:
        found = self.text[position : position + len(literal)]
        if found != literal and literal.startswith(found):
            self.wait()
        return found == literal

    def skip(self, position: int, run: re.Pattern[str] = _SPACE) -> int:
        """The end of the run, which may be empty, of some class of characters."""
        match = run.match(self.text, position)
        end = match.end() if match else position
        self.ends_at(end)
        return end

    def skip_optional(self, literal: str, position: int) -> int:
        """Past white space and `literal` where they come next, else `position`."""
        start = self.skip(position)
        return start + len(literal) if self.has(literal, start) else position

    def match(self, start: re.Pattern[str], position: int, reach: int) -> re.Match[str] | None:
        """A match at `position`, of which only the next `reach` characters count."""
        if len(self.text) < position + reach:
            self.wait()
        return start.match(self.text, position, position + reach)

    def search(self, marker: re.Pattern[str], position: int) -> re.Match[str] | None:
        match = marker.search(self.text, position)
        if match is None:
            self.wait()
        return match
