"""Seeded scenes with all that makes an export hard."""

import random

import bpy
from mathutils import Euler

from support.characters import character, cube, material, textured


def random_scene(seed, folder):
    """Nested, mirrored, sheared, keyed, shared, skinned and instanced things, in some unit."""
    dice, scene = random.Random(seed), bpy.context.scene
    metre = dice.choice([1, 100, 1000])
    scene.unit_settings.scale_length, scene.frame_end = 1 / metre, 12
    palette = [material(f"Plain{number}", [dice.random() for _ in "rgb"]) for number in range(3)]
    palette += [textured(name, folder / name / "map.png", name) for name in ("teal", "orange")]
    palette[-1].node_tree.nodes["Image Texture"].image.pack()
    (folder / "orange/map.png").unlink()

    def vector(low, high):
        return [dice.uniform(low, high) for _ in "xyz"]

    rig, _ = character(clips=("Walk", "Run"), frames=(1, 9), metre=metre)
    rig.animation_data.nla_tracks[dice.randrange(2)].mute = False
    rig.rotation_euler = vector(-3, 3)
    things = [rig]
    for number in range(10):
        obj = cube(f"Thing{number}", [part * metre for part in vector(-3, 3)], metre)
        for each in dice.sample(palette, 3):
            obj.data.materials.append(each)
        slots = dice.sample(range(3), dice.randint(1, 2))
        obj.data.polygons.foreach_set("material_index", [dice.choice(slots) for _ in range(6)])
        obj.rotation_euler, obj.scale = vector(-3, 3), vector(0.5, 2)
        obj.scale.x *= dice.choice([1, 1, -1])
        twist = dice.choice(["share", "bevel", "array", "morph", "instance", "hide", "none"])
        if twist == "share" and len(things) > 1:
            obj.data = things[-1].data
            obj.material_slots[0].link, obj.material_slots[0].material = "OBJECT", dice.choice(palette)
        elif twist in ("bevel", "array", "morph"):
            obj.modifiers.new("First", "BEVEL" if twist == "bevel" else "ARRAY")
        elif twist == "instance":
            source = bpy.data.collections.new("Source")
            source.objects.link(obj)
            scene.collection.objects.unlink(obj)
            scene.collection.objects.link(maker := bpy.data.objects.new(f"Maker{number}", None))
            maker.instance_type, maker.instance_collection = "COLLECTION", source
            maker.rotation_euler = vector(-3, 3)
            continue
        obj.hide_render = twist == "hide"
        if twist == "morph":
            _, key = obj.shape_key_add(name="Basis"), obj.shape_key_add(name="Spike")
            key.data[0].co.z -= metre
            for frame in (1, 10):
                key.value = dice.random()
                key.keyframe_insert("value", frame=frame)
        for frame in (2, 11) if dice.random() < 0.4 else ():
            obj.location, obj.rotation_euler = [part * metre for part in vector(-3, 3)], Euler(vector(-2, 2))
            obj.keyframe_insert("location", frame=frame)
            obj.keyframe_insert("rotation_euler", frame=frame)
        if dice.random() < 0.6:
            bpy.context.view_layer.update()
            obj.parent = dice.choice(things)
            obj.matrix_parent_inverse = obj.parent.matrix_world.inverted()
            if obj.parent == rig:
                obj.parent_type, obj.parent_bone = "BONE", "Hip"
        things.append(obj)
    scene.frame_set(dice.randint(1, 12))
    return scene
