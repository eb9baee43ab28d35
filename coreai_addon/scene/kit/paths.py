"""Lines through points: smoothing them, rounding their corners, and the rings that follow them."""

import numpy as np

from .pieces import Array


def unit(vectors: Array) -> Array:
    result: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return result


def without_repeats(points: Array) -> Array:
    result: Array = points[np.append(True, np.abs(np.diff(points, axis=0)).max(axis=1) > 1e-7)]
    return result


def curved(points: Array, steps: int, closed: bool = False) -> Array:
    """A Catmull-Rom curve through the points, with `steps` lines from each to the next."""
    if closed:
        padded = np.concatenate((points[-1:], points, points[:2]))
    else:
        padded = np.concatenate((2 * points[:1] - points[1:2], points, 2 * points[-1:] - points[-2:-1]))
    basis = np.array(((0, 2, 0, 0), (-1, 0, 1, 0), (2, -5, 4, -1), (-1, 3, -3, 1))) / 2
    weights = np.vander(np.arange(steps) / steps, 4, increasing=True) @ basis
    spans = np.stack((padded[:-3], padded[1:-2], padded[2:-1], padded[3:]), axis=1)
    line: Array = (weights @ spans).reshape(-1, points.shape[1])
    return line if closed else np.concatenate((line, points[-1:]))


def bent(points: Array, reach: float, steps: int, closed: bool = False) -> Array:
    """With each corner replaced by a curve that starts `reach` before it."""
    padded = np.concatenate((points[-1:], points, points[:1])) if closed else points
    corners = padded[1:-1]
    before, after = (
        corners
        + side * np.minimum(reach / np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1e-9), 0.49)
        for side in (padded[:-2] - corners, padded[2:] - corners)
    )
    along = np.linspace(0, 1, steps + 1)[:, None]
    weights = np.hstack(((1 - along) ** 2, 2 * along * (1 - along), along**2))
    line: Array = (weights @ np.stack((before, corners, after), axis=1)).reshape(-1, points.shape[1])
    return line if closed else np.concatenate((points[:1], line, points[-1:]))


def signed_area(outline: Array) -> float:
    """Positive if it runs anticlockwise."""
    after = np.concatenate((outline[1:], outline[:1]))
    return float((outline[:, 0] * after[:, 1] - outline[:, 1] * after[:, 0]).sum() / 2)


def inset(outline: Array, by: float) -> Array:
    """Of an anticlockwise outline."""
    along = unit(np.roll(outline, -1, axis=0) - outline)
    inward = along[:, ::-1] * (-1, 1)
    middle = unit(inward + np.roll(inward, 1, axis=0))
    result: Array = outline + middle * by / np.maximum((middle * inward).sum(axis=1, keepdims=True), 0.5)
    return result


def rings_along(points: Array, radii: Array, sides: int) -> Array:
    """A circle round each point, square to the line, and turned as little as can be from the one before."""
    along = unit(np.diff(points, axis=0))
    padded = np.concatenate((along[:1], along, along[-1:]))
    tangents = unit(padded[:-1] + padded[1:] * 1.0001)
    across = np.empty_like(tangents)
    side = np.eye(3)[np.abs(tangents[0]).argmin()]
    for number, tangent in enumerate(tangents):
        side = side - tangent * (side @ tangent)
        across[number] = side = side / max((side @ side) ** 0.5, 1e-9)
    angles = (np.arange(sides)[:, None] + 0.5) * 2 * np.pi / sides
    circles = np.cos(angles) * across[:, None] + np.sin(angles) * np.cross(tangents, across)[:, None]
    result: Array = points[:, None] + circles * radii[:, None, None]
    return result
