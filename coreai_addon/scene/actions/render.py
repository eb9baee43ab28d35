"""The final picture."""

from pathlib import Path
from typing import Any

import bpy
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import quote
from ..core.edit import Edit
from ..core.journal import Journal, temporarily
from ..core.view import SceneView
from ..io import staging
from ..render import render as rendering
from .toolset import world_command

_FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".exr": "OPEN_EXR"}


class Render(staging.Written):
    width: int | None = Field(default=None, ge=16, description="In pixels. Without it, the file's own.")
    height: int | None = Field(default=None, ge=16)
    samples: int = Field(default=64, ge=1, le=4096)
    seconds: float = Field(default=120, gt=0, le=1800, description="Sampling stops after this long.")
    camera: Name | None = Field(default=None, description="Without it, the active camera.")
    transparent: bool = Field(default=False, description="Leave the sky out of a .png or .exr.")


@world_command.action(
    "render",
    group="shot",
    measures=True,
    returns=True,
    sample={"file": "shot.png", "width": 16, "samples": 1},
)
def render(arguments: Render, edit: Edit) -> Steps[JsonObject]:
    """Render a denoised .jpg, .png or .exr with Cycles. The file's render settings stay as they are."""
    camera = _camera(edit, arguments.camera)
    width, height = _size(arguments, edit.scene.render)
    if max(width, height) > edit.settings.max_snapshot_side:
        raise ToolError(
            f"A picture's side is at most {edit.settings.max_snapshot_side} px. Give a smaller width."
        )
    if arguments.transparent and _FORMATS.get(Path(arguments.file).suffix.lower()) == "JPEG":
        raise ToolError("A JPEG cannot be transparent. Write a .png.")
    if edit.scene.world is None and not any(obj.type == "LIGHT" for obj in edit.scene.objects):
        edit.note("The scene has no light and no sky, so the picture is dark. Use set_lighting.")

    if not _can_denoise(edit.scene):
        edit.note("This Blender has no denoiser. More samples make the picture less grainy.")

    def produce(path: Path) -> None:
        with temporarily() as journal:
            rendering.output_jpeg(journal, edit.scene, path, width, height)
            _configure(journal, edit.scene, arguments, _FORMATS[path.suffix])
            journal.set(edit.scene, "camera", camera)
            rendering.render(edit)

    files = yield from staging.send(edit, arguments, _FORMATS, produce)
    return {"file": str(files[0]), "width": width, "height": height}


def _camera(view: SceneView, name: str | None) -> bpy.types.Object:
    if name is None:
        if view.scene.camera is None:
            raise ToolError("The scene has no camera. Use frame to make one that shows the subject.")
        return view.scene.camera
    # A camera component is a child of the object that has it.
    found = next(
        (obj for obj in view.relations.family(view.find(name, "camera")) if obj.type == "CAMERA"), None
    )
    if found is None:
        raise ToolError(f"{quote(name)} is no camera. Name one, or leave camera out.")
    return found


def _size(arguments: Render, own: Any) -> tuple[int, int]:
    """A side that is not given keeps the proportions of the file's own picture."""
    aspect = own.resolution_x / own.resolution_y
    own_width = own.resolution_x * own.resolution_percentage / 100
    width = arguments.width or round(arguments.height * aspect if arguments.height else own_width)
    return width, arguments.height or round(width / aspect)


def _can_denoise(scene: Any) -> bool:
    """Some Linux distributions build Blender without a denoiser. The choice of one then reads as empty."""
    return bool(scene.cycles.denoiser)


def _configure(journal: Journal, scene: Any, arguments: Render, file_format: str) -> None:
    output = scene.render.image_settings
    output.file_format = file_format
    output.color_mode = "RGBA" if arguments.transparent else "RGB"
    rendering.configure(journal, output, quality=90)
    rendering.configure(journal, scene.render, engine="CYCLES", film_transparent=arguments.transparent)
    rendering.configure(
        journal,
        scene.cycles,
        samples=arguments.samples,
        time_limit=arguments.seconds,
        use_denoising=_can_denoise(scene),
    )
