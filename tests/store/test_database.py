import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from coreai_addon.agent.conversation import Ending
from coreai_addon.agent.errors import ToolError, UsageError
from coreai_addon.agent.events import Call
from coreai_addon.agent.messages import (
    AssistantMessage,
    Image,
    Replay,
    ToolCall,
    ToolMessage,
    Usage,
    UserMessage,
)
from coreai_addon.store.database import database_path
from coreai_addon.store.history import History
from coreai_addon.store.memory import MAX_CHARS, Memory
from support.history import assert_valid

LOOK = ToolCall("look", {"at": "Stühl'; DROP TABLE turn"})


def history():
    return History("project", "Designer")


def python(code):
    prelude = "from coreai_addon.store.memory import Memory\nmemory = Memory('p', 'r')\n"
    return subprocess.Popen([sys.executable, "-c", prelude + code], cwd=Path(__file__).parents[2])


def test_memory_is_kept_apart_by_project_and_role():
    Memory("p", "r").write("one")
    Memory("p", "r").append("two'); --")
    assert [Memory(*key).read() for key in ("pr", "pq", "or")] == ["one\ntwo'); --", "", ""]
    Memory("p", "r").clear()
    assert Memory("p", "r").read() == ""


def test_a_full_memory_refuses_more_and_loses_nothing():
    Memory("p", "r").write("x" * MAX_CHARS)
    with pytest.raises(ToolError, match="shorter"):
        Memory("p", "r").append("y")
    assert Memory("p", "r").read() == "x" * MAX_CHARS


def test_processes_that_append_at_once_lose_no_line():
    writers = [python(f"for n in range(25): memory.append(f'{name}{{n}}')") for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert sorted(Memory("p", "r").read().split()) == sorted(
        f"{name}{n}" for name in "abc" for n in range(25)
    )


def test_a_process_killed_in_the_middle_of_a_write_changes_nothing():
    Memory("p", "r").write("before")
    code = """
import os
from coreai_addon.store.database import transaction
with transaction() as connection:
    connection.execute("PRAGMA cache_size = 1")
    connection.execute("UPDATE memory SET content = ?", ("x" * 2_000_000,))
    os._exit(9)
"""
    assert python(code).wait() == 9
    Memory("p", "r").append("after")
    assert Memory("p", "r").read() == "before\nafter"


def test_a_newer_or_damaged_database_is_refused_unharmed():
    Memory("p", "r").write("kept")
    with closing(sqlite3.connect(database_path())) as connection:
        connection.execute("PRAGMA user_version = 99")
    for content, cause in [(database_path().read_bytes(), "newer CoreAI"), (b"junk" * 500, "damaged")]:
        database_path().write_bytes(content)
        with pytest.raises(UsageError, match=cause):
            Memory("p", "r").write("lost")
        assert database_path().read_bytes() == content


def test_a_chat_comes_back_with_its_calls_pictures_and_signatures():
    chat = history().load()
    chat.begin(UserMessage("Look \ud83d", (Image("ref", "image/png"),)))
    chat.add(AssistantMessage("Looking.", (LOOK,), Replay("server", {"signature": "QUJD"})))
    chat.add(ToolMessage(LOOK.id, "look", True, "seen", (Image("shot"),), touched=("Stühl",), seconds=0.5))
    chat.add(UserMessage("A reminder.", automatic=True))
    chat.add(AssistantMessage("Seen."))
    chat.end(Ending(None, Usage(3, 4), 1.5))
    (loaded,) = history().load().exchanges
    assert loaded == chat.exchanges[0]
    call = Call("look", LOOK.arguments, True, "seen", (Image("shot"),), ("Stühl",), 0.5)
    assert list(loaded.items()) == ["Looking.", call, "Seen."]


def test_turns_of_two_processes_do_not_mix_and_a_killed_one_is_closed():
    first, second = history().load(), history().load()
    first.begin(UserMessage("First"))
    first.add(AssistantMessage("", (LOOK, ToolCall("look", {}))))
    second.begin(UserMessage("Second"))
    first.add(ToolMessage(LOOK.id, "look", True, "seen"))
    loaded = history().load()
    assert_valid(loaded.window.request("", ()).messages)
    assert [call.ok for call in loaded.exchanges[0].items()] == [True, False]


def test_retry_and_new_chat_are_stored():
    chat = history().load()
    for text in ("One", "Two"):
        chat.begin(UserMessage(text))
        chat.end(Ending())
    assert chat.take_back().text == "Two"
    assert [exchange.prompt.text for exchange in history().load().exchanges] == ["One"]
    chat.begin(UserMessage("Three"))
    history().load().clear()
    chat.add(AssistantMessage("Late."))
    assert history().load().exchanges == []
