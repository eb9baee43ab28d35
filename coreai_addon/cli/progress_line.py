"""Shows on standard error how a long call, such as a render, is getting on."""

import sys
import time

from .output import harmless

_LOG_SECONDS = 10
# A line that wraps cannot be rubbed out.
_WIDEST = 52


class ProgressLine:
    """On a terminal, one line that is rewritten. In a log, a line now and then."""

    def __init__(self) -> None:
        self._shown = 0
        self._logged: float | None = None

    def __call__(self, line: str) -> None:
        line = " ".join(harmless(line).split())
        if sys.stderr.isatty():
            text = line[:_WIDEST].ljust(self._shown)
            self._shown = len(line[:_WIDEST])
            # The cursor goes back, so that the call's outcome follows its title.
            print(text + "\b" * len(text), end="", file=sys.stderr, flush=True)
        elif not line or self._logged is None:
            self._logged = time.monotonic() if line else None
        elif time.monotonic() - self._logged >= _LOG_SECONDS:
            self._logged = time.monotonic()
            print(line, file=sys.stderr, flush=True)
