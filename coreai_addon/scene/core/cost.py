"""Estimates, without evaluating anything, how much Blender has to generate for an object.

The unit is a face, which takes about 90 bytes. Characters and particles count as so many faces.
"""

from typing import Any

import bpy
from bpy.types import Object

FACES_A_CHARACTER = 100
# That is for a flat one with this `resolution_u`.
_USUAL_RESOLUTION = 12
FACES_A_PARTICLE = 2
# A stack that adds no faces shares most of its result with the mesh.
_DEFORMED_SHARE = 8
_DEEPEST_CUTTER = 4
# What these make cannot be told from their settings.
_UNPREDICTABLE = ("NODES", "REMESH", "SKIN", "OCEAN", "PARTICLE_INSTANCE", "VOLUME_TO_MESH", "FLUID")


def estimate(obj: Any) -> int:
    """What each copy of `obj` adds. A mesh without modifiers is shared, and so adds nothing."""
    if obj.type in ("FONT", "CURVE", "SURFACE"):
        return faces(obj)
    if obj.type != "MESH" or not obj.modifiers:
        return 0
    particles = sum(_particles(system.settings) for system in obj.particle_systems)
    return _unshared(obj, faces(obj)) + particles * FACES_A_PARTICLE


def measure(obj: Any) -> int:
    """Like `estimate`, but an object with a node modifier or the like is evaluated, with the scene."""
    if not any(map(is_unpredictable, obj.modifiers)):
        return estimate(obj)
    result = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    made = max(_mesh_faces(result), len(result.vertices)) if isinstance(result, bpy.types.Mesh) else 0
    return max(estimate(obj), _unshared(obj, made))


def faces(obj: Any, until: Any = None, depth: int = 0) -> int:
    """About how many faces `obj` has after all its modifiers, or after the one that is `until`."""
    count = _own_faces(obj)
    for modifier in obj.modifiers:
        count *= _growth(modifier, count)
        if modifier.type == "OCEAN":
            count = max(count, _waves(modifier))
        if modifier.type == "BOOLEAN" and modifier.object and depth < _DEEPEST_CUTTER:
            count += faces(modifier.object, depth=depth + 1)
        if modifier == until:
            break
    return count


def _own_faces(obj: Any) -> int:
    data = obj.data
    if obj.type == "MESH":
        return _mesh_faces(data)
    if obj.type == "FONT":
        steps = len(data.body) * FACES_A_CHARACTER * max(data.resolution_u, 4) // _USUAL_RESOLUTION
    elif obj.type in ("CURVE", "SURFACE"):
        steps = _steps(data)
    else:
        return 0
    if data.bevel_object and data.bevel_mode == "OBJECT":
        return int(steps * _steps(data.bevel_object.data))
    return int(steps * (4 + 2 * data.bevel_resolution if data.bevel_depth else 1))


def _steps(curve: Any) -> int:
    return sum(
        spline.point_count_u * (1 if spline.type == "POLY" else spline.resolution_u)
        for spline in curve.splines
    )


def _mesh_faces(mesh: Any) -> int:
    return max(len(mesh.polygons), len(mesh.loops) // 4)


def _unshared(obj: Any, made: int) -> int:
    is_reshaped = obj.type != "MESH" or made > max(_own_faces(obj), len(obj.data.vertices))
    return made if is_reshaped else made // _DEFORMED_SHARE


def _growth(modifier: Any, count: int) -> int:
    match modifier.type:
        case "SUBSURF" | "MULTIRES":
            return int(4 ** max(modifier.levels, modifier.render_levels))
        case "ARRAY":
            return int(modifier.count)
        case "MIRROR":
            return int(2 ** sum(modifier.use_axis))
        case "SOLIDIFY" | "TRIANGULATE":
            return 2
        case "WIREFRAME":
            return 8
        case "SCREW":
            return int(max(modifier.steps, modifier.render_steps) * modifier.iterations)
        case "BEVEL":
            # A coarse mesh is all corners. In a fine one, few edges are sharp enough to be bevelled.
            return int(modifier.segments + 1) ** (2 if count < 100 else 1)
    return 1


def _waves(ocean: Any) -> int:
    """A trial would see only the viewport's resolution, and not the render's."""
    repeats = ocean.repeat_x * ocean.repeat_y if ocean.geometry_mode == "GENERATE" else 1
    return int(max(ocean.resolution, ocean.viewport_resolution) ** 4 * repeats)


def _particles(settings: Any) -> int:
    children = 0 if settings.child_type == "NONE" else settings.child_percent
    return int(settings.count * (1 + children))


def is_unpredictable(modifier: Any) -> bool:
    if modifier.type == "NODES":
        # Our own groups, which carry this mark, add little or nothing.
        return modifier.node_group is not None and "coreai_group" not in modifier.node_group
    return modifier.type in _UNPREDICTABLE or (
        modifier.type == "ARRAY" and modifier.fit_type != "FIXED_COUNT"
    )


def advice(obj: Object) -> str:
    """How to make `obj`, or copies of it, lighter."""
    if obj.type == "FONT":
        return f"A character counts as {FACES_A_CHARACTER}. Use less text."
    if obj.particle_systems:
        return f"A particle counts as {FACES_A_PARTICLE}. Use fewer particles."
    if obj.type != "MESH":
        return "Use fewer points or fewer copies."
    return (
        "Use fewer copies, levels or segments. Or join it first: "
        "that applies its modifiers, and copies then share one mesh."
    )
