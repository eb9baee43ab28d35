"""Measure the turn loop's own time per round over a long stored chat, and reading hostile replies.

Run it with a Python that has the package. The model is a script, so none of the time is a model's.
"""

import os
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from statistics import mean
from typing import Any

TURNS = 1000
HOSTILE = ('{"a":', '{"', "<function=edit>", "```{", "` ", "<think>", "[TOOL_CALLS]", "<", '{"name":"edit"}')


def load(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"coreai_addon.{module}"), name)


def rounds(chat: Any, tool: Any) -> list[float]:
    """Milliseconds per round, for each turn of one call and one answer."""
    script = ['On it. {"name":"edit","arguments":{"x":1}}', ["word "] * 30] * TURNS
    model = load("models.scripted.ScriptedModel")(*script, window=32_000)
    role, settings = load("agent.roles.DESIGNER"), load("agent.settings.Settings")()
    turn, cancel, message = map(
        load, ("agent.turn.Turn", "agent.cancel.Cancel", "agent.messages.UserMessage")
    )
    times = []
    for number in range(TURNS):
        started = time.perf_counter()
        list(
            turn(role, model, [tool], chat, settings, cancel()).run(message(f"Edit {number}", (), "x" * 500))
        )
        times.append((time.perf_counter() - started) * 500)
        model.requests.clear()
    return times


def reading(text: str, tool: Any) -> float:
    reader = load("agent.reply_reader.ReplyReader")([tool])
    started = time.perf_counter()
    for start in range(0, len(text), 16):
        reader.feed(text[start : start + 16])
    reader.finish()
    return time.perf_counter() - started


def main() -> None:
    sys.path.append(str(Path(__file__).resolve().parents[1]))
    result = load("agent.tool.Result")({"name": "Box"})
    tool = load("agent.tool.Tool")("edit", "x" * 8000, {}, lambda *_: result)
    with tempfile.TemporaryDirectory() as home:
        os.environ["COREAI_HOME"] = home
        stored = load("store.history.History")("benchmark", "Designer").load()
        for label, chat in (("in memory", load("agent.conversation.Conversation")()), ("stored", stored)):
            times = rounds(chat, tool)
            early, late = mean(times[100:300]), mean(times[-200:])
            print(f"A round, {label}: {early:.2f} ms early, {late:.2f} ms late ({late / early:.2f} times)")
    for unit in HOSTILE:
        small, large = (reading(unit * (size // len(unit)), tool) for size in (100_000, 400_000))
        print(f"400 kB of {unit!r}: {large:.2f} s, {large / small:.1f} times as long as 100 kB")


if __name__ == "__main__":
    main()
