import json

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.scene.actions.toolset import ACTION_TOOLS
from support.scenes import Tools, near, position, refused


def test_the_specs_result_strings(tools):
    assert tools.lua("local x = 1") == "Lua executed successfully"
    assert tools.lua("report('sum: ' .. add(2, 3)) print('a', 1, nil, {true})") == "sum: 5\na 1 nil [true]"
    refused(r"^\[Error\] Lua execution failed: line 2: boom", tools.lua, "\nerror('boom')")


def test_the_specs_world_functions(tools):
    tools.lua("""
        coreai_world_spawn({prefab='empty', name='Camp', x=10})
        coreai_world_spawn({prefab='cube', name='Tent', y=2, rz=90, scale=2, scaleZ=3, parent='Camp'})
        coreai_world_spawn({prefab='sphere', name='Gone'})
        coreai_world_change('Tent', {x=1})
        coreai_world_set_color('Tent', '#ff0000')
        coreai_world_set_active('Tent', false)
        coreai_world_destroy('Gone')
    """)
    tent = bpy.data.objects["Tent"]
    assert bpy.data.objects.keys() == ["Camp", "Tent"]
    assert bpy.data.meshes.keys() == ["Tent"]
    assert (*tent.location, tent.rotation_euler.z, *tent.scale) == near(1, 2, 0, 1.5708, 2, 2, 3)
    assert (tent.parent.name, tent.hide_render, tent.active_material.diffuse_color[:]) == (
        "Camp",
        True,
        (1, 0, 0, 1),
    )


def test_queries_return_tables_that_see_earlier_commands(tools):
    report = tools.lua("""
        for i = 1, 300 do coreai_world_spawn({prefab='empty', name='Ель ' .. i, x=i}) end
        local sum = 0
        for _, tree in ipairs(coreai_world_list_objects('ель')) do sum = sum + tree.x end
        report(sum, coreai_scene_get_transform('Ель 7').position.x)
    """)
    assert report == "45150 7"


def test_each_primitive_has_its_own_mesh_unless_shared(tools):
    tools.lua("""for i = 1, 4 do
        coreai_world_spawn({prefab='cube', name='Own' .. i, color='red'})
        coreai_world_spawn({prefab='cube', name='Shared' .. i, color='red', shareMesh=true})
    end
    coreai_world_set_color('Own3', 'blue') coreai_world_set_color('Shared3', 'blue')""")
    assert sorted(mesh.users for mesh in bpy.data.meshes) == [1, 1, 1, 1, 4]
    assert [obj.name for obj in bpy.data.objects if obj.active_material.diffuse_color[2]] == [
        "Own3",
        "Shared3",
    ]


def test_every_action_has_a_function(tools):
    actions = [action for tool in ACTION_TOOLS for action in tool.actions.values()]
    assert [action.name for action in actions if not action.lua] == ["save_recipe"]
    kinds = tools.lua(" ".join(f"report(type({name}))" for action in actions for name in action.lua))
    assert set(kinds.split()) == {"function"}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("coreai_world_destroy('Nope')", 'line 4: coreai_world_destroy: There is no object "Nope"'),
        ("coreai_world_change('Box', {x=0/0})", "line 4: .*finite"),
        (
            "coreai_world_change('Box', {q=1})",
            r"line 4: .*Use coreai_world_change\(name, \{...\}\), where .*rx",
        ),
        ("coreai_world_change('Box', 1, 2, 3)", "too many arguments"),
        ("coreai_world_change('Box', {x=print})", "line 4: a function cannot leave"),
        ("local t = {} t.t = t coreai_world_change('Box', t)", "contains itself"),
        ("coreai_world_spwan({})", 'line 4: .*Nearest: "coreai_world_spawn"'),
        ("coreai_world_list_objects() os.time()", "line 4: .*has no os"),
        ("error({code = 3})", 'line 4: {"code":3}'),
        ("x = = 1", "line 4: unexpected symbol"),
    ],
)
def test_a_failure_names_its_line_and_takes_everything_back(tools, code, message):
    tools.spawn("Box", color="red"), tools.spawn("Old", color="blue")
    start = """coreai_world_set_color('Box', 'lime')
        coreai_world_destroy('Old')
        coreai_world_spawn({prefab='sphere', name='Old', color='pink', parent='Box'})
    """
    refused(message, tools.lua, start + code)


def test_a_caught_failure_leaves_nothing_and_the_script_goes_on(tools):
    report = tools.lua("""
        coreai_world_spawn({prefab='cube', name='A'})
        report(pcall(coreai_world_change, 'A', {x=5, parent='A'}))
        report(coroutine.resume(coroutine.create(function() coreai_world_spawn('cube', 'A') end)))
        coreai_world_spawn({prefab='cube', name='B'})
    """)
    assert [line.split()[:3] for line in report.splitlines()] == [
        ["false", "script:3:", "coreai_world_change:"],
        ["false", "script:4:", "coreai_world_spawn:"],
    ]
    assert bpy.data.meshes.keys() == bpy.data.objects.keys() == ["A", "B"]
    assert position(bpy.data.objects["A"]) == (0, 0, 0)


def test_a_seed_makes_random_numbers_repeat(scene):
    code = "report(math.random(1 << 40))"
    assert Tools(lua_seed=7).lua(code) == Tools(lua_seed=7).lua(code) != Tools(lua_seed=8).lua(code)
    assert Tools().lua(code) != Tools().lua(code)


def test_lua_can_be_turned_off(scene):
    off = Tools(allow_lua=False)
    refused("turned off", off.lua, "report(1)")
    assert off.spawn("Box").name == "Box"


def test_string_functions_leave_letters_beyond_ascii_whole(tools):
    assert tools.lua("report((('voilà 木'):upper():gsub('%s', '_')))") == "VOILà_木"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=12))
def test_any_name_crosses_both_ways_as_text(name):
    bpy.data.batch_remove(bpy.data.objects[:])
    literal = "".join(f"\\{byte:03}" for byte in name.encode())
    code = f"coreai_world_spawn({{prefab='empty', name='{literal}'}}) report(coreai_world_list_objects())"
    assert [row["name"] for row in json.loads(Tools().lua(code))] == bpy.data.objects.keys() == [name]


def test_a_colour_straight_after_the_spawn_acts_like_any_other(tools):
    spawn = "coreai_world_spawn({prefab='cube', name='%s'})\n"
    tools.lua(
        spawn % "A" + spawn % "B" + "coreai_world_set_color('B', 'red') coreai_world_set_color('B', 'blue')"
    )
    assert [obj.material_slots.keys() for obj in bpy.data.objects] == [[], ["Color #0000ff"]]
    refused("line 2: .*no colour", tools.lua, spawn % "C" + "coreai_world_set_color('C', 'shiny')")


def test_an_edit_gives_what_it_says_to_a_script_that_listens(tools):
    assert '"Box"' in tools.lua("report(coreai_world_spawn{prefab = 'cube', name = 'Box'})")
    said = tools.lua("function lift() return coreai_world_change('Box', {z = 1}) end; report(lift())")
    assert '"Box"' in said
    assert tools.lua("report(select(2, pcall(coreai_world_change, 'Box', {z = 2})))") == said.replace(
        "1", "2"
    )
    assert tools.lua("coreai_world_destroy('Box'); report()") == "Lua executed successfully"


@pytest.mark.parametrize(
    ("topic", "answer"),
    [
        ("bmesh", "coreai_world_edit_mesh"),
        ("bpy.ops.object.shade_smooth()", "coreai_world_smooth"),
        ("mathutils", "noise"),
        ("light linking", "Object.light_linking"),
        ("set_origin", "coreai_world_set_origin"),
    ],
)
def test_help_knows_the_words_of_bpy_in_a_call_and_in_a_script(tools, topic, answer):
    assert answer in str(tools.world("help", topic=topic))
    assert answer in tools.lua(f"help('{topic}')")


@pytest.mark.parametrize(
    ("table", "data"),
    [
        ("{[0] = 'a', 'b', 'c'}", ["a", "b", "c"]),
        ("{'a', 'b', size = 2}", {"0": "a", "1": "b", "size": 2}),
        ("{[10] = 'a', [24] = 'b'}", {"10": "a", "24": "b"}),
        ("{inputs = {[1] = {[1] = 'a'}}}", {"inputs": {"1": ["a"]}}),
        ("{'inputs = {[1] = 2}', [[ inputs = {[1] = }]]}", ["inputs = {[1] = 2}", " inputs = {[1] = }"]),
    ],
)
def test_tables_may_be_mixed_or_count_from_0(tools, table, data):
    assert json.loads(tools.lua(f"t = {{}}; t[1] = 0 -- inputs = {{\nreport({table})")) == data


@pytest.mark.parametrize(
    ("inputs", "values"),
    [("[1] = 7", (0.5, 7)), ("[0] = 3, [1] = 7", (3, 7)), ("3, 7", (3, 7)), ("3, Value_001 = 7", (3, 7))],
)
def test_a_nodes_inputs_go_by_blenders_indices(tools, inputs, values):
    tools.spawn("Box")
    tools.lua(f"""coreai_world_nodes{{name = 'Box', nodes = {{
        {{name = 'sum', type = 'Math', inputs = {{{inputs}}}}},
        {{name = 'glow', type = 'Emission', inputs = {{[1] = 'sum'}}}},
    }}}}""")
    nodes = bpy.data.objects["Box"].active_material.node_tree.nodes
    assert tuple(each.default_value for each in nodes["sum"].inputs[:2]) == values
    assert nodes["glow"].inputs["Strength"].is_linked
