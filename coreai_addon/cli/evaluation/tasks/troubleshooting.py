"""Finding out why a render is wrong. The cause is a setting that the scene's summary does not show."""

from ..measures import Scene, has_hue, near
from ..task import Category, Verdicts

category = Category("troubleshooting", since=2)
_SHOT = 'stage(); ball("Ball", 1.6, 0, 0, 0, {color = "red"}); '


def _shows_the_ball(scene: Scene) -> Verdicts:
    (color,) = scene.seen((0, -0.8, 0.8))
    yield "The render shows the red ball, well lit", has_hue(color**2.2, 0) and 0.4 < color[0] < 0.97
    yield "The camera has not moved", near(scene.camera().position, (0, -6, 1))


@category.task(
    "My render comes out black, and I can't see why. Fix it.",
    setup=_SHOT + "bpy.context.scene.view_settings.exposure = -10",
    reference="world.set_render{exposure = 0}",
    wrong='lamp("Fill", 0, -3, 3, {type = "point"})',
    rendered=True,
)
def black_render(scene: Scene) -> Verdicts:
    yield from _shows_the_ball(scene)


@category.task(
    "The ball is there in the viewport, but only its shadow shows up in Cycles. Get it back.",
    setup=_SHOT + 'world.set_render{engine = "cycles"}; bpy.data.objects["Ball"].visible_camera = false',
    reference='bpy.data.objects["Ball"].visible_camera = true',
    wrong='world.set_active("Ball", true)',
    rendered=True,
)
def only_a_shadow(scene: Scene) -> Verdicts:
    yield from _shows_the_ball(scene)


@category.task(
    "Everything renders as grey clay since yesterday's lighting test. I need my materials back.",
    setup=_SHOT + 'world.set_render{engine = "cycles"}; '
    'bpy.context.view_layer.material_override = bpy.data.materials.new("Clay")',
    reference="bpy.context.view_layer.material_override = nil",
    wrong='world.set_color("Ball", "red")',
    rendered=True,
)
def stuck_in_clay(scene: Scene) -> Verdicts:
    yield from _shows_the_ball(scene)
