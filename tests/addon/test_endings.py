"""A card tells the truth about a turn, whatever the model said."""

from support.scenes import reopen
from support.sidebar import spawn


def test_a_card_says_that_nothing_was_changed_also_after_a_reload(sidebar, server, tmp_path):
    server.add(spawn("Box"), "Made.", "I painted it red.")
    sidebar.ask("Add a box")
    assert "nothing was changed" not in sidebar.draw().text
    sidebar.ask("Paint it")
    assert sidebar.draw().text.count("nothing was changed") == 1
    reopen(tmp_path)
    sidebar.until(lambda: "painted" in sidebar.draw().text)
    assert sidebar.draw().text.count("nothing was changed") == 1
