"""Which server the demo uses. The servers here are scripted."""

import sys
from pathlib import Path

import demo
import pytest
import starter

from support.exchange import refusing_address
from support.server import ModelServer, call

pytestmark = pytest.mark.any_bpy


def test_the_users_own_server_is_used(tmp_path, monkeypatch):
    monkeypatch.setattr(starter, "fetch", lambda: pytest.fail("the starter model was fetched"))
    spawn = call("world_command", action="spawn", prefabKey="cube", targetName="Box")
    with ModelServer(spawn, then="Done.") as server:
        monkeypatch.setenv("COREAI_LOCAL_SERVERS", f"lmstudio={server.url}")
        assert demo.demonstrate(Path(sys.executable), "-a box", tmp_path / "out") == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["scene.blend", "scene.jpg"]


def test_a_chosen_server_that_is_down_is_reported_and_not_replaced(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(starter, "fetch", lambda: pytest.fail("the starter model was fetched"))
    with refusing_address() as address:
        monkeypatch.setenv("COREAI_BASE_URL", address)
        assert demo.demonstrate(Path(sys.executable), "a box", tmp_path) == 3
    assert "Cannot reach" in capfd.readouterr().err


def test_with_no_way_to_get_a_server_it_says_how_to_install_one(tmp_path, monkeypatch):
    monkeypatch.setattr(starter, "SERVERS", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(starter.StarterError, match="Install Ollama from"):
        starter.fetch()
