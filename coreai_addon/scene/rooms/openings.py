"""Decides where the doors and windows of a new room go."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...agent.errors import ToolError
from .outline import Wall
from .room import Opening

Kind = Literal["door", "window"]
# In metres: the wall that is left at a corner and between two openings.
_PIER = 0.1


@dataclass(frozen=True)
class Wish:
    """What is None is chosen."""

    kind: Kind
    wall: str | int | None = None
    # From the wall's middle, towards +X, or towards +Y on a side wall.
    offset: float | None = None
    width: float | None = None
    height: float | None = None
    sill: float | None = None
    style: str | None = None


def usual_windows(walls: Sequence[Wall], doors: Sequence[Wish]) -> list[Wish]:
    """On the left, and in a large room at the front too. That leaves two walls for large furniture."""
    left, front = _longest(walls, "left"), _longest(walls, "front")
    free = {wall: wall.length for wall in walls}
    for door, wall in _with_walls(walls, doors):
        free[wall] -= (door.width or 1) + 0.8
    counts = {front: int((free[front] - 1.7) / 2.6), left: max(int(free[left] / 2.3), int(free[left] >= 1))}
    return [Wish("window", walls.index(wall) + 1) for wall, count in counts.items() for _ in range(count)]


def arrange(walls: Sequence[Wall], height: float, wishes: Sequence[Wish]) -> list[tuple[Wish, Opening]]:
    placed: list[tuple[Wish, Opening]] = []
    chosen = _with_walls(walls, wishes)
    for wall in walls:
        own = [wish for wish, its in chosen if its == wall]
        loose = [wish for wish in own if wish.offset is None and wish.kind == "window"]
        fixed = sorted((wish for wish in own if wish not in loose), key=lambda wish: wish.offset is None)
        for number, wish in enumerate([*fixed, *loose]):
            taken = [opening for _, opening in placed if opening.wall == wall]
            opening = _sized(wish, wall, height, len(own))
            if wish.offset is not None:
                at = wall.length / 2 + wish.offset * (1 if wall.side in ("front", "right") else -1)
            else:
                ideal = wall.length - opening.width / 2 - min(0.75, wall.length / 12)
                if wish.kind == "window":
                    span = min(
                        (each.at - each.width / 2 for each in taken[: len(fixed)]), default=wall.length
                    )
                    span = span if span > wall.length / 2 else wall.length
                    ideal = span * (number - len(fixed) + 0.5) / len(loose)
                at = _nearest_free(opening, ideal, taken)
            if not _is_free(opening := replace(opening, at=at), taken):
                raise ToolError(
                    f"A {wish.kind} {opening.width:g} m wide does not fit on the {wall.side} wall, which "
                    f"is {wall.length:.3g} m long. Give another wall, offset or width."
                )
            placed.append((wish, opening))
    return placed


def _longest(walls: Sequence[Wall], side: str) -> Wall:
    return max(walls, key=lambda wall: (wall.side == side and wall.length >= 1, round(wall.length, 3)))


def _with_walls(walls: Sequence[Wall], wishes: Sequence[Wish]) -> list[tuple[Wish, Wall]]:
    chosen: list[tuple[Wish, Wall]] = []
    for wish in sorted(wishes, key=lambda wish: wish.wall is None):
        if isinstance(wish.wall, int):
            if not 1 <= wish.wall <= len(walls):
                raise ToolError(f"There is no wall {wish.wall}. The walls are numbered 1 to {len(walls)}.")
            wall = walls[wish.wall - 1]
        elif wish.wall:
            wall = _longest(walls, wish.wall)
        else:
            wall = _least_used(walls, wish.kind, chosen)
        chosen.append((wish, wall))
    return chosen


def _least_used(walls: Sequence[Wall], kind: Kind, chosen: list[tuple[Wish, Wall]]) -> Wall:
    order = ("front", "right", "back", "left") if kind == "door" else ("left", "back", "front", "right")
    preferred = list(dict.fromkeys([*(_longest(walls, side) for side in order), *walls]))

    def crowding(wall: Wall) -> float:
        present = [wish.kind for wish, its in chosen if its == wall]
        if kind == "door":
            return present.count("door") + 10 * (1.3 * len(present) + 0.85 > wall.length)
        return max(2.2 * (len(present) + 1) / wall.length, 1)

    return min(preferred, key=crowding)


def _sized(wish: Wish, wall: Wall, height: float, sharing: int) -> Opening:
    share = wall.length / sharing - 2 * _PIER
    if wish.kind == "door":
        width = wish.width or max(min(1, share), 0.65)
        bottom, top = 0.0, wish.height or min(2.12, height - 0.08)
    else:
        width = wish.width or max(min(1.6, share * 0.5), 0.4)
        head = min(height - 0.4, 2.9)
        bottom = max(min(0.95, head - (wish.height or 0)), 0.05) if wish.sill is None else wish.sill
        top = bottom + wish.height if wish.height else max(head, bottom + 0.35)
    if top > height - 0.02:
        raise ToolError(
            f"The top of a {wish.kind} would be at {top:g} m, and the room is {height:g} m high. "
            "Make it lower, or the room higher."
        )
    return Opening(wall, 0, round(width, 2), bottom, top)


def _is_free(opening: Opening, taken: list[Opening]) -> bool:
    margin = opening.width / 2 + _PIER / 2
    apart = all(abs(opening.at - each.at) >= margin + each.width / 2 for each in taken)
    return apart and margin <= opening.at <= opening.wall.length - margin


def _nearest_free(opening: Opening, ideal: float, taken: list[Opening]) -> float:
    margin = opening.width / 2 + _PIER
    spots = [ideal, margin, opening.wall.length - margin]
    spots += [each.at + side * (each.width / 2 + margin + _PIER) for each in taken for side in (-1, 1)]
    free = [at for at in spots if _is_free(replace(opening, at=at), taken)]
    return min(free, key=lambda at: abs(at - ideal), default=ideal)
