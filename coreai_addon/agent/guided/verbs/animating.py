"""Keyframes."""

from ..verb import COUNT, DIRECTION, NUMBER, THING, WHOLE, Calls, Step, Topic, one_of, pick, world
from .transforming import AXIS, axis_of

topic = Topic()
_FRAMES = {"start_frame": WHOLE, "end_frame": WHOLE}


def _timed(step: Step) -> Step:
    return {"targetName": step["thing"], "start": step["start_frame"], "end": step["end_frame"]}


@topic.verb({"thing": THING, "direction": DIRECTION, "metres": NUMBER, **_FRAMES}, kin=("fall_or_roll",))
def animate_slide(step: Step) -> Calls:
    """Animate a thing moving a given distance."""
    yield world("animate", **_timed(step), direction=step["direction"], distance=step["metres"])


@topic.verb({"thing": THING, "degrees": NUMBER, **_FRAMES, "axis?": AXIS}, kin=("animate_orbit",))
def animate_spin(step: Step) -> Calls:
    """Animate a thing turning."""
    yield world("animate", **_timed(step), degrees=step["degrees"], axis=axis_of(step))


@topic.verb({"thing": THING, "factor": NUMBER, **_FRAMES})
def animate_scale(step: Step) -> Calls:
    """Animate a thing growing or shrinking."""
    yield world("animate", **_timed(step), factor=step["factor"])


@topic.verb({"thing": THING, "bounces": COUNT, **_FRAMES}, note="It includes the fall.")
def animate_bounce(step: Step) -> Calls:
    """Animate a thing bouncing."""
    yield world("bounce", **_timed(step), count=step["bounces"])


@topic.verb({"thing": THING, "fade": one_of("in", "out"), **_FRAMES})
def animate_fade(step: Step) -> Calls:
    """Animate a light fading in or out."""
    yield world("fade", **_timed(step), **pick(step, "fade"))


@topic.verb({"around": THING, **_FRAMES}, kin=("animate_spin",))
def animate_orbit(step: Step) -> Calls:
    """Animate the camera circling a thing."""
    yield world("orbit", **_timed(step | {"thing": step["around"]}))


def _frames(start: int, end: int) -> Step:
    return {"start_frame": start, "end_frame": end}


topic.example(
    "The lift waits till frame 10, and has risen 250 cm at frame 70",
    {"do": "animate_slide", "thing": "Lift", "direction": "up", "metres": 2.5, **_frames(10, 70)},
)
topic.example(
    "The fan goes round twice in 5 seconds",
    {"do": "animate_spin", "thing": "Fan", "degrees": 720, **_frames(1, 120)},
)
topic.example(
    "Let the tyre come down and hop four times by frame 90",
    {"do": "animate_bounce", "thing": "Tyre", "bounces": 4, **_frames(1, 90)},
)
topic.example(
    "The lantern dies away between frames 30 and 80",
    {"do": "animate_fade", "thing": "Lantern", "fade": "out", **_frames(30, 80)},
)
topic.example(
    "Film the ship from all round, in 200 frames",
    {"do": "animate_orbit", "around": "Ship", **_frames(1, 200)},
)
topic.example(
    "Inflate the airbag to triple size over two seconds",
    {"do": "animate_scale", "thing": "Airbag", "factor": 3, **_frames(1, 48)},
)
