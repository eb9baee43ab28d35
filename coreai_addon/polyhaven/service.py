"""HTTP to Poly Haven: only to its own hosts, within a size, and ended by Stop at any moment."""

from collections.abc import AsyncGenerator, Generator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError

from ..agent.cancel import Cancel
from ..agent.errors import ToolError, UsageError
from ..agent.settings import Settings
from ..models.address import parse_address
from ..models.exchange import Exchange, Part, Session, Trace
from ..models.transport import transport_factory
from ..tools.names import quote

T = TypeVar("T")
LARGEST_REPLY_MB = 32
_SILENCE_SECONDS = 30
_CONNECT_SECONDS = 10
_MOST_REDIRECTS = 5
_DOMAINS = (".polyhaven.com", ".polyhaven.org")
# The terms ask every call to name the software. Uncompressed, so that a size limit bounds memory.
_HEADERS = {"User-Agent": "coreai-blender", "Accept-Encoding": "identity"}


class Unavailable(ToolError):
    """The service cannot be reached or cannot answer now. What is in the cache may be used."""


class NotFound(ToolError):
    """The service has nothing at that address."""


class TooLong(ToolError):
    """A reply went on beyond its limit."""


@dataclass(frozen=True)
class Service:
    settings: Settings
    cancel: Cancel
    # False where the user does not let Blender go online.
    online: bool = True

    @property
    def root(self) -> httpx.URL:
        try:
            return parse_address(self.settings.poly_haven_url)[0]
        except UsageError:
            raise ToolError(
                "The setting poly_haven_url is not a web address. The user can unset it."
            ) from None

    def read(self, path: str, shape: TypeAdapter[T], query: Mapping[str, str] | None = None) -> T:
        """The JSON at a path of the API."""
        url = self.root.copy_with(path=self.root.path.rstrip("/") + path, params=query)
        try:
            return shape.validate_json(b"".join(self.stream(str(url), LARGEST_REPLY_MB * 2**20)))
        except TooLong:
            raise Unavailable(f"Poly Haven's reply to {path} is over {LARGEST_REPLY_MB} MB.") from None
        except ValidationError:
            raise Unavailable(
                f"Poly Haven's reply to {path} is not what its API sends. A proxy or a sign-in page may be "
                "in the way."
            ) from None

    def stream(self, address: str, most_bytes: int) -> Generator[bytes, None, None]:
        """The body at an address of the service, in chunks."""
        if not self.online:
            raise Unavailable(
                "Blender's online access is off, so Poly Haven was not asked. The user can turn on "
                "Preferences > System > Network > Allow Online Access, or start Blender with --online-mode."
            )
        url = self.own_address(address)
        try:
            http = httpx.AsyncClient(transport=transport_factory(url)(), trust_env=False)
        except UsageError as error:
            raise Unavailable(str(error)) from None
        exchange = Exchange(Session(http), partial(self._fetch, url, most_bytes), lambda session: False)
        try:
            yield from (part for part in exchange.parts(self.cancel) if isinstance(part, bytes))
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
            raise Unavailable(self._failure(url, error)) from None
        finally:
            exchange.abort()

    def own_address(self, address: str) -> httpx.URL:
        """Refuses an address that is not the service's. A mirror has one host, with any ports."""
        try:
            url, root = httpx.URL(address), self.root
            host = url.host
        except (httpx.InvalidURL, UnicodeError):
            raise ToolError(f"Poly Haven names {quote(address)}, which is no web address.") from None
        is_own = host.endswith(_DOMAINS) if root.host.endswith(_DOMAINS) else host == root.host
        if not is_own or url.scheme != root.scheme:
            raise ToolError(
                f"Poly Haven points to {quote(f'{url.scheme}://{host}')}, which is not one of its hosts, "
                "so nothing was asked there. Choose another asset."
            )
        return url

    @property
    def _silence(self) -> float:
        return min(_SILENCE_SECONDS, self.settings.timeout)

    async def _fetch(
        self, url: httpx.URL, most_bytes: int, http: httpx.AsyncClient, trace: Trace
    ) -> AsyncGenerator[Part, None]:
        timeout = httpx.Timeout(self._silence, connect=min(self._silence, _CONNECT_SECONDS))
        for _ in range(_MOST_REDIRECTS + 1):
            options = {"trace": trace}
            async with http.stream(
                "GET", url, headers=_HEADERS, timeout=timeout, extensions=options
            ) as reply:
                if reply.next_request:
                    url = self.own_address(str(reply.next_request.url))
                    continue
                _require_success(reply)
                size = 0
                async for chunk in reply.aiter_bytes():
                    if (size := size + len(chunk)) > most_bytes:
                        raise TooLong
                    yield chunk
                return
        raise Unavailable("Poly Haven redirects in a circle. Try again later.")

    def _failure(self, url: httpx.URL, error: Exception) -> str:
        if isinstance(error, httpx.ReadTimeout):
            return f"Poly Haven was silent for {self._silence:g} s. Try again later."
        if isinstance(error, httpx.ReadError | httpx.RemoteProtocolError):
            return f"The download of {quote(url.path.rpartition('/')[2])} was cut off. Try again."
        return (
            f"Cannot reach Poly Haven at {url.host} ({str(error) or 'timed out'}). The user can check the "
            "network and the proxy variables (HTTPS_PROXY, NO_PROXY)."
        )


def _require_success(reply: httpx.Response) -> None:
    """The body of an error is the server's text, and is not passed on to a model."""
    status, name = reply.status_code, quote(reply.url.path.rpartition("/")[2])
    if status in (400, 404):
        raise NotFound(f"Poly Haven has no {name} (HTTP {status}).")
    if status == 429:
        seconds = reply.headers.get("retry-after", "")
        when = f"in {seconds} s" if seconds.isdecimal() else "later"
        raise Unavailable(f"Poly Haven has had too many requests (HTTP 429). Try again {when}.")
    if not reply.is_success:
        raise Unavailable(f"Poly Haven cannot send {name} now (HTTP {status}). Try again later.")
