"""What a scene shows, as plain numbers, and the same for a file that Blender's own importers read back."""

from collections import defaultdict
from dataclasses import dataclass

import bpy
import numpy
from mathutils import kdtree

from support.characters import start_afresh


@dataclass
class Look:
    """In metres. `areas` has the surface of each colour."""

    points: numpy.ndarray
    areas: dict


def look(only=None):
    """`only` holds the names of the objects to look at."""
    scene = bpy.context.scene
    points, areas = [numpy.empty((0, 3))], defaultdict(float)
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        obj, owner = item.object, (item.parent or item.object).original
        if obj.type != "MESH" or not item.show_self or not obj.data.polygons:
            continue
        if owner.hide_render or not owner.visible_get() or (only and owner.name not in only):
            continue
        matrix = numpy.array(item.matrix_world) * scene.unit_settings.scale_length
        vertices, corners, slots = (
            _numbers(obj.data.vertices, "co", 3, "f"),
            _numbers(obj.data.loop_triangles, "vertices", 3, "i"),
            _numbers(obj.data.loop_triangles, "material_index", 1, "i").ravel(),
        )
        a, b, c = (vertices @ matrix[:3, :3].T + matrix[:3, 3])[corners].transpose(1, 0, 2)
        sizes = numpy.linalg.norm(numpy.cross(b - a, c - a), axis=1) / 2
        points += [corner[sizes > 1e-12] for corner in (a, b, c)]
        for slot in set(slots.tolist()):
            held = obj.material_slots[min(slot, len(obj.material_slots) - 1)] if obj.material_slots else None
            areas[color_of(held and held.material and held.material.original)] += sizes[slots == slot].sum()
    return Look(numpy.unique(numpy.concatenate(points).round(5), axis=0), dict(areas))


def looks(frames, only=None):
    """At each of `frames`, by way of all the frames before it, as a simulation needs."""
    scene, seen = bpy.context.scene, {}
    for frame in range(min(scene.frame_start, *frames), max(frames) + 1):
        scene.frame_set(frame)
        if frame in frames:
            seen[frame] = look(only)
    return seen


def color_of(material):
    """The linear base colour: the value, or the picture's mean, times what it is multiplied by."""
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    shader = next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)
    if shader is None:
        return tuple(material.diffuse_color[:3]) if material else (0.8, 0.8, 0.8)
    return tuple(_color(shader.inputs["Base Color"]).round(3).tolist())


def _color(given):
    node = given.links[0].from_node if given.is_linked else None
    if node and node.type == "TEX_IMAGE" and node.image and node.image.size[0]:
        pixels = numpy.array(node.image.pixels[:]).reshape(-1, 4)[:, :3]
        return numpy.where(pixels < 0.04045, pixels / 12.92, ((pixels + 0.055) / 1.055) ** 2.4).mean(axis=0)
    if node and node.type == "MIX" and node.blend_type == "MULTIPLY":
        return _color(node.inputs[6]) * _color(node.inputs[7])
    return numpy.array(given.default_value[:3])


def _numbers(items, name, width, kind):
    numbers = numpy.empty(len(items) * width, kind)
    items.foreach_get(name, numbers)
    return numbers.reshape(-1, width)


def reopen(path, fps=24, first_frame=1):
    """An empty scene with the file in it. An FBX take has no start of its own."""
    start_afresh().render.fps = fps
    place, suffix = {"filepath": str(path)}, path.suffix
    if suffix in (".glb", ".gltf"):
        bpy.ops.import_scene.gltf(**place, disable_bone_shape=True)
    elif suffix == ".fbx":
        bpy.ops.import_scene.fbx(**place, anim_offset=first_frame)
    elif suffix in (".obj", ".stl"):
        getattr(bpy.ops.wm, f"{suffix[1:]}_import")(**place)
    else:
        bpy.ops.wm.usd_import(**place, set_frame_range=False)
    return bpy.context.scene


def shape_error(wanted, got):
    """How far the furthest vertex of either is from the other's, as a share of the size."""
    if not len(wanted.points) or not len(got.points):
        return float(len(wanted.points) != len(got.points))
    worst = 0
    for ours, theirs in ((wanted.points, got.points), (got.points, wanted.points)):
        tree = kdtree.KDTree(len(theirs))
        for number, point in enumerate(theirs):
            tree.insert(point, number)
        tree.balance()
        worst = max(worst, *(tree.find(point)[2] for point in ours))
    return worst / numpy.ptp(wanted.points, axis=0).max()


def color_error(wanted, got):
    """The share of the surface that has another colour."""

    def area(seen, color):
        return sum(size for other, size in seen.areas.items() if numpy.allclose(color, other, atol=0.02))

    differences = (abs(area(wanted, color) - area(got, color)) for color in {*wanted.areas, *got.areas})
    return max(differences, default=0) / max(sum(wanted.areas.values()), 1e-9)
