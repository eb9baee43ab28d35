"""The shapes that a recipe makes things of. `at` is the middle of a shape's underside."""

from typing import Annotated

import numpy as np
from pydantic import Field

from ...agent.steps import PlainSteps
from . import paths
from .parts import Dice, Extent, Point, Positive, Radius, Shape
from .pieces import Piece, Shading, cube, from_faces, rounded_cube, skin
from .swept import Cylinder, Extrude, Lathe, Loft, Tube


class Box(Shape):
    ORDER = ("size", "at", "finish")

    size: Extent
    round: Radius = 0.003
    # The size of the underside, as a share of the top's.
    taper: Positive = 1

    def piece(self, low: bool, dice: Dice) -> Piece:
        half, radius = np.array(self.size) / 2, min(self.round, min(self.size) * 0.48)
        if radius < (0.025 if low else 0.0008):
            corner, corners, sizes = cube((-1, 1))
            points = corner * half
        else:
            corner, outward, corners, sizes = rounded_cube(
                1 if low or radius < 0.007 else 3 if radius < 0.03 else 5
            )
            points = corner * (half - radius) + outward * radius
        points[:, 2] += half[2]
        points[:, :2] *= self.taper + (1 - self.taper) * points[:, 2:] / self.size[2]
        return from_faces(points, corners, sizes)


class Cushion(Shape):
    """A soft box, whose two largest sides swell by `puff`."""

    ORDER = ("size", "at", "finish")

    size: Extent
    round: Positive = 0.04
    puff: Radius = 0.02

    def piece(self, low: bool, dice: Dice) -> Piece:
        steps = (-2, -1, 1, 2) if low else (-2, -1.45, -1, -0.7, -0.25, 0.25, 0.7, 1, 1.45, 2)
        lattice, corners, sizes = cube(steps)
        half, thin = np.array(self.size) / 2, int(np.argmin(self.size))
        puff = 0 if low else min(self.puff, half[thin] * 0.45)
        half[thin] -= puff
        radius, inner = min(self.round, half.min() * 0.95), lattice.clip(-1, 1)
        points = inner * (half - radius) + paths.unit(lattice - inner) * radius
        across = np.delete(points / half, thin, axis=1)
        points[:, thin] *= 1 + puff / half[thin] * (1 - across**2).prod(axis=1)
        points[:, 2] += self.size[2] / 2
        return from_faces(points, corners, sizes, Shading.SMOOTH)


class Pillow(Shape):
    """Pinched to a seam round its two largest sides, with corners that stand out."""

    ORDER = ("size", "at", "finish")

    size: Extent

    def piece(self, low: bool, dice: Dice) -> Piece:
        steps = np.sin(np.linspace(-1, 1, 4 if low else 11) * np.pi / 2).round(6)
        lattice, corners, sizes = cube(tuple(steps.tolist()))
        thin = int(np.argmin(self.size))
        flat = [axis for axis in range(3) if axis != thin]
        across, points = lattice[:, flat], lattice.copy()
        swell = (1 - across**2).prod(axis=1) ** 0.42
        creases = 1 + 0.05 * np.sin(across @ dice.normal(0, 4, 2)) * (1 - swell)
        points[:, thin] *= 0.05 + 0.95 * swell / swell.max() * creases
        points[:, flat] *= (0.92 + 0.08 * across[:, ::-1] ** 2) * (1 - 0.015 * lattice[:, thin, None] ** 2)
        return from_faces((points + np.array((0, 0, 1))) * self.size / 2, corners, sizes, Shading.SMOOTH)


class Blob(Shape):
    """A ball, made uneven by `rough`. Each of `cuts` slices a flat side off it, as on a rock."""

    ORDER = ("size", "at", "finish")

    size: Extent
    rough: float = Field(default=0, ge=0, le=1)
    cuts: int = Field(default=0, ge=0, le=200)
    # The share of its height that is pressed flat, so that it sits.
    sunk: float = Field(default=0, ge=0, le=0.5)

    def piece(self, low: bool, dice: Dice) -> Piece:
        count = int(np.clip(max(self.size) ** 0.5 * (4 if low else 18), 2 if low else 3, 3 if low else 12))
        lattice, corners, sizes = cube(
            tuple(np.tan(np.linspace(-1, 1, count + 1) * np.pi / 4).round(6).tolist())
        )
        points = paths.unit(lattice)
        if self.cuts:
            # Most cuts face upwards, which leaves a wide foot.
            facing = paths.unit(dice.normal(size=(self.cuts, 3)) + np.array((0, 0, 0.5)))
            planes = facing / (dice.uniform(0.6, 0.85, (self.cuts, 1)) - 0.12 * facing[:, 2:])
            points /= (points @ planes.T).max(axis=1, keepdims=True).clip(1)
        if self.rough:
            pitch = np.geomspace(1.5, 7, 9)
            waves = np.sin(points @ (dice.normal(size=(3, 9)) * pitch) + dice.uniform(0, 7, 9))
            points *= np.exp(self.rough * (waves / pitch).sum(axis=1, keepdims=True))
        points[:, 2] = points[:, 2].clip(points[:, 2].min() + self.sunk * np.ptp(points[:, 2]))
        points = ((points - points.min(axis=0)) / np.ptp(points, axis=0) - (0.5, 0.5, 0)) * self.size
        uneven = Shading.FLAT if low else Shading.BY_ANGLE if self.cuts else Shading.SMOOTH
        return from_faces(points, corners, sizes, uneven if self.rough or self.cuts else Shading.SMOOTH)


class Sheet(Shape):
    """A smooth surface through rows of points."""

    ORDER = ("rows", "finish")

    rows: list[Annotated[list[Point], Field(min_length=2, max_length=300)]] = Field(
        min_length=2, max_length=300
    )

    def piece(self, low: bool, dice: Dice) -> Piece:
        if len({len(row) for row in self.rows}) > 1:
            raise ValueError("each row needs the same number of points")
        rows = np.array(self.rows)
        closed = rows.shape[1] > 3 and bool(np.abs(rows[:, 0] - rows[:, -1]).max() < 1e-7)
        return skin(rows[:, :-1] if closed else rows, closed, shading=Shading.SMOOTH)


class Leaves(Shape):
    """A clump of leaves, most of them near its outside. At low detail it is one rough ball."""

    ORDER = ("size", "at", "finish")

    size: Extent
    count: int = Field(default=200, ge=1, le=20_000)
    length: Positive = 0.1
    # Of a leaf, as a share of its length.
    width: Positive = 0.6
    # 1 fills the corners of its box, as a clipped hedge does.
    square: float = Field(default=0, ge=0, le=1)

    def piece_in_steps(self, low: bool, dice: Dice) -> PlainSteps[Piece]:
        if low:
            return Blob(size=self.size, finish=self.finish, rough=0.12).piece(low, dice)
        size = np.array(self.size)
        outward = paths.unit(dice.normal(size=(self.count, 3)))
        # On a box, each side gets leaves by its area.
        areas = size.prod() / size
        on_box, facing = (
            dice.uniform(-1, 1, (self.count, 3)),
            dice.choice(3, self.count, p=areas / areas.sum()),
        )
        on_box[np.arange(self.count), facing] = dice.choice((-1, 1), self.count)
        if self.square:
            outward = on_box * self.square + paths.unit(on_box) * (1 - self.square)
        yield None
        depth = dice.uniform(0.65 + 0.3 * self.square, 1, (self.count, 1))
        middles = outward * depth * np.maximum(size - self.length * 0.6, size / 2) / 2 + (0, 0, size[2] / 2)
        normals = paths.unit(outward**3 + (0, 0, 0.5) + dice.normal(0, 0.45, (self.count, 3)))
        yield None
        along = paths.unit(np.cross(normals, dice.normal(size=(self.count, 3))))
        frames = np.stack((along, np.cross(normals, along) * self.width, normals), axis=1)
        outline = np.array(((-0.5, 0, 0), (-0.08, -0.5, 0.08), (0.5, 0, 0), (-0.08, 0.5, 0.08))) * self.length
        yield None
        points = middles[:, None] + outline @ frames * dice.uniform(0.7, 1.2, (self.count, 1, 1))
        uvs = np.tile(outline[:, :2], (self.count, 1))
        yield None
        return Piece(
            points.reshape(-1, 3), np.arange(self.count * 4), np.full(self.count, 4), uvs, Shading.FLAT
        )


class Mesh(Shape):
    """Any polygons. A face lists its points, counted from 1."""

    ORDER = ("points", "faces", "finish")

    points: list[Point] = Field(min_length=3)
    faces: list[Annotated[list[Annotated[int, Field(ge=1, le=10**8)]], Field(min_length=3)]] = Field(
        min_length=1
    )
    flat: bool = False

    def piece(self, low: bool, dice: Dice) -> Piece:
        corners = np.array([point - 1 for face in self.faces for point in face])
        if corners.max() >= len(self.points):
            raise ValueError(f"a face has point {corners.max() + 1}, and there are {len(self.points)}")
        if any(len(set(face)) < len(face) for face in self.faces):
            raise ValueError("a face has one point twice")
        used, corners = np.unique(corners, return_inverse=True)
        sizes = np.array([len(face) for face in self.faces])
        return from_faces(
            np.array(self.points)[used], corners, sizes, Shading.FLAT if self.flat else Shading.BY_ANGLE
        )


SHAPES: dict[str, type[Shape]] = {
    shape.__name__.lower(): shape
    for shape in (Box, Cushion, Pillow, Blob, Lathe, Cylinder, Loft, Tube, Extrude, Sheet, Leaves, Mesh)
}
