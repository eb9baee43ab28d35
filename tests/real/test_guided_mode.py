"""Guided mode with the starter model, held to its grammars by real servers."""

import bpy
import measure_starter
import pytest
import starter

import coreai_addon as coreai
from coreai_addon.api import clients

pytestmark = [pytest.mark.real_part, pytest.mark.any_bpy]

# The share that it gets right with the tools described in its prompt.
UNGUIDED = 14 / 20


@pytest.fixture(autouse=True)
def fresh_clients():
    yield
    clients.close_all()


def test_the_starter_model_does_no_worse_than_unguided(llama_server):
    # Ollama caches one prompt, and a turn has two, so it would read each request anew.
    cases = measure_starter.CASES[1::5]
    assert measure_starter.measure(cases, llama_server, starter.MODEL) >= UNGUIDED * len(cases)


def test_it_is_guided_by_default_and_edits_a_thing_of_the_scene(llama_server, tools):
    tools.spawn("Keg", "cylinder", z=0.5)
    agent = coreai.AgentBuilder.from_role("Designer").with_model(base_url=llama_server).build()
    *events, done = agent.stream("Paint the keg blue")
    assert any("Guided mode is on" in event.text for event in events if isinstance(event, coreai.Notice))
    assert (done.reply.changed, done.reply.rounds) == (True, 2)
    assert bpy.data.objects["Keg"].active_material.diffuse_color[:] == (0, 0, 1, 1)
