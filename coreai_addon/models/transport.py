"""The HTTP transport for a server, with its proxy and the certificate authorities to trust."""

import os
import ssl
import urllib.request
from collections.abc import Callable
from functools import partial

import certifi
import httpx
import truststore

from ..agent.errors import UsageError
from .address import is_loopback

_AUTHORITY_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def transport_factory(url: httpx.URL) -> Callable[[], httpx.AsyncHTTPTransport]:
    """Raises UsageError for a proxy or a certificate variable that cannot be used."""
    # Loading the authorities takes time, so plain HTTP gets a context that trusts nobody.
    trust = _trust() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    limits = httpx.Limits(keepalive_expiry=60)
    return partial(httpx.AsyncHTTPTransport, verify=trust, proxy=_proxy(url), limits=limits, trust_env=False)


def _trust() -> ssl.SSLContext:
    """The system's authorities, the usual public ones (Blender may have no store), and the user's."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())
    for variable in _AUTHORITY_VARIABLES:
        if path := os.environ.get(variable):
            try:
                context.load_verify_locations(*((None, path) if variable.endswith("DIR") else (path,)))
            except OSError as error:
                raise UsageError(
                    f"{variable} names {path}, which cannot be read as certificates ({error.strerror}). "
                    "Point it at a PEM file, or unset it."
                ) from None
    return context


def _proxy(url: httpx.URL) -> httpx.Proxy | None:
    if is_loopback(str(url)):
        return None
    proxies = urllib.request.getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    try:
        proxy = httpx.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx.InvalidURL):
        proxy = None
    if proxy is None or proxy.url.scheme not in ("http", "https"):
        raise UsageError(
            f"The proxy that is set is not an HTTP proxy. Set {url.scheme.upper()}_PROXY to one, "
            f"such as http://proxy.example.com:3128, or add {url.host} to NO_PROXY."
        )
    trust = _trust() if proxy.url.scheme == "https" else None
    return httpx.Proxy(proxy.url, auth=proxy.auth, ssl_context=trust)
