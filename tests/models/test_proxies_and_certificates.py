import base64
import selectors
import socket
import ssl
import threading
from contextlib import closing, contextmanager, suppress

import pytest
import trustme

from coreai_addon.agent.errors import ModelError, UsageError
from coreai_addon.agent.messages import UserMessage
from coreai_addon.models.connect import connect
from support.exchange import anywhere, hear
from support.server import ModelServer

HOST = "models.test"
AUTHORITY = trustme.CA()


@pytest.fixture(autouse=True)
def plain_network(monkeypatch):
    """No proxy or authority of the developer's, and a name that only these tests' servers answer to."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: resolve("127.0.0.1", *rest, **more))


@pytest.fixture
def authority_file(tmp_path):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "authority.pem")
    return str(tmp_path / "authority.pem")


def certified(name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    AUTHORITY.issue_cert(name).configure_cert(context)
    return context


def answer(server, address=None, text="Hello"):
    with closing(connect(server.settings(base_url=address or server.url), anywhere)) as client:
        return hear(client, UserMessage(text)).text


@contextmanager
def tunnel_to(port):
    """A proxy that takes one CONNECT, and the list in which it notes that request."""
    heads = []

    def relay(listener):
        with (
            listener.accept()[0] as near,
            socket.create_connection(("127.0.0.1", port)) as far,
            selectors.DefaultSelector() as selector,
            suppress(OSError),
        ):
            heads.append(near.recv(4096).decode())
            near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            selector.register(near, selectors.EVENT_READ, far)
            selector.register(far, selectors.EVENT_READ, near)
            while data := (ready := selector.select()[0][0]).fileobj.recv(65536):
                ready.data.sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, args=(listener,), daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", heads


def test_an_unknown_authority_is_refused_with_the_way_to_trust_it():
    with (
        ModelServer(tls=certified("127.0.0.1")) as server,
        pytest.raises(ModelError, match="set SSL_CERT_FILE"),
    ):
        answer(server)
    assert server.seen == []


# Wine cannot check a chain against a private authority.
@pytest.mark.posix
@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_private_authority_is_trusted_once_it_is_named(variable, authority_file, monkeypatch):
    with ModelServer("Hi.", tls=certified("127.0.0.1")) as server:
        monkeypatch.setenv(variable, authority_file)
        assert answer(server, text="long " * 10**6) == "Hi."
    assert len(server.requests[0]["messages"][1]["content"]) == 5 * 10**6


def test_a_certificate_for_another_name_is_refused(authority_file, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", authority_file)
    with ModelServer(tls=certified(HOST)) as server, pytest.raises(ModelError, match="certificate"):
        answer(server)
    assert server.seen == []


def test_https_goes_through_the_proxy_with_its_password(authority_file, monkeypatch):
    with ModelServer("Hi.", tls=certified(HOST)) as server, tunnel_to(server.port) as (proxy, heads):
        monkeypatch.setenv("SSL_CERT_FILE", authority_file)
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:secret@{proxy}")
        assert answer(server, f"https://{HOST}:{server.port}") == "Hi."
    assert heads[0].startswith(f"CONNECT {HOST}:{server.port} ")
    assert base64.b64encode(b"me:secret").decode() in heads[0]


@pytest.mark.parametrize(
    ("host", "no_proxy", "expected"),
    [
        (HOST, "", "Proxied."),
        (HOST, ".test", "Direct."),
        ("localhost", "", "Direct."),
        ("127.0.0.1", "", "Direct."),
    ],
)
def test_loopback_and_no_proxy_bypass_the_proxy(host, no_proxy, expected, monkeypatch):
    with ModelServer("Direct.") as server, ModelServer("Proxied.") as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("NO_PROXY", no_proxy)
        assert answer(server, f"http://{host}:{server.port}") == expected


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("SSL_CERT_FILE", "missing.pem", "SSL_CERT_FILE names missing.pem"),
        ("ALL_PROXY", "socks5://proxy.test", "not an HTTP proxy"),
    ],
)
def test_a_wrong_variable_is_named(variable, value, message, monkeypatch):
    monkeypatch.setenv(variable, value)
    with ModelServer() as server, pytest.raises(UsageError, match=message):
        answer(server, f"https://{HOST}:{server.port}")
