"""In the background Blender: lets a cloth fall until it lies still, while all else stands as it is now."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector
from pydantic import BaseModel

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ...tools.names import quote, quote_all
from ..core.edit import Edit
from ..modelling.editing import arrays
from ..objects import transforms
from ..spatial.reader import Reader
from ..spatial.shapes import Shape
from . import clearing, cloth, wind

_FPS = 24
# Of its size in a second.
_STILL = 0.03
# For each unit of mass. It ends in the same shape, and does not swing for long first.
_THICK_AIR = 20


class Drape(BaseModel):
    cloth: str
    obstacles: list[str]
    seconds: float
    wind: list[float]
    # Slower, and further from what it lies on. For thin things, which would go through it.
    careful: bool = False


def settle(request: Drape, edit: Edit) -> Steps[JsonObject]:
    """Gives its vertices in its own space, whether it is done falling, and what shows through it."""
    source, reader = edit.find(request.cloth), Reader(edit)
    # Blender's solver takes a unit for a metre.
    to_metres = Matrix.Scale(1 / edit.space.metre, 4)
    world = to_metres @ transforms.world_matrix(edit, source)
    named = {
        name: shape.transformed(to_metres)
        for name in request.obstacles
        if (shape := reader.own(edit.find(name)))
    }
    shapes = list(named.values())
    scene: Any = bpy.data.scenes.new("Draping")
    scene.render.fps, last = _FPS, max(round(request.seconds * _FPS), 1) + 1
    sheet = _stand_in(source, world, edit.space.metre, last)
    if request.careful:
        cloth.make_careful(sheet)
    for obj in (sheet, *map(_obstacle, shapes)):
        scene.collection.objects.link(obj)
    _set_air(edit, scene, sheet, Vector(request.wind))
    layer = scene.view_layers[0]
    layer.update()
    points = arrays.vectors(sheet.data.vertices, "co")
    # What it starts in, as a curtain's rail or a flag's pole, is meant to go through it.
    start = clearing.surface(sheet, layer)
    covered = [shape for shape in shapes if not _crossed(start, [shape])]
    size, floor = np.ptp(points, axis=0).max(), min([points[:, 2].min(), *(shape.low[2] for shape in shapes)])
    is_still, last_whole = False, None
    for frame in range(1, last + 1):
        scene.frame_set(frame)
        before, points = points, arrays.vectors(sheet.evaluated_get(layer.depsgraph).data.vertices, "co")
        _require_held(request, points, floor, size)
        speed = np.percentile(np.linalg.norm(points - before, axis=1), 98) * _FPS
        if is_still := frame > _FPS / 2 and speed < _STILL * size:
            break
        if frame % (_FPS // 2) == 0 and frame >= _FPS:
            crossed = _crossed(clearing.surface(sheet, layer), covered)
            if crossed and _cleared(source, sheet, points, crossed)[1]:
                # It creeps on, and nothing brings it back out.
                points = last_whole if request.careful and last_whole is not None else points
                break
            last_whole = points
        yield f"{(frame - 1) / _FPS:.1f} s"
    points, crossed = _cleared(source, sheet, points, covered) if covered else (points, [])
    inward = np.array(world.inverted())
    return {
        "points": (points @ inward[:3, :3].T + inward[:3, 3]).ravel().tolist(),
        "still": bool(is_still) or frame < last,
        "pierced": [name for name, shape in named.items() if any(shape is each for each in crossed)],
    }


def _crossed(surface: Shape, shapes: list[Shape]) -> list[Shape]:
    return [shape for shape in shapes if surface.tree.overlap(shape.tree)]


def _cleared(source: Any, sheet: Any, points: Any, obstacles: list[Shape]) -> Any:
    """Smoothed as `source` is in a render."""
    scene: Any = bpy.data.scenes.new("Clearing")
    settled: Any = bpy.data.objects.new("Settled", sheet.data.copy())
    scene.collection.objects.link(settled)
    arrays.write(settled.data.vertices, "co", points)
    if smoothing := cloth.modifier_of(source, "SUBSURF"):
        copy = settled.modifiers.new("Subdivision", "SUBSURF")
        copy.levels, copy.boundary_smooth = min(smoothing.render_levels, 2), smoothing.boundary_smooth
    pins = sheet.vertex_groups.find(cloth.modifier_of(sheet).settings.vertex_group_mass)
    pinned = {
        vertex.index
        for vertex in sheet.data.vertices
        if any(each.group == pins and each.weight for each in vertex.groups)
    }
    return clearing.lift(settled, scene.view_layers[0], obstacles, pinned)


def _require_held(request: Drape, points: Any, floor: float, size: float) -> None:
    name = quote(request.cloth)
    if not np.isfinite(points).all() or np.ptp(points, axis=0).max() > 10 * size:
        raise ToolError(f"{name} flew apart. Start it clear of what it falls on, or raise settings.quality.")
    if points[:, 2].max() < floor - size:
        raise ToolError(
            f"{name} fell past {quote_all(request.obstacles) or 'everything'}. "
            "Put it just above what it is to lie on, or pin it."
        )


def _stand_in(source: Any, world: Matrix, metre: float, last: int) -> Any:
    sheet = source.copy()
    sheet.data = source.data.copy()
    sheet.data.transform(world)
    sheet.animation_data_clear()
    sheet.constraints.clear()
    sheet.parent, sheet.hide_viewport = None, False
    sheet.delta_location, sheet.delta_scale = (0, 0, 0), (1, 1, 1)
    sheet.rotation_mode, sheet.delta_rotation_euler, sheet.matrix_basis = "XYZ", (0, 0, 0), Matrix()
    for other in [each for each in sheet.modifiers if each.type != "CLOTH"]:
        sheet.modifiers.remove(other)
    modifier = cloth.modifier_of(sheet)
    modifier.show_viewport, contact, cache = True, modifier.collision_settings, modifier.point_cache
    contact.collection = modifier.settings.effector_weights.collection = None
    contact.distance_min /= metre
    contact.self_distance_min /= metre
    cache.use_disk_cache, cache.frame_start, cache.frame_end = False, 1, last
    return sheet


def _set_air(edit: Edit, scene: Any, sheet: Any, velocity: Vector) -> None:
    modifier = cloth.modifier_of(sheet)
    if velocity.length:
        scene.collection.children.link(wind.blow(edit, sheet, modifier, Matrix(), velocity, _FPS))
    else:
        settings = modifier.settings
        settings.air_damping = min(max(settings.air_damping, _THICK_AIR * settings.mass), 10)


def _obstacle(shape: Shape) -> Any:
    mesh = bpy.data.meshes.new("Obstacle")
    mesh.from_pydata(shape.points.tolist(), [], shape.triangles.tolist())
    obj = bpy.data.objects.new("Obstacle", mesh)
    obj.modifiers.new("Collision", "COLLISION")
    cloth.set_contact(obj, 1)
    return obj
