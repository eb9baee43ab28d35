"""Several chats in a project, attempts at a prompt, and the projects of a file's copies."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.agent.errors import UsageError
from coreai_addon.agent.messages import AssistantMessage, UserMessage
from coreai_addon.store import chat_format, projects
from coreai_addon.store.chats import Chats
from coreai_addon.store.database import database_path, transaction
from coreai_addon.store.history import History
from coreai_addon.store.memory import Memory

RELEASED = Path(__file__).parents[1] / "release" / "0.1.0" / "home" / "coreai.sqlite3"


def say(project, text, chat=None):
    history = History(project, "r", chat)
    key = history.begin(UserMessage(text))
    history.append(key, AssistantMessage("Yes."))
    return key


def prompts(project, chat=None):
    return [exchange.prompt.text for exchange in History(project, "r", chat).load().exchanges]


def count(table):
    with transaction() as connection:
        return connection.execute(f"SELECT COUNT(*) FROM {table}").fetchone()[0]


def test_a_history_stays_in_its_chat_while_another_process_starts_a_new_one():
    say("p", "One")
    open_one = History("p", "r").load()
    Chats("p", "r").new()
    say("p", "Other")
    open_one.begin(UserMessage("Two"))
    assert [(chat.title, chat.turns) for chat in Chats("p", "r").summaries()] == [("Other", 1), ("One", 2)]


def test_empty_chats_do_not_pile_up_and_clearing_one_spares_the_others():
    say("p", "Kept")
    chats = Chats("p", "r")
    assert chats.new() == chats.new()
    say("p", "Gone")
    History("p", "r").clear()
    assert prompts("p") == []
    assert [chat.title for chat in chats.summaries()] == ["", "Kept"]


def test_a_turn_in_a_chat_that_another_process_has_deleted_is_still_kept():
    say("p", "One")
    conversation = History("p", "r").load()
    Chats("p", "r").delete(Chats("p", "r").summaries()[0].id)
    conversation.begin(UserMessage("Two"))
    assert prompts("p") == ["Two"]


def test_a_fork_shares_its_turns_until_the_last_chat_that_has_them_is_deleted():
    say("p", "Shared")
    Memory("p", "r").write("oak")
    ((own, twin),) = projects.fork("p", "q", "q.blend").items()
    assert (count("message"), Memory("q", "r").read()) == (1, "oak")
    say("q", "Only here")
    Chats("p", "r").delete(own)
    assert (prompts("p"), prompts("q")) == ([], ["Shared", "Only here"])
    Chats("q", "r").delete(twin)
    assert (count("turn"), count("message")) == (0, 0)


def test_one_attempt_at_a_prompt_is_in_the_chat_and_the_others_are_kept():
    say("p", "Before")
    history = History("p", "r")
    history.load()
    keys = [say("p", "Try 0")]
    for number in (1, 2):
        keys.append(say("p", f"Try {number}"))
        history.choose(keys[-1], instead_of=keys[-2])
    history.choose(keys[1], instead_of=keys[2])
    say("p", "After")
    assert prompts("p") == ["Before", "Try 1", "After"]
    assert history.turns()[1].attempts == tuple(keys)


def test_a_damaged_chat_of_the_first_format_does_not_keep_the_rest_from_migrating():
    database_path().parent.mkdir()
    shutil.copy(RELEASED, database_path())
    with closing(sqlite3.connect(database_path())) as connection, connection:
        connection.execute("INSERT INTO turn (project, role, prompt) VALUES ('p', 'r', '{')")
    assert [chat.turns for chat in Chats("5f0c", "Designer").summaries()] == [2]
    with pytest.raises(UsageError, match="damaged"):
        prompts("p")


@given(st.text(st.characters()))
def test_a_title_is_one_short_line_that_can_be_stored(text):
    title = chat_format.title(text * 9)
    assert len(title.encode().decode()) <= 60
    assert len(title.splitlines()) <= 1
