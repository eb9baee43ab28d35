import bpy

from support.scenes import refused, state


def test_destroy_takes_the_children_and_leaves_no_orphans(tools):
    tools.spawn("Stays", color="red")
    before = state()
    tools.spawn("House", color="red")
    tools.spawn("Roof", color="blue", stringValue="House").keyframe_insert("location")
    assert tools.world("destroy", "House") == 'Destroyed "House" and the 1 under it.'
    assert state() == before


def test_destroy_spares_what_the_user_keeps(tools):
    material = tools.spawn("Box", color="red").active_material
    material.use_fake_user = True
    bpy.data.meshes.new("Stashed")
    tools.world("destroy", "Box")
    assert (bpy.data.meshes.keys(), bpy.data.materials[:]) == (["Stashed"], [material])


def test_a_missing_target_is_an_error(tools):
    tools.spawn("Bridge")
    refused('no object "bridge". Nearest: "Bridge"', tools.world, "destroy", "bridge")


def test_an_object_in_edit_mode_can_be_destroyed(tools):
    bpy.context.view_layer.objects.active = tools.spawn("Box")
    bpy.ops.object.mode_set(mode="EDIT")
    tools.world("destroy", "Box")
    assert (len(bpy.data.objects), len(bpy.data.meshes), bpy.context.mode) == (0, 0, "OBJECT")


def test_other_scenes_keep_their_objects(tools, scene):
    other = bpy.data.scenes.new("Other")
    other.collection.objects.link(tools.spawn("Shared"))
    assert "another scene" in tools.world("destroy", "Shared")
    assert (scene.objects.keys(), other.objects.keys()) == ([], ["Shared"])
    refused("not in the scene", tools.world, "change", "Shared", x=1)
    refused("in use elsewhere", tools.spawn, "Shared")


def test_linked_objects_are_refused(tools, tmp_path):
    library = str(tmp_path / "library.blend")
    bpy.data.libraries.write(library, {tools.spawn("Linked")})
    tools.world("destroy", "Linked")
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Linked"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    for action, fields in [
        ("destroy", {}),
        ("change", {"x": 1}),
        ("set_color", {"color": "red"}),
        ("hide_panel", {}),
    ]:
        refused("linked from a library", tools.world, action, "Linked", **fields)
    assert tools.examine("get_transform", "Linked")["name"] == "Linked"


def test_set_active_covers_children_viewport_and_render(tools):
    family = [tools.spawn("Door"), tools.spawn("Knob", stringValue="Door")]
    family[0].hide_set(True)
    tools.world("set_active", "Door", active="false")
    assert [(obj.visible_get(), obj.hide_render) for obj in family] == [(False, True)] * 2
    tools.world("set_active", "Door")
    assert [(obj.visible_get(), obj.hide_render) for obj in family] == [(True, False)] * 2


def test_objects_in_excluded_collections_can_be_edited(tools, scene):
    store = bpy.data.collections.new("Store")
    scene.collection.children.link(store)
    obj = tools.spawn("Box")
    store.objects.link(obj)
    scene.collection.objects.unlink(obj)
    bpy.context.view_layer.layer_collection.children["Store"].exclude = True
    tools.world("change", "Box", x=4)
    assert "excluded collection" in tools.world("set_active", "Box")
    assert tools.world("list_objects")["objects"] == [
        {"name": "Box", "type": "mesh", "x": 4, "y": 0, "z": 0, "hidden": True}
    ]
    tools.world("destroy", "Box")
    assert not bpy.data.objects


def test_a_cutter_stays_out_of_renders_when_its_wall_is_shown_or_spawned(tools):
    wall, hole = tools.spawn("Wall"), tools.spawn("Hole", scale=0.5)
    tools.world("modifier", "Wall", kind="boolean", reference="Hole")
    tools.world("set_active", "Wall", active=False)
    wall.asset_mark()
    copy = tools.spawn("Copy", "Wall")
    tools.world("set_active", "Wall")
    assert (wall.hide_render, hole.hide_render, hole.hide_viewport) == (False, True, False)
    assert (copy.hide_render, copy.children[0].hide_render) == (False, True)
