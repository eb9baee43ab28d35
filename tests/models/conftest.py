import pytest

from coreai_addon.api import clients
from coreai_addon.models import client
from support.server import ModelServer


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running
        clients.close_all()


@pytest.fixture
def made():
    return []


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0.001)
