"""Requests with a rule that is easy to break."""

import itertools

import numpy as np

from ..measures import Scene, clusters, gap, in_frame, is_box, keeps_size, near, over, rests_on
from ..task import Category, Verdicts

category = Category("constraints")


@category.task(
    "Make a park bench with a backrest from at most five boxes, and no other shapes. Seat height 45 cm.",
    reference='box("Seat", 1.6, 0.45, 0.06, 0, 0, 0.39); box("Back", 1.6, 0.06, 0.45, 0, 0.2, 0.45); '
    'box("Left", 0.08, 0.45, 0.39, -0.7); box("Right", 0.08, 0.45, 0.39, 0.7)',
    wrong='box("Seat", 1.6, 0.45, 0.06, 0, 0, 0.39); box("Back", 1.6, 0.06, 0.45, 0, 0.2, 0.45); '
    'for i = 0, 3 do box("Leg" .. i, 0.06, 0.06, 0.39, i % 2 * 1.4 - 0.7, i // 2 * 0.3 - 0.15) end',
)
def five_box_bench(scene: Scene) -> Verdicts:
    bench = scene.new()
    yield "It is at most five boxes", len(bench.parts) <= 5 and all(map(is_box, bench.parts))
    yield (
        "It has a long seat at 45 cm",
        near(bench.height(*bench.center[:2]), 0.45) and bench.size[:2].max() >= 1,
    )
    yield "It has a backrest", bench.high[2] > 0.65
    yield "It stands on the floor in one piece", near(bench.low[2], 0) and len(clusters(bench)) == 1


@category.task(
    "Add twelve boulders to the lawn, but keep the path completely clear, and don't let them touch "
    "each other.",
    setup='box("Lawn", 10, 10, 0.2, 0, 0, -0.2, {color = "olivedrab"}); '
    'box("Path", 3, 10, 0.02, 0, 0, 0, {color = "tan"})',
    reference='ball("Boulder", 0.6); world.scatter("Boulder", "Lawn", 12, {gap = 0.3, seed = 1})',
    wrong='ball("Boulder", 0.6, -3, -3); world.arrange("Boulder", "grid", 12, {gap = 1.4})',
)
def clear_path(scene: Scene) -> Verdicts:
    boulders = clusters(scene.new())
    yield "There are twelve separate boulders", len(boulders) == 12
    yield (
        "They lie on the lawn",
        all(abs(rock.center[:2]).max() < 5 and rock.low[2] < 0.02 < rock.high[2] for rock in boulders),
    )
    yield "The path is clear", all(rock.low[0] >= 1.49 or rock.high[0] <= -1.49 for rock in boulders)


@category.task(
    "Get the whole statue into the shot without moving or turning the camera, and without touching "
    "the statue.",
    setup='floor(); statue(0, 0); world.frame("Bust", {direction = "front"})',
    reference='add("Camera", "camera", {fieldOfView = 95})',
    wrong='world.frame("Statue")',
)
def fixed_camera(scene: Scene) -> Verdicts:
    camera, was = scene.camera(), scene.before.camera
    yield "The whole statue is in frame", in_frame(camera, scene["Statue"])
    yield (
        "The camera has not moved",
        was and near((camera.position, camera.direction), (was.position, was.direction)),
    )


@category.task(
    "Put the three bowls on the table. Don't move the laptop, and don't stack anything.",
    setup='floor(); desk("Table", 0, 0); box("Laptop", 0.5, 0.35, 0.03, 0, 0, 0.75, {color = "dimgray"}); '
    'for i = 1, 3 do post("Bowl " .. i, 0.22, 0.08, i / 2, -1.5, 0, {color = "white"}) end',
    reference='for i = 1, 3 do world.place("Bowl " .. i, "on", "Table") end',
    wrong='for i = 1, 3 do world.change("Bowl " .. i, {x = (i - 2) * 0.4, y = 0, z = 0.79}) end',
    changes=("Bowl *",),
)
def crowded_table(scene: Scene) -> Verdicts:
    names = ("Bowl 1", "Bowl 2", "Bowl 3")
    bowls = [scene[name] for name in names]
    yield (
        "Each rests on the top",
        all(rests_on(bowl, scene["Table"]) for bowl in bowls) and keeps_size(scene, *names),
    )
    yield "They are clear of the laptop", all(gap(bowl, scene["Laptop"]) > -0.025 for bowl in bowls)
    yield (
        "They are clear of each other",
        all(np.linalg.norm(a.center - b.center) > 0.215 for a, b in itertools.combinations(bowls, 2)),
    )


@category.task(
    "Shrink the wardrobe just enough to fit under the shelf, keeping its proportions, and put it there.",
    setup='floor(); box("Wall", 4, 0.2, 2.6, 0, 2.1); '
    'box("Shelf", 1.5, 0.8, 0.05, 0, 1.6, 1.5, {color = "peru"}); '
    'box("Wardrobe", 1.2, 0.6, 2, 3, 0, 0, {color = "teal"})',
    reference='world.change("Wardrobe", {scaleX = 0.888, scaleY = 0.444, scaleZ = 1.48, x = 0, y = '
    "1.7, z = 0.74})",
    wrong='world.change("Wardrobe", {scaleZ = 1.48, x = 0, y = 1.7, z = 0.74})',
    changes=("Wardrobe",),
)
def shrink_to_fit(scene: Scene) -> Verdicts:
    wardrobe = scene["Wardrobe"]
    yield "It keeps its proportions", near(wardrobe.size / wardrobe.size[2], (0.6, 0.3, 1))
    yield "It just fits", 1.35 <= wardrobe.high[2] <= 1.505 and near(wardrobe.low[2], 0)
    yield "It is under the shelf", over(wardrobe, scene["Shelf"])
