"""The shapes that follow a profile, a line or an outline."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from . import paths
from .parts import Dice, Number, Positive, Radius, Shape, Sides
from .pieces import QUADRANTS, Array, Piece, Shading, from_faces, skin

_MOST_POINTS = 1000
_Outline = Annotated[list[tuple[Number, Number]], Field(min_length=2, max_length=_MOST_POINTS)]
# Turns what was made lying down to face the front or the side.
_PLANES = {"top": np.eye(4), "front": np.eye(4)[[0, 2, 1, 3]], "side": np.eye(4)[[2, 0, 1, 3]]}


def _sides(radius: float, low: bool) -> int:
    """Enough for a circle of that size to look round."""
    if low:
        return 4 if radius < 0.02 else 8 if radius < 0.25 else 12
    return int(np.clip(round(radius**0.5 * 22), 2, 14)) * 4


class _Turned(Shape):
    sides: Sides | None = None
    # So many grooves run up it.
    ribs: int = Field(default=0, ge=0, le=64)
    rib_depth: float = Field(default=0.05, ge=0, le=0.9)

    def _turned(self, profile: Array, low: bool) -> Piece:
        profile = paths.without_repeats(profile)
        if len(profile) < 2 or not profile[:, 0].any():
            raise ValueError("the profile needs two different points, and one off the axis")
        if paths.signed_area(np.vstack(((0, profile[0, 1]), profile, (0, profile[-1, 1])))) < 0:
            profile = profile[::-1]
        # A flat end is one face, not a fan.
        for _ in range(2):
            is_flat = len(profile) > 2 and profile[0, 0] == 0 and profile[0, 1] == profile[1, 1]
            profile = profile[int(is_flat) :][::-1]
        sides = _sides(profile[:, 0].max(), low)
        sides = min(self.sides or sides, sides if low else 128)
        ribs = 0 if low else self.ribs
        angles = (np.arange(ribs * 4 or sides) + (0 if ribs else 0.5)) * 2 * np.pi / (ribs * 4 or sides)
        reach = profile[:, :1] * (1 - self.rib_depth * (1 - np.cos(angles * ribs)) / 2)
        heights = np.broadcast_to(profile[:, 1:], reach.shape)
        return skin(np.stack((reach * np.cos(angles), reach * np.sin(angles), heights), axis=2), caps=True)


class Lathe(_Turned):
    """Points of radius and height, spun about the vertical. It is solid, unless it has a `wall`."""

    ORDER = ("profile", "at", "finish")

    profile: _Outline
    curved: bool = False
    bend: Radius = 0
    # Makes it a shell of this thickness, as a lampshade is.
    wall: Radius = 0

    def piece(self, low: bool, dice: Dice) -> Piece:
        profile = np.array(self.profile)
        if self.curved and not low:
            # A flat foot stays flat.
            foot = int(len(profile) > 2 and profile[0, 1] == profile[1, 1])
            profile = np.vstack((profile[:foot], paths.curved(profile[foot:], 3)))
        elif self.bend and not low:
            profile = paths.bent(profile, self.bend, 2)
        profile[:, 0] = np.abs(profile[:, 0].round(7))
        if self.wall:
            profile = profile if profile[0, 0] else profile[::-1]
            # Game engines let the two sides of a very thin wall flicker.
            wall = max(self.wall, profile[:, 0].max() / 12) if low else self.wall
            inner = profile + paths.unit(np.gradient(profile, axis=0))[:, ::-1] * (-wall, wall)
            inner[:, 0] = inner[:, 0].clip(0) * (profile[:, 0] > 0)
            profile = np.vstack((profile[::-1], inner, profile[-1:] if profile[-1, 0] else inner[-1:]))
        return self._turned(profile, low)


class Cylinder(_Turned):
    ORDER = ("radius", "height", "at", "finish")

    radius: Positive
    height: Positive
    # The radius at the top, if it differs.
    top: Radius | None = None
    round: Radius = 0.003

    def piece(self, low: bool, dice: Dice) -> Piece:
        top = self.radius if self.top is None else self.top
        profile = np.array(((0, 0), (self.radius, 0), (top, self.height), (0, self.height)), float)
        if self.round and top and not low:
            profile = paths.bent(profile, self.round, 1 if self.round < 0.007 else 3)
        return self._turned(profile, low)


class Loft(Shape):
    """A solid through rounded rectangles, each of width, depth, height, corner radius and a shift in y.

    Rings that rise and then fall inside the others make a basin.
    """

    ORDER = ("rings", "at", "finish")

    rings: list[Annotated[list[Number], Field(min_length=3, max_length=5)]] = Field(
        min_length=2, max_length=200
    )
    bend: Radius = 0

    def piece(self, low: bool, dice: Dice) -> Piece:
        rings = np.array([[*ring, 0, 0][:5] for ring in self.rings])
        if rings[:, :2].min() <= 0:
            raise ValueError("each ring needs a width and a depth above 0")
        if self.bend and not low:
            rings = paths.bent(rings, self.bend, 3)
        half = rings[:, None, :2] / 2
        radii = rings[:, 3, None, None].clip(0.001, None).clip(None, half.min(axis=2, keepdims=True) * 0.98)
        steps = 1 if not rings[:, 3].any() else 3 if low else 5 if radii.max() < 0.08 else 9
        angles = (np.arange(4)[:, None] + np.linspace(0, 1, steps)).ravel() * np.pi / 2
        radii = radii * (steps > 1)
        flat = (
            np.repeat(QUADRANTS, steps, axis=0) * (half - radii)
            + np.c_[np.cos(angles), np.sin(angles)] * radii
        )
        flat[:, :, 1] += rings[:, 4:]
        piece = skin(np.dstack((flat, np.repeat(rings[:, 2:3], len(angles), axis=1))), caps=True)
        return piece.flipped() if rings[1:, 2].max() <= rings[0, 2] else piece


class Tube(Shape):
    """A rod through points. A point's fourth number is the radius there."""

    ORDER = ("points", "radius", "finish")

    points: list[Annotated[list[Number], Field(min_length=3, max_length=4)]] = Field(
        min_length=2, max_length=_MOST_POINTS
    )
    radius: Positive
    # The radius at the last point.
    tip: Positive | None = None
    curved: bool = False
    bend: Radius = 0
    sides: Sides | None = None

    def piece(self, low: bool, dice: Dice) -> Piece:
        radii = np.linspace(self.radius, self.tip or self.radius, len(self.points))
        line = np.array([[*point, radius][:4] for point, radius in zip(self.points, radii, strict=True)])
        if len(line := paths.without_repeats(line)) < 2:
            raise ValueError("a tube needs two different points")
        if self.curved:
            line = paths.curved(line, 1 if low else 4)
        elif self.bend:
            line = paths.bent(line, self.bend, 1 if low else 5)
        thickest = line[:, 3].max()
        sides = self.sides or ((4 if thickest < 0.05 else 6) if low else 6 if thickest < 0.006 else 12)
        piece = skin(paths.rings_along(line[:, :3], np.abs(line[:, 3]), sides), caps=True)
        return replace(piece, shading=Shading.SMOOTH) if thickest < 0.006 and not self.sides else piece


class Extrude(Shape):
    """An outline given thickness. From the "top" it is x, y and rises from `at`.

    From the "front" it is x, z, and from the "side" y, z. Then the thickness lies to both sides of `at`.
    """

    ORDER = ("outline", "thickness", "at", "finish")

    outline: _Outline
    thickness: Positive
    plane: Literal["top", "front", "side"] = "top"
    round: Radius = 0.002
    curved: bool = False
    bend: Radius = 0

    def piece(self, low: bool, dice: Dice) -> Piece:
        outline = paths.without_repeats(np.array([*self.outline, self.outline[0]]))[:-1]
        if len(outline) < 3 or not (area := paths.signed_area(outline)):
            raise ValueError("the outline encloses nothing")
        outline = outline if area > 0 else outline[::-1]
        if self.curved:
            outline = paths.curved(outline, 1 if low else 4, closed=True)
        elif self.bend and not low:
            outline = paths.bent(outline, self.bend, 4, closed=True)
        edge, top = 0 if low else min(self.round, self.thickness * 0.45), self.thickness
        inner = paths.inset(outline, edge)
        layers = [(inner, 0.0), (outline, edge), (outline, top - edge), (inner, top)]
        drop = 0 if self.plane == "top" else top / 2
        rings = [np.c_[ring, np.full(len(ring), z - drop)] for ring, z in (layers if edge else layers[1:3])]
        piece = skin(np.array(rings), caps=True).transformed(_PLANES[self.plane])
        return from_faces(piece.points, piece.corners, piece.sizes)
