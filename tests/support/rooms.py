"""A room as a user would model it, and the measures of the current scene."""

import bpy
from mathutils import Vector

from coreai_addon.cli.evaluation import room_measures
from coreai_addon.scene.checking.eval_capture import whole_objects


def model_room(tools, turn=0, floor="Ground"):
    """5 x 4 m of boxes under the empty "Flat", with a doorway in the front wall from x 0 to 1."""
    tools.spawn("Flat", "empty")
    boxes = {
        floor: ((0, 0, -0.1), (5.4, 4.4, 0.2)),
        "North": ((0, 2.1, 1.3), (5.4, 0.2, 2.6)),
        "West": ((-2.6, 0, 1.3), (0.2, 4, 2.6)),
        "East": ((2.6, 0, 1.3), (0.2, 4, 2.6)),
        "South A": ((-1.35, -2.1, 1.3), (2.7, 0.2, 2.6)),
        "South B": ((1.85, -2.1, 1.3), (1.7, 0.2, 2.6)),
        "Lintel": ((0.5, -2.1, 2.35), (1, 0.2, 0.5)),
    }
    for name, ((x, y, z), (width, depth, height)) in boxes.items():
        tools.spawn(name, x=x, y=y, z=z, scaleX=width, scaleY=depth, scaleZ=height, parent="Flat")
    tools.world("change", "Flat", fz=turn)


def measured(room=None):
    return room_measures.measure(whole_objects(), room)


def at(name):
    bpy.context.view_layer.update()
    return bpy.data.objects[name].matrix_world.to_translation()


def front(name):
    bpy.context.view_layer.update()
    return (bpy.data.objects[name].matrix_world.to_3x3() @ Vector((0, -1, 0))).normalized()


def faces(name, other):
    return front(name).xy.normalized().dot((at(other) - at(name)).xy.normalized()) > 0.8
