"""Addresses and keys as people type and paste them."""

import ipaddress
import re

import httpx

from ..agent.errors import UsageError
from .presets import WireName

_ENDPOINTS: dict[str, WireName | None] = {
    "/chat/completions": "chat",
    "/responses": "responses",
    "/messages": "anthropic",
    "/api/chat": "ollama",
    "/models": None,
}


def parse_address(typed: str) -> tuple[httpx.URL, WireName | None]:
    """The address without its endpoint, and the wire format that the endpoint stood for."""
    text = typed.strip().strip("\"'")
    try:
        url = httpx.URL(text if "://" in text else f"http://{text}")
        valid = url.scheme in ("http", "https") and re.fullmatch(rb"[\w.:-]+", url.raw_host)
    except (httpx.InvalidURL, UnicodeError):
        valid = False
    if not valid or not 0 <= (url.port or 0) <= 65535:
        # The text is not quoted back, because a key is sometimes pasted into the wrong field.
        raise UsageError(
            "The base URL is not a web address. Write it like http://localhost:11434 or "
            "https://example.com/v1."
        )
    if "://" not in text and (url.port == 443 or not (url.port or _is_private(url.host))):
        url = url.copy_with(scheme="https")
    path = url.path.rstrip("/")
    for endpoint, wire in _ENDPOINTS.items():
        if path.endswith(endpoint):
            return url.copy_with(path=path.removesuffix(endpoint)), wire
    return url.copy_with(path=path), None


def api_root(url: httpx.URL, wire: WireName) -> httpx.URL:
    """The address that the wire format's paths are added to."""
    path = url.path.rstrip("/")
    if wire == "ollama":
        return url.copy_with(path=re.sub(r"/(v1|api)$", "", path))
    if not path or (wire == "anthropic" and not path.endswith("/v1")):
        path += "/v1"
    return url.copy_with(path=path)


def shown(url: httpx.URL) -> str:
    """The address without the parts that may hold a secret."""
    return str(url.copy_with(userinfo=b"", query=None, fragment=None)).rstrip("/")


def is_loopback(url: str) -> bool:
    host = httpx.URL(url).host
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def clean_key(pasted: str) -> str:
    key = re.sub(r"[\s\u200b-\u200d\ufeff]", "", re.sub(r"(?i)^\s*bearer\s", "", pasted)).strip("\"'")
    if not (key.isascii() and key.isprintable()):
        raise UsageError("The API key holds characters that no key has. Copy it again from the provider.")
    return key


def _is_private(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return "." not in host or host.endswith((".local", ".lan"))
