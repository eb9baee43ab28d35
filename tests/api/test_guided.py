"""Guided turns on real Blender, with a scripted server in the model's place."""

import itertools
import json
import re

import bpy
import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coreai_addon as coreai
from coreai_addon.agent.errors import ToolError
from coreai_addon.agent.guided import plan, schemas
from coreai_addon.agent.guided.names import Names
from coreai_addon.agent.guided.verb import THING, THINGS
from coreai_addon.agent.guided.verbs import EXAMPLES, VERBS, places
from coreai_addon.agent.overview import Overview
from coreai_addon.cli.evaluation.tasks import TASKS
from coreai_addon.scene.actions.toolset import world_command
from coreai_addon.scene.outdoors.places import PLACES
from coreai_addon.scene.rooms.kinds import KINDS
from coreai_addon.scene.rooms.schemes import SCHEMES
from coreai_addon.store.memory import Memory
from support.server import MODEL, call

BY_NAME = {verb.name: verb for verb in VERBS}
IMITATION = "<tool_call>spawn a cube, please</tool_call>"


def picks(first, also="nothing"):
    return json.dumps({"goal": "", "do": first, "also": also})


def steps(*listed):
    return json.dumps({"steps": listed})


def cube(name, **more):
    return {
        "do": "create_shape",
        "name": name,
        "shape": "cube",
        "color": "grey",
        "width": 1,
        "depth": 1,
        "height": 1,
        "where": "ground",
    } | more


def paint(*things):
    return {"do": "paint", "things": things, "color": "red"}


def ask(prompt="Do it"):
    return coreai.ask(prompt, guided="on")


def schema_of(request):
    return request["response_format"]["json_schema"]["schema"]


def notices(agent):
    return [event.text for event in agent.stream("Do it") if isinstance(event, coreai.Notice)]


def test_an_edit_takes_two_requests_and_closes_with_the_results(server, tools):
    urn = tools.spawn("Urn", z=0.5)
    server.add(picks("paint"), steps(paint("Urn"), paint("Urn")))
    reply = ask()
    assert (reply.ok, reply.changed, reply.rounds, reply.text) == (True, True, 2, 'Coloured "Urn" #ff0000.')
    assert urn.active_material.diffuse_color[:] == (1, 0, 0, 1)
    assert not any("tools" in request for request in server.requests)
    jsonschema.validate({"steps": [{**paint(), "things": ["Urn"]}]}, schema_of(server.requests[1]))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"steps": [{**paint(), "things": ["Ewer"]}]}, schema_of(server.requests[1]))


def test_only_the_last_message_depends_on_the_scene_and_the_request(server, tools):
    for name in ("Urn", "Ewer"):
        tools.spawn(name)
        server.add(picks("paint"), steps(paint(name)))
        ask(f"Paint the {name}")
    for first, second in zip(server.requests[:2], server.requests[2:], strict=True):
        assert first["messages"][:-1] == second["messages"][:-1]
        assert first["messages"][-1] != second["messages"][-1]


def test_a_plan_names_what_it_makes_even_where_that_name_was_taken(server, tools):
    tools.spawn("Base", x=9, z=0.5)
    server.add(
        picks("create_shape", "paint"), steps(cube("Base"), cube("Top", where="on", of="base"), paint("Base"))
    )
    assert ask().ok
    objects = bpy.data.objects
    assert objects["Top"].location[:] == pytest.approx((0, 0, 1.5))
    assert objects["Base"].active_material is None
    assert objects["Base.001"].active_material.diffuse_color[:] == (1, 0, 0, 1)


def test_a_series_and_everything_stand_for_their_members(server, tools):
    tools.spawn("Floor", scale=9, scaleZ=1, z=-0.5)
    for name in ("Pin.1", "Pin.2", "Pinwheel", "Pin 3 holder"):
        tools.spawn(name, z=5, x=len(bpy.data.objects) * 1.1 - 3)
    server.add(picks("delete", "ground"), steps({"do": "delete", "things": ["Pin.*"]}))
    server.add(picks("ground"), steps({"do": "ground", "things": ["everything"]}))
    assert ask().ok
    assert ask().ok
    heights = {obj.name: round(obj.location.z, 3) for obj in bpy.data.objects}
    assert heights == {"Floor": -0.5, "Pinwheel": 0.5, "Pin 3 holder": 0.5}


def test_a_failed_step_is_mended_and_what_is_done_is_not_done_again(server, scene):
    wrong = cube("Top", where="inside", of="Base")
    server.add(
        picks("create_shape"), steps(cube("Base"), wrong), steps(cube("Base"), wrong | {"where": "on"})
    )
    reply = ask()
    assert (reply.ok, reply.rounds, sorted(bpy.data.objects.keys())) == (True, 3, ["Base", "Top"])
    assert "There is no room" in server.requests[2]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "bad", ["I made it.", '{"steps": []}', steps({"do": "fly"}), steps(cube("A", width="x"))]
)
def test_what_is_no_plan_is_never_a_success(server, scene, bad):
    server.add(picks("create_shape"), bad, bad)
    reply = ask()
    assert (reply.ok, reply.changed, reply.text, len(bpy.data.objects)) == (False, False, "", 0)


def test_a_thing_that_is_not_there_is_not_replaced_by_one_that_is(server, tools):
    tools.spawn("Urn")
    server.add(picks("delete"), steps({"do": "delete", "things": ["Ewer"]}))
    reply = ask("Delete the ewer")
    assert (reply.ok, reply.rounds, bpy.data.objects.keys()) == (False, 2, ["Urn"])
    jsonschema.validate({"steps": [{"do": "delete", "things": ["Ewer"]}]}, schema_of(server.requests[1]))


def test_a_plan_can_be_only_an_answer(server, tools):
    tools.spawn("Urn", scaleZ=3)
    server.add(picks("answer"), steps({"do": "answer", "text": "It is 3 m."}))
    reply = ask("How tall is it?")
    assert (reply.ok, reply.changed, reply.text, reply.calls) == (True, False, "It is 3 m.", ())
    assert "3 high" in server.requests[1]["messages"][-1]["content"]


def test_memory_is_written_and_shown_and_the_last_turn_is_recalled(server, scene):
    agent = coreai.AgentBuilder.from_role("Designer").with_project("p").with_settings(guided="on").build()
    server.add(
        picks("remember"),
        steps({"do": "remember", "text": "Likes teal."}),
        picks("create_shape"),
        steps(cube("A")),
    )
    assert not agent.ask("I like teal").changed
    agent.ask("A cube")
    assert "Likes teal." in Memory("p", "Designer").read()
    assert all(
        part in server.requests[3]["messages"][-1]["content"] for part in ("Likes teal.", "I like teal")
    )


def test_a_programs_own_tool_is_planned_and_its_result_is_put_into_words(server):
    def price(item: str, count: int = 1):
        return {"rope": 4}[item] * count

    builder = coreai.AgentBuilder("Clerk").with_system_prompt("You sell rope.").with_settings(guided="on")
    server.add(steps({"do": "price", "item": "rope", "count": 3}), "That is 12 coins.")
    reply = builder.with_action("price", "What goods cost.", price).build().ask("Three ropes?")
    assert (reply.text, [made.result for made in reply.calls]) == ("That is 12 coins.", [12])
    assert "You sell rope." in server.requests[0]["messages"][0]["content"]
    assert "12" in json.dumps(server.requests[1]["messages"][-1])


def test_a_role_that_only_looks_cannot_be_made_to_edit(server, tools):
    tools.spawn("Urn")
    server.add(*[steps({"do": "delete", "things": ["Urn"]})] * 2, "Gone.")
    reply = coreai.ask("Delete it", role="Analyzer", guided="on")
    assert (reply.ok, reply.changed, bpy.data.objects.keys()) == (False, False, ["Urn"])


@pytest.mark.parametrize(
    ("billions", "setting", "guided"), [(3, "auto", True), (3, "off", False), (8, "auto", False)]
)
def test_a_small_model_is_guided_and_the_user_is_told_once(server, scene, billions, setting, guided):
    server.pages["/v1/models"] = {"data": [{"id": MODEL, "meta": {"n_params": billions * 10**9}}]}
    server.add(*([picks("create_shape"), steps(cube("A"))] if guided else ["Hello."]) * 2)
    agent = coreai.AgentBuilder.from_role("Designer").with_settings(guided=setting).build()
    assert [len(notices(agent)), len(notices(agent))] == [guided, 0]
    assert ["tools" not in request for request in server.requests] == [guided] * len(server.requests)


def test_a_model_that_keeps_imitating_calls_is_guided_from_then_on(server, scene):
    server.add(IMITATION, IMITATION, *[picks("create_shape"), steps(cube("A"))] * 2)
    agent = coreai.AgentBuilder.from_role("Designer").build()
    assert "Guided mode is on" in notices(agent)[-1]
    assert agent.ask("Again").rounds == 2
    assert sorted(bpy.data.objects.keys()) == ["A", "A.001"]


def test_an_ordinary_turn_tells_whether_it_changed_the_scene_whatever_it_says(server, scene):
    server.add(call("spawn", prefabKey="cube", targetName="Box", z=0.5), "Made.", "I painted it red.")
    server.add(call("world_command", action="destroy", targetName="Bxo"), "Deleted.")
    agent = coreai.AgentBuilder.from_role("Designer").build()
    assert [agent.ask("Go").changed for _ in range(3)] == [True, False, False]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.request)
def test_an_example_fits_its_schema_and_makes_valid_calls(example):
    named = [
        (BY_NAME[step["do"]].fields.get(key), value) for step in example.steps for key, value in step.items()
    ]
    things = {
        name
        for kind, value in named
        for name in ([value] if kind is THING else value if kind is THINGS else [])
    }
    things = things - {"everything"} | {"Urn"}
    names = Names(Overview(solid=dict.fromkeys(things, True), taken=frozenset(things)))
    verbs = [BY_NAME[name] for name in example.verbs]
    jsonschema.validate({"steps": list(example.steps)}, schemas.plan(verbs, names))
    for step in example.steps:
        assert list(step) == [key for key in ("do", *BY_NAME[step["do"]].fields) if key in step]
        made = plan.calls(step, BY_NAME[step["do"]], names)
        assert [world_command.resolve(request.arguments) for request in made]


def test_every_verb_has_an_example_and_can_be_reached():
    assert {name for example in EXAMPLES for name in example.verbs} == BY_NAME.keys()
    listed = [verb for verb in VERBS if verb.listed]
    reached = {name for verb in listed for name in (verb.name, *verb.kin, verb.without_numbers) if name}
    assert reached == BY_NAME.keys()


def test_no_example_has_an_object_or_a_phrase_of_the_eval():
    def phrases(text):
        words = re.findall(r"\w+", text.lower())
        return set(zip(words, words[1:], words[2:], words[3:], strict=False))

    objects = {name for task in TASKS for name in re.findall(r'\("([A-Z]\w+)', task.setup)}
    for example in EXAMPLES:
        assert not any(phrases(example.request) & phrases(task.prompt) for task in TASKS)
        assert not objects & set(re.findall(r"\w+", json.dumps(example.steps)))


VALUES = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=3)
)


@given(st.sampled_from(VERBS), st.data())
def test_any_values_in_a_step_give_calls_or_a_clear_error(verb, data):
    step = data.draw(st.fixed_dictionaries(dict.fromkeys(verb.fields, VALUES | st.lists(VALUES, max_size=2))))
    try:
        made = plan.calls(step, verb, Names(Overview()))
    except ToolError:
        return
    assert all(request.arguments["action"] in world_command.actions for request in made)


@pytest.mark.parametrize(("moved", "height"), [("B", 0.5), ("Urn", 0.2)])
def test_a_finding_gets_one_round_which_may_move_only_what_the_turn_touched(server, tools, moved, height):
    tools.spawn("Floor", scale=20, scaleZ=1, z=-0.5)
    urn = tools.spawn("Urn", x=7, z=5)
    sunk = {
        "do": "create_at",
        "name": "B",
        "shape": "cube",
        "color": "grey",
        "width": 1,
        "depth": 1,
        "height": 1,
        "x": 4,
        "z": 0.2,
    }
    server.add(picks("create_shape"), steps(cube("A"), sunk), steps({"do": "ground", "things": [moved]}))
    told = notices(coreai.AgentBuilder.from_role("Designer").with_settings(guided="on").build())
    assert (bpy.data.objects["B"].location.z, urn.location.z) == pytest.approx((height, 5))
    assert ['"B"' in text for text in told] == [True] * (moved == "Urn")


def test_a_name_that_the_model_invents_for_the_last_part_stands_for_it(server, scene):
    server.add(
        picks("create_shape"), steps(cube("A", where="on", of="Soil"), cube("B", where="on", of="First"))
    )
    assert ask().rounds == 2
    assert [bpy.data.objects[name].location.z for name in "AB"] == pytest.approx([0.5, 1.5])


def test_a_load_that_gets_a_step_of_its_own_moves_once(server, tools):
    tray, jar = tools.spawn("Tray", z=0.5), tools.spawn("Jar", z=1.25, scale=0.5)
    moves = ({"do": "move", "things": [name], "direction": "left", "metres": 2} for name in ("Tray", "Jar"))
    server.add(picks("move"), steps(*moves))
    ask()
    assert (tray.location.x, jar.location.x) == (-2, -2)


def test_copies_of_what_is_not_there_are_made_from_nothing(server, tools):
    tools.spawn("Field", scale=9, scaleZ=1, z=-0.5)
    made = {"do": "create_scattered", "name": "Gourd", "shape": "sphere", "count": 3, "of": "Field"}
    server.add(picks("scatter"), steps({"do": "scatter", "thing": "Gourd", "total": 3, "on": "Field"}))
    server.add(steps(made | dict.fromkeys(("width", "depth", "height"), 0.3)))
    assert (ask().ok, len(bpy.data.objects)) == (True, 4)


def test_a_step_on_a_long_series_reaches_every_member(server, tools):
    pins = [tools.spawn(f"Pin.{number}", x=2 * number, z=0.5) for number in range(20)]
    server.add(picks("paint"), steps(paint("Pin.*")))
    assert ask().text.endswith("And 14 more.")
    assert {pin.active_material.diffuse_color[:] for pin in pins} == {(1, 0, 0, 1)}


def test_a_name_that_comes_again_does_not_clash_with_the_pieces_of_an_earlier_step(server, tools):
    row = {"do": "create_row", "name": "Keg", "shape": "cube", "width": 1, "depth": 1, "height": 1}
    server.add(picks("create_row"), steps(row | {"count": 3}, row | {"count": 2, "of": "Keg"}))
    reply = ask()
    heights = sorted(obj.matrix_world.translation.z for obj in bpy.data.objects if obj.type == "MESH")
    assert (reply.ok, heights) == (True, pytest.approx([0.5, 0.5, 0.5, 1.5, 1.5]))


def test_a_verbs_own_word_is_not_offered_as_a_thing_that_is_missing():
    names = Names(Overview(), "Point the camera at the tower")

    def offered(verb):
        form = schemas.plan([BY_NAME[verb]], names)["properties"]["steps"]["items"]["anyOf"][0]
        return {"camera", "tower"}.intersection(form["properties"]["things"]["items"]["enum"])

    assert (offered("camera"), offered("delete")) == ({"tower"}, {"camera", "tower"})


@pytest.mark.parametrize(
    ("prompt", "offered"),
    [("A bench with an urn on it", "create_shape"), ("A bench, and an urn at x 2", "create_at")],
)
def test_coordinates_are_asked_for_only_where_the_request_has_a_number(server, scene, prompt, offered):
    server.add(picks("create furniture", "create at"), "{}", "{}")
    ask(prompt)
    forms = schema_of(server.requests[1])["properties"]["steps"]["items"]["anyOf"]
    assert forms[-1]["properties"]["do"]["enum"] == [offered]


def test_an_item_comes_from_the_kit_and_is_sized_only_where_the_request_has_a_number(server, scene):
    desk = {"item": "wooden desk", "name": "Desk", "color": "usual", "where": "ground"}
    mug = {"do": "add_furniture", "item": "mug", "name": "Mug", "color": "red", "where": "on", "of": "Desk"}
    server.add(
        picks("create furniture"), steps({"do": "create_furniture", **desk, "width": 1.8, "height": 0.7})
    )
    server.add(picks("create furniture"), steps(mug))
    assert ask("A desk of 1.8 m, 70 cm high").ok
    assert ask("A red mug on it").ok
    objects = bpy.data.objects
    assert (objects["Desk"].dimensions.x, objects["Mug"].location.z) == pytest.approx((1.8, 0.7), abs=0.01)
    assert "width" not in json.dumps(schema_of(server.requests[3]))


def test_every_kind_of_place_is_offered_and_a_style_gets_a_scheme_of_its_own():
    assert (set(places.ROOMS), set(places.LANDSCAPES)) == ({kind.name for kind in KINDS}, set(PLACES))
    for kind, style in itertools.product(places.ROOMS, ("modern", "classic")):
        (request,) = places.furnish({"room": "Room", "kind": kind, "style": style})
        assert SCHEMES[request.arguments["seed"] % len(SCHEMES)].is_classic == (style == "classic")


def test_one_step_makes_a_furnished_lit_and_framed_room_and_says_what_was_left_out(server, scene):
    room = {"do": "create_room", "kind": "bathroom", "style": "modern", "time": "day", "name": "Bath"}
    server.add(picks("create room", "camera"), steps(room | {"width": 1.6, "depth": 1.8}))
    reply = ask("A bathroom of 1.6 by 1.8 m")
    assert (reply.ok, reply.rounds) == (True, 2)
    assert re.search(r"Placed \d+ things\. No room for: ", reply.text)
    assert '"camera"' not in json.dumps(schema_of(server.requests[1]))
    assert "Toilet" in bpy.data.objects
    assert max(map(abs, scene.camera.matrix_world.translation[:2])) < 0.9
    assert any(obj.type == "LIGHT" for obj in scene.objects)


def test_a_room_that_is_not_there_cannot_be_furnished(server, tools):
    def offered():
        server.add(picks("create room"), "{}", "{}")
        ask("A furnished kitchen")
        forms = schema_of(server.requests[-1])["properties"]["steps"]["items"]["anyOf"]
        return [form["properties"]["do"]["enum"][0] for form in forms]

    assert offered() == ["add_room"]
    tools.spawn("Cube", scale=2)
    assert offered() == ["add_room"]
    tools.world("room", "Loft")
    assert offered() == ["add_room", "furnish"]
