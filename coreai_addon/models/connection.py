"""HTTP to one model server, with limits on time and size. Keys stay out of errors and redirects."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from contextvars import Context
from email.utils import mktime_tz, parsedate_tz

import httpx

from ..agent.cancel import Cancel
from ..agent.errors import ModelError
from ..agent.jsondata import JsonObject
from ..agent.settings import Settings
from .address import is_loopback, shown
from .decoding import DONE, WHOLE, decode
from .errors import HTTPStatusError, InvalidResponse, ServerUnreachable, TruncatedResponse
from .sockets import WATCH, Watch
from .transport import Transport
from .wire import serialise

CONNECT_SECONDS = 10
LOOKUP_SECONDS = 10
LOOKUP_MB = 32
MAX_REDIRECTS = 3


class Connection:
    def __init__(self, root: httpx.URL, key: str, settings: Settings, permit: Callable[[str], None]) -> None:
        permit(shown(root))
        self.root = root
        self._key = key
        self._settings = settings
        self._permit = permit
        # Uncompressed, so that the size limit bounds memory and no proxy holds a stream back.
        headers = {"User-Agent": "coreai-blender", "Accept-Encoding": "identity"}
        self._http = httpx.Client(transport=Transport(root), headers=headers, trust_env=False)

    @property
    def address(self) -> str:
        return shown(self.root)

    def authorize(self, headers: Callable[[str], dict[str, str]]) -> None:
        self._http.headers.update(headers(self._key))

    def close(self) -> None:
        self._http.close()

    def look_up(self, path: str, cancel: Cancel, body: JsonObject | None = None) -> JsonObject:
        """A quick question about the server. A path that starts with `/` lies beside `/v1`."""
        watch = Watch(cancel, time.monotonic() + self._lookup_seconds)
        answers = list(self._exchange(path, body, watch, self._lookup_seconds, LOOKUP_MB))
        return answers[0] if answers else {}

    def post(self, path: str, body: JsonObject, cancel: Cancel) -> Generator[JsonObject, None, None]:
        return self._exchange(path, body, Watch(cancel), self._settings.timeout, self._settings.max_reply_mb)

    @property
    def _lookup_seconds(self) -> float:
        return min(LOOKUP_SECONDS, self._settings.timeout)

    def _exchange(
        self, path: str, body: JsonObject | None, watch: Watch, silence: float, limit_mb: float
    ) -> Generator[JsonObject, None, None]:
        self._permit(self.address)
        if self._http.is_closed:
            raise ModelError(f"The connection to {self.address} was closed during the turn. Try again.")
        watched = Context()
        watched.run(WATCH.set, watch)
        try:
            with closing(watched.run(self._send, self._request(path, body, silence))) as response:
                chunks = _limited(response, watched, limit_mb)
                if not response.is_success:
                    text = b"".join(chunks).decode(errors="replace")
                    raise HTTPStatusError(response.status_code, text, _retry_after(response))
                for event in decode(chunks):
                    yield event
                    if event is DONE:
                        _drain(chunks, watch)
                        return
                if "content-length" in response.headers or "transfer-encoding" in response.headers:
                    yield WHOLE
        except HTTPStatusError as error:
            error.args = (self._redact(str(error)),)
            raise
        except InvalidResponse as error:
            raise self.invalid_response(str(error)) from None
        except httpx.HTTPError as error:
            raise self._failure(error, silence) from None

    def invalid_response(self, what: str) -> InvalidResponse:
        return InvalidResponse(
            f"The server at {self.address} answered with {what}, not as a model server does. "
            "Check the base URL and the provider; a proxy or a sign-in page may be in the way."
        )

    def _request(self, path: str, body: JsonObject | None, silence: float) -> httpx.Request:
        root = self.root.path.rstrip("/")
        url = self.root.copy_with(
            path=root.removesuffix("/v1") + path if path[0] == "/" else f"{root}/{path}"
        )
        timeout = httpx.Timeout(silence, connect=min(silence, CONNECT_SECONDS))
        if body is None:
            return self._http.build_request("GET", url, timeout=timeout)
        headers = {"Content-Type": "application/json"}
        return self._http.build_request(
            "POST", url, content=serialise(body), headers=headers, timeout=timeout
        )

    def _send(self, request: httpx.Request) -> httpx.Response:
        for _ in range(MAX_REDIRECTS + 1):
            response = self._http.send(request, stream=True)
            if response.next_request is None:
                return response
            response.close()
            target = response.next_request.url
            if (target.scheme, target.netloc) != (self.root.scheme, self.root.netloc):
                raise ModelError(
                    f"The server at {self.address} redirects to {self._redact(shown(target))}. Neither the "
                    "key nor the conversation was sent there. If you trust it, use it as the base URL."
                )
            request.url = target
        raise ModelError(f"The server at {self.address} redirects in a circle. Check the base URL.")

    def _failure(self, error: httpx.HTTPError, silence: float) -> ModelError:
        reason = self._redact(str(error))
        if isinstance(error, httpx.ReadTimeout | httpx.WriteTimeout):
            return ModelError(
                f"The model server at {self.address} was silent for {silence:g} s, and the request timed "
                "out. Try again, or raise the `timeout` setting if the model is just slow."
            )
        if not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
            return TruncatedResponse()
        if "certificate" in reason.lower():
            step = "If a private authority signed its certificate, set SSL_CERT_FILE to that one's PEM file."
        elif reason.startswith("TLS"):
            step = "If it is a plain HTTP server, start the base URL with http://."
        elif is_loopback(self.address):
            step = "Start the server, or check the base URL and its port."
        else:
            step = "Check the base URL, the network and the proxy variables (HTTPS_PROXY, NO_PROXY)."
        return ServerUnreachable(f"Cannot reach the model server at {self.address} ({reason}). {step}")

    def _redact(self, text: str) -> str:
        for secret in (self._key, self.root.password, *self.root.params.values()):
            # Local servers get stand-ins such as "x", which would be found in every word.
            if len(secret) >= 6:
                text = text.replace(secret, "[key]")
        return text


def _limited(response: httpx.Response, watched: Context, limit_mb: float) -> Iterator[bytes]:
    chunks = response.iter_bytes()
    size = 0
    while chunk := watched.run(lambda: next(chunks, b"")):
        size += len(chunk)
        if size > limit_mb * 2**20:
            raise ModelError(
                f"The model's reply passed the limit of {limit_mb:g} MB and was dropped. The model may be "
                "repeating itself: try again or set `max_output_tokens`, or else raise `max_reply_mb`."
            )
        yield chunk


def _drain(chunks: Iterator[bytes], watch: Watch) -> None:
    """Read the body's end so that the connection can be used again, if that comes at once."""
    watch.deadline = time.monotonic() + 0.2
    with suppress(httpx.HTTPError):
        for _ in chunks:
            pass


def _retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    date = parsedate_tz(value)
    return max(0.0, mktime_tz(date) - time.time()) if date else None
