"""Memory, prefabs, config, inventory and agents, edited in the sidebar and seen by a model."""

import bpy
import pytest

from support.scenes import reopen
from support.server import call
from support.sidebar import users_cube

PANEL = "COREAI_PT_file"


def test_memory_is_shown_edited_and_forgotten_line_by_line(sidebar, server):
    server.add(call("memory", action="append", content="Likes oak"), "Noted.", "Hello.")
    sidebar.ask()
    sidebar.draw(PANEL).press("Add a Line", text="Works in metres")
    sidebar.draw(PANEL).press("coreai.edit_memory", text="Likes birch")
    sidebar.ask()
    assert r"Likes birch\nWorks in metres" in server.requests[-1]["messages"][-1]["content"]
    sidebar.draw(PANEL).press("coreai.forget")
    lines = sidebar.draw(PANEL).lines
    assert "Works in metres" in lines
    assert "Likes birch" not in lines


def test_a_registered_object_can_be_spawned_until_it_is_removed(sidebar):
    with pytest.raises(RuntimeError, match="Click the collection"):
        sidebar.draw(PANEL).press("Collection")
    users_cube()
    sidebar.draw(PANEL).press("Object", key="mybox")
    assert "mybox: Mine" in sidebar.draw(PANEL).lines
    assert sidebar.coreai.call("world_command", action="spawn", prefabKey="mybox", targetName="A")
    sidebar.draw(PANEL).press("coreai.remove_entry")
    assert not sidebar.coreai.call("world_command", action="spawn", prefabKey="mybox", targetName="B")


def test_config_values_keep_their_types_through_an_edit(sidebar):
    for key, value in {"rate": "2.5", "title": "My game", "code": '"007"', "tags": '["a"]'}.items():
        sidebar.draw(PANEL).press("Add a Value", key=key, value=value)
    sidebar.draw(PANEL).press("coreai.edit_config", nth=2, key="pin")
    sidebar.draw(PANEL).press("coreai.remove_entry", nth=3)
    assert sidebar.coreai.call("game_config", action="read").result == {
        "rate": 2.5,
        "title": "My game",
        "pin": "007",
    }


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [("", "1", "needs a key"), ("rate", "1", "in use"), ("new", "[1,", "like JSON")],
)
def test_a_wrong_config_value_changes_nothing(sidebar, key, value, message):
    bpy.ops.coreai.edit_config(key="rate", value="2")
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.coreai.edit_config(key=key, value=value)
    assert sidebar.coreai.call("game_config", action="read").result == {"rate": 2}


def test_the_inventory_is_what_get_inventory_reads(sidebar):
    sidebar.draw(PANEL).press("Add an Item", name="Rope", price=1)
    sidebar.draw(PANEL).press("Add an Item", name="Sword")
    sidebar.draw(PANEL).press("coreai.edit_item", nth=1, name="Sword", type="weapon", quantity=3, price=9.99)
    sidebar.draw(PANEL).press("coreai.remove_entry")
    assert "Sword: 3 at 9.99" in sidebar.draw(PANEL).lines
    sword = {"name": "Sword", "type": "weapon", "quantity": 3, "price": 9.99}
    assert sidebar.coreai.call("get_inventory").result == [sword]


def test_a_long_list_is_searched(sidebar):
    sidebar.coreai.call("game_config", action="update", content={f"key{n}": n for n in range(100)})
    assert "key77: 77" not in sidebar.draw(PANEL).lines
    sidebar.fields.search = "KEY77"
    assert "key77: 77" in sidebar.draw(PANEL).lines


def test_an_agent_is_kept_in_the_file_and_has_only_its_own_tools(sidebar, server, tmp_path):
    sidebar.draw(PANEL).press("New Agent", name="Smith", prompt="You forge.", tools={"get_inventory"})
    reopen(tmp_path)
    sidebar.draw("COREAI_MT_roles").press("Smith")
    server.add("Hello.")
    sidebar.ask()
    assert server.requests[0]["messages"][0]["content"].startswith("You forge.")
    assert [tool["function"]["name"] for tool in server.requests[0]["tools"]] == ["get_inventory"]
    sidebar.draw(PANEL).press("coreai.remove_entry")
    assert sidebar.fields.role == "Designer"
    assert not sidebar.draw("COREAI_MT_roles").offers("Smith")


def test_an_agent_may_have_every_built_in_tool_but_no_built_in_name(sidebar):
    offered = bpy.ops.coreai.edit_agent.get_rna_type().properties["tools"].enum_items.keys()
    assert set(offered) == set(sidebar.module("coreai_addon.agent.roles").BUILT_IN_TOOLS)
    with pytest.raises(RuntimeError, match="already"):
        bpy.ops.coreai.edit_agent(name="designer")


@pytest.mark.parametrize(
    ("stored", "message"),
    [('{"version": 99}', "newer CoreAI"), ('{"version": 1, "agents": 3, "inventory": [4]}', "damaged")],
)
def test_stored_data_that_cannot_be_read_is_explained_and_left_alone(sidebar, stored, message):
    bpy.data.texts.new(".coreai").from_string(stored)
    assert message in sidebar.draw(PANEL).text
    assert sidebar.draw("COREAI_MT_roles").offers("Designer")
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.coreai.edit_item(name="Rope")
    assert bpy.data.texts[".coreai"].as_string() == stored
