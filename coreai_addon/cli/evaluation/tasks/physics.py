"""Rigid bodies. The scene is played, and judged by where things go."""

import numpy as np

from ..measures import Scene, near, over
from ..task import Category, Verdicts

category = Category("physics")
_BALL = 'ball("Ball", 0.3, %s, {color = "tomato"})'
_SOLID = 'add("Floor", "boxcollider"); '


@category.task(
    "When I press play, the ball should fall and land on the floor.",
    setup="floor(); " + _BALL % "0, 0, 3",
    reference=_SOLID + 'add("Ball", "rigidbody")',
    wrong='add("Ball", "rigidbody")',
    frames=(1, 8, 120),
)
def falling_ball(scene: Scene) -> Verdicts:
    yield "It is on its way down at frame 8", 1 < scene.at(8, "Ball").low[2] < 2.98
    yield "It lies on the floor after five seconds", near(scene.at(120, "Ball").low[2], 0, 0.06)
    yield "The floor stays", near(scene.at(120, "Floor").high[2], 0)


@category.task(
    "Use physics to drop the ball into the open box, so that it ends up on the bottom.",
    setup='floor(); bin("Box", 2, 1); ' + _BALL % "0, 0, 2",
    reference='world.change("Ball", {x = 2, y = 1, z = 1}); add("Ball", "rigidbody"); '
    'for _, part in ipairs(world.list_objects("Box ")) do add(part.name, "boxcollider") end',
    wrong=_SOLID + 'add("Ball", "rigidbody")',
    changes=("Ball",),
    frames=(1, 120),
)
def ball_into_box(scene: Scene) -> Verdicts:
    ball = scene.at(120, "Ball")
    yield "It starts above the box", scene["Ball"].low[2] > scene["Box"].high[2]
    yield "It ends on the inner floor", over(ball, scene.at(120, "Box")) and 0.04 < ball.low[2] < 0.12


@category.task(
    "Make the ball roll down the ramp and on across the floor.",
    setup='floor(); box("Ramp", 4, 1.5, 0.1, 0, 0, 0.62, {ry = 20, color = "peru"}); '
    + _BALL % "-1.5, 0, 1.32",
    reference=_SOLID + 'add("Ramp", "boxcollider"); add("Ball", "rigidbody"); add("Ball", "spherecollider")',
    wrong=_SOLID + 'add("Ball", "rigidbody"); add("Ball", "spherecollider")',
    frames=(1, 24, 120),
)
def down_the_ramp(scene: Scene) -> Verdicts:
    early, late = scene.at(24, "Ball"), scene.at(120, "Ball")
    surface = scene.at(24, "Ramp").height(*early.center[:2])
    yield "It is on the ramp after a second", surface > 0 and near(early.low[2], surface, 0.1)
    yield "It is on the floor beyond it after five seconds", late.low[0] > 1.9 and near(late.low[2], 0, 0.1)


_BODIES = (
    _SOLID + 'for _, name in ipairs{"Ball", "Block 1", "Block 2", "Block 3"} do add(name, "rigidbody") end; '
)


@category.task(
    "Throw the ball at the tower so that it knocks the top block down.",
    setup='floor(); for i = 1, 3 do box("Block " .. '
    'i, 0.3, 0.3, 0.5, 2, 0, i / 2 - 0.5, {color = "gold"}) end; ' + _BALL % "0, 0, 1",
    reference=_BODIES + 'add("Ball", "rigidbody", {mass = 5}); world.set_velocity("Ball", {fx = 8, fz = 1})',
    wrong=_BODIES + 'world.set_velocity("Ball", {fx = -8, fz = 1})',
    changes=("Ball",),
    frames=(*range(1, 73, 2), 120),
)
def knock_down(scene: Scene) -> Verdicts:
    distances = [np.hypot(*(scene.at(frame, "Ball").center[:2] - (2, 0))) for frame in scene.after]
    yield "The ball starts away from the tower and reaches it", distances[0] > 0.8 > min(distances)
    yield "The top block ends up on the floor", -0.06 < scene.at(120, "Block 3").low[2] < 0.4


@category.task(
    "Give the crate and the balloon physics. "
    "The crate should drop to the floor, but the balloon must stay up.",
    setup='floor(); box("Crate", 0.5, 0.5, 0.5, 0, 0, 2, {color = "peru"}); '
    'ball("Balloon", 0.5, 1.5, 0, 2, {color = "red"})',
    reference=_SOLID + 'add("Crate", "rigidbody"); add("Balloon", "rigidbody", {useGravity = false})',
    wrong=_SOLID + 'add("Crate", "rigidbody"); add("Balloon", "rigidbody", {mass = 0.01})',
    frames=(1, 72),
)
def weightless(scene: Scene) -> Verdicts:
    yield "The crate lands", near(scene.at(72, "Crate").low[2], 0, 0.06)
    yield "The balloon stays up", scene.at(72, "Balloon").low[2] > 1.8
