"""What can go wrong with a request, and how it is put to the user."""

import json
import re
from contextlib import suppress

from ..agent.errors import ContextOverflow, ModelError
from ..agent.jsondata import Json


class ServerUnreachable(ModelError):
    """No connection could be made."""


class ModelLoading(ModelError):
    """The server is up, and has not yet loaded its model."""

    def __init__(self, address: str) -> None:
        super().__init__(
            f"The server at {address} is still loading its model. Try again in a moment, or raise `timeout` "
            "to wait longer."
        )


class TruncatedResponse(ModelError):
    """The reply ended before it was whole."""

    def __init__(self) -> None:
        super().__init__(
            "The connection to the model server was cut before the reply was complete, so nothing in that "
            "reply was run. Try again; if it keeps happening, look at the server's log."
        )


class InvalidResponse(ModelError):
    """What came back is not what this API sends."""


class HTTPStatusError(ModelError):
    """An error from the server, also one inside a 200. `detail` is all of it in lower case, for matching."""

    def __init__(self, status: int, body: Json, retry_after: float | None = None) -> None:
        super().__init__(" ".join(_message(body).split()))
        self.status = status if status != 200 else _status_within(body)
        self.detail = (body if isinstance(body, str) else f"{self} {json.dumps(body)}")[:4000].lower()
        self.retry_after = _wait_within(self.detail) if retry_after is None else retry_after

    @property
    def reason(self) -> str:
        return str(self)[:400].rstrip(".") or "no reason given"

    @property
    def retryable(self) -> bool:
        """The same request may succeed a little later."""
        busy = self.status in (408, 409, 429) or (self.status >= 500 and self.status not in (501, 505))
        return busy and not (self.unpaid or self.daily_limit or self.account_step)

    @property
    def loading(self) -> bool:
        return self.status == 503 and bool(re.search(r"loading model|model is \w* ?loading", self.detail))

    @property
    def daily_limit(self) -> bool:
        """Gemini names a short wait for a day's quota too."""
        return self.status == 429 and bool(re.search(r'"quotaid\\?": \\?"\w*perday|-per-day', self.detail))

    @property
    def unpaid(self) -> bool:
        return self.status == 402 or bool(re.search(r"insufficient_quota|credit balance", self.detail))

    @property
    def account_step(self) -> str | None:
        """What to do where the provider refuses for a cause that is neither the key nor the address."""
        if self.status >= 500:
            return None
        return next((step for sign, step in _ACCOUNT_STEPS.items() if re.search(sign, self.detail)), None)

    @property
    def unknown_model(self) -> bool:
        pattern = r"model.{0,120}(not.found|not exist|not a valid)|(invalid|unknown|no such).model|^model: "
        is_unknown = self.status in (400, 404, 422) and re.search(pattern, self.detail)
        return bool(is_unknown and not self.account_step)

    @property
    def unreadable_call(self) -> str | None:
        """What to tell the model, if it wrote a call that the server itself could not parse or accept."""
        if not re.search(_UNREADABLE_CALL, self.detail):
            return None
        if re.search(r"validation|schema|not in request", self.detail):
            return f"The server refused your call, so it did not run: {self.reason}. Mend it."
        return (
            f"The server could not read your call, so it did not run: {self.reason}. Send it again as valid "
            "JSON, in smaller steps if it was long."
        )

    @property
    def wrong_key(self) -> bool:
        return self.status in (401, 403) or (self.status == 400 and "api key" in self.detail)


_ACCOUNT_STEPS = {
    r"must be verified to use|not have access to model|free.?tier\w*, limit: 0\b": (
        "This account may not use that model: ask the provider for it, or choose another."
    ),
    r"decommissioned|model.{0,80}(has been deprecated|no longer available)": "Choose a newer model.",
    r"unsupported_country|location is not supported|unsupported (countries|region)": (
        "The provider does not serve the place that you connect from. Choose another provider."
    ),
    r"specified (workspace )?api usage limits|billing.hard.limit|key limit exceeded": (
        "Raise the spending limit with the provider, or choose another provider."
    ),
    r"matching your data policy": "Change that policy with the provider, or choose another model.",
    r"(input|prompt) was flagged|content management policy": (
        "That is the provider's content filter: reword the request, or start a new chat."
    ),
}
_UNREADABLE_CALL = r"(failed to parse|error parsing) tool.call|tool_use_failed|malformed_function_call"
_OVERFLOW = re.compile(
    r"context.length.exceeded|maximum (context|prompt) length|(prompt|input) (is )?too long"
    r"|(exceed|greater than|longer than|overflow).{0,60}context|context.{0,40}(exceed|overflow)"
    r"|input token count.{0,40}exceeds|reduce the length of the messages|request.too.large"
)
_WINDOW = re.compile(
    r'(?:"n_ctx": |n_ctx: |(?:context|prompt) (?:length|size|window) (?:is |of |of only |\()|tokens > '
    r"|tokens allowed \()(\d{3,})|(\d{3,}) maximum context"
)


def overflow(error: HTTPStatusError) -> ContextOverflow | None:
    if too_large := _over_rate_limit(error):
        return too_large
    if error.status == 429 or not (error.status == 413 or _OVERFLOW.search(error.detail)):
        return None
    size = _WINDOW.search(error.detail)
    return ContextOverflow(
        f"The conversation does not fit the model's context window: {error.reason}. "
        "Start a new chat, or give the model a larger window.",
        int(size[1] or size[2]) if size else None,
    )


def _over_rate_limit(error: HTTPStatusError) -> ContextOverflow | None:
    """One request is larger than a minute's allowance, so no wait helps, and a shorter one does."""
    sizes = re.search(r"per min.{0,40}?limit:? (\d+), requested:? ~?(\d+)", error.detail)
    if sizes is None or int(sizes[2]) <= int(sizes[1]):
        return None
    limit = f"the account's limit of {int(sizes[1]):,} tokens a minute"
    return ContextOverflow(
        f"One request needs {int(sizes[2]):,} tokens, which is over {limit}. Raise that limit with the "
        "provider, lower `max_output_tokens`, or choose another model.",
        int(sizes[1]),
        limit,
    )


def explain(error: HTTPStatusError, address: str, key_variable: str | None = None) -> ModelError:
    if error.loading:
        return ModelLoading(address)
    if "anthropic-workspace-id" in error.detail:
        step = "Name the workspace in the `headers` setting: anthropic-workspace-id: wrkspc_..."
    elif error.account_step:
        step = error.account_step
    elif error.unpaid:
        step = "Add credit to the account, or choose another provider."
    elif error.wrong_key:
        step = f"Check the API key, in the preferences or in {key_variable or 'COREAI_API_KEY'}."
    elif error.daily_limit:
        step = "That is the quota for a day: try again tomorrow, or choose another model or plan."
    elif error.status == 429:
        wait = f"{error.retry_after:.0f} s" if error.retry_after else "a little"
        step = f"That is a rate limit: wait {wait} and try again."
    elif error.status in (404, 405):
        step = "Check the base URL, the provider and the model's name."
    elif error.status == 407:
        step = "Put the proxy's user name and password in its address, in HTTP_PROXY."
    elif error.status >= 500:
        step = "The fault is the server's: try again later, or look at its log."
    else:
        step = "Check the base URL and the model, or try another model."
    status = f" with HTTP {error.status}" if error.status != 200 else ""
    return ModelError(f"The model server at {address} refused the request{status}: {error.reason}. {step}")


def _message(body: Json) -> str:
    if isinstance(body, list):
        return "; ".join(map(_message, body))
    if isinstance(body, dict):
        metadata = body.get("metadata")
        # OpenRouter's own message is generic, and the upstream provider's is tucked away.
        if isinstance(metadata, dict) and metadata.get("raw"):
            return f"{body.get('message', '')}: {_message(metadata['raw'])}"
        inner = [body[key] for key in ("error", "message", "detail") if body.get(key)]
        return _message(max(inner, key=lambda part: isinstance(part, dict))) if inner else json.dumps(body)
    text = str(body).strip()
    if text.startswith("<"):
        title = re.search(r"(?i)<title>([^<]{1,200})", text)
        return f"a web page ({title[1].strip()})" if title else "a web page"
    with suppress(ValueError, RecursionError):
        if text.startswith(("{", "[")):
            return _message(json.loads(text))
    return text


def _wait_within(detail: str) -> float | None:
    """The wait that an error's own text asks for: `retryDelay: 34s`, or `try again in 1m2.5s`."""
    found = re.search(
        r'(?:retrydelay\\?": \\?"|(?:try again|retry) (?:in|after) )((?:\d[\d.]* ?(?:ms|[hms]))+)', detail
    )
    seconds = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
    parts = re.findall(r"(\d+(?:\.\d+)?) ?(ms|[hms])", found[1]) if found else []
    return sum(float(number) * seconds[unit] for number, unit in parts) if parts else None


def _status_within(body: Json) -> int:
    """The status that an error inside a successful response stands for."""
    error = body.get("error") if isinstance(body, dict) else None
    if not isinstance(error, dict):
        return 200
    code = str(error.get("code"))
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    kind = f"{code} {error.get('type')}"
    if re.search(r"rate_limit|too_many_requests", kind):
        return 429
    return 503 if re.search(r"overloaded|server_error|api_error", kind) else 200
