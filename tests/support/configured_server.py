import pytest

from coreai_addon.api import clients
from support.server import ModelServer


@pytest.fixture
def server(monkeypatch):
    """A scripted server that the environment points at."""
    with ModelServer() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        yield server
        clients.close_all()
