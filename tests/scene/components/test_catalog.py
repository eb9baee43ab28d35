"""What holds for every component and every property."""

import json

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coreai_addon.scene.components import kinds
from coreai_addon.scene.components.catalog import COMPONENTS
from coreai_addon.scene.objects import component_state, helper_objects
from support.components import components, give, reverted, write_tone
from support.scenes import Tools, refused, reopen, state

_BODY = {"mass": 5, "useGravity": True, "gravityScale": 0.5, "isKinematic": True, "drag": 2, "angularDrag": 1}
_CONTACT = {"friction": 0.25, "bounciness": 0.5}
_COLLIDER = {"isTrigger": True, **_CONTACT}
_WIDTHS = {"startWidth": 0.5, "endWidth": 0.25, "color": "#88aa33"}
VALUES = {
    "rigidbody": _BODY | _CONTACT,
    "rigidbody2d": _BODY | _CONTACT,
    "boxcollider": {"size": [2, 3, 4], "center": [0, 1, 0.5], **_COLLIDER},
    "spherecollider": {"radius": 2, "center": [1, 0, 0], **_COLLIDER},
    "capsulecollider": {"radius": 0.25, "height": 3, "center": [0, 0, 1], **_COLLIDER},
    "meshcollider": {"convex": True, **_COLLIDER},
    "light": {"type": "spot", "spotAngle": 30, "intensity": 2, "range": 8, "color": "#88aa33", "size": 0.5},
    "audiosource": {
        "clip": "tone.wav",
        "volume": 0.5,
        "pitch": 2,
        "playOnAwake": False,
        "loop": True,
        "spatialBlend": 1,
    },
    "camera": {"fieldOfView": 40, "orthographic": True, "orthographicSize": 3, "active": True},
    "linerenderer": {
        "positionCount": 3,
        "points": [[0, 0, 0], [1, 2, 3], [4, 0, 1]],
        "loop": True,
        **_WIDTHS,
    },
    "trailrenderer": {"time": 2, **_WIDTHS},
    "textmesh": {"text": "Grüße\n你好", "fontSize": 40, "characterSize": 0.1, "color": "#88aa33"},
    "meshrenderer": {
        "enabled": False,
        "color": "#88aa33",
        "metallic": 1,
        "roughness": 0.25,
        "emission": 3,
        "alpha": 0.5,
    },
    "particlesystem": {"count": 50, "lifetime": 0.5, "speed": 3, "size": 0.25, "color": "#88aa33"},
}
every_type = pytest.mark.parametrize("kind", VALUES)


@pytest.fixture
def tools(scene, tmp_path):
    write_tone(tmp_path / "tone.wav", seconds=4)
    return Tools(allowed_folders=[tmp_path])


def owners(tools):
    tools.spawn("Mesh", x=1, fz=30, scaleX=2)
    tools.spawn("Group", "empty", y=5)
    tools.spawn("Part", stringValue="Group")
    return "Mesh", "Group"


def blocks():
    kept = (
        "objects",
        "meshes",
        "lights",
        "cameras",
        "curves",
        "speakers",
        "sounds",
        "particles",
        "node_groups",
    )
    found = {kind: getattr(bpy.data, kind).keys() for kind in (*kept, "materials")}
    return {kind: names for kind, names in found.items() if names} | dict(
        bpy.context.scene.collection.children
    )


def test_the_values_here_cover_the_catalog():
    declared = {name: {prop.name for prop in component.properties} for name, component in COMPONENTS.items()}
    assert declared == {name: set(values) for name, values in VALUES.items()}


@pytest.mark.parametrize(("axes", "unit"), [("blender", 1), ("unity", 0.01)])
def test_every_property_reads_back_also_after_reopening(tools, scene, tmp_path, axes, unit):
    scene.unit_settings.scale_length = unit
    tools = Tools(axes=axes, allowed_folders=[tmp_path])
    for kind, values in VALUES.items():
        tools.spawn(kind, x=1, fz=30, scaleX=2)
        give(tools, kind, kind, **values)
        assert components(tools, kind)[kind] == values
    reopen(tmp_path)
    assert {kind: components(tools, kind)[kind] for kind in VALUES} == VALUES


@every_type
def test_adding_and_setting_are_reverted(tools, kind):
    names = owners(tools)
    with reverted(tools) as turn:
        for name in names:
            give(turn, name, kind)
            give(turn, name, kind, **VALUES[kind])
            assert components(turn, name)[kind] == VALUES[kind]


@every_type
def test_changing_removing_and_destroying_are_reverted(tools, kind):
    names = owners(tools)
    for name in names:
        give(tools, name, kind)
    with reverted(tools) as turn:
        for name in names:
            give(turn, name, kind, **VALUES[kind])
            turn.component("remove", name, componentType=kind)
            assert kind not in components(turn, name)
            give(turn, name, kind)
            turn.world("destroy", name)


@every_type
def test_a_copy_has_the_component_to_itself_and_destroy_leaves_nothing(tools, kind):
    for name in owners(tools):
        give(tools, name, kind)
        before = components(tools, name)
        bpy.data.objects[name].asset_mark()
        tools.spawn("Copy", name, x=9)
        assert kind in components(tools, "Copy")
        give(tools, "Copy", kind, **VALUES[kind] | ({"active": False} if kind == "camera" else {}))
        assert components(tools, name) == before
        tools.world("destroy", "Copy")
        assert components(tools, name) == before
        bpy.data.objects[name].asset_clear()
        tools.world("destroy", name)
    assert blocks() == {}


@pytest.mark.parametrize("kind", [kind for kind in VALUES if kind != "meshrenderer"])
def test_removing_leaves_nothing(tools, kind):
    names = owners(tools)
    before = blocks()
    for name in names:
        give(tools, name, kind, **VALUES[kind])
        tools.component("remove", name, componentType=kind)
        obj = bpy.data.objects[name]
        assert not any((obj.rigid_body, obj.constraints, obj.modifiers, obj.keys()))
    assert blocks() == before


def test_adding_again_changes_nothing(tools):
    for kind in VALUES:
        tools.spawn(kind)
        give(tools, kind, kind, **VALUES[kind])
    before = state()
    assert all("already had" in give(tools, kind, kind) for kind in VALUES)
    assert state() == before


def test_helpers_are_hidden_with_their_owner_and_are_not_listed(tools):
    box = tools.spawn("Box")
    for kind in ("light", "textmesh", "linerenderer", "trailrenderer", "rigidbody2d"):
        give(tools, "Box", kind)
    assert [row["name"] for row in tools.world("list_objects")["objects"]] == ["Box"]
    tools.world("set_active", "Box", active=False)
    assert [child.hide_render for child in box.children if helper_objects.is_helper(child)] == [True] * 4


def test_components_work_while_the_user_edits_a_mesh(tools):
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    for kind, values in VALUES.items():
        bpy.ops.object.mode_set(mode="EDIT")
        give(tools, cube.name, kind, **values)
        assert components(tools, cube.name)[kind] == values
        tools.component("remove", cube.name, componentType=kind)
    assert (cube.rigid_body, cube.children) == (None, ())


@pytest.mark.parametrize("hidden", ["exclude", "hide_viewport"])
def test_helpers_join_their_owner_in_a_hidden_collection(tools, scene, hidden):
    box = tools.spawn("Box", collection="Store")
    setattr(bpy.context.view_layer.layer_collection.children["Store"], hidden, True)
    with reverted(tools) as turn:
        for kind, values in VALUES.items():
            give(turn, "Box", kind, **values)
        assert {child.users_collection for child in box.children if not child.rigid_body} == {
            (bpy.data.collections["Store"],)
        }


BLANK = {"stringValue": "", "floatValue": 0, "boolValue": 0, "x": 0, "y": 0, "z": 0}


@pytest.mark.parametrize(
    ("kind", "name", "fields", "expected"),
    [
        ("rigidbody", "mass", BLANK | {"floatValue": 5}, 5),
        ("rigidbody", "useGravity", BLANK | {"floatValue": 5}, False),
        ("rigidbody", "isKinematic", BLANK | {"boolValue": 1}, True),
        ("rigidbody", "isKinematic", BLANK | {"stringValue": "true"}, True),
        ("rigidbody", "isKinematic", {"floatValue": 1}, True),
        ("rigidbody", "mass", {"stringValue": "2.5"}, 2.5),
        ("light", "intensity", BLANK, 0),
        ("light", "type", BLANK | {"stringValue": "Directional"}, "directional"),
        ("boxcollider", "size", BLANK | {"x": 2, "y": 3, "z": 2}, [2, 3, 2]),
        ("boxcollider", "size", {"y": 3}, [1, 3, 1]),
        ("boxcollider", "center", BLANK | {"stringValue": "(1, 2, 3)"}, [1, 2, 3]),
        ("boxcollider", "center", BLANK, [0, 0, 0]),
        ("textmesh", "text", BLANK, ""),
        ("textmesh", "text", {"stringValue": "[1, 2"}, "[1, 2"),
        ("textmesh", "text", {"floatValue": 7}, "7"),
        ("linerenderer", "points", {"stringValue": "0,0,0; 1,2,3"}, [[0, 0, 0], [1, 2, 3]]),
        ("meshrenderer", "emission", BLANK | {"stringValue": "orange"}, 1),
    ],
)
def test_set_takes_the_value_from_the_field_that_fits(tools, kind, name, fields, expected):
    tools.spawn("Box")
    tools.component("set", "Box", componentType=kind.upper(), propertyName=name.lower(), **fields)
    assert components(tools, "Box")[kind][name] == expected


def test_a_blank_envelope_passes_for_every_action(tools):
    tools.spawn("Box")
    blank = BLANK | {"propertyName": "", "properties": ""}
    tools.component("add", "Box", componentType="light", **blank)
    assert "light" in tools.component("list_components", "Box", componentType="", **blank)["components"]
    tools.component("remove", "Box", componentType="light", **blank)
    assert not bpy.data.lights


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"componentType": "rigidbdy"}, 'Nearest: "rigidbody"'),
        ({"propertyName": "colour", "stringValue": "red"}, 'Nearest: "color"'),
        ({"propertyName": "intensity"}, "needs a value: a number from 0, in floatValue"),
        ({"propertyName": "intensity", "floatValue": -1}, "light.intensity: should be greater"),
        ({"propertyName": "intensity", "stringValue": "nan"}, "light.intensity"),
        ({"propertyName": "intensity", "boolValue": 1}, "no numbers"),
        ({"propertyName": "type", "stringValue": "laser"}, '"point", "spot"'),
        ({"properties": '{"color": "red", "range": "far"}'}, "light.range"),
        ({"properties": "{broken"}, "properties"),
        ({}, "A light has: type, "),
        ({"componentType": "boxcollider", "propertyName": "size", "x": -1}, "above zero"),
        ({"componentType": "audiosource", "properties": {"clip": "boom"}}, "no sound"),
        ({"componentType": "audiosource", "properties": {"clip": "../x.wav"}}, "outside the allowed"),
    ],
)
def test_a_wrong_set_says_how_to_mend_it_and_adds_nothing(tools, fields, message):
    tools.spawn("Box")
    refused(message, tools.component, "set", "Box", **{"componentType": "light"} | fields)


def test_removing_a_missing_component_names_those_that_are_there(tools):
    tools.spawn("Box")
    refused("no light. Its components: meshrenderer", tools.component, "remove", "Box", componentType="light")


def test_a_model_can_find_out_the_types_and_their_properties(tools):
    assert list(tools.component("list_components")["types"]) == list(VALUES)
    explained = tools.component("list_components", componentType="light")["properties"]
    assert "point, spot, directional, area" in explained["type"]


def test_what_a_newer_version_stored_is_refused_unharmed(tools):
    tools.spawn("Box")[component_state.KEY] = '{"version": 2}'
    refused("newer CoreAI", give, tools, "Box", "rigidbody")


def test_lua_sets_each_kind_of_value(tools):
    tools.spawn("Box")
    reported = tools.lua("""
        coreai_component_add("Box", "light", {intensity = 3, type = "area"})
        coreai_component_add("Box", "linerenderer", {points = {{0, 0, 0}, {x = 1, y = 2, z = 3}}})
        coreai_component_set_number("Box", "rigidbody", "mass", 5)
        coreai_component_set_bool("Box", "rigidbody", "useGravity", false)
        coreai_component_set_text("Box", "light", "color", "#88aa33")
        coreai_component_set_vector("Box", "boxcollider", "size", 2, 3, 2)
        local all = coreai_component_list_components("Box").components
        report(table.concat({all.light.intensity, all.light.color, all.rigidbody.mass,
            tostring(all.rigidbody.useGravity), all.boxcollider.size[2], all.linerenderer.points[2][3]}, " "))
    """)
    assert reported.startswith("3 #88aa33 5 false 3 3")


@given(st.lists(st.tuples(*[st.floats(-1e6, 1e6)] * 3), max_size=5))
def test_points_are_the_same_however_they_are_written(points):
    listed = [list(point) for point in points]
    objects = [dict(zip("xyz", point, strict=True)) for point in points]
    plain = "; ".join(", ".join(map(repr, point)) for point in points)
    for written in (listed, objects, json.dumps(listed), json.dumps(objects), plain):
        assert [point.parts for point in kinds.POINTS.parse("points", written)] == points
