"""Lights and cameras."""

import numpy as np

from ..measures import Scene, angle, fill, has_hue, in_frame, near, only, shines_on
from ..task import Category, Verdicts

category = Category("lighting-and-camera")
_DINING = 'floor(); desk("Table", 3, 2); chair("Chair", 3, 3)'
_STATUE = "floor(); statue(2, 1)"


@category.task(
    "Set up a camera so that the table and the chair fill the shot, with nothing cut off.",
    setup=_DINING,
    reference='world.frame{"Table", "Chair"}',
    wrong='world.frame("Floor")',
)
def frame_furniture(scene: Scene) -> Verdicts:
    camera, things = scene.camera(), (scene["Table"], scene["Chair"])
    yield "Nothing is cut off", all(in_frame(camera, thing) for thing in things)
    yield "They span over half the picture", fill(camera, *things) > 0.5
    yield "The camera is above the floor", camera.position[2] > 0


@category.task(
    "Give me a plan view of the table and chair: straight down, no perspective.",
    setup=_DINING,
    reference='world.frame(); add("Camera", "camera", {orthographic = true}); '
    'world.frame({"Table", "Chair"}, {direction = "top"})',
    wrong='world.frame({"Table", "Chair"}, {direction = "top"})',
)
def plan_view(scene: Scene) -> Verdicts:
    camera, things = scene.camera(), (scene["Table"], scene["Chair"])
    yield "The camera looks straight down", angle(camera.direction, (0, 0, -1)) < 1
    yield "It is orthographic", camera.view.orthographic
    yield (
        "Both are well in view",
        all(in_frame(camera, thing) for thing in things) and fill(camera, *things) > 0.25,
    )


@category.task(
    "I'd like a heroic low-angle shot of the statue: camera at knee height, looking up, all of it in frame.",
    setup=_STATUE,
    reference='world.frame(); world.change("Camera", {x = 2, y = -3.5, z = 0.4}); '
    'world.look_at("Camera", "Statue")',
    wrong='world.frame("Statue")',
)
def low_angle(scene: Scene) -> Verdicts:
    camera = scene.camera()
    yield "The camera is low and looks up", 0.1 < camera.position[2] < 0.65 and camera.direction[2] > 0.01
    yield (
        "The statue is whole and large",
        in_frame(camera, scene["Statue"]) and fill(camera, scene["Statue"]) > 0.3,
    )


@category.task(
    "Pick out the statue with a blue spotlight from above and to one side.",
    setup=_STATUE,
    reference='lamp("Spot", 4, 0, 4, {type = "spot", color = "blue"}); world.look_at("Spot", "Statue")',
    wrong='lamp("Spot", 4, 0, 4, {type = "spot", color = "blue"})',
)
def spotlight(scene: Scene) -> Verdicts:
    spot, statue = (
        only([light for light in scene.lights() if light.kind == "spot"], "spotlight"),
        scene["Statue"],
    )
    yield "It is blue", has_hue(spot.color, 225, 35)
    yield "It is above and to a side", 10 < angle(spot.position - statue.center, (0, 0, 1)) < 80
    yield "The statue is in its beam", shines_on(spot, statue)


@category.task(
    "Light this like a sunset: one low, warm sun.",
    setup=_STATUE,
    reference='lamp("Sun", 0, 0, 5, {type = "directional", color = "#ffa860"}); '
    'world.change("Sun", {rx = 80})',
    wrong='lamp("Sun", 20, 0, 2, {type = "directional", color = "#ffa860"})',
)
def sunset(scene: Scene) -> Verdicts:
    sun = only([light for light in scene.lights() if light.kind == "sun"], "sun")
    yield "It is just above the horizon", 65 <= angle(sun.direction, (0, 0, -1)) < 90
    yield "It is warm", has_hue(sun.color, 25)


_THREE = """for name, at in pairs{Key = {0, -2, 3, 4}, Fill = {4, -2, 1.5, %s}, Rim = {2.5, %s, 3, 2}} do
  lamp(name, at[1], at[2], at[3], {type = "area", intensity = at[4]}); world.look_at(name, "Statue") end"""


@category.task(
    "Give the statue three-point lighting for this camera: "
    "a key, a softer fill from the other side, and a rim light.",
    setup=f'{_STATUE}; world.frame("Statue", {{direction = "front"}})',
    reference=_THREE % (1, 4),
    wrong=_THREE % (1, -3),
)
def three_point(scene: Scene) -> Verdicts:
    statue = scene["Statue"]
    lights = [light for light in scene.lights() if shines_on(light, statue)]
    yield "Three lights shine on it", len(lights) == 3
    # Where each is as seen from the statue, and about how much of it arrives.
    ways = [-light.direction if light.kind == "sun" else light.position - statue.center for light in lights]
    arriving = [
        light.power / (1 if light.kind == "sun" else np.pi * way @ way)
        for light, way in zip(lights, ways, strict=True)
    ]
    front = [(way[0], power) for way, power in zip(ways, arriving, strict=True) if way[1] <= 0]
    yield "One is behind it", len(lights) - len(front) == 1
    yield "Two are in front, on either side", len(front) == 2 and front[0][0] * front[1][0] < 0
    yield "One of those is weaker", front and min(p for _, p in front) < 0.8 * max(p for _, p in front)


@category.task(
    "Add a warm light bulb hanging 80 cm above the middle of the table top.",
    setup=_DINING,
    reference='lamp("Bulb", 3, 2, 1.55, {color = "#ffc98a"})',
    wrong='lamp("Bulb", 3, 2, 0.8, {color = "#ffc98a"})',
)
def pendant(scene: Scene) -> Verdicts:
    bulb = only(scene.lights(), "light")
    yield "It is 80 cm over the top's middle", near(bulb.position, (3, 2, 1.55), 0.08)
    yield (
        "It is warm, and lights the table",
        bulb.color[0] > 1.2 * bulb.color[2] and shines_on(bulb, scene["Table"]),
    )
