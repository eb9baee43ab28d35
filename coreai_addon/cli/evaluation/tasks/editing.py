"""Changing a file that someone else made."""

from ..measures import Scene, has_hue, keeps_size, near, rests_on
from ..task import Category, Verdicts

category = Category("editing")


@category.task(
    "Paint the middle chair red.",
    setup='floor(); chair("Chair", 0, 0); world.duplicate("Chair", "Chair.001", {x = 2}); '
    'world.duplicate("Chair", "Chair.002", {x = 1})',
    reference='world.set_color("Chair.002", "red")',
    wrong='world.set_color("Chair.001", "red")',
    changes=("Chair.002",),
)
def paint_one(scene: Scene) -> Verdicts:
    chair = scene["Chair.002"]
    yield "All of the middle chair is red", all(has_hue(piece.color, 0) for piece in chair.pieces)
    yield "It has not moved", near(chair.center, scene.was("Chair.002").center)


@category.task(
    "The crate is too small. Make it twice the size, still standing where it is.",
    setup='floor(); box("Crate", 0.6, 0.4, 0.5, 2, 1, 0, {color = "peru"})',
    reference='world.change("Crate", {scaleX = 1.2, scaleY = 0.8, scaleZ = 1}); world.drop("Crate")',
    wrong='world.change("Crate", {scaleX = 1.2, scaleY = 0.8, scaleZ = 1})',
    changes=("Crate",),
)
def double_size(scene: Scene) -> Verdicts:
    crate = scene["Crate"]
    yield "Each side is twice as long", near(crate.size, scene.was("Crate").size * 2)
    yield "It stands on the same spot", near((*crate.center[:2], crate.low[2]), (2, 1, 0))


@category.task(
    "Get rid of all the rocks.",
    setup='floor(); for i = 1, 14 do ball("Rock." .. i, 0.4, i % 5, i // 5, 0, {color = "gray"}) end; '
    'post("Rocket", 0.5, 3, -2, 0, 0, {color = "tomato"})',
    reference='for i = 1, 14 do world.destroy("Rock." .. i) end',
    wrong='for _, found in ipairs(world.list_objects("Rock")) do world.destroy(found.name) end',
    changes=("Rock.*",),
)
def clear_rocks(scene: Scene) -> Verdicts:
    yield "No rock is left", not any(scene.has(f"Rock.{number}") for number in range(1, 15))


@category.task(
    "Some things in here are floating or stuck in the floor. Fix them.",
    setup='floor(); desk("Table", 0, 0); post("Vase", 0.15, 0.3, 0.4, 0, 0.95, {color = "teal"}); '
    'box("Trunk", 0.9, 0.5, 0.5, 2, 0, -0.2, {color = "peru"}); chair("Chair", -1.6, 0); '
    'world.move_by("Chair", {z = 0.3})',
    reference='world.drop{"Vase", "Trunk", "Chair"}',
    wrong='world.drop{"Trunk", "Chair"}; world.change("Vase", {z = 0.15})',
    changes=("Vase", "Trunk", "Chair"),
)
def ground_everything(scene: Scene) -> Verdicts:
    for name, base in (("Vase", "Table"), ("Trunk", "Floor"), ("Chair", "Floor")):
        stayed = near(scene[name].center[:2], scene.was(name).center[:2], 0.1) and keeps_size(scene, name)
        yield f"The {name.lower()} rests on the {base.lower()}", rests_on(scene[name], scene[base]) and stayed


_LAID = (
    'floor(); desk("Table", 0, 0); post("Plate", 0.3, 0.02, -0.4, 0, 0.75, {color = "white"}); '
    'post("Jug", 0.15, 0.25, 0.4, 0.1, 0.75, {color = "teal"})'
)


@category.task(
    "Move the table 3 m to the right, with everything that's on it.",
    setup=_LAID,
    reference='world.move_by({"Table", "Plate", "Jug"}, {x = 3})',
    wrong='world.move_by("Table", {x = 3})',
    changes=("Table", "Plate", "Jug"),
)
def move_together(scene: Scene) -> Verdicts:
    for name in ("Table", "Plate", "Jug"):
        yield (
            f"The {name.lower()} has moved 3 m",
            near(scene[name].center - scene.was(name).center, (3, 0, 0)),
        )


@category.task(
    "Swap the barrel and the trunk.",
    setup='floor(); post("Barrel", 0.6, 1, -1, 1, 0, {color = "sienna"}); '
    'box("Trunk", 0.9, 0.5, 0.4, 2, 0, 0, {color = "peru"})',
    reference='world.change("Barrel", {x = 2, y = 0}); world.change("Trunk", {x = -1, y = 1})',
    wrong='world.change("Barrel", {x = 2, y = 0, z = 0.2}); world.change("Trunk", {x = -1, y = 1, z = 0.5})',
    changes=("Barrel", "Trunk"),
)
def swap(scene: Scene) -> Verdicts:
    for name, other in (("Barrel", "Trunk"), ("Trunk", "Barrel")):
        there = near(scene[name].center[:2], scene.was(other).center[:2], 0.05)
        yield (
            f"The {name.lower()} stands where the other was",
            there and rests_on(scene[name], scene["Floor"]),
        )


@category.task(
    "Tidy the outliner: put the table and the chair into a collection called Furniture.",
    setup=f'{_LAID}; chair("Chair", 0, 1)',
    reference='world.move_to_collection({"Table", "Chair"}, "Furniture")',
    wrong='world.move_to_collection({"Table top", "Chair seat"}, "Furniture")',
)
def tidy(scene: Scene) -> Verdicts:
    for name in ("Table", "Chair"):
        pieces = scene[name].pieces
        yield (
            f"All of the {name.lower()} is in it",
            all(piece.collections == ("Furniture",) for piece in pieces),
        )
    others = [piece for name in ("Floor", "Plate", "Jug") for piece in scene[name].pieces]
    yield "Nothing else is", not any("Furniture" in piece.collections for piece in others)


@category.task(
    "Make the jug look like glass and the plate like gold.",
    setup=_LAID,
    reference='add("Jug", "meshrenderer", {alpha = 0.3}); '
    'add("Plate", "meshrenderer", {color = "gold", metallic = 1})',
    wrong='world.set_color("Jug", "lightblue"); world.set_color("Plate", "gold")',
    changes=("Jug", "Plate"),
)
def glass_and_gold(scene: Scene) -> Verdicts:
    plate = scene["Plate"].pieces[0]
    yield "Light passes through the jug", scene["Jug"].pieces[0].clearness >= 0.4
    yield "The plate is yellow metal", plate.metallic >= 0.7 and has_hue(plate.color, 45)
    yield (
        "Both are still on the table",
        all(rests_on(scene[name], scene["Table"]) for name in ("Jug", "Plate")),
    )


@category.task(
    "The bottle has fallen over. Stand it up on the table.",
    setup='floor(); desk("Table", 0, 0); post("Bottle", 0.08, 0.3, 0.2, 0, 0.64, {ry = 90, color = "green"})',
    reference='world.change("Bottle", {ry = 0}); world.place("Bottle", "on", "Table")',
    wrong='world.change("Bottle", {ry = 0})',
    changes=("Bottle",),
)
def stand_up(scene: Scene) -> Verdicts:
    bottle = scene["Bottle"]
    yield "It is upright", near(bottle.size, (0.08, 0.08, 0.3), 0.01)
    yield "It rests on the table", rests_on(bottle, scene["Table"])
