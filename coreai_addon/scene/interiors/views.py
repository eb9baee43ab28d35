"""Finds where a photographer would stand in a room, by looking around from many places."""

import math

import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Vector

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core.view import SceneView
from ..rooms import outline
from ..rooms.room import Room
from ..spatial import framing
from ..spatial.shapes import Array
from ..spatial.viewpoint import Viewpoint
from . import sights as seeing
from .sights import OUTSIDE, Sights

# Each look around is this many columns of rays. A row is a rise in each metre.
_COLUMNS = 120
_ROWS = np.array((-1.5, -1.1, -0.85, *np.linspace(-0.66, 0.54, 11), 0.8))
_ANGLES = np.arange(_COLUMNS) * math.tau / _COLUMNS
_RAYS = np.stack(np.broadcast_arrays(np.cos(_ANGLES)[:, None], np.sin(_ANGLES)[:, None], _ROWS), axis=-1)
# A look around is cast in this many steps.
_SECTORS = 6
_MOST_PLACES = 48
# The picture is moved down by this share of its longer side, since furniture is below the eye.
_RISE = -0.06
# In metres.
_FROM_WALL = 0.3
_TOO_NEAR = 1.1


def best(view: SceneView, room: Room) -> Steps[Viewpoint]:
    """Level, so that upright things stay upright."""
    sights = yield from seeing.of(view, room)
    lens, height = (
        float(np.interp(room.area, (5, 14, 45), (16, 19, 24))),
        float(np.interp(room.area, (25, 70), (1.35, 1.6))),
    )
    picture = framing.View.through(lens, framing.aspect(view.scene))
    weights = _picture_weights(picture, _RISE * 36 / lens)
    sectors, found = _RAYS.reshape(_SECTORS, -1, 3).tolist(), []
    for eye in (yield from _places(sights, min(height, room.height * 0.7))):
        seen = []
        for ways in sectors:
            seen.append(sights.cast(eye, ways))
            yield None
        owners, distances, _ = map(np.concatenate, zip(*seen, strict=True))
        owners, distances = owners.reshape(_COLUMNS, -1), distances.reshape(_COLUMNS, -1)
        scores = yield from _scores(sights, eye, owners, distances, weights)
        found.append((float(scores.max()), eye, float(_ANGLES[scores.argmax()])))
        yield None
    if not found:
        raise ToolError(f"{quote(room.name)} is too full for a camera to stand in. Move something out of it.")
    _, eye, heading = max(found, key=lambda each: each[0])
    return _viewpoint(view, room, eye, Euler((math.pi / 2, 0, heading - math.pi / 2)), lens, _RISE)


def close_up(view: SceneView, room: Room, objects: list[Object], points: Array) -> Steps[Viewpoint | None]:
    """Of things in the room, from their front and through as long a lens as there is room for."""
    sights = yield from seeing.of(view, room)
    family = {part for obj in objects for part in view.relations.family(obj)}
    own = [number for number, obj in enumerate(sights.objects) if obj in family]
    local, found = room.from_world(points), []
    probes = local[:: len(local) // 40 + 1] * 0.9 + local.mean(axis=0) * 0.1
    front = np.angle(sights.fronts[own].sum() or -1j)
    for lens in (50, 35, 26, 18):
        picture = framing.View.through(lens, framing.aspect(view.scene))
        for turn in (25, -25, 0, 50, -50, 80, -80, 120, -120, 180):
            for down in (15, 30, -10):
                rotation = Euler((math.radians(90 - down), 0, front + math.radians(turn + 90)))
                eye, _ = picture.fit(rotation.to_quaternion(), local, 0.1)
                if sights.has_room_at(eye):
                    owners, distances, _ = sights.cast(eye, (probes - eye).tolist())
                    clear = np.isin(owners, own) | (distances > np.linalg.norm(probes - eye, axis=1) - 0.02)
                    merit = 3 * clear.mean() - abs(turn) / 150 + lens / 120 - abs(down - 15) / 150
                    found.append((float(merit), eye, rotation, lens))
                yield None
    return _viewpoint(view, room, *max(found, key=lambda each: each[0])[1:], 0) if found else None


def _viewpoint(
    view: SceneView, room: Room, eye: Array, rotation: Euler, lens: float, rise: float
) -> Viewpoint:
    turn = Matrix(room.matrix.tolist()).to_quaternion() @ rotation.to_quaternion()
    reach = 2 * math.dist(room.low, room.high) * view.space.metre
    return Viewpoint(room.name, Vector(room.to_world(eye).tolist()), turn, lens, reach, rise)


def _places(sights: Sights, height: float) -> Steps[list[Array]]:
    """In the corners and along the walls, and on a grid between them."""
    room = sights.room
    inset = outline.offset(room.outline, _FROM_WALL)
    step = max(0.6, sum(wall.length for wall in room.walls) / 30)
    spots = [
        wall.point(at)
        for wall in outline.walls_of(inset)
        if wall.length
        for at in np.arange(0, wall.length, step).tolist()
    ]
    across = [np.linspace(low, high, 6)[1:-1].tolist() for low, high in zip(room.low, room.high, strict=True)]
    eyes = (np.array((x, y, height)) for x, y in (*spots, *((x, y) for x in across[0] for y in across[1])))
    free = []
    for eye in eyes:
        yield None
        if sights.has_room_at(eye):
            free.append(eye)
    chosen = set(np.linspace(0, len(free) - 1, _MOST_PLACES).astype(int).tolist())
    return [eye for number, eye in enumerate(free) if number in chosen]


def _picture_weights(picture: framing.View, rise: float) -> Array:
    """For each heading, the share of the picture that each ray stands for."""
    ahead = np.maximum(np.cos(_ANGLES), 1e-6)[:, None]
    x, y = np.sin(_ANGLES)[:, None] / ahead, _ROWS / ahead - rise
    weights = (
        ((np.abs(x) <= picture.high[0]) & (np.abs(y) <= picture.high[1])) * np.gradient(_ROWS) / ahead**3
    )
    weights /= max(weights.sum(), 1e-9)
    return np.array([np.roll(weights, column, axis=0).ravel() for column in range(_COLUMNS)])


def _weighed(weights: Array, values: Array) -> Array:
    """For each heading, the sum over its picture of a value for each ray.

    Not with `@`, where the main thread spins until BLAS's other threads get a core.
    """
    return np.asarray(np.einsum("hr,r->h", weights, values.ravel().astype(float)))


def _scores(sights: Sights, eye: Array, owners: Array, distances: Array, weights: Array) -> Steps[Array]:
    """For each heading. Large things that are whole and seen from the front count most."""
    room, rays = sights.room, np.bincount(owners.ravel(), minlength=len(sights.objects))
    # Each thing's rays are put together and summed.
    by_thing, is_met = weights.take(owners.ravel().argsort(), axis=1), rays > 0
    share, whole = np.zeros((2, _COLUMNS, len(rays)))
    firsts = (np.cumsum(rays) - rays)[is_met]
    share[:, is_met] = np.add.reduceat(by_thing, firsts, axis=1)
    whole[:, is_met] = np.add.reduceat(by_thing > 0, firsts, axis=1, dtype=float) / rays[is_met]
    yield None
    sizes, middles = sights.high - sights.low, (sights.low + sights.high) / 2
    # By the area of its largest side, but a rug or a curtain is no centrepiece.
    worth = np.sqrt(np.sort(sizes, axis=1)[:, 1:].prod(axis=1)) * np.clip(sizes.min(axis=1) / 0.4, 0.25, 1)
    towards = (eye - middles) @ (1, 1j, 0)
    worth *= 0.7 + 0.3 * (sights.fronts.conj() * towards / np.maximum(np.abs(towards), 1e-6)).real
    shown = (worth * whole**1.5 * np.sqrt(np.minimum(share / np.maximum(worth * 0.04, 1e-6), 1))).sum(axis=1)
    ends = eye + _RAYS / np.linalg.norm(_RAYS, axis=-1, keepdims=True) * distances[..., None]
    is_window = owners == OUTSIDE
    for window in room.windows:
        is_near = np.abs((ends[..., :2] - window.center) @ (1, 1j)) < window.width / 2
        is_window |= is_near & (ends[..., 2] > window.bottom) & (ends[..., 2] < window.top)
    blocked = _weighed(weights, np.clip(1.5 - distances / min(_TOO_NEAR, math.sqrt(room.area) / 4), 0, 1))
    depth = _weighed(weights, np.minimum(distances, 12)) / math.dist(room.low, room.high)
    yield None
    # Furniture on both sides, and not on one with a bare wall on the other.
    side = np.sign(np.sin(_ANGLES - _ANGLES[:, None])).repeat(len(_ROWS), axis=1)
    is_thing = owners > OUTSIDE
    lopsided = np.abs(_weighed(weights * side, is_thing)) / np.maximum(_weighed(weights, is_thing), 0.05)
    daylight = np.minimum(_weighed(weights, is_window) / 0.03, 1)
    return np.asarray(
        shown / max(worth.sum(), 1) + 0.25 * depth + 0.07 * daylight - 1.5 * blocked - 0.12 * lopsided
    )
