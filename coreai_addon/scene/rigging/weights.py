"""Working out which bones move each vertex. Nothing here changes the mesh or the armature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from mathutils.kdtree import KDTree
from pydantic import BaseModel

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.edit import Edit
from ..core.view import SceneView
from ..modelling.editing import arrays
from ..objects import transforms
from . import skeleton, tips

# For each vertex, its share of each bone.
Weights = list[dict[str, float]]

# Blender's solver has fixed tolerances, and fails on fine or tiny meshes. It is given one of this size.
_SOLVED_SIZE = 100
# Of a mesh's size: open edges that are this near are one seam, as exporters split them.
_SEAM = 1e-5
_MOST_PARTS_SOLVED = 12
_LEAST_WEIGHT = 0.005


@dataclass(frozen=True)
class Surface:
    """A mesh at rest in the world, with its seams closed."""

    points: Any
    triangles: Any
    # For each of the mesh's own vertices, its place in `points`.
    of_vertex: Any
    # For each point, the number of its loose part.
    parts: Any

    @classmethod
    def of(cls, view: SceneView, obj: Any) -> "Surface":
        mesh, world = obj.data, np.array(transforms.world_matrix(view, obj))
        points = arrays.vectors(mesh.vertices, "co") @ world[:3, :3].T + world[:3, 3]
        if not len(points) or not np.isfinite(points).all():
            cause = "has vertices at no finite position" if len(points) else "has no vertices"
            raise ToolError(f"{quote(obj.name)} cannot be weighted: it {cause}.")
        edges = _corners(mesh.edges, 2)
        faces_at_edge = np.bincount(arrays.scalars(mesh.loops, "edge_index"), minlength=len(edges))
        closed = np.arange(len(points))
        closed[edges[faces_at_edge < 2].ravel()] = -1
        cells = np.round((points - points.min(axis=0)) / (np.ptp(points, axis=0).max() * _SEAM or 1))
        _, first, of_vertex = np.unique(np.c_[closed, cells], axis=0, return_index=True, return_inverse=True)
        of_vertex = of_vertex.ravel()
        triangles = of_vertex[_corners(mesh.loop_triangles, 3)]
        triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
        if np.linalg.det(world) < 0:
            triangles = triangles[:, ::-1]
        parts = np.unique(arrays.components(len(first), *of_vertex[edges].T), return_inverse=True)[1]
        return cls(points[first], triangles, of_vertex, parts)


def rigid(view: SceneView, obj: Any, rig: Any, names: Sequence[str]) -> Weights:
    """Each loose part goes whole to the bone that is nearest to its middle."""
    surface = Surface.of(view, obj)
    count = surface.parts.max() + 1
    low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    np.minimum.at(low, surface.parts, surface.points)
    np.maximum.at(high, surface.parts, surface.points)
    nearest = _nearest_bones((low + high) / 2, _ends(view, rig, names))
    return [{names[bone]: 1.0} for bone in nearest[surface.parts[surface.of_vertex]].tolist()]


def require_bones_near(view: SceneView, objects: Sequence[Any], rig: Any, names: Sequence[str]) -> None:
    points = np.concatenate([Surface.of(view, obj).points for obj in objects])
    ends, low, high = _ends(view, rig, names), points.min(axis=0), points.max(axis=0)
    slack = (high - low).max() / 4
    if not ((ends.min(axis=1) <= high + slack) & (ends.max(axis=1) >= low - slack)).all(axis=1).any():
        spans = [
            view.space.point_out(corner.tolist())
            for corner in (low, high, ends.min(axis=(0, 1)), ends.max(axis=(0, 1)))
        ]
        raise ToolError(
            f"{quote(objects[0].name)} cannot be weighted: no bone lies in it. It runs from {spans[0]} to "
            f"{spans[1]}, and the bones from {spans[2]} to {spans[3]}. Bring them together, or name a bone."
        )


class Automatic(BaseModel):
    meshes: list[str]
    rig: str
    bones: list[str]


def automatic(request: Automatic, edit: Edit) -> list[Weights]:
    """Blender's bone heat weights, for each mesh. This also runs in the background Blender."""
    rig = edit.find(request.rig)
    return [_automatic(edit, edit.find(name), rig, request.bones) for name in request.meshes]


def _automatic(view: SceneView, obj: Any, rig: Any, names: Sequence[str]) -> Weights:
    surface = Surface.of(view, obj)
    if not len(surface.triangles):
        raise ToolError(
            f"{quote(obj.name)} cannot get automatic weights: it has no faces with an area. "
            'Use weights "rigid", or apply the modifiers that give it faces.'
        )
    world = transforms.world_matrix(view, rig)
    found = _heat(surface.points, surface.triangles, rig, world, names)
    if not any(found) and surface.parts.max():
        # One loose part that sees no bone makes the solver give up on them all.
        for part in np.argsort(-np.bincount(surface.parts))[:_MOST_PARTS_SOLVED]:
            own = surface.triangles[surface.parts[surface.triangles[:, 0]] == part]
            alone = _heat(surface.points, own, rig, world, names) if len(own) else found
            found = [new or old for old, new in zip(found, alone, strict=True)]
    if not any(found):
        raise ToolError(
            f"{quote(obj.name)} cannot get automatic weights: Blender finds no bone behind its surface. "
            'Put the bones inside it, mend doubled or flipped faces with repair_mesh, or use weights "rigid".'
        )
    if missed := _fill_in(found, surface.points):
        view.note(
            f"Blender found no weights for {missed:,} of the {len(found):,} vertices of {quote(obj.name)}, "
            "as happens to loose or enclosed parts. They move with the nearest vertex that has some."
        )
    return [found[place] for place in surface.of_vertex.tolist()]


def _heat(points: Any, triangles: Any, rig: Any, world: Matrix, names: Sequence[str]) -> Weights:
    """Blender offers this only within the operator that parents, so that gets stand-ins in a spare scene."""
    used, corners = np.unique(triangles, return_inverse=True)
    middle, factor = points[used].mean(axis=0), _SOLVED_SIZE / np.ptp(points[used], axis=0).max()
    scene, mesh, data = bpy.data.scenes.new(""), bpy.data.meshes.new(""), rig.data.copy()
    skin, frame = bpy.data.objects.new("", mesh), bpy.data.objects.new("", data)
    try:
        mesh.from_pydata(((points[used] - middle) * factor).tolist(), [], corners.reshape(-1, 3).tolist())
        if tips.point_across(rig):
            with skeleton.editing(data) as edit_bones:
                for bone in edit_bones:
                    bone.use_connect = False
                for name, tip in tips.at_rest(rig).items():
                    edit_bones[name].tail = tip
        allowed = set(names)
        for bone in data.bones:
            bone.use_deform = bone.name in allowed
        # The skin's own space is what the solver works in.
        skin.matrix_world = world.inverted_safe() @ Matrix.Translation(middle) @ Matrix.Scale(1 / factor, 4)
        for obj in (skin, frame):
            scene.collection.objects.link(obj)
        layer, both = scene.view_layers[0], [skin, frame]
        layer.update()
        with bpy.context.temp_override(
            scene=scene,
            view_layer=layer,
            object=frame,
            active_object=frame,
            selected_editable_objects=both,
        ):
            bpy.ops.object.parent_set(type="ARMATURE_AUTO")
        groups = skin.vertex_groups.keys()
        found: Weights = [{} for _ in range(len(points))]
        for place, vertex in zip(used.tolist(), mesh.vertices, strict=True):
            shares = {
                groups[each.group]: each.weight for each in vertex.groups if each.weight > _LEAST_WEIGHT
            }
            found[place] = {name: share / sum(shares.values()) for name, share in shares.items()}
        return found
    finally:
        bpy.data.batch_remove([skin, frame, mesh, data, scene])


def _fill_in(found: Weights, points: Any) -> int:
    missed = [place for place, shares in enumerate(found) if not shares]
    if missed:
        tree = KDTree(len(found) - len(missed))
        for place in (place for place, shares in enumerate(found) if shares):
            tree.insert(points[place], place)
        tree.balance()
        for place in missed:
            found[place] = found[tree.find(points[place])[1]]
    return len(missed)


def _ends(view: SceneView, rig: Any, names: Sequence[str]) -> Any:
    world, ends = transforms.world_matrix(view, rig), tips.at_rest(rig)
    return np.array([(world @ rig.data.bones[name].head_local, world @ ends[name]) for name in names])


def _nearest_bones(points: Any, ends: Any) -> Any:
    best, least = np.zeros(len(points), int), np.full(len(points), np.inf)
    for number, (head, tail) in enumerate(ends):
        run = tail - head
        # Short of its ends, so that of two bones that meet, the one that runs on past the point wins.
        along = np.clip((points - head) @ run / (run @ run or 1), 0.02, 0.98)
        distance = np.linalg.norm(points - head - along[:, None] * run, axis=1)
        best[distance < least], least = number, np.minimum(distance, least)
    return best


def _corners(items: Any, count: int) -> Any:
    items.foreach_get("vertices", numbers := np.empty(len(items) * count, np.int32))
    return numbers.reshape(-1, count)
