"""Materials, worlds and the compositor, judged by a render."""

import itertools

import numpy as np

from ..measures import Scene, has_hue, same_box
from ..task import Category, Verdicts

category = Category("looks", since=2)
_WALL = 'stage(); box("Wall", 2, 0.1, 2, 0, 0.05, 0, {color = "gray"})'
_CHECKER = """world.nodes{name = "Wall", material = "Checker", nodes = {
  {name = "at", type = "Geometry"},
  {name = "inside", type = "Vector Math", inputs = {Vector = "at.Position", ["1"] = {0, 0.2, 0}}},
  {name = "squares", type = "Checker Texture",
   inputs = {Vector = "inside", Color1 = "white", Color2 = "black", Scale = %s}},
  {name = "surface", type = "Principled BSDF", inputs = {["Base Color"] = "squares.Color"}}}}"""


@category.task(
    "Give the wall a black and white checkerboard, four squares by four. Procedural, with no new faces.",
    setup=_WALL,
    reference=_CHECKER % 2,
    wrong=_CHECKER % 1,
    changes=("Wall",),
    rendered=True,
)
def checkerboard(scene: Scene) -> Verdicts:
    squares = list(itertools.product(range(4), repeat=2))
    shades = scene.seen(*((column / 2 - 0.75, 0, row / 2 + 0.25) for column, row in squares)).mean(axis=1)
    odd = np.array([sum(square) % 2 == 1 for square in squares])
    dark, light = sorted((shades[odd], shades[~odd]), key=lambda half: float(half.mean()))
    yield "Light and dark squares take turns", light.min() > dark.max() + 0.2
    yield "It is the same mesh", scene.keeps_mesh("Wall") and same_box(scene["Wall"], scene.was("Wall"))


_FADE = """world.nodes{name = "Wall", material = "Fade", nodes = {
  {name = "at", type = "Texture Coordinate"},
  {name = "axes", type = "Separate XYZ", inputs = {Vector = "at.Generated"}},
  {name = "fade", type = "Mix Color", inputs = {Factor = "axes.%s", A = "red", B = "blue"}},
  {name = "surface", type = "Principled BSDF", inputs = {["Base Color"] = "fade"}}}}"""


@category.task(
    "I want the wall's paint to fade smoothly from red at the bottom to blue at the top.",
    setup=_WALL,
    reference=_FADE % "Z",
    wrong=_FADE % "X",
    changes=("Wall",),
    rendered=True,
)
def gradient(scene: Scene) -> Verdicts:
    colors = scene.seen(*((0, 0, height) for height in (0.2, 0.6, 1, 1.4, 1.8)))
    yield "The bottom is red", has_hue(colors[0] ** 2.2, 0, 35)
    yield "The top is blue", has_hue(colors[-1] ** 2.2, 240, 35)
    yield "It changes little by little", np.diff(colors[:, 2] - colors[:, 0])[1:3].min() > 0.02


@category.task(
    "Make the final render black and white in the compositor. Leave the materials alone.",
    setup='stage(); ball("Ball", 1, -1, 0, 0, {color = "red"}); '
    'box("Box", 1, 1, 1, 1, 0, 0, {color = "lime"})',
    reference='world.nodes{kind = "compositor", nodes = {{name = "shot", type = "Render Layers"}, '
    '{name = "grey", type = "RGB to BW", inputs = {Image = "shot"}}, '
    '{name = "output", inputs = {Image = "grey"}}}}',
    wrong='world.set_color("Ball", "gray"); world.set_color("Box", "silver")',
    rendered=True,
)
def black_and_white(scene: Scene) -> Verdicts:
    colors = scene.seen((-1, -0.5, 0.5), (1, -0.5, 0.5), (0, 0, 2))
    yield "It has no colour", np.ptp(colors, axis=1).max() < 0.03
    yield "It still shows the scene", np.ptp(colors) > 0.1
