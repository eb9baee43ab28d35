"""A clean shot to spoil, and the means to audit it, mend it and see it."""

import bpy
import numpy as np
import PIL.Image

from support.oracle import assert_unchanged, state


def clean_shot(tools):
    """A cube that fills much of a small Cycles picture, lit by one lamp."""
    scene = bpy.context.scene
    shelf = bpy.data.collections.new('Set "A"')
    scene.collection.children.link(shelf)
    tools.spawn("Cube", color="white")
    tools.world("move_to_collection", "Cube", collection=shelf.name)
    tools.world("frame", margin=0.2)
    tools.world("add_light", "Lamp", type="point", reference="Cube", side="front")
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
    scene.render.resolution_x = scene.render.resolution_y = 24
    return scene


def findings(tools, *targets, **fields):
    return tools.examine("audit", targetNames=list(targets), **fields)["findings"]


def problems(tools, *targets, **fields):
    return [found["problem"] for found in findings(tools, *targets, **fields)]


def read_only(tools, *targets):
    before = state()
    found = findings(tools, *targets)
    assert_unchanged(before)
    return found


def mend(tools, found):
    for each in found:
        if each["mend"]:
            tools.call(each["mend"]["name"], **each["mend"]["arguments"])


def brightness(folder):
    """Of the middle of Blender's own render, from 0 to 1. One that Blender refuses counts as black."""
    path = folder / "render.png"
    path.unlink(missing_ok=True)
    bpy.context.scene.render.filepath = str(path)
    try:
        bpy.ops.render.render(write_still=True)
    except RuntimeError:
        return 0
    with PIL.Image.open(path) as picture:
        pixels = np.array(picture.convert("RGBA")) / 255
    return (pixels[..., :3].max(axis=2) * pixels[..., 3])[8:16, 8:16].max()


def obj(name):
    return bpy.data.objects[name]


def layer():
    return bpy.context.view_layer


def new_world(scene, color):
    scene.world = bpy.data.worlds.new("World")
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (*[color] * 3, 1)
    return scene.world.node_tree


def excluded_lamp(scene):
    lights = bpy.data.collections.new("Lights")
    scene.collection.children.link(lights)
    scene.collection.objects.unlink(obj("Lamp"))
    lights.objects.link(obj("Lamp"))
    layer().layer_collection.children["Lights"].exclude = True
