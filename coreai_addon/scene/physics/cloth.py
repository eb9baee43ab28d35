"""Cloth: a mesh fine enough to fold, its modifier, and what it collides with."""

import math
import statistics
from collections.abc import Sequence
from typing import Any, Literal

import bmesh
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.edit import Edit
from ..core.view import SceneView
from ..modelling import modifiers
from ..modelling.editing import arrays, working
from ..objects import bounds, transforms
from ..spatial.reader import SURFACES, is_scenery, is_shown

Fabric = Literal["cotton", "silk", "denim", "leather", "rubber"]

PIN_GROUP = "Cloth Pin"
# Metres that cloth keeps from each surface. Blender's own 15 and 20 mm make a tablecloth hover.
GAP = 0.003
# Of the length of an edge.
_LIVE_GAP, _CAREFUL_GAP = 0.3, 0.5
# Each vertex's mass, the stiffness against stretching, and that against bending.
_FABRICS: dict[Fabric, tuple[float, float, float]] = {
    "cotton": (0.3, 40, 0.5),
    "silk": (0.2, 30, 0.1),
    "denim": (0.5, 80, 4),
    "leather": (0.4, 80, 20),
    "rubber": (0.6, 10, 3),
}
# Across an upright sheet, and as a share of its width.
_RIPPLES, _RIPPLE_DEPTH = 5, 0.004
_SQUARES_IN_PLEAT = 4
# These move the mesh without changing it, and carry its pins.
_BEFORE_CLOTH = ("ARMATURE", "HOOK")


def modifier_of(obj: Object, kind: str = "CLOTH") -> Any:
    return next((each for each in obj.modifiers if each.type == kind), None)


def add(edit: Edit, obj: Any) -> Any:
    place = next(
        (n for n, each in enumerate(obj.modifiers) if each.type not in _BEFORE_CLOTH), len(obj.modifiers)
    )
    name = obj.modifiers.new("Cloth", "CLOTH").name
    if obj.modifiers.find(name) > place:
        obj.modifiers.move(obj.modifiers.find(name), place)
    cloth = obj.modifiers[name]
    cloth.settings.quality, contact = 6, cloth.collision_settings
    contact.distance_min = contact.self_distance_min = GAP * edit.space.metre
    contact.use_self_collision, contact.collision_quality = True, 3
    cloth.point_cache.frame_start, cloth.point_cache.frame_end = edit.scene.frame_start, edit.scene.frame_end
    return cloth


def keep_off_corners(obj: Any, world: Matrix, share: float = _LIVE_GAP) -> None:
    """For cloth that stays live. Its smoothed surface lies inside the coarse one that the solver holds."""
    ends = ([world @ obj.data.vertices[end].co for end in edge.vertices] for edge in obj.data.edges[:200])
    contact = modifier_of(obj).collision_settings
    gap = share * statistics.median((a - b).length for a, b in ends)
    contact.distance_min = max(contact.distance_min, gap)


def make_careful(sheet: Any) -> None:
    """For one whose own space is the world's."""
    keep_off_corners(sheet, Matrix(), _CAREFUL_GAP)
    modifier = modifier_of(sheet)
    modifier.settings.quality = max(modifier.settings.quality, 10)
    modifier.collision_settings.collision_quality = max(modifier.collision_settings.collision_quality, 5)


def weave(cloth: Any, fabric: Fabric) -> None:
    settings = cloth.settings
    settings.mass, stiffness, settings.bending_stiffness = _FABRICS[fabric]
    # A mesh that cannot give a little across its squares folds in steps.
    settings.tension_stiffness, settings.compression_stiffness = stiffness, stiffness * 3 / 8
    settings.shear_stiffness = stiffness / 8


def set_contact(obj: Any, metre: float) -> None:
    """Of an object with a Collision modifier: cloth lies close to it, and does not slide off."""
    obj.collision.thickness_outer, obj.collision.cloth_friction = GAP * metre, 40


def obstacles(view: SceneView, obj: Object) -> list[Object]:
    """What it may touch as it falls or swings: all that is not above it, within half its size around it."""
    view.view_layer.update()
    own, box = set(view.relations.family(obj)), bounds.box([obj])
    assert box is not None
    reach = Vector((1, 1, 0)) * max(box.size.to_tuple()) / 2
    low, high = box.low - reach, box.high + reach

    def is_near(other: Object) -> bool:
        around = bounds.box([other])
        return bool(around and around.low.z <= high.z) and all(
            around and around.low[axis] <= high[axis] and around.high[axis] >= low[axis] for axis in (0, 1)
        )

    solid = (other for other in view.scene.objects if other not in own and is_obstacle(other))
    return [other for other in solid if is_shown(view, other) and is_near(other)]


def is_obstacle(obj: Object) -> bool:
    """Whether it shows a surface: its own, or that of its instances."""
    return (obj.type in SURFACES or bounds.may_have_instances(obj)) and is_scenery(obj)


def unmet(view: SceneView, obj: Object, obstacles: Sequence[Object]) -> dict[Object, str]:
    """Those that `obj` passes through as live cloth, though they have what can be given, each with why."""
    view.view_layer.update()
    contact, graph = modifier_of(obj).collision_settings, view.view_layer.depsgraph
    makers = {other for other in obstacles if bounds.may_have_instances(other)}
    instances: Any = graph.object_instances if makers and graph else ()
    instancers = {each.parent.original for each in instances if each.is_instance and not each.particle_system}

    def reason(other: Any) -> str | None:
        if other in makers and other in instancers:
            by_nodes = other.instance_type == "NONE"
            return f"the instances of {{}}, until {'join' if by_nodes else 'the user'} makes them real"
        if other.type != "MESH" or not (collision := modifier_of(other, "COLLISION")):
            return "{}, since only a mesh that is not linked can collide"
        if not (contact.use_collision and other.collision.use and collision.show_viewport):
            return "{}, since collision is switched off"
        if contact.collection and other.name not in contact.collection.all_objects:
            return "{}, outside its collision collection"
        return None

    return {other: why for other in obstacles if (why := reason(other))}


def is_coarse(view: SceneView, obj: Object, resolution: int) -> bool:
    with working.opened(view, obj) as mesh:
        return bool(_cuts(mesh.bm, resolution))


def refine(edit: Edit, obj: Object, resolution: int) -> None:
    """Slice it into squares, which keeps its outline, UVs and materials whatever its faces were."""
    with working.opened(edit, obj) as mesh:
        bm = mesh.bm
        for point, normal, slack in _cuts(bm, resolution):
            everything = [*bm.verts, *bm.edges, *bm.faces]
            bmesh.ops.bisect_plane(bm, geom=everything, dist=slack, plane_co=point, plane_no=normal)
        for face in bm.faces:
            face.smooth = True
        for edge in bm.edges:
            edge.smooth = True
        mesh.write(edit, [obj])
    if not modifier_of(obj, "SUBSURF"):
        with modifiers.limited(edit, obj):
            soften = modifiers.add(edit, obj, "SUBSURF", "Subdivision")
            soften.levels, soften.render_levels, soften.boundary_smooth = 1, 1, "PRESERVE_CORNERS"


def ruffle(edit: Edit, obj: Any, pleats: int) -> None:
    """Fold a flat, upright sheet. With no pleats it is barely rippled, or it would stand like a board."""
    world = np.array(transforms.world_matrix(edit, obj))[:3, :3]
    points = arrays.vectors(obj.data.vertices, "co") @ world.T
    offsets = points - points.mean(axis=0)
    spreads, axes = np.linalg.eigh(offsets.T @ offsets)
    if spreads[0] > 1e-8 * spreads[2] or abs(axes[2, 0]) > 0.01:
        if pleats:
            raise ToolError(f"pleats needs a flat, upright plane, and {quote(obj.name)} is none.")
        return
    along = offsets @ np.cross(axes[:, 0], (0, 0, 1))
    width = np.ptp(along)
    if (most := round(width / np.diff(np.sort(along)).max()) // _SQUARES_IN_PLEAT) < pleats:
        raise ToolError(f"{quote(obj.name)} is only fine enough for {most} pleats. Raise resolution.")
    count, depth = (pleats, 0.3 / pleats) if pleats else (_RIPPLES, _RIPPLE_DEPTH)
    # A little uneven, as cloth hangs.
    turns = along / width * count + 0.2 * np.sin(along / width * 11)
    waves = np.sin(turns * 2 * np.pi) * width * depth
    mesh = edit.own_data(obj)
    arrays.write(mesh.vertices, "co", (points + waves[:, None] * axes[:, 0]) @ np.linalg.inv(world).T)
    mesh.update()


def _cuts(bm: Any, resolution: int) -> Sequence[tuple[Vector, Vector, float]]:
    """Each as a point, a normal and how near a vertex serves as well. None if it is fine enough."""
    points = np.array([vertex.co for vertex in bm.verts])
    low, size = points.min(axis=0), np.ptp(points, axis=0)
    spacing = size.max() / resolution
    if sum(face.calc_area() for face in bm.faces) <= len(bm.faces) * (1.5 * spacing) ** 2:
        return []
    cuts = []
    for axis in range(3):
        normal, count = Vector(np.eye(3)[axis]), math.ceil(size[axis] / spacing - 0.5)
        cuts += [
            (normal * (low[axis] + size[axis] * n / count), normal, spacing / 4) for n in range(1, count)
        ]
    return cuts
