"""Playing sounds."""

import bpy
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Storable
from ...tools.names import quote, quote_all
from ..components import audio_source
from ..components.audio_source import AUDIO_SOURCE
from ..core.edit import Edit
from ..core.timeline import Frame
from .arguments import Targeted
from .toolset import world_command


class PlaySound(Targeted):
    clip: Storable = Field(
        default="",
        alias="stringValue",
        description="A sound in the file or an allowed folder. Default: its own.",
    )
    volume: float | None = Field(default=None, description="From 0 to 1.")
    frame: Frame | None = Field(default=None, description="When. Default: the current frame.")


class SetVolume(Targeted):
    volume: float = Field(description="From 0 to 1.")


@world_command.action(
    "play_sound",
    group="media",
    common=True,
    hint="targetName, stringValue?: clip, volume?",
    lua={"play_sound": ("name", "clip", "volume")},
    sample={"targetName": "Chair", "stringValue": "bell.wav"},
)
def play_sound(arguments: PlaySound, edit: Edit) -> Steps[str]:
    """Sound a clip from an object, from the current frame. It gets an audiosource if it has none."""
    obj = edit.target(arguments.name)
    values = AUDIO_SOURCE.parse({"clip": arguments.clip or None, "volume": arguments.volume})
    speaker = yield from AUDIO_SOURCE.apply(edit, obj, values)
    if speaker.data.sound is None:
        held = quote_all([sound.name for sound in bpy.data.sounds]) or "none"
        raise ToolError(
            f"{quote(obj.name)} has no clip. Name one in stringValue. Sounds in this file: {held}."
        )
    frame = edit.scene.frame_current if arguments.frame is None else arguments.frame
    yield from audio_source.play(edit, speaker, frame)
    return f"{quote(obj.name)} plays {quote(speaker.data.sound.name)} from frame {frame}."


@world_command.action("set_volume", group="media", common=True, sample={"targetName": "Chair", "volume": 0.5})
def set_volume(arguments: SetVolume, edit: Edit) -> Steps[str]:
    """Set how loud an object's audiosource is."""
    obj = edit.target(arguments.name)
    speaker = yield from AUDIO_SOURCE.apply(edit, obj, AUDIO_SOURCE.parse({"volume": arguments.volume}))
    if speaker.data.sound is None:
        edit.note("It has no clip yet, so it is silent until play_sound names one.")
    return f"The volume of {quote(obj.name)} is {arguments.volume:g}."
