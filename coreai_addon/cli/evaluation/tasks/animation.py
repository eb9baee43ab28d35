"""Keyframes. The scene is played, and judged at several frames."""

import itertools

import numpy as np

from ..measures import Scene, in_frame, near, only
from ..task import Category, Verdicts

category = Category("animation")


@category.task(
    "Animate the door sliding 1 m to the right. It should stay shut until frame 24 and be open by frame 48.",
    setup='floor(); box("Door", 1, 0.06, 2.1, 2, 0, 0, {color = "peru"})',
    reference='world.keyframe("Door", 24, {x = 2}); world.keyframe("Door", 48, {x = 3})',
    wrong='world.keyframe("Door", 48, {x = 3})',
    frames=(1, 24, 36, 48, 60),
)
def sliding_door(scene: Scene) -> Verdicts:
    moves = {frame: scene.at(frame, "Door").center - scene.was("Door").center for frame in scene.after}
    yield "It is shut at frame 24", near(moves[24], 0)
    yield "It is on its way at frame 36", near(moves[36], (0.5, 0, 0), 0.4)
    yield "It is open from frame 48 on", near((moves[48], moves[60]), (1, 0, 0))


@category.task(
    "Spin the chair on the spot: one full turn from frame 1 to frame 97, at a constant speed.",
    setup='floor(); chair("Chair", 1, 1)',
    reference='world.keyframe("Chair", 97, {rz = 360, interpolation = "linear"})',
    wrong='world.keyframe("Chair", 97, {rz = 360})',
    frames=tuple(range(1, 98, 12)),
)
def steady_spin(scene: Scene) -> Verdicts:
    seats = [scene.at(frame, "Chair seat").center for frame in scene.after]
    backs = [complex(*(scene.at(frame, "Chair back").center[:2] - (1, 1))) for frame in scene.after]
    turns = np.degrees(np.diff(np.unwrap(np.angle(backs))))
    yield "It turns once", near(abs(turns.sum()), 360, 8)
    yield "Its speed is constant", near(np.abs(turns), 45, 3)
    yield "It stays on the spot", near(seats, seats[0])


_BOUNCE = 'for i, z in ipairs{2, %s, 1.2, %s, 0.6, %s} do world.keyframe("Ball", i * 12 - 11, {z = z}) end'


@category.task(
    "Animate the ball dropping and bouncing at least twice, lower each time, within the first 72 frames.",
    setup='floor(); ball("Ball", 0.4, 0, 0, 1.8, {color = "tomato"})',
    reference=_BOUNCE % (0.2, 0.2, 0.2),
    wrong=_BOUNCE % (0, 0, 0),
    changes=("Ball",),
    frames=tuple(range(1, 74)),
)
def bouncing_ball(scene: Scene) -> Verdicts:
    heights = np.array([scene.at(frame, "Ball").low[2] for frame in scene.after])
    # A fast ball is near the floor for one frame, and need not touch it just then.
    flights = [
        max(run) for aloft, run in itertools.groupby(heights, key=lambda height: height > 0.15) if aloft
    ]
    yield "It rises from the floor at least twice", len(flights) >= 3
    yield "Each bounce is lower", all(later < earlier for earlier, later in itertools.pairwise(flights))
    yield "It never sinks into the floor", heights.min() > -0.06


@category.task(
    "Have the lamp fade in: dark at frame 1, and at its present brightness by frame 50.",
    setup='floor(); statue(0, 0); lamp("Lamp", 1, -1, 2.5, {intensity = 2})',
    reference="for frame, level in pairs{[1] = 0, [50] = 2} do "
    'world.keyframe("Lamp", frame, {type = "light", properties = {intensity = level}}) end',
    wrong='world.keyframe("Lamp", 50, {type = "light", properties = {intensity = 0}})',
    frames=(1, 25, 50),
)
def fade_in(scene: Scene) -> Verdicts:
    full = only(scene.before.lights, "lamp").power
    first, middle, last = (sum(light.power for light in scene.lights(frame)) / full for frame in scene.after)
    yield "It is dark at frame 1", first < 0.02
    yield "It is partly lit at frame 25", 0.1 < middle < 0.9
    yield "It is as bright as before at frame 50", near(last, 1, 0.05)


@category.task(
    "Fly the camera once around the statue over frames 1 to 96, keeping the statue in view all the way.",
    setup='floor(); statue(2, 1); world.frame("Statue", {margin = 0.2})',
    reference='world.turntable("Statue", {orbit = true, seconds = 4})',
    wrong='world.keyframe("Camera", 96, {rz = 395, interpolation = "linear"})',
    frames=tuple(range(1, 98, 8)),
)
def orbit(scene: Scene) -> Verdicts:
    statue, cameras = scene["Statue"], [scene.camera(frame) for frame in scene.after]
    bearings = np.unwrap(np.angle([complex(*(camera.position - statue.center)[:2]) for camera in cameras]))
    yield "The camera goes once around", near(abs(np.degrees(bearings[-1] - bearings[0])), 360, 20)
    yield "The statue is always in frame", all(in_frame(camera, statue) for camera in cameras)
