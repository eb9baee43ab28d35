"""How long to wait before a request is sent again, and what the user is told of the wait."""

import random

from .errors import HTTPStatusError, TruncatedResponse, overflow

RETRIES = 3
# Limits are counted by the minute, so these tries reach past one.
RATE_LIMIT_RETRIES = 5
LONGEST_PAUSE_SECONDS = 90
_LOADING_POLL_SECONDS = 2
_LOADING_NOTICE_SECONDS = 30


class Retries:
    """The waits of one request. A model that is loading is waited for up to `patience` seconds."""

    def __init__(self, first_pause: float, patience: float) -> None:
        self.waited_for_loading = 0.0
        self._first_pause = first_pause
        self._patience = patience
        self._failures = 0
        self._polls = 0

    def after(self, fault: HTTPStatusError | TruncatedResponse) -> tuple[float, str | None] | None:
        """The seconds to wait and a notice, or None when there is to be no other try."""
        if isinstance(fault, TruncatedResponse):
            return self._counted(self._backoff(), "hung up", RETRIES)
        if fault.loading:
            return self.while_loading()
        if overflow(fault) or not fault.retryable or (fault.retry_after or 0) > LONGEST_PAUSE_SECONDS:
            return None
        limited = fault.status == 429
        pause = self._backoff() * (4 if limited else 1) if fault.retry_after is None else fault.retry_after
        return self._counted(
            pause, f"answered HTTP {fault.status}", RATE_LIMIT_RETRIES if limited else RETRIES
        )

    def while_loading(self) -> tuple[float, str | None] | None:
        before = self.waited_for_loading
        if before >= self._patience:
            return None
        pause = min(self._first_pause * 2.0 ** min(self._polls, 20), _LOADING_POLL_SECONDS)
        self._polls += 1
        self.waited_for_loading += pause
        if not before:
            return pause, f"The server is loading its model. Waiting up to {self._patience:g} s for that."
        if before // _LOADING_NOTICE_SECONDS < self.waited_for_loading // _LOADING_NOTICE_SECONDS:
            return pause, f"The model is still loading, after {self.waited_for_loading:.0f} s."
        return pause, None

    def _backoff(self) -> float:
        return self._first_pause * 2.0**self._failures * random.uniform(0.75, 1)

    def _counted(self, pause: float, cause: str, most: int) -> tuple[float, str] | None:
        if self._failures >= most:
            return None
        self._failures += 1
        return pause, f"The model server {cause}. Trying again in {pause:.1f} s ({self._failures} of {most})."
