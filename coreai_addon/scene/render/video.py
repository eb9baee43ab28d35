"""Encodes rendered frames, with the scene's sound, through the FFmpeg that is inside Blender."""

import shutil
from pathlib import Path
from typing import Any

import bpy

from ...agent.errors import ToolError
from ..core.view import SceneView
from . import render as rendering

# The container, and the codecs of picture and sound.
FORMATS = {".mp4": ("MPEG4", "H264", "AAC"), ".webm": ("WEBM", "WEBM", "OPUS")}


def require_encoder() -> None:
    if not bpy.app.ffmpeg.supported:
        raise ToolError("This Blender was built without FFmpeg. Render a .png with animation set instead.")


def encode(view: SceneView, pictures: list[Path], frames: list[int], path: Path, with_alpha: bool) -> None:
    """In the background Blender. The folder of `pictures` is used for drafts."""
    source: Any = view.scene
    folder = pictures[0].parent
    film: Any = bpy.data.scenes.new("Video")
    for name in ("pixel_aspect_x", "pixel_aspect_y", "fps", "fps_base"):
        setattr(film.render, name, getattr(source.render, name))
    own = source.render
    film.render.resolution_x = own.resolution_x * own.resolution_percentage // 100
    film.render.resolution_y = own.resolution_y * own.resolution_percentage // 100
    film.render.resolution_percentage, film.render.dither_intensity = 100, 0
    film.frame_start, film.frame_end = 1, len(pictures)
    # The pictures have been through the scene's view transform already.
    film.view_settings.view_transform = "Standard"
    rendering.strip_metadata(film)
    rendering.set_format(film, "FFMPEG")
    encoder = film.render.ffmpeg
    encoder.format, encoder.codec, sound_codec = FORMATS[path.suffix.lower()]
    encoder.constant_rate_factor, encoder.audio_codec = "HIGH", "NONE"
    film.render.image_settings.color_mode = "RGBA" if with_alpha else "RGB"
    strips = _strips(film.sequence_editor_create())
    strip = strips.new_image("Frames", str(pictures[0]), 1, 1)
    for picture in pictures[1:]:
        strip.elements.append(picture.name)
    if _mix_sound(view, frames, folder / "sound.wav"):
        strips.new_sound("Sound", str(folder / "sound.wav"), 2, 1)
        encoder.audio_codec, encoder.audio_mixrate = sound_codec, 48_000
    # Relative to the copy, as Blender would read braces in the name of a folder as a template.
    film.render.filepath, film.render.use_file_extension = "//video", False
    bpy.ops.render.render(animation=True, scene=film.name)
    shutil.move(bpy.path.abspath("//video"), path)


def _mix_sound(view: SceneView, frames: list[int], path: Path) -> bool:
    """Whether there is sound, which is then in `path`."""
    scene: Any = view.scene
    strips = strips_in(scene)
    speakers = (obj.data for obj in scene.objects if obj.type == "SPEAKER")
    if not (any(strip.type == "SOUND" for strip in strips) or any(speaker.sound for speaker in speakers)):
        return False
    if not bpy.app.build_options.audaspace:
        view.note("The video is silent: this Blender was built without sound.")
        return False
    if frames != list(range(frames[0], frames[0] + len(frames))):
        view.note("The video is silent, since its frames do not follow one another.")
        return False
    scene.frame_start = frames[0]
    scene.frame_end = frames[-1]
    bpy.ops.sound.mixdown(
        filepath=str(path), container="WAV", codec="PCM", format="S16", check_existing=False
    )
    return True


def strips_in(scene: Any) -> Any:
    editor = scene.sequence_editor
    return editor.strips_all if hasattr(editor, "strips_all") else getattr(editor, "sequences_all", ())


def _strips(editor: Any) -> Any:
    return editor.strips if hasattr(editor, "strips") else editor.sequences
