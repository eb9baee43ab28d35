"""Whole outdoor scenes from one sentence."""

import itertools

import numpy as np

from ....scene.checking.eval_capture import Piece
from ..measures import Absent, Scene, Thing, apart, has_hue, is_well_lit
from ..task import Category, Verdicts

category = Category("outdoors", since=2, whole=True)


def _level(sheet: Piece, x: float, y: float) -> float:
    """The height of a ground or a water there. Off it, that is far below."""
    hit = sheet.shape.tree.ray_cast((x, y, 10_000), (0, 0, -1))[0]
    return -10_000 if hit is None else float(hit.z)


def _sheets(scene: Scene) -> list[Piece]:
    """Grounds and waters: what is wide and closed."""
    wide = (piece for piece in scene.after[1].pieces if piece.shape.size[:2].min() > 20)
    if not (sheets := [piece for piece in wide if _is_closed(piece)]):
        raise Absent("a ground over 20 m across")
    return sheets


def _is_closed(piece: Piece) -> bool:
    """Unlike a scatter of plants, it has no gaps to look down through."""
    hits = [piece.shape.center[:2] + piece.shape.size[:2] * (x, y) for x in (-0.3, 0.3) for y in (-0.3, 0.3)]
    return all(_level(piece, *at) > -10_000 for at in hits)


def _top(sheets: list[Piece], x: float, y: float) -> float:
    return max(_level(sheet, x, y) for sheet in sheets)


def _things(scene: Scene, sheets: list[Piece], height: float) -> list[Thing]:
    """The single objects that are at least so high."""
    pieces = (piece for piece in scene.after[1].pieces if piece not in sheets)
    return [Thing([each]) for each in pieces if each.shape.size[2] >= height and each.shape.span < 25]


def _stand(things: list[Thing], sheets: list[Piece]) -> bool:
    return all(-1 < thing.low[2] - _top(sheets, *thing.center[:2]) < 0.05 for thing in things)


def _is_shown(scene: Scene, sheets: list[Piece], things: list[Thing]) -> Verdicts:
    camera = scene.camera()
    yield "The camera is above the ground", camera.position[2] > _top(sheets, *camera.position[:2]) + 0.3
    seen = camera.project(np.array([thing.center for thing in things]).reshape(-1, 3))
    yield "It sees three of them", ((seen > 0) & (seen < (1, 1, camera.reach[1]))).all(axis=1).sum() >= 3
    yield "The render is well lit", is_well_lit(scene)


@category.task(
    "Make a small village in the countryside, in daylight, with a camera on it.",
    setup="",
    reference='world.landscape("village", {detail = "low"}); world.frame(); world.set_lighting("daylight")',
    wrong='floor(); for i = 1, 5 do box("House" .. i, 6, 6, 5, i * 4 - 12, 0, 0) end; world.frame()',
    rendered=True,
)
def village(scene: Scene) -> Verdicts:
    sheets = _sheets(scene)
    houses = [thing for thing in _things(scene, sheets, 3) if _has_walls(thing)]
    yield "There are four houses or more", len(houses) >= 4
    yield "They stand on the ground", _stand(houses, sheets)
    yield "None runs into another", not any(_meet(a, b) for a, b in itertools.combinations(houses, 2))
    yield from _is_shown(scene, sheets, houses)


def _has_walls(thing: Thing) -> bool:
    """Where a tree has a trunk."""
    foot = thing.points[thing.points[:, 2] < thing.low[2] + 0.5]
    return bool(np.ptp(foot[:, :2], axis=0).min() > 3.5)


def _meet(a: Thing, b: Thing) -> bool:
    return not apart([a, b]) and bool(a.pieces[0].shape.tree.overlap(b.pieces[0].shape.tree))


@category.task(
    "A tropical island with palm trees at sunset, ready to render.",
    setup="",
    reference='world.landscape("island", {detail = "low"}); world.frame(); world.set_lighting("sunset")',
    wrong='floor(); for i = 1, 5 do post("Palm" .. i, 0.3, 6, i, 0, 0) end; world.set_lighting("sunset")',
    rendered=True,
)
def island(scene: Scene) -> Verdicts:
    sheets = _sheets(scene)
    palms = _things(scene, sheets, 3)
    yield "There are five tall trees or more", len(palms) >= 5
    sea = Thing([sheet for sheet in sheets if sheet.shape.size[2] < 0.5], "level water")
    turns = np.arange(8) * np.pi / 4
    around = sea.center[:2] + 0.48 * sea.size[:2] * np.stack([np.cos(turns), np.sin(turns)], axis=1)
    yield (
        "Water lies all around",
        all(sea.low[2] - 0.01 < _top(sheets, *at) < sea.high[2] + 0.01 for at in around),
    )
    yield "The trees are on land", all(palm.low[2] > sea.high[2] - 0.2 for palm in palms)
    suns = [light for light in scene.lights() if light.kind == "sun"]
    yield (
        "The sun is low and warm",
        any(-0.4 < sun.direction[2] < 0 and has_hue(sun.color, 25) for sun in suns),
    )
    yield from _is_shown(scene, sheets, palms)
