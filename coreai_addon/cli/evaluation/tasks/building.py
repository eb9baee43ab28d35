"""Making things from nothing. They may be anywhere, and in any number of objects."""

import itertools

import numpy as np

from ..measures import Scene, Thing, apart, clusters, gap, is_ball, near
from ..task import Category, Verdicts

category = Category("building")


def _level_axes(thing: Thing) -> tuple[int, int]:
    """The longer, then the shorter."""
    return (0, 1) if thing.size[0] >= thing.size[1] else (1, 0)


def _spot(thing: Thing, axis: int, position: float) -> list[float]:
    """Its middle, but for one coordinate."""
    return [position if other == axis else part for other, part in enumerate(thing.center.tolist())]


@category.task(
    "Make a dining table with four legs, 1.6 m by 0.9 m and 75 cm high.",
    reference='desk("Table", 0, 0)',
    wrong='desk("Table", 0, 0); world.move_by("Table top", {z = 0.05}); '
    'world.change("Table", {scaleZ = 0.94})',
)
def table(scene: Scene) -> Verdicts:
    made = scene.new()
    yield "It is 1.6 by 0.9 m", near(sorted(made.size[:2]), (0.9, 1.6), 0.05)
    middle = made.crossings(made.center)
    yield "Its top is at 0.75 m", near(made.height(*made.center[:2]), 0.75)
    yield "There is room under it", len(middle) and middle[0] > 0.5
    feet = [part.center[:2] > made.center[:2] for part in made.parts if near(part.low[2], 0)]
    yield "A leg stands on the floor at each corner", len(feet) == len({tuple(foot) for foot in feet}) == 4
    yield "The legs reach the top", len(clusters(made)) == 1


@category.task(
    "I need a straight staircase: 8 steps, each 18 cm high and 30 cm deep, 1 m wide.",
    reference='for i = 1, 8 do box("Step" .. i, 1, 0.3, 0.18 * i, 0, 0.3 * i, 0) end',
    wrong='for i = 1, 8 do box("Step" .. i, 1, 0.3, 0.18, 0, 0.3 * i, 0.18 * i - 0.09) end',
)
def staircase(scene: Scene) -> Verdicts:
    made = scene.new()
    run, across = _level_axes(made)
    yield "It is 2.4 m long and 1 m wide", near(made.size[[run, across]], (2.4, 1), 0.1)
    treads = [made.height(*_spot(made, run, made.low[run] + 0.15 + 0.3 * step)[:2]) for step in range(8)]
    rises = 0.18 * np.arange(1, 9)
    yield "Each tread is 18 cm above the last", near(treads, rises) or near(treads[::-1], rises)


@category.task(
    "Build a snowman from three balls of snow.",
    reference='ball("Base", 1, 0, 0, 0); ball("Chest", 0.7, 0, 0, 0.9); ball("Head", 0.45, 0, 0, 1.53)',
    wrong='ball("Base", 1, 0, 0, 0); ball("Chest", 0.7, 0, 0, 1.15); ball("Head", 0.45, 0, 0, 2.1)',
)
def snowman(scene: Scene) -> Verdicts:
    balls = sorted(filter(is_ball, scene.new().parts), key=lambda ball: -ball.size[0])[:3]
    pairs = list(itertools.pairwise(balls))
    yield "There are three balls", len(balls) == 3
    yield "The largest is on the floor", balls and -0.25 * balls[0].size[2] <= balls[0].low[2] <= 0.02
    yield "They get smaller", all(upper.size[0] < lower.size[0] * 0.97 for lower, upper in pairs)
    yield (
        "Each sits on the one below",
        all(
            near(upper.center[:2], lower.center[:2], 0.1)
            and -upper.size[2] / 2 < upper.low[2] - lower.high[2] < 0.02
            for lower, upper in pairs
        ),
    )


@category.task(
    "Put up ten fence posts in a straight line, 1.5 m from centre to centre and 1.2 m tall.",
    reference='post("Post", 0.12, 1.2); world.arrange("Post", "row", 10, {step = {x = 1.5}})',
    wrong='post("Post", 0.12, 1.2); world.arrange("Post", "row", 10, {gap = 1.5})',
)
def fence(scene: Scene) -> Verdicts:
    posts = [part for part in scene.new().parts if part.size[2] > 2 * part.size[:2].max()]
    yield "There are ten posts", len(posts) == 10
    made = Thing([post.pieces[0] for post in posts], "a post")
    steps = np.diff(sorted((post.center for post in posts), key=lambda at: at[_level_axes(made)[0]]), axis=0)
    yield "They are in line, 1.5 m apart", near(steps, steps[:1]) and near(np.linalg.norm(steps, axis=1), 1.5)
    yield (
        "Each rises 1.2 m from the floor",
        all(near(post.high[2], 1.2) and post.low[2] < 0.02 for post in posts),
    )


_PYRAMID = """for level = 0, 2 do for i = 0, 2 - level do for j = 0, 2 - level do
  box("Block" .. level .. i .. j, 1, 1, 1, i + level * %s, j + level * %s, level) end end end"""


@category.task(
    "Stack 1 m blocks into a stepped pyramid: "
    "3 by 3 at the bottom, then 2 by 2, then one, each layer centred.",
    reference=_PYRAMID % (0.5, 0.5),
    wrong=_PYRAMID % (0, 0),
)
def pyramid(scene: Scene) -> Verdicts:
    made = scene.new()
    yield "There are 14 blocks of 1 m", [near(part.size, 1, 0.05) for part in made.parts] == [True] * 14
    yield "None overlap", apart(made.parts)
    for level in range(3):
        layer = Thing(
            [part.pieces[0] for part in made.parts if near(part.low[2], level)], f"a layer {level + 1}"
        )
        is_square = len(layer.pieces) == (3 - level) ** 2 and near(layer.size[:2], 3 - level, 0.25)
        yield (
            f"Layer {level + 1} is square and centred",
            is_square and near(layer.center[:2], made.center[:2]),
        )


_WALLS = """box("North", 4.4, 0.2, 2.5, 0, 2.6); box("South", 4.4, 0.2, 2.5, 0, -2.6)
box("East", 0.2, %s, 2.5, 2.1, 0); box("West", 0.2, %s, 2.5, -2.1, 0)"""


@category.task(
    "Block out the four walls of a room, 4 by 5 m inside and 2.5 m high. No ceiling, doors or windows.",
    reference=_WALLS % (5, 5),
    wrong=_WALLS % (4, 4),
)
def room(scene: Scene) -> Verdicts:
    made = scene.new()
    x, y, _ = made.center

    def width(at: tuple[float, float, float], axis: int) -> float:
        walls = made.crossings(at, axis) - at[axis]
        return float(walls[walls > 0].min(initial=99) - walls[walls < 0].max(initial=-99))

    widths = [width((x, y, 1.2), axis) for axis in (0, 1)]
    yield "It is 4 by 5 m inside", near(sorted(widths), (4, 5), 0.11)
    yield (
        "The walls are 2.5 m high, with no ceiling",
        near(made.high[2], 2.5, 0.05) and made.height(x, y) < 0.3,
    )
    corners = itertools.product((-0.48, 0.48), (-0.48, 0.48), (0.15, 2.4), (0, 1))
    yield (
        "The corners are closed",
        all(width((x + a * widths[0], y + b * widths[1], z), axis) < 6 for a, b, z, axis in corners),
    )


@category.task(
    "Make a stone gateway from two pillars and a lintel. The opening should be 2 m wide and 3 m high.",
    reference='box("A", 0.5, 0.5, 3, -1.25); box("B", 0.5, 0.5, 3, 1.25); '
    'box("Lintel", 3, 0.5, 0.5, 0, 0, 3)',
    wrong='box("A", 0.5, 0.5, 3, -1); box("B", 0.5, 0.5, 3, 1); box("Lintel", 2.5, 0.5, 0.5, 0, 0, 3)',
)
def gateway(scene: Scene) -> Verdicts:
    made = scene.new()
    axis = _level_axes(made)[0]
    sides = made.crossings(_spot(made, 2, 1.5), axis) - made.center[axis]
    width = sides[sides > 0].min(initial=99) - sides[sides < 0].max(initial=-99)
    yield "The opening is 2 m wide", near(width, 2, 0.05)
    yield "The opening is 3 m high", near(made.crossings(made.center).min(initial=99), 3, 0.05)
    yield "It stands on the floor in one piece", made.low[2] <= 0.02 and len(clusters(made)) == 1


_BOARD = """for i = 0, 63 do local x, y = i %% 8, i // 8
  box("Square" .. i, 0.5, 0.5, 0.05, x / 2, y / 2, 0, {color = %s %% 2 == 0 and "black" or "white"}) end"""


@category.task(
    "Lay a garden chessboard from 64 separate black and white tiles, each 50 cm across.",
    reference=_BOARD % "(x + y)",
    wrong=_BOARD % "i",
)
def chessboard(scene: Scene) -> Verdicts:
    tiles = [part for part in scene.new().parts if near(part.size[:2], 0.5, 0.05)]
    board = Thing([tile.pieces[0] for tile in tiles], "a tile of 50 cm")
    yield "64 tiles fill a square", len(tiles) == 64 and near(board.size[:2], 4, 0.2) and apart(tiles, -1e-3)
    yield "They lie on the floor", all(gap(tile, scene["Floor"]) <= 0.02 for tile in tiles)
    pairs = [(a, b) for a, b in itertools.combinations(tiles, 2) if np.linalg.norm(a.center - b.center) < 0.6]
    yield "Neighbours differ", len(pairs) == 112 and all(abs(a.color - b.color).min() > 0.3 for a, b in pairs)
