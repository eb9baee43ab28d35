"""Putting things on, in, next to and around others."""

import itertools

import numpy as np

from ..measures import Scene, Thing, angle, apart, clusters, gap, keeps_size, near, over, rests_on
from ..task import Category, Verdicts

category = Category("relations")


@category.task(
    "Put the cup on the table.",
    setup='floor(); desk("Table", 2, 1); post("Cup", 0.09, 0.1, 0, 0, 0, {color = "tomato"})',
    reference='world.place("Cup", "on", "Table")',
    wrong='world.change("Cup", {x = 2, y = 1, z = 0.75})',
    changes=("Cup",),
)
def cup_on_table(scene: Scene) -> Verdicts:
    yield "The cup rests on the top", rests_on(scene["Cup"], scene["Table"]) and keeps_size(scene, "Cup")


@category.task(
    "Leave the book on the chair.",
    setup='floor(); chair("Chair", 1, 0); box("Book", 0.15, 0.22, 0.04, 0, 0, 0, {color = "navy"})',
    reference='world.place("Book", "on", "Chair")',
    wrong='world.change("Book", {x = 1, z = 0.97})',
    changes=("Book",),
)
def book_on_chair(scene: Scene) -> Verdicts:
    book = scene["Book"]
    yield "The book rests on the seat", rests_on(book, scene["Chair seat"]) and keeps_size(scene, "Book")
    yield "It is clear of the back", apart([book, scene["Chair back"]])


@category.task(
    "Put both balls away in the toy box.",
    setup='floor(); bin("Toy box", 1, 1); ball("Red ball", 0.2, 0, 0, 0, {color = "red"}); '
    'ball("Blue ball", 0.2, 2, 0, 0, {color = "blue"})',
    reference='world.place("Red ball", "inside", "Toy box"); world.place("Blue ball", "inside", "Toy box")',
    wrong='for _, name in ipairs{"Red ball", "Blue ball"} do world.change(name, {x = 1, y = 1, z = '
    "0.16}) end",
    changes=("* ball",),
)
def balls_in_box(scene: Scene) -> Verdicts:
    balls = [scene["Red ball"], scene["Blue ball"]]
    yield "Both rest on its inner floor", all(rests_on(ball, scene["Toy box bottom"]) for ball in balls)
    yield "They are clear of its sides", all(apart([a, b]) for a in balls for b in scene["Toy box"].parts)
    yield "They do not overlap", np.linalg.norm(balls[0].center - balls[1].center) >= 0.195


@category.task(
    "Stand the floor lamp to the left of the sofa as seen from the front, with a 30 cm gap.",
    setup='floor(); box("Sofa", 2.2, 0.9, 0.8, 1, 2, 0, {color = "teal"}); '
    'post("Floor lamp", 0.3, 1.6, 4, -1, 0, {color = "khaki"})',
    reference='world.place("Floor lamp", "left_of", "Sofa", {gap = 0.3})',
    wrong='world.change("Floor lamp", {x = -0.4, y = 2})',
    changes=("Floor lamp",),
)
def lamp_by_sofa(scene: Scene) -> Verdicts:
    lamp, sofa = scene["Floor lamp"], scene["Sofa"]
    yield "The gap on the left is 30 cm", near(sofa.low[0] - lamp.high[0], 0.3)
    yield (
        "It stands level with the sofa",
        sofa.low[1] <= lamp.center[1] <= sofa.high[1] and near(lamp.low[2], 0),
    )


@category.task(
    "I want four of this chair around the table, one on each side, all facing it.",
    setup='floor(); desk("Table", 0, 0); chair("Chair", 4, 0)',
    reference='world.arrange("Chair", "ring", 4, {reference = "Table"})',
    wrong='world.change("Chair", {x = 0, y = 1}); world.duplicate("Chair", "B", {y = -1}); '
    'world.duplicate("Chair", "C", {x = 1.3, y = 0}); world.duplicate("Chair", "D", {x = -1.3, y = 0})',
    changes=("Chair",),
)
def chairs_round_table(scene: Scene) -> Verdicts:
    chairs, table = clusters(scene.new("Chair")), scene["Table"]
    sides = [min((0, 1, 2, 3), key=lambda k: angle(chair.center[:2], _compass(k))) for chair in chairs]
    yield "There is one on each side", sorted(sides) == [0, 1, 2, 3]
    yield (
        "They stand within reach of it",
        all(gap(chair, table) < 0.8 and near(chair.low[2], 0) for chair in chairs),
    )
    yield (
        "None runs into it",
        all(apart([a, b]) for chair in chairs for a in chair.parts for b in table.parts),
    )
    backs = [max(chair.parts, key=lambda part: part.high[2]) for chair in chairs]
    yield (
        "They face it",
        all(
            angle((back.center - chair.center)[:2], chair.center[:2]) < 30
            for chair, back in zip(chairs, backs, strict=True)
        ),
    )


def _compass(quarter: int) -> tuple[float, float]:
    return (1j**quarter).real, (1j**quarter).imag


@category.task(
    "Plant the hillside with this tree, 20 in all, scattered naturally and not touching.",
    setup='box("Hillside", 20, 20, 0.2, 0, 0, 3, {ry = 15, color = "olivedrab"}); empty("Tree", 14, 0, 0); '
    'post("Trunk", 0.2, 1, 0, 0, 0, {parent = "Tree", color = "sienna"}); '
    'ball("Crown", 1.2, 0, 0, 0.9, {parent = "Tree", color = "darkgreen"})',
    reference='world.scatter("Tree", "Hillside", 20, {gap = 0.6})',
    wrong='world.change("Tree", {x = -6, y = -6, z = 3.2}); world.arrange("Tree", "grid", 20, {gap = 2})',
    changes=("Tree",),
)
def wooded_slope(scene: Scene) -> Verdicts:
    parts, hill = scene.new("Tree").parts, scene["Hillside"]
    trunks = [part for part in parts if part.size[2] > 2 * part.size[0]]
    crowns = [part for part in parts if part not in trunks]
    yield (
        "There are 20 trees on the hillside",
        len(crowns) == sum(over(trunk, hill) for trunk in trunks) == 20,
    )
    yield (
        "Each is rooted",
        all(-0.3 < trunk.low[2] - hill.height(*trunk.center[:2]) < 0.05 for trunk in trunks),
    )
    yield (
        "None touch",
        all(
            np.linalg.norm(a.center - b.center) > (a.size[0] + b.size[0]) / 2
            for a, b in itertools.combinations(crowns, 2)
        ),
    )
    yield (
        "They are not in rows",
        all(len({round(trunk.center[axis], 1) for trunk in trunks}) > 10 for axis in (0, 1)),
    )


@category.task(
    "Hang the painting flat on the wall, centred over the sofa, with its middle 1.6 m up.",
    setup='floor(); box("Wall", 6, 0.2, 2.6, 0, 3.1); box("Sofa", 2, 0.9, 0.8, 1, 2.5, 0, {color = "teal"}); '
    'box("Painting", 1, 0.04, 0.7, -2, 0, 0, {color = "orange"})',
    reference='world.change("Painting", {x = 1, y = 2.98, z = 1.6})',
    wrong='world.change("Painting", {x = 1, y = 2.5, z = 1.6})',
    changes=("Painting",),
)
def hang_painting(scene: Scene) -> Verdicts:
    painting = scene["Painting"]
    yield "It is against the wall's face", near(painting.high[1], 3, 0.025) and near(painting.size[1], 0.04)
    yield "It is centred over the sofa, 1.6 m up", near(painting.center[[0, 2]], (1, 1.6), 0.03)


@category.task(
    "Pile up the three boxes, biggest at the bottom and smallest on top.",
    setup='floor(); box("Box A", 0.5, 0.5, 0.4, 0, 0, 0, {color = "gold"}); '
    'box("Box B", 0.3, 0.3, 0.2, 1, 0, 0, {color = "tomato"}); '
    'box("Box C", 0.8, 0.8, 0.5, 2, 0, 0, {color = "teal"})',
    reference='world.place("Box A", "on", "Box C"); world.place("Box B", "on", "Box A")',
    wrong='world.place("Box B", "on", "Box A"); world.place("Box C", "on", "Box B")',
    changes=("Box *",),
)
def pile_by_size(scene: Scene) -> Verdicts:
    pile: list[Thing] = [scene[name] for name in ("Floor", "Box C", "Box A", "Box B")]
    yield (
        "Each rests on the next larger",
        all(rests_on(upper, lower) for lower, upper in itertools.pairwise(pile)),
    )
    yield "They keep their sizes", keeps_size(scene, "Box A", "Box B", "Box C")
