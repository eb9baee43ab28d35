"""What `help` offers where no action does the work."""

import bpy

from support.scenes import Tools, near, refused, size


def test_what_help_offers_for_topics_with_no_action_runs(brief):
    topics = ("force field", "fur", "view layers", "light linking", "simulation zone")
    with brief("; ".join(Tools().world("help", topic=topic)["inLua"] for topic in topics)):
        objects = bpy.data.objects
        assert (objects["Wind"].field.type, objects["Cube"].particle_systems.keys()) == ("WIND", ["Fur"])
        assert objects["Light"].light_linking.receiver_collection.objects.keys() == ["Cube"]
        assert bpy.context.scene.view_layers["Matte"].use_pass_z
        assert bpy.data.node_groups["Grow"].nodes[0].paired_output


def test_what_help_offers_for_deforming_painting_and_fog_runs(brief):
    topics = ("hooks", "lattice", "vertex colour", "keyframe a node value", "fog")
    with brief("\n".join(Tools().world("help", topic=topic)["inLua"] for topic in topics)):
        objects = bpy.data.objects
        assert objects["Spine"].modifiers[0].vertex_indices[:] == (6, 7, 8)
        assert size(objects["Cube"])[:] == near(2.4, 2.4, 1)
        assert objects["Cube"].data.color_attributes["Paint"].data[0].color[:] == near(1, 0.3, 0.4, 1)
        assert objects["Cube"].active_material.node_tree.animation_data.action.frame_range[0] == 24
        output = objects["Fog"].active_material.node_tree.get_output_node("ALL")
        assert [socket.name for socket in output.inputs if socket.is_linked] == ["Volume"]


def test_spawning_what_another_call_makes_shows_how(start_up):
    refused("modifier..Cube., .lattice", Tools().spawn, "Cage", "lattice")


def test_a_search_finds_node_types_and_an_action_whose_name_is_a_common_word(start_up):
    found = Tools().world("help", topic="raised text with some glare")
    assert '"Glare"' in found["nodeTypes"]
    assert any(call.startswith("text(") for call in found["actions"]["world_command"])


def test_a_scripts_note_names_its_call_and_its_report_keeps_quotes(lua):
    report = lua("""coreai_world_add_physics('Cube'); coreai_world_keyframe('Cube', {frame = 9, z = 1})
        coreai_world_play_animation('Cube', 'CubeAction'); report({'a "b"'})""")
    assert report.startswith('["a \\"b\\""]')
    assert "is set. (coreai_world_play_animation)" in report
