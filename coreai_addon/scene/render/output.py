"""The user's own renders: what makes them, and where and in what format they are written."""

from pathlib import Path
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools import folders
from ..core.edit import Edit
from . import frames, video
from .render import use_format

ENGINES = {
    "cycles": "CYCLES",
    "eevee": "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT",
    "workbench": "BLENDER_WORKBENCH",
}


def engine_name(scene: Any) -> str:
    return next(
        (name for name, known in ENGINES.items() if known == scene.render.engine), scene.render.engine
    )


def compositors(scene: Any) -> list[Any]:
    """The node trees that a render goes through, if compositing is on."""
    if hasattr(scene, "compositor_effects"):
        trees = [each.node_group for each in scene.compositor_effects if each.enable_for_render]
    elif bpy.app.version >= (5, 0):
        trees = [scene.compositing_node_group]
    else:
        trees = [scene.use_nodes and scene.node_tree]
    return [tree for tree in trees if tree]


def direct_to(edit: Edit, name: str) -> None:
    """The suffix of `name` chooses the format. The caller takes the checkpoint."""
    if name.startswith("//"):
        name = bpy.path.abspath(name) if bpy.data.filepath else name[2:]
    path = folders.writable(name, edit.settings.allowed_folders, (*frames.FORMATS, *video.FORMATS))
    if set(str(path)) & set("{}"):
        raise ToolError("An output path may not hold { or }, which Blender would read as a template.")
    settings: Any = edit.scene.render
    suffix = path.suffix.lower()
    if suffix in video.FORMATS:
        video.require_encoder()
        use_format(settings.image_settings, "FFMPEG")
        settings.ffmpeg.format, settings.ffmpeg.codec, settings.ffmpeg.audio_codec = video.FORMATS[suffix]
    else:
        use_format(settings.image_settings, frames.format_for(edit.scene, suffix))
        # Blender adds the frame's number, and then the suffix.
        path = path.with_suffix("")
    settings.filepath = stored(path)
    settings.use_file_extension = True


def stored(path: Path) -> str:
    """A path below the .blend's folder is kept as a relative one, so that the two can move together."""
    is_beside_file = bpy.data.filepath and Path(bpy.data.filepath).parent in path.parents
    return bpy.path.relpath(str(path)) if is_beside_file else str(path)


def keep_alpha(edit: Edit) -> None:
    """Have the output hold transparency, or say that it cannot. The caller takes the checkpoint."""
    output: Any = edit.scene.render.image_settings
    try:
        output.color_mode = "RGBA"
    except TypeError:
        edit.note("The output's format cannot be transparent. Give an output that ends in .png or .exr.")
