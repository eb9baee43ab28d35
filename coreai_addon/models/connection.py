"""HTTP to one model server, with limits on time and size. Keys stay out of errors and redirects."""

import math
import os
import ssl
import threading
import time
from collections.abc import AsyncGenerator, Callable, Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from functools import partial

import httpx

from ..agent.cancel import Cancel
from ..agent.errors import ModelError
from ..agent.jsondata import JsonObject
from ..agent.settings import Settings
from .address import is_loopback, shown
from .decoding import DONE, WHOLE, decode
from .errors import HTTPStatusError, InvalidResponse, ModelLoading, ServerUnreachable, TruncatedResponse
from .exchange import Exchange, Fetch, Part, Session, Trace
from .transport import transport_factory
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
        self._extra_headers = {
            name: value.get_secret_value() for name, value in (settings.headers or {}).items()
        }
        self._new_transport = transport_factory(root)
        # Uncompressed, so that the size limit bounds memory and no proxy holds a stream back.
        self._headers = httpx.Headers({"User-Agent": "coreai-blender", "Accept-Encoding": "identity"})
        self._lock = threading.Lock()
        self._idle: list[Session] = []
        self._running: set[Exchange] = set()
        self._closed = False

    @property
    def address(self) -> str:
        return shown(self.root)

    def authorize(self, headers: Callable[[str], dict[str, str]]) -> None:
        self._headers.update(headers(self._key))
        self._headers.update(self._extra_headers)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            idle, running, self._idle = self._idle, list(self._running), []
        for exchange in running:
            exchange.abort()
        for session in idle:
            session.close()

    def look_up(
        self,
        path: str,
        cancel: Cancel,
        body: JsonObject | None = None,
        query: Mapping[str, str] | None = None,
    ) -> JsonObject:
        """A quick question about the server. A path that starts with `/` lies beside `/v1`."""
        seconds = min(LOOKUP_SECONDS, self._settings.timeout)
        url = self._url(path).copy_merge_params(query) if query else self._url(path)
        try:
            answers = list(self._events(url, body, cancel, seconds, LOOKUP_MB, time.monotonic() + seconds))
        except HTTPStatusError as error:
            if error.loading:
                raise ModelLoading(self.address) from None
            raise
        return answers[0] if answers else {}

    def post(self, path: str, body: JsonObject, cancel: Cancel) -> Generator[JsonObject, None, None]:
        return self._events(
            self._url(path), body, cancel, self._settings.timeout, self._settings.max_reply_mb
        )

    def _events(
        self,
        url: httpx.URL,
        body: JsonObject | None,
        cancel: Cancel,
        silence: float,
        limit_mb: float,
        deadline: float = math.inf,
    ) -> Generator[JsonObject, None, None]:
        self._permit(self.address)
        cancel.check()
        content = None if body is None else serialise(body)
        try:
            with self._exchange(partial(self._fetch, url, content, silence, limit_mb)) as exchange:
                exchange.deadline = deadline
                yield from _decoded(exchange, cancel)
        except HTTPStatusError as error:
            error.args = (self._redact(str(error)),)
            raise
        except InvalidResponse as error:
            raise self.invalid_response(str(error)) from None
        except (httpx.HTTPError, OSError, UnicodeError) as error:
            raise self._failure(error, silence) from None

    @contextmanager
    def _exchange(self, fetch: Fetch) -> Iterator[Exchange]:
        with self._lock:
            if self._closed:
                raise ModelError(f"The connection to {self.address} was closed during the turn. Try again.")
            session = self._idle.pop() if self._idle else self._new_session()
            exchange = Exchange(session, fetch, self._release)
            self._running.add(exchange)
        try:
            yield exchange
        finally:
            exchange.abort()
            with self._lock:
                self._running.discard(exchange)

    def _new_session(self) -> Session:
        return Session(httpx.AsyncClient(transport=self._new_transport(), trust_env=False))

    def _release(self, session: Session) -> bool:
        with self._lock:
            if not self._closed:
                self._idle.append(session)
            return not self._closed

    def invalid_response(self, what: str) -> InvalidResponse:
        return InvalidResponse(
            f"The server at {self.address} answered with {what}, not as a model server does. "
            "Check the base URL and the provider; a proxy or a sign-in page may be in the way."
        )

    def _url(self, path: str) -> httpx.URL:
        root = self.root.path.rstrip("/")
        return self.root.copy_with(
            path=root.removesuffix("/v1") + path if path[0] == "/" else f"{root}/{path}"
        )

    async def _fetch(
        self,
        url: httpx.URL,
        content: str | None,
        silence: float,
        limit_mb: float,
        http: httpx.AsyncClient,
        trace: Trace,
    ) -> AsyncGenerator[Part, None]:
        request = http.build_request(
            "GET" if content is None else "POST",
            url,
            content=content,
            headers=self._headers,
            timeout=httpx.Timeout(silence, connect=min(silence, CONNECT_SECONDS)),
            extensions={"trace": trace},
        )
        if content is not None:
            request.headers["Content-Type"] = "application/json"
        response = await self._send(http, request)
        try:
            yield response
            size = 0
            async for chunk in response.aiter_bytes():
                if (size := size + len(chunk)) > limit_mb * 2**20:
                    raise ModelError(
                        f"The model's reply passed the limit of {limit_mb:g} MB and was dropped. The model "
                        "may be repeating itself: try again or set `max_output_tokens`, or else raise "
                        "`max_reply_mb`."
                    )
                yield chunk
        finally:
            await response.aclose()

    async def _send(self, http: httpx.AsyncClient, request: httpx.Request) -> httpx.Response:
        for _ in range(MAX_REDIRECTS + 1):
            response = await http.send(request, stream=True)
            if response.next_request is None:
                return response
            await response.aclose()
            target = response.next_request.url
            if (target.scheme, target.netloc) != (self.root.scheme, self.root.netloc):
                raise ModelError(
                    f"The server at {self.address} redirects to {self._redact(shown(target))}. Neither the "
                    "key nor the conversation was sent there. If you trust it, use it as the base URL."
                )
            request.url = target
        raise ModelError(f"The server at {self.address} redirects in a circle. Check the base URL.")

    def _failure(self, error: Exception, silence: float) -> ModelError:
        reason = self._redact(_reason(error))
        if isinstance(error, httpx.ReadTimeout | httpx.WriteTimeout):
            return ModelError(
                f"The model server at {self.address} was silent for {silence:g} s, and the request timed "
                "out. Try again, or raise the `timeout` setting if the model is just slow."
            )
        unconnected = httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError | UnicodeError
        # By its type, since Windows words it in the user's language.
        if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in _causes(error)):
            step = "If a private authority signed its certificate, set SSL_CERT_FILE to that one's PEM file."
        elif not isinstance(error, unconnected):
            return TruncatedResponse()
        elif reason.startswith("TLS"):
            step = "If it is a plain HTTP server, start the base URL with http://."
        elif is_loopback(self.address):
            step = "Start the server, or check the base URL and its port."
        else:
            step = "Check the base URL, the network and the proxy variables (HTTPS_PROXY, NO_PROXY)."
        return ServerUnreachable(f"Cannot reach the model server at {self.address} ({reason}). {step}")

    def _redact(self, text: str) -> str:
        # A header may hold a scheme and a token, of which a server repeats only the token.
        in_headers = [
            part for value in self._extra_headers.values() for part in (value, value.rpartition(" ")[2])
        ]
        for secret in (self._key, *in_headers, self.root.password, *self.root.params.values()):
            # Local servers get stand-ins such as "x", which would be found in every word.
            if len(secret) >= 6:
                text = text.replace(secret, "[key]")
        return text


def _decoded(exchange: Exchange, cancel: Cancel) -> Iterator[JsonObject]:
    parts = exchange.parts(cancel)
    response = next(parts)
    assert isinstance(response, httpx.Response)
    chunks = (part for part in parts if isinstance(part, bytes))
    if not response.is_success:
        text = b"".join(chunks).decode(errors="replace")
        raise HTTPStatusError(response.status_code, text, _retry_after(response))
    for event in decode(chunks):
        yield event
        if event is DONE:
            # Reading the body's end lets the connection be used again, but is worth no long wait.
            exchange.deadline = time.monotonic() + 0.2
            with suppress(httpx.HTTPError, OSError):
                for _ in chunks:
                    pass
            return
    if "content-length" in response.headers or "transfer-encoding" in response.headers:
        yield WHOLE


def _reason(error: BaseException) -> str:
    """The system's own words for a failure, which httpx wraps in several layers that say less."""
    reason = "timed out" if isinstance(error, httpx.TimeoutException) else str(error) or "it hung up"
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLWantReadError):
            return f"TLS: {cause}"
        if isinstance(cause, ConnectionError) and cause.errno:
            return os.strerror(cause.errno)
    return reason


def _causes(error: BaseException) -> Iterator[BaseException]:
    cause: BaseException | None = error
    while cause := cause and (cause.__cause__ or cause.__context__):
        if isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[-1]
        yield cause


def _retry_after(response: httpx.Response) -> float | None:
    with suppress(ValueError):
        return max(0.0, float(response.headers.get("retry-after-ms", "")) / 1000)
    value = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    date = parsedate_tz(value)
    return max(0.0, mktime_tz(date) - time.time()) if date else None
