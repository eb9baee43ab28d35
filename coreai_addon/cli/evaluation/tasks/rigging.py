"""Constraints, drivers, bones and shape keys. The artist's next step tries each rig."""

import numpy as np

from ..measures import Scene, angle, near
from ..task import Category, Verdicts

category = Category("rigging", since=2)


@category.task(
    "Make the camera keep looking at the ball, wherever I move the ball.",
    setup='stage(); ball("Ball", 0.5, 1, 0, 0, {color = "red"})',
    reference='world.constraint("Camera", "track_to", {reference = "Ball"})',
    wrong='world.look_at("Camera", {reference = "Ball"})',
    then='world.move_by("Ball", {x = -5, z = 2})',
)
def tracking_camera(scene: Scene) -> Verdicts:
    for when, state in (("now", scene), ("after it is moved", scene.later)):
        camera = state.camera()
        yield (
            f"It looks at the ball {when}",
            angle(camera.direction, state["Ball"].center - camera.position) < 1,
        )
    yield "The camera stays where it is", near(scene.later.camera().position, (0, -6, 1))


def _turn(scene: Scene, name: str) -> float:
    """In degrees about Z, since `scene.was`."""
    was, now = (complex(*(thing.points[0] - thing.center)[:2]) for thing in (scene.was(name), scene[name]))
    return float(np.degrees(np.angle(now / was)))


@category.task(
    "When I turn the big gear about Z, the small one should turn the other way, twice as fast.",
    setup='floor(); post("Big gear", 2, 0.2, 0, 0); post("Small gear", 1, 0.2, 1.5, 0)',
    reference='world.driver("Small gear", "fz", "-2 * a", '
    '{variables = {{name = "a", object = "Big gear", path = "fz"}}})',
    wrong='world.constraint("Small gear", "copy_rotation", {reference = "Big gear"})',
    then='world.change("Big gear", {rz = 35})',
)
def gears(scene: Scene) -> Verdicts:
    later = scene.later
    yield "The big gear turns by hand", near(_turn(later, "Big gear"), 35, 1)
    yield "The small one turns back twice as far", near(_turn(later, "Small gear"), -70, 1)
    yield "It stays on its axle", near(later["Small gear"].center, scene["Small gear"].center)


@category.task(
    "Drive the cart down the whole track from frame 1 to 49. Its front is -Y, and it should steer.",
    setup='floor(); box("Cart", 0.4, 1, 0.3, -3, 3, 0, {color = "red"}); '
    'world.curve("Track", {{0, 0, 0}, {3, 2, 0}, {6, 0, 0}})',
    reference='world.follow_path("Cart", {reference = "Track", seconds = 2})',
    wrong='world.keyframe("Cart", 1, {x = 0, y = 0}); world.keyframe("Cart", 25, {x = 3, y = 2}); '
    'world.keyframe("Cart", 49, {x = 6, y = 0})',
    changes=("Cart",),
    frames=(1, 25, 49),
)
def ride_the_track(scene: Scene) -> Verdicts:
    spots = [scene.at(frame, "Cart").center[:2] for frame in (1, 25, 49)]
    yield "It rides the track from end to end", near(spots, ((0, 0), (3, 2), (6, 0)), 0.25)
    was, now = scene.was("Cart"), scene.at(25, "Cart")
    nose = now.points[was.points[:, 1] < was.center[1]].mean(axis=0)
    yield "Halfway, its front points along the track", angle(nose - now.center, (1, 0, 0)) < 15


_ARM = 'floor(); beam("Arm", 0.2, 2); '
_BONES = """world.armature("Rig", {{name = "Upper", head = {0, 0, 0}, tail = {0, 0.02, 1}},
  {name = "Lower", parent = "Upper", head = {0, 0.02, 1}, tail = {0, 0, 2}}}); """
_BOUND = _BONES + 'world.bind("Arm", "Rig"); '


@category.task(
    "Rig the arm: a bone Upper from the floor to halfway, a bone Lower from there to the tip, and skin it.",
    setup=_ARM,
    reference=_BOUND,
    wrong=_BONES + 'world.change("Arm", {parent = "Rig"})',
    then="""for _, object in ipairs(bpy.data.objects) do
      if object.type == "ARMATURE" then
        local bone = object.pose.bones["Lower"]
        bone.rotation_mode = "XYZ"
        bone.rotation_euler = {math.pi / 2, 0, 0}
      end
    end""",
)
def skin_an_arm(scene: Scene) -> Verdicts:
    rest, bent = scene["Arm"].points, scene.later["Arm"].points
    tip, base = rest[:, 2] > 1.99, rest[:, 2] < 0.5
    yield "Bending Lower swings the tip down to the elbow's height", near(bent[tip, 2].mean(), 1, 0.15)
    yield "The upper arm stays", near(bent[base], rest[base], 0.05)


@category.task(
    "Set up IK so that the tip of the arm follows the empty called Target, bending at the elbow.",
    setup=_ARM + _BOUND + 'empty("Target", 0, 0, 2)',
    reference='world.constraint("Rig", "ik", {bone = "Lower", reference = "Target"})',
    wrong='world.constraint("Rig", "damped_track", {bone = "Lower", reference = "Target"})',
    changes=("Arm",),
    then='world.change("Target", {y = -1, z = 0.6})',
)
def reach_with_ik(scene: Scene) -> Verdicts:
    rest, bent = scene.was("Arm").points, scene.later["Arm"].points
    yield "The tip follows", near(bent[rest[:, 2] > 1.99].mean(axis=0), (0, -1, 0.6), 0.08)
    yield "The shoulder stays", near(bent[rest[:, 2] < 0.01].mean(axis=0), 0, 0.05)


@category.task(
    "Add a shape key, Squash, that flattens the ball to half its height, on the floor. Leave it at 0.",
    setup='floor(); ball("Ball", 1, 0, 0, 0, {color = "red"})',
    reference='world.shape_key("Ball", "Squash", {stretch = {1, 1, 0.5}, move = {0, 0, -0.25}, value = 0})',
    wrong='world.shape_key("Ball", "Squash", {stretch = {1, 1, 0.5}, value = 0})',
    then='bpy.data.objects["Ball"].data.shape_keys.key_blocks["Squash"].value = 1',
)
def squash_key(scene: Scene) -> Verdicts:
    squashed = scene.later["Ball"]
    yield "At 1 it is half as high", near(squashed.size[2], 0.5)
    yield "It is still on the floor", near((*squashed.center[:2], squashed.low[2]), 0)


@category.task(
    "The lift's platform should only ever move up and down, between where it is now and 3 m higher.",
    setup='floor(); box("Platform", 1.5, 1.5, 0.1, 2, 1, 0, {color = "gold"})',
    reference='world.constraint("Platform", "limit_location", {properties = '
    "{min_x = 2, max_x = 2, min_y = 1, max_y = 1, min_z = 0.05, max_z = 3.05}})",
    wrong='world.constraint("Platform", "limit_location", {properties = {min_z = 0.05, max_z = 3.05}})',
    then="""local platform = bpy.data.objects["Platform"]
    for axis, step in pairs{[0] = 1, -1, 5} do
      if not platform.lock_location[axis] then platform.location[axis] = platform.location[axis] + step end
    end""",
)
def limited_lift(scene: Scene) -> Verdicts:
    moved = scene.later["Platform"].center - scene["Platform"].center
    yield "It cannot be dragged sideways", near(moved[:2], 0)
    yield "It stops 3 m up", near(moved[2], 3)
