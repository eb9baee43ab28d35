"""What is imported is ready to use, and a failed script takes it back."""

import bpy
import pytest

from support.characters import character, cube, drawn_box, material, shader, shelve, start_afresh, textured
from support.scenes import Tools, near, refused


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "allowed").mkdir()
    return tmp_path / "allowed"


@pytest.fixture
def tools(scene, folder):
    return Tools(allowed_folders=[folder])


def write(path):
    """With Blender's own exporter. The scene is then empty again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    place = {"filepath": str(path)}
    if path.suffix == ".blend":
        bpy.ops.wm.save_as_mainfile(**place, copy=True)
    elif path.suffix == ".glb":
        bpy.ops.export_scene.gltf(**place)
    elif path.suffix == ".gltf":
        bpy.ops.export_scene.gltf(**place, export_format="GLTF_SEPARATE")
    elif path.suffix == ".fbx":
        bpy.ops.export_scene.fbx(**place, add_leaf_bones=False, bake_anim_use_nla_strips=False)
    elif path.suffix == ".obj":
        bpy.ops.wm.obj_export(**place)
    else:
        bpy.ops.wm.usd_export(**place, export_animation=True)
    return start_afresh()


def test_a_rigged_character_has_no_bone_shape_and_stands_on_the_floor(tools, folder):
    character()
    write(folder / "hero.glb")
    tools.spawn("Floor", "plane", scale=10)
    result = tools.world("import", "A", file="hero", z=3)
    assert (result["objects"], tuple(result["size"]), result["animations"]) == (2, near(1, 1, 1), ["Walk"])
    tools.world("drop", "A")
    tools.world("duplicate", "A", newName="B", x=3)
    assert bpy.data.objects["B"].location.z == pytest.approx(0, abs=1e-3)
    assert sum(obj.type == "MESH" for obj in bpy.data.objects) == 3


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_each_character_plays_its_clips_by_their_own_names(tools, folder, suffix):
    character("Hero", ("Idle", "Run"))
    write(folder / f"hero.{suffix}")
    character("Fox", ("Run", "Sniff", "Sit"), bone="Tail")
    scene = write(folder / f"fox.{suffix}")
    tools.world("import", "A", file="hero")
    tools.world("import", "B", file="fox", x=10)
    tools.world("play_animation", "A", animationName="Run")
    tools.world("play_animation", "B", animationName="Run", loop=True)
    listed = tools.world("list_animations", "B")["animations"]
    assert {row["name"]: row["playing"] for row in listed} == {"Run": True, "Sniff": False, "Sit": False}
    scene.frame_set(7)
    assert drawn_box()[::3] == near(0.5, 11, within=0.02)


@pytest.mark.parametrize("suffix", ["glb", "fbx", "usda", "usdc", "usdz"])
@pytest.mark.parametrize(("fps", "base"), [(24, 1), (60, 2.5)])
def test_a_second_of_motion_lasts_a_second(tools, scene, folder, suffix, fps, base):
    scene.render.fps, scene.frame_start, scene.frame_end = 60, 0, 60
    cart = cube("Cart")
    for frame in range(61):
        cart.location.x = frame / 10
        cart.keyframe_insert("location", frame=frame)
    scene = write(folder / f"cart.{suffix}")
    scene.render.fps, scene.render.fps_base = fps, base
    tools.world("import", file="cart")
    places = []
    for frame in (6, 18):
        scene.frame_set(frame)
        places.append(drawn_box()[0])
    assert places[1] - places[0] == pytest.approx(3, abs=0.01)
    assert (scene.render.fps, scene.render.fps_base, scene.frame_end) == (fps, base, 250)


@pytest.mark.parametrize("suffix", ["glb", "gltf", "obj", "fbx", "usdc", "blend"])
def test_a_kit_brings_its_atlas_once_and_leaves_an_edited_material_alone(tools, folder, suffix):
    for piece in ("wall", "floor"):
        cube(piece).data.materials.append(textured("Atlas", folder / "atlas.png"))
        write(folder / "kit" / f"{piece}.{suffix}")
    for piece in ("wall", "floor", "wall"):
        tools.world("import", file=piece)
    assert (len(bpy.data.materials), len(bpy.data.images)) == (1, 1)
    shader(bpy.data.materials[0]).inputs["Roughness"].default_value = 0.123
    tools.world("import", file="floor")
    assert (len(bpy.data.materials), len(bpy.data.images)) == (2, 1)


def test_pictures_that_only_share_a_name_stay_apart(tools, folder):
    for color in ("red", "blue"):
        cube("Flag").data.materials.append(textured("Cloth", folder / color / "cloth.png", color))
        write(folder / f"{color}.glb")
    for color in ("red", "blue"):
        tools.world("import", file=color)
    assert sorted(image.pixels[:3] for image in bpy.data.images) == [(0, 0, 1), (1, 0, 0)]


@pytest.mark.parametrize("suffix", ["gltf", "obj", "fbx", "usda", "blend"])
def test_a_missing_texture_is_named_and_a_moved_one_is_found(tools, folder, suffix):
    cube("Crate").data.materials.append(textured("Wood", folder / "oak.png"))
    write(folder / f"crate.{suffix}")
    picture = (folder / "oak.png").read_bytes()
    for path in list(folder.rglob("*.png")):
        path.unlink()
    assert '"oak.png"' in tools.world("import", file="crate")["notes"][0]
    if suffix == "usda":  # Its importer makes no node for a picture that it does not find.
        return
    start_afresh()
    (folder / "maps").mkdir()
    (folder / "maps/Oak.PNG").write_bytes(picture)
    assert "notes" not in tools.world("import", file="crate")
    assert bpy.data.images[0].pixels[:3] == (1, 0, 0)


@pytest.mark.parametrize(("metres", "advice"), [(180, "0.01 for centimetres"), (0.002, "1000"), (2, None)])
def test_an_unlikely_size_gets_a_note(tools, folder, metres, advice):
    cube("Thing", size=metres)
    write(folder / "thing.obj")
    notes = tools.world("import", file="thing").get("notes")
    assert advice in notes[0] if advice else notes is None


@pytest.fixture
def library(folder, scene):
    """In centimetres: a chair with a leg in "Seats", and a lamp that has its own material."""
    scene.unit_settings.scale_length = 0.01
    seats = bpy.data.collections.new("Seats")
    scene.collection.children.link(seats)
    chair, leg, lamp = cube("Chair", size=100), cube("Leg", (0, 0, -100), 100), cube("Lamp", (500, 0, 0), 100)
    leg.parent = chair
    lamp.data.materials.append(material("Brass", (1, 0.5, 0)))
    for obj in (chair, leg):
        seats.objects.link(obj)
    write(folder / "library.blend")


@pytest.mark.parametrize(
    ("part", "names", "box"),
    [
        ({"objects": "chair"}, {"Chair", "Leg"}, (-0.5, -0.5, -1.5, 0.5, 0.5, 0.5)),
        ({"objects": ["Leg"]}, {"Leg"}, (-0.5, -0.5, -1.5, 0.5, 0.5, -0.5)),
        ({"collections": ["Seats"]}, {"Chair", "Leg"}, (-0.5, -0.5, -1.5, 0.5, 0.5, 0.5)),
        ({}, {"Chair", "Leg", "Lamp"}, (-0.5, -0.5, -1.5, 5.5, 0.5, 0.5)),
    ],
)
def test_a_blend_gives_just_what_is_asked_for_at_its_true_size(tools, library, part, names, box):
    tools.world("import", "Root", file="library.blend", **part)
    assert (set(bpy.data.objects.keys()), set(bpy.data.meshes.keys())) == (names | {"Root"}, names)
    assert (len(bpy.data.scenes), len(bpy.data.libraries), len(bpy.data.collections)) == (1, 0, 0)
    assert drawn_box() == near(*box)


def test_a_material_comes_from_a_blend_by_itself(tools, library):
    assert {"name": "Brass", "kind": "material"} in tools.world("list_files", file="library")["contents"]
    refused('Nearest: "Brass"', tools.world, "import", file="library", materials="Bras")
    assert tools.world("import", file="library", materials="brass") == {"materials": ["Brass"]}
    box = tools.spawn("Box", material="Brass")
    assert (len(bpy.data.objects), box.active_material.diffuse_color[:3]) == (1, (1, 0.5, 0))


def test_files_are_listed_through_subfolders(tools, folder):
    for name in ("kit/props/barrel.glb", "kit/wall.fbx", "kit/notes.txt", "sky.hdr"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    assert tools.world("list_files")["files"] == ["sky.hdr", "kit/wall.fbx", "kit/props/barrel.glb"]
    assert tools.lua("report(coreai_world_list_files('*.glb'))") == '["kit/props/barrel.glb"]'


@pytest.mark.parametrize("suffix", ["glb", "gltf", "obj", "fbx", "usdc", "blend"])
def test_a_failed_script_takes_an_import_back_whole(tools, folder, suffix):
    _, body = character(clips=("Walk", "Run"))
    body.data.materials[0] = textured("Skin", folder / "skin.png")
    bpy.context.scene.frame_end = 13
    write(folder / f"hero.{suffix}").render.fps = 25
    cube("Mine").data.materials.append(textured("Mine", folder / "skin.png"))
    script = "coreai_world_import('hero', {collection = 'Cast'}) coreai_world_import('hero') error('oops')"
    refused("oops", tools.lua, script)


@pytest.mark.parametrize("suffix", ["glb", "obj", "fbx", "stl", "usda", "usdc", "usdz", "blend"])
def test_a_damaged_file_is_refused(tools, folder, suffix):
    (folder / f"junk.{suffix}").write_text("this is no model, though it is long enough\n" * 3)
    refused("cannot read|holds no objects", tools.world, "import", file="junk")


def test_a_clip_starts_from_rest_whatever_played_before(tools, scene):
    rig, _ = character(clips=("Walk",))
    for frame, size in ((1, 1), (13, 3)):
        rig.pose.bones[0].scale = (size, size, size)
        rig.pose.bones[0].keyframe_insert("scale", frame=frame)
    scene.frame_set(13)
    tools.world("play_animation", "Hero", animationName="Walk")
    scene.frame_set(25)
    assert drawn_box() == near(0.5, -0.5, 0, 1.5, 0.5, 1)


def test_a_prop_stays_on_the_bone_of_a_scaled_rig(tools, folder):
    rig, _ = character(clips=())
    sword = cube("Sword", (2, 0, 0))
    sword.parent, sword.parent_type, sword.parent_bone, rig.scale = rig, "BONE", "Hip", (0.1, 0.1, 0.1)
    wanted = drawn_box()
    write(folder / "hero.glb")
    tools.world("import", file="hero")
    assert drawn_box() == near(*wanted)


def test_a_copy_plays_its_shape_keys_by_itself(tools, scene):
    face = cube("Face")
    _, smile = face.shape_key_add(name="Basis"), face.shape_key_add(name="Smile")
    for frame, value in ((9, 1), (1, 0)):
        smile.value = value
        smile.keyframe_insert("value", frame=frame)
    shelve(face.data.shape_keys, "Grin")
    tools.world("duplicate", "Face", newName="Twin", x=3)
    tools.world("play_animation", "Twin", animationName="Grin")
    scene.frame_set(9)
    assert [scene.objects[name].data.shape_keys.key_blocks[1].value for name in ("Face", "Twin")] == [0, 1]
