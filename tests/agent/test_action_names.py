"""An action's name works as a tool's name where it has one meaning."""

import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.dispatch import Dispatcher
from coreai_addon.agent.messages import ToolCall
from coreai_addon.agent.settings import Settings
from coreai_addon.agent.tool import Result, Tool


def echo(name, *aliases):
    return Tool(name, "", {}, lambda arguments, _: Result([name, arguments]), aliases=aliases)


WORLD, SCENE = echo("world", "spawn", "help", "look"), echo("scene", "find", "help")


def run(name, arguments, tools=(WORLD, SCENE)):
    return Dispatcher(tools, Settings()).run(ToolCall(name, arguments), Cancel()).call


@pytest.mark.parametrize("extra", [{}, {"action": "Spawn"}, {"Action": None}])
def test_it_runs_as_the_tool_that_has_it(extra):
    call = run(" SPAWN", {"x": 1, **extra})
    assert (call.name, call.result) == ("world", ["world", {"action": "spawn", "x": 1}])


def test_a_name_with_two_meanings_runs_nothing():
    assert "world or scene" in run("help", {}).result
    assert not run("spawn", {"action": "look"})


def test_a_real_tool_of_that_name_wins():
    assert run("look", {}, (WORLD, echo("look"))).result == ["look", {}]


def test_it_reaches_no_tool_that_the_caller_lacks():
    assert "There is no tool" in run("spawn", {}, (SCENE,)).result
