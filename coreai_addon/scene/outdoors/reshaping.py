"""Writes new ground to a terrain, and keeps what is on it on it."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...agent.steps import Steps
from ...tools.names import quote_all
from ..core.edit import Edit
from ..objects.delete import delete
from ..spatial.move import shift
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import UP, Array
from . import meshes, paths, stored
from .footing import Footing
from .land import Land

# In metres: what is nearer than this to the ground stands on it, and how far plants keep from a path.
_STANDS = 0.5
_VERGE = 0.45


def apply(edit: Edit, terrain: Object, land: Land) -> Steps[None]:
    old, before = stored.read(edit, terrain), Footing.of(edit, terrain)
    things, feet = yield from _feet(edit, terrain)
    stored.write(edit, terrain, land)
    after, metre = Footing.of(edit, terrain), edit.space.metre
    yield None
    for cover in stored.parts(edit, terrain, "cover"):
        _replant(edit, cover, old, land)
    for path in stored.parts(edit, terrain, "path"):
        _relay(edit, path, old, land)
    yield None
    if not (things and before and after):
        return
    stands = np.abs(feet[:, 2] - before.height(feet)) < _STANDS * metre
    is_hit = stands & (after.clearance(feet) < np.minimum(before.clearance(feet), _VERGE * metre) - 1e-3)
    hit = [obj for obj, chosen in zip(things, is_hit.tolist(), strict=True) if chosen]
    cleared = [obj for obj in hit if stored.record(obj, "plant")]
    rises = np.where(stands, after.height(feet) - before.height(feet), 0)
    for obj, rise in zip(things, rises.tolist(), strict=True):
        if abs(rise) > 1e-4 * metre and obj not in cleared and not obj.library:
            shift(edit, obj, UP * rise)
    if left := [obj.name for obj in hit if obj not in cleared]:
        edit.note(f"These now stand in the water or on the path: {quote_all(left, 4)}. Move them.")
    if cleared:
        edit.note(f"It cleared away {quote_all([obj.name for obj in cleared], 3)}.")
        yield from edit.approve("Clear away", cleared)
        yield from delete(edit, [part for obj in cleared for part in edit.relations.family(obj)])


def _feet(edit: Edit, terrain: Object) -> Steps[tuple[list[Object], Array]]:
    """Each whole thing, with the middle of its underside."""
    index = yield from SceneIndex.in_steps(edit)
    members: dict[Object, list[int]] = {}
    for number, obj in enumerate(index.objects):
        found = stored.record(obj)
        if index.is_solid(obj) and not (found and found.part != "plant"):
            while obj.parent and obj.parent != terrain:
                obj = obj.parent
            members.setdefault(obj, []).append(number)
    boxes = [
        (index.low[numbers].min(axis=0), index.high[numbers].max(axis=0)) for numbers in members.values()
    ]
    return list(members), np.array([np.append((low + high)[:2] / 2, low[2]) for low, high in boxes])


def _replant(edit: Edit, cover: Any, old: Land, land: Land) -> None:
    mesh = edit.own_data(edit.touch(cover))
    points, at = _located(edit, mesh)
    points[:, 2] += (land.height_at(at) - old.height_at(at)) * edit.space.metre
    meshes.move(mesh, points)
    now, then = (np.minimum(each.at("shore", at), each.at("way", at)) for each in (land, old))
    # No modifier takes a point of this kind.
    meshes.write(
        mesh, "kind", np.where(now < np.minimum(then, _VERGE) - 1e-3, -1, meshes.read(mesh, "kind", 0))
    )


def _relay(edit: Edit, path: Any, old: Land, land: Land) -> None:
    points, at = _located(edit, path.data)
    if (rises := paths.dry_height(land, at) - paths.dry_height(old, at)).any():
        points[:, 2] += rises * edit.space.metre
        meshes.move(edit.own_data(edit.touch(path)), points)


def _located(edit: Edit, mesh: Any) -> tuple[Array, Array]:
    points = meshes.positions(mesh)
    return points, (points[:, 0] + 1j * points[:, 1]) / edit.space.metre
