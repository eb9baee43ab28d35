"""Each cause of a black or empty render is named, and its mend brings the picture back."""

import bpy
import pytest

from support.audits import (
    brightness,
    clean_shot,
    excluded_lamp,
    findings,
    layer,
    mend,
    new_world,
    obj,
    problems,
)

SHELF = 'Set "A"'


@pytest.fixture
def shot(tools):
    return clean_shot(tools)


def shelf():
    return layer().layer_collection.children[SHELF]


def shader():
    return obj("Cube").active_material.node_tree.nodes["Principled BSDF"]


def setting(owner, **values):
    return lambda scene: [setattr(owner(), name, value) for name, value in values.items()]


def of_scene(part, **values):
    return setting(lambda: getattr(bpy.context.scene, part), **values)


def fog(scene):
    tree = new_world(scene, 0)
    volume = tree.nodes.new("ShaderNodeVolumeAbsorption")
    tree.links.new(volume.outputs[0], tree.nodes["World Output"].inputs["Volume"])
    obj("Lamp").data.type, obj("Lamp").data.energy = "SUN", 3


def black_override(scene):
    layer().material_override = material = bpy.data.materials.new("Black")
    material.diffuse_color, material.specular_intensity, material.use_fake_user = (0, 0, 0, 1), 0, True
    if material.node_tree:
        material.node_tree.links.clear()


def color_strip(scene):
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    length = {"length": 50} if bpy.app.version >= (5, 0) else {"frame_end": 50}
    strips.new_effect("Black", "COLOR", 1, 1, **length).color = (0, 0, 0)


def cut_compositor(scene):
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        scene.node_tree.links.clear()
    else:
        tree = scene.compositing_node_group = bpy.data.node_groups.new("Grade", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        tree.nodes.new("CompositorNodeRLayers")
        tree.nodes.new("NodeGroupOutput")
        scene.render.compositor_device = "CPU"


def flat_curve(scene):
    scene.view_settings.use_curve_mapping = True
    scene.view_settings.curve_mapping.curves[3].points[1].location.y = 0
    scene.view_settings.curve_mapping.update()


def nested_exclusion(scene):
    outer = bpy.data.collections.new("Outer")
    scene.collection.children.link(outer)
    scene.collection.children.unlink(bpy.data.collections[SHELF])
    outer.children.link(bpy.data.collections[SHELF])
    layer().layer_collection.children["Outer"].exclude = True


def marker_camera(scene):
    other = bpy.data.objects.new("Other", obj("Camera").data.copy())
    other.location, other.rotation_euler = (9, 9, 0), obj("Camera").rotation_euler
    scene.collection.objects.link(other)
    scene.timeline_markers.new("Cut", frame=1).camera = other


def only_shader(kind):
    def spoil(scene):
        tree = shader().id_data
        tree.links.new(tree.nodes.new(kind).outputs[0], tree.nodes["Material Output"].inputs[0])

    return spoil


def wall(scene, share):
    """Between the cube and the camera, that far towards the camera."""
    place = obj("Camera").location * share
    bpy.ops.mesh.primitive_plane_add(size=30, location=place, rotation=obj("Camera").rotation_euler)
    obj("Lamp").location = place * 0.8


def linked_elsewhere(scene):
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 50))
    obj("Lamp").light_linking.receiver_collection = receivers = bpy.data.collections.new("Lit")
    receivers.objects.link(bpy.context.object)


def boxed_lamp(scene):
    bpy.ops.mesh.primitive_cube_add(size=0.4, location=obj("Lamp").location)


def empty_nodes(scene):
    tree = bpy.data.node_groups.new("Nothing", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    tree.nodes.new("NodeGroupOutput")
    obj("Cube").modifiers.new("Nodes", "NODES").node_group = tree


def cube(**values):
    return setting(lambda: obj("Cube"), **values)


def data_of(name, **values):
    return setting(lambda: obj(name).data, **values)


# What spoils the shot, the problem, and words of its detail.
MENDED = [
    (cube(hide_render=True), "not_rendered", "disabled in renders"),
    (cube(hide_render=True, hide_viewport=True), "not_rendered", "disabled in"),
    (cube(visible_camera=False), "not_rendered", "camera's rays"),
    (cube(is_holdout=True), "not_rendered", "holdout"),
    (cube(is_shadow_catcher=True), "not_rendered", "shadow catcher"),
    (cube(scale=(0, 0, 0)), "not_rendered", "scale is zero"),
    (setting(shelf, exclude=True), "not_rendered", "excluded"),
    (setting(shelf, holdout=True), "not_rendered", "holdout"),
    (setting(shelf, indirect_only=True), "not_rendered", "only in reflections"),
    (setting(lambda: shelf().collection, hide_render=True), "not_rendered", "Its collection"),
    (nested_exclusion, "not_rendered", '"Outer" is excluded'),
    (setting(lambda: shader().inputs["Alpha"], default_value=0), "not_rendered", "alpha"),
    (setting(lambda: bpy.context.scene, camera=None), "no_camera", "no active camera"),
    (lambda scene: bpy.data.batch_remove([obj("Camera").data]), "no_camera", "no active camera"),
    (data_of("Camera", clip_end=0.5), "out_of_view", "clip_end"),
    (data_of("Camera", clip_start=30), "out_of_view", "clip_start"),
    (setting(lambda: obj("Camera"), location=(0, 20, 0)), "out_of_view", "None of"),
    (marker_camera, "out_of_view", "None of"),
    (setting(lambda: obj("Camera"), location=(0, 0, 0)), "covered", 'inside "Cube"'),
    (lambda scene: bpy.data.batch_remove([obj("Lamp").data]), "dark", "No light"),
    (setting(lambda: obj("Lamp"), hide_render=True), "dark", "disabled in renders"),
    (excluded_lamp, "dark", "excluded"),
    (data_of("Lamp", energy=0.01), "dark", "too weak"),
    (data_of("Lamp", energy=0), "light_off", "power is 0"),
    (data_of("Lamp", energy=-200), "light_off", "power is -200"),
    (data_of("Lamp", color=(0, 0, 0)), "light_off", "black"),
    (setting(lambda: obj("Lamp"), visible_diffuse=False, visible_glossy=False), "light_off", "diffuse"),
    (fog, "dark", "volume"),
    (of_scene("view_settings", exposure=-10), "dark", "exposure is -10"),
    (of_scene("view_settings", gamma=0.1), "dark", "gamma"),
    (flat_curve, "dark", "curve"),
    (of_scene("cycles", film_exposure=0), "dark", "film"),
    (of_scene("cycles", sample_clamp_direct=0.002), "dark", "clamped"),
    (setting(layer, use=False), "output_replaced", "not rendered"),
    (setting(layer, use_solid=False), "output_replaced", "filter"),
    (black_override, "output_replaced", '"Black"'),
    (color_strip, "output_replaced", "sequencer"),
    (cut_compositor, "output_replaced", "compositor"),
    (of_scene("render", use_border=True, border_max_x=0.2), "output_replaced", "20%"),
]
UNMENDED = [
    (lambda scene: shader().id_data.links.clear(), "blank_material", "No shader"),
    (only_shader("ShaderNodeBsdfTransparent"), "not_rendered", "transparent"),
    (only_shader("ShaderNodeHoldout"), "not_rendered", "holdout"),
    (empty_nodes, "not_rendered", "no faces"),
    (lambda scene: wall(scene, 0.8), "covered", '"Plane" fills'),
    (linked_elsewhere, "dark", "linked to other"),
    (boxed_lamp, "dark", "in the way"),
    (setting(lambda: obj("Lamp"), location=(-3, 4, -3)), "dark", "from behind"),
]


def cases(table):
    return pytest.mark.parametrize(("spoil", "problem", "words"), table, ids=[row[2] for row in table])


def named(found, problem, words):
    return [each for each in found if each["problem"] == problem and words in each["detail"]]


def test_the_clean_shot_is_bright_and_has_no_findings(tools, shot, tmp_path):
    assert brightness(tmp_path) > 0.5
    assert tools.examine("audit") == {"counts": {}, "total": 0, "findings": []}
    assert findings(tools, "Cube") == []


@cases(MENDED)
def test_the_cause_is_named_and_mended(tools, shot, tmp_path, spoil, problem, words):
    spoil(shot)
    assert brightness(tmp_path) < 0.2
    found = findings(tools)
    assert named(found, problem, words), found
    mend(tools, found)
    assert set(problems(tools)) <= ({"light_off"} if words == "power is 0" else set())
    assert brightness(tmp_path) > 0.4


@cases(UNMENDED)
def test_a_cause_with_no_safe_mend_is_named(tools, shot, tmp_path, spoil, problem, words):
    spoil(shot)
    assert brightness(tmp_path) < 0.2
    assert [each["mend"] for each in named(findings(tools), problem, words)] == [None]


@pytest.mark.parametrize("place", [(7, -7, 5), (-7, -7, 5), (1, 9, 3)])
def test_the_sun_that_is_added_lights_the_side_that_is_seen(tools, shot, tmp_path, place):
    tools.world("destroy", "Lamp")
    obj("Camera").location = place
    tools.world("look_at", "Camera", reference="Cube")
    mend(tools, findings(tools))
    assert (findings(tools), brightness(tmp_path) > 0.4) == ([], True)


@pytest.mark.parametrize(
    "hidden", [lambda: obj("Lamp"), lambda: obj("Cube"), shelf, lambda: shelf().collection]
)
def test_what_a_render_needs_is_shown_and_not_hidden_from_it(tools, shot, hidden):
    hidden().hide_viewport = True
    assert problems(tools) == ["only_in_render"]
    mend(tools, findings(tools))
    assert (findings(tools), hidden().hide_viewport) == ([], False)


def test_several_causes_are_mended_in_one_pass(tools, shot):
    shot.view_settings.exposure, shot.render.use_border, shot.render.border_min_y = -9, True, 0.5
    obj("Lamp").data.energy = 0.01
    mend(tools, findings(tools))
    assert findings(tools) == []


def test_a_target_gets_the_causes_that_the_whole_scene_would_not_name(tools, shot):
    tools.spawn("Aside", x=40)
    tools.spawn("Hidden", z=1)
    tools.world("set_active", "Hidden", active=False)
    tools.spawn("Behind", **dict(zip("xyz", obj("Camera").location * -1, strict=True)))
    assert findings(tools) == []
    assert '"Cube" hides it' in findings(tools, "Behind", problems="covered")[0]["detail"]
    assert problems(tools, "Hidden") == ["not_rendered"]
    (found,) = findings(tools, "Aside")
    mend(tools, [found])
    assert (found["problem"], problems(tools, "Aside", problems="out_of_view")) == ("out_of_view", [])


def test_what_differs_between_the_viewport_and_a_render_is_mended(tools, shot):
    obj("Cube").modifiers.new("Bevel", "BEVEL").show_render = False
    tools.spawn("Ghost", z=2).hide_set(True)
    for place, name in enumerate("AB"):
        tools.spawn(name, x=2, y=place)
        tools.world("move_to_collection", name, collection="Old")
    bpy.data.collections["Old"].hide_viewport = True
    found = findings(tools)
    assert [each["problem"] for each in found] == ["only_in_render", "only_in_render", "modifier_differs"]
    mend(tools, found)
    assert findings(tools) == []


@pytest.mark.parametrize("frame", [1, 45])
def test_keys_that_hide_a_thing_only_in_renders_are_found_from_any_frame(tools, shot, frame):
    ball = tools.spawn("Ball", "sphere", x=2)
    for at, ball.hide_render in ((1, False), (40, True), (60, False)):
        ball.keyframe_insert("hide_render", frame=at)
    shot.frame_set(frame)
    (found,) = findings(tools)
    assert (found["problem"], found["object"], found["mend"]) == ("not_rendered", "Ball", None)
    assert f"at frame {max(frame, 40)}, by keyframes" in found["detail"]
    shot.frame_set(1)
    shot.frame_end = 30
    assert findings(tools) == []


def test_crumbs_that_float_around_a_scan_are_found_and_a_knob_on_it_is_not(tools):
    tools.spawn("Scan", "sphere", scale=2)
    for number, height in enumerate((1, 1.3, -1.5)):
        tools.spawn(f"Bit {number}", z=height, scale=0.03)
    tools.world("join", targetNames=["Scan", "Bit *"])
    (found,) = findings(tools, problems=["loose_geometry"])
    assert ("the rest: 2." in found["detail"], found["mend"]) == (True, None)
    tools.world("repair_mesh", found["object"], fixes=["fragments"])
    assert findings(tools, problems=["loose_geometry"]) == []


def test_a_picture_with_nothing_in_focus_is_named_and_mended(tools, shot):
    lens = shot.camera.data.dof
    lens.use_dof, lens.aperture_fstop, lens.focus_distance = True, 1.4, shot.camera.location.length
    assert problems(tools) == []
    lens.focus_distance = 0.3
    assert problems(tools) == problems(tools, "Cube") == ["blurred"]
    mend(tools, findings(tools))
    assert lens.focus_distance == pytest.approx(shot.camera.location.length, rel=0.05)


@pytest.mark.parametrize("name", ["max_bounces", "transmission_bounces"])
def test_glass_needs_bounces(tools, shot, tmp_path, name):
    new_world(shot, 1)
    shot.camera.data.lens *= 3
    setattr(shot.cycles, name, 0)
    assert problems(tools) == []
    shader().inputs["Transmission Weight"].default_value, shader().inputs["Roughness"].default_value = 1, 0
    dull = brightness(tmp_path)
    assert problems(tools) == ["black_glass"]
    mend(tools, findings(tools))
    assert brightness(tmp_path) > dull + 0.05
    assert tools.examine("inspect", "Cube")["materials"][0]["transmission"] == 1


def test_a_shadow_catcher_on_a_transparent_film_is_meant(tools, shot):
    obj("Cube").is_shadow_catcher = shot.render.film_transparent = True
    assert (problems(tools), problems(tools, "Cube")) == ([], ["not_rendered"])
