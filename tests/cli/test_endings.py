"""What the command line tells at the end of a turn, and what it keeps to itself."""

import os

import pytest

from coreai_addon.scene.io import blend_file
from support.server import call

SPAWN = call("world_command", action="spawn", prefabKey="cube", targetName="Box", z=0.5)


def test_it_says_when_nothing_was_changed(coreai, server):
    server.add("I painted it red.", SPAWN, "Made.", "Hello.")
    claimed, made = coreai("ask", "Paint it", "--json"), coreai("ask", "A box", "--json")
    assert (claimed.json["changed"], "nothing was changed" in claimed.err) == (False, True)
    assert (made.json["changed"], "nothing was changed" in made.err) == (True, False)
    assert "nothing was changed" not in coreai("ask", "Hi", "--role", "PlainChat").err


def test_it_shows_what_the_check_found(coreai, server):
    twin = call("world_command", action="spawn", prefabKey="cube", targetName="Twin", z=0.5)
    server.add(SPAWN, twin, "Made.", "Both are meant.")
    told = coreai("ask", "Two boxes").err.partition("The automatic check found")[2]
    assert all(name in told for name in ('"Box"', '"Twin"'))
    assert "world_command" not in told


@pytest.mark.parametrize("verbose", [False, True])
def test_blenders_own_messages_show_only_when_asked_for(coreai, server, monkeypatch, verbose):
    def noisily(path, save=blend_file.save_blend):
        os.write(1, b"noise on 1\n")
        os.write(2, b"noise on 2\n")
        save(path)

    monkeypatch.setattr(blend_file, "save_blend", noisily)
    server.add(SPAWN, "Made.")
    ran = coreai("ask", "A box", "--out", "a.blend", *["--verbose"] * verbose)
    assert (ran.out, ran.err.count("noise")) == ("Made.\n", 2 * verbose)
    assert verbose or ran.err.splitlines() == ["  world_command spawn cube Box ... ok", "Saved a.blend"]
