"""The graders' measuring tools. They share no arithmetic with `place` and `check`, which they judge."""

import colorsys
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ...scene.checking.eval_capture import Camera, FrameCapture, Light, Piece
from ...scene.checking.eval_details import Makeup
from ...scene.spatial.shapes import Array

T = TypeVar("T")
# In metres: what still looks like contact.
CONTACT = 0.02


class Absent(Exception):
    """The scene lacks something that a grader needs. The message says what, as in "a camera"."""


class Thing:
    """One or more pieces, measured as a whole."""

    def __init__(self, pieces: Sequence[Piece], what: str = "something new") -> None:
        if not pieces:
            raise Absent(what)
        self.pieces = pieces
        self.points: Array = np.concatenate([piece.shape.points for piece in pieces])
        self.low: Array = self.points.min(axis=0)
        self.high: Array = self.points.max(axis=0)
        self.size: Array = self.high - self.low
        self.center: Array = (self.low + self.high) / 2
        self.color: Array = max(pieces, key=lambda piece: piece.shape.span).color

    @property
    def parts(self) -> list["Thing"]:
        return [Thing([piece]) for piece in self.pieces]

    @property
    def corners(self) -> Array:
        """Of each triangle."""
        return np.concatenate([piece.shape.points[piece.shape.triangles] for piece in self.pieces])

    def crossings(self, point: Iterable[float], axis: int = 2) -> Array:
        """Where a line through `point` along an axis meets the surface, in rising order."""
        corners = self.corners
        # A hair aside, so that the line runs along no edge.
        flat = np.delete(corners - np.array(list(point)) - (1.3e-5, 2.9e-5, 4.7e-5), axis, 2)
        after, last = np.roll(flat, -1, 1), np.roll(flat, -2, 1)
        weights = after[..., 0] * last[..., 1] - after[..., 1] * last[..., 0]
        met = (weights > 0).all(axis=1) | (weights < 0).all(axis=1)
        return np.sort((weights[met] * corners[met, :, axis]).sum(axis=1) / weights[met].sum(axis=1))

    def height(self, x: float, y: float) -> float:
        """Of its top at that spot, or 0 where it has none."""
        return float(self.crossings((x, y, 0)).max(initial=0))


@dataclass(frozen=True)
class Scene:
    before: FrameCapture
    after: dict[int, FrameCapture]
    # After the artist's next step, where the task has one and it could be taken.
    next_step: FrameCapture | None = None

    @property
    def later(self) -> "Scene":
        """The scene after the artist's next step. Its `was` is what the model left."""
        if self.next_step is None:
            raise Absent("what the artist's next step needs")
        return Scene(self.after[1], {1: self.next_step})

    def makeup(self, name: str) -> Makeup:
        if name not in self.after[1].objects:
            raise Absent(f"an object {name}")
        return self.after[1].objects[name]

    def keeps_mesh(self, name: str) -> bool:
        """Whether the mesh under the modifiers is the one that the object had."""
        return self.makeup(name).triangles == self.before.objects[name].triangles

    def seen(self, *points: Iterable[float]) -> Array:
        """The render's colours at these points of the scene, as the screen shows them."""
        if (picture := self.after[1].picture) is None:
            raise Absent("a render")
        across, up, _ = self.camera().project(np.array([list(point) for point in points])).clip(0, 0.999).T
        colors: Array = picture[(up * len(picture)).astype(int), (across * picture.shape[1]).astype(int), :3]
        return colors

    def __getitem__(self, name: str) -> Thing:
        return self.at(1, name)

    def at(self, frame: int, name: str) -> Thing:
        return _named(self.after[frame], name)

    def was(self, name: str) -> Thing:
        return _named(self.before, name)

    def has(self, name: str) -> bool:
        return any(name in piece.names for piece in self.after[1].pieces)

    def new(self, *also: str) -> Thing:
        """What was added, with the old objects of these names. A new ground sheet is left out."""
        old = {piece.names[0] for piece in self.before.pieces if set(also).isdisjoint(piece.names)}
        added = [piece for piece in self.after[1].pieces if piece.names[0] not in old]
        return Thing([piece for piece in added if piece.shape.high[2] > CONTACT or piece.shape.span < 2])

    def lights(self, frame: int = 1) -> list[Light]:
        return [light for light in self.after[frame].lights if light.power > 0]

    def camera(self, frame: int = 1) -> Camera:
        if (camera := self.after[frame].camera) is None:
            raise Absent("a camera")
        return camera


def _named(still: FrameCapture, name: str) -> Thing:
    return Thing([piece for piece in still.pieces if name in piece.names], f"an object {name}")


def only(items: Sequence[T], what: str) -> T:
    if len(items) != 1:
        raise Absent(f"exactly one {what}")
    return items[0]


def near(value: object, wanted: object, within: float = CONTACT) -> bool:
    return bool((np.abs(np.asarray(value, float) - np.asarray(wanted, float)) <= within).all())


def unchanged(scene: Scene, name: str) -> bool:
    if not scene.has(name):
        return False
    was, now = (
        [piece for piece in still.pieces if piece.names[0] == name]
        for still in (scene.before, scene.after[1])
    )
    return len(was) == len(now) and all(
        near((a.shape.low, a.shape.high), (b.shape.low, b.shape.high), 0.002)
        and near((*a.color, a.metallic, a.clearness), (*b.color, b.metallic, b.clearness))
        for a, b in zip(was, now, strict=True)
    )


def keeps_size(scene: Scene, *names: str) -> bool:
    """Whichever way it has been turned."""

    def radius(thing: Thing) -> float:
        return float(np.linalg.norm(thing.points - thing.points.mean(axis=0), axis=1).max())

    return all(near(radius(scene[name]) / radius(scene.was(name)), 1, 0.05) for name in names)


def gap(a: Thing, b: Thing) -> float:
    """Between their boxes. It is negative where these overlap."""
    return float(np.maximum(a.low - b.high, b.low - a.high).max())


def apart(things: Sequence[Thing], by: float = -0.005) -> bool:
    return all(gap(a, b) >= by for a, b in itertools.combinations(things, 2))


def clusters(thing: Thing) -> list[Thing]:
    """Its pieces, gathered into those that touch."""
    groups: list[list[Thing]] = []
    for part in thing.parts:
        joined = [group for group in groups if any(gap(part, other) <= CONTACT for other in group)]
        groups = [group for group in groups if group not in joined]
        groups.append([part, *itertools.chain(*joined)])
    return [Thing([part.pieces[0] for part in group]) for group in groups]


def over(thing: Thing, base: Thing) -> bool:
    """Whether it is within the outline of `base`, seen from above."""
    return bool((np.minimum(thing.low - base.low, base.high - thing.high)[:2] >= -CONTACT).all())


def rests_on(thing: Thing, base: Thing) -> bool:
    return over(thing, base) and near(thing.low[2], base.high[2], 0.01)


def is_ball(thing: Thing) -> bool:
    radii = np.linalg.norm((thing.points - thing.center) / np.maximum(thing.size / 2, 1e-9), axis=1)
    return near(radii, 1, 0.1) and thing.size.min() > 0.75 * thing.size.max()


def is_box(thing: Thing) -> bool:
    """Turned any way: its faces lie across three directions, but for small bevels."""
    corners = thing.corners
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    left = areas > 0
    for _ in range(3):
        largest = (areas * left).argmax()
        left &= np.abs(normals @ normals[largest]) < 0.999 * areas * areas[largest]
    return bool(areas[left].sum() < 0.15 * areas.sum())


def is_solid(thing: Thing) -> bool:
    """Each piece is closed, with all its faces turned outwards."""
    for piece in thing.pieces:
        edges = piece.shape.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist()
        once = set(map(tuple, edges))
        if len(once) != len(edges) or any((b, a) not in once for a, b in once):
            return False
        if np.linalg.det(piece.shape.points[piece.shape.triangles] - piece.shape.center).sum() <= 0:
            return False
    return True


def same_box(a: Thing, b: Thing, within: float = 0.005) -> bool:
    return near((a.low, a.high), (b.low, b.high), within)


def has_hue(color: Array, degrees: float, within: float = 25) -> bool:
    hue, saturation, value = colorsys.rgb_to_hsv(*(np.maximum(color, 0) ** (1 / 2.2)).tolist())
    return saturation > 0.25 and value > 0.2 and abs((hue * 360 - degrees + 180) % 360 - 180) <= within


def angle(a: Array, b: Iterable[float]) -> float:
    """In degrees."""
    other = np.array(list(b))
    lengths = max(float(np.linalg.norm(a) * np.linalg.norm(other)), 1e-12)
    return float(np.degrees(np.arccos(np.clip(a @ other / lengths, -1, 1))))


def shines_on(light: Light, thing: Thing) -> bool:
    return light.kind == "sun" or angle(light.direction, thing.center - light.position) < np.degrees(
        light.spread
    )


def in_frame(camera: Camera, thing: Thing) -> bool:
    seen = camera.project(thing.points)
    return bool(((seen >= (0, 0, camera.reach[0])) & (seen <= (1, 1, camera.reach[1]))).all())


def fill(camera: Camera, *things: Thing) -> float:
    """The larger of the shares of the picture's width and height that they span."""
    seen = camera.project(np.concatenate([thing.points for thing in things]))
    return float(np.ptp(seen[:, :2], axis=0).max())


def is_well_lit(scene: Scene) -> bool:
    """The render is neither murky nor burnt out, and shows more than one flat surface."""
    if (picture := scene.after[1].picture) is None:
        raise Absent("a render")
    grey = picture[..., :3].mean(axis=2)
    return bool(0.15 < grey.mean() < 0.85 and grey.std() > 0.06)
