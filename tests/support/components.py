"""Gives objects components, and measures what they do: motion, pixels and sound."""

import math
import wave
from contextlib import contextmanager

import bpy
import numpy
import PIL.Image

from coreai_addon.agent.cancel import Cancel
from coreai_addon.scene.transaction import Transaction

from .oracle import assert_unchanged
from .scenes import Tools, state

FPS = 24


def give(tools, name, kind, **properties):
    return tools.component("add", name, componentType=kind, properties=properties)


def components(tools, name):
    return tools.component("list_components", name)["components"]


def floor(tools, **properties):
    """A collider whose top is at z = 0."""
    tools.spawn("Floor", z=-0.5, scaleX=40, scaleY=40)
    give(tools, "Floor", "boxcollider", **properties)


def path(name, last):
    """Where an object is at each frame from 1 to `last`, by frame."""
    places = {}
    for frame in range(1, last + 1):
        bpy.context.scene.frame_set(frame)
        places[frame] = bpy.data.objects[name].matrix_world.translation.copy()
    return places


def velocity(places, frame):
    return ((places[frame] - places[frame - 1]) * FPS)[:]


class Turn(Tools):
    def __init__(self, transaction):
        self._tools = transaction.tools()

    def call(self, tool, **arguments):
        return self._tools[tool].run(arguments, Cancel()).value


@contextmanager
def reverted(tools):
    """Tools whose calls must change the file, and leave no trace once they are reverted."""
    before = state()
    with Transaction(tools.settings) as transaction:
        yield Turn(transaction)
        assert state() != before
        transaction.revert()
    assert_unchanged(before)


def set_up_render(folder, side=32, samples=4):
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = samples, False
    scene.render.resolution_x = scene.render.resolution_y = side
    scene.view_settings.view_transform = "Standard"
    scene.render.filepath = str(folder / "render.png")
    return scene


def render(folder, **options):
    """Rows of red, green and blue from 0 to 1, as Cycles sees them through the scene's camera."""
    scene = set_up_render(folder, **options)
    bpy.ops.render.render(write_still=True)
    return pixels(scene.render.filepath)


def pixels(file):
    with PIL.Image.open(file) as image:
        return numpy.asarray(image.convert("RGB")) / 255


def write_tone(file, seconds=0.25, hertz=440, rate=8000):
    samples = numpy.sin(numpy.arange(int(seconds * rate)) * math.tau * hertz / rate) * 16_000
    with wave.open(str(file), "wb") as out:
        out.setparams((1, 2, rate, 0, "NONE", ""))
        out.writeframes(samples.astype("<i2").tobytes())


def mixdown(folder):
    """The scene's sound as one channel from -1 to 1, and its sample rate."""
    file = str(folder / "mix.wav")
    bpy.ops.sound.mixdown(filepath=file, container="WAV", codec="PCM", format="S16")
    with wave.open(file) as mix:
        samples = numpy.frombuffer(mix.readframes(mix.getnframes()), "<i2").reshape(-1, mix.getnchannels())
        return samples.mean(axis=1) / 32768, mix.getframerate()
