"""Lenses and output settings."""

from ..measures import Scene, near
from ..task import Category, Verdicts

category = Category("shot", since=2)


@category.task(
    "Portrait look, please: 85 mm at f/1.8, with the bust sharp and the background soft.",
    setup="stage(); statue(0, 1)",
    reference='world.set_camera{focal_length = 85, f_stop = 1.8, focus = "Bust"}',
    wrong="world.set_camera{focal_length = 85, f_stop = 1.8, focus_distance = 2}",
)
def portrait_lens(scene: Scene) -> Verdicts:
    camera = scene.camera()
    yield "The lens is 85 mm", near(camera.focal_length, 85)
    yield "Depth of field is on, at f/1.8", camera.f_stop is not None and near(camera.f_stop, 1.8)
    ahead = (scene["Bust"].center - camera.position) @ camera.direction
    yield "The bust is in focus", near(camera.focus_distance, ahead, 0.3)


@category.task(
    "Set this up for a 5 second vertical phone clip: full HD, 30 fps, with a transparent background.",
    setup="stage(); statue(0, 1)",
    reference="world.set_render{width = 1080, height = 1920, fps = 30, end_frame = 150, transparent = true}",
    wrong="world.set_render{width = 1080, height = 1920, fps = 30, end_frame = 120, transparent = true}",
)
def phone_clip(scene: Scene) -> Verdicts:
    output = scene.after[1].output
    yield "It is 1080 by 1920", near(output.size, (1080, 1920))
    yield "It runs for 5 s at 30 fps", near(output.fps, 30) and near(output.frames, 150, 1)
    yield "The background is transparent", output.transparent
