"""Exporting."""

import re
from pathlib import Path

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ...tools import folders
from .. import background
from ..core.edit import Edit
from ..io import staging
from ..io.exporting import job, visibility
from ..io.exporting.request import FORMATS, GLTF, PRESETS, USD, Axis, Format, Output, PresetName, Request
from ..objects.hierarchy import topmost
from .arguments import Names, Targets
from .toolset import world_command

_PLACEHOLDER = "{name}"
_NAMES_SHOWN = 12


class Export(Targets, staging.Written):
    preset: PresetName | None = Field(
        default=None, description="The units, axes and textures that it expects."
    )
    animation: bool = Field(default=True, description="False leaves all animation out.")
    clips: Names = Field(
        default=[], description='Just these animations. "Scene" is all that the timeline plays.'
    )
    modifiers: bool = Field(default=True, description="False leaves out all but armatures.")
    up: Axis | None = Field(
        default=None, description="The file's up axis. Without it, the format's usual one."
    )
    forward: Axis | None = Field(default=None, description="As in Blender's exporters.")
    at_origin: bool = Field(default=False, description="Move it to the origin, in the file only.")
    separate: bool = Field(default=False, description="One file for each object with its parts.")
    bake: bool | None = Field(
        default=None, description="Bake procedural materials to textures. An engine's preset turns it on."
    )
    texture_size: int = Field(default=1024, ge=16, le=8192, description="Of each baked texture, in pixels.")


@world_command.action(
    "export", group="files", measures=True, returns=True, sample={"targetName": "Chair", "file": "chair.glb"}
)
def export_file(arguments: Export, edit: Edit) -> Steps[JsonObject]:
    """Write the visible objects as .glb, .gltf, .obj, .fbx, .stl, .usd, .usda, .usdc or .usdz.

    With no targets, all of them. Notes say what the format could not hold. With `separate`, each object's
    name takes the place of `{name}` in `file`, or is added to it.
    """
    preset = arguments.preset and PRESETS[arguments.preset]
    name = arguments.file + (preset.suffix if preset and not Path(arguments.file).suffix else "")
    path = folders.writable(name, edit.settings.allowed_folders, FORMATS)
    up, forward = _axes(arguments, FORMATS[path.suffix.lower()])
    groups = _groups(edit, arguments, path)
    result: JsonObject = {}

    def produce(drafts: list[Path]) -> Steps[None]:
        request = Request(
            outputs=[
                Output(path=draft, objects=[obj.name_full for obj in objects])
                for draft, objects in zip(drafts, groups.values(), strict=True)
            ],
            **arguments.model_dump(include={"preset", "animation", "clips", "modifiers", "texture_size"}),
            up=up,
            forward=forward,
            at_origin=arguments.at_origin or arguments.preset == "printing",
            bake=bool(preset and preset.is_engine) if arguments.bake is None else arguments.bake,
        )
        result.update((yield from background.run(edit, job.export, request, doing="Exporting")))

    count = sum(map(len, groups.values()))
    files = yield from staging.send_all(edit, list(groups), arguments.overwrite, produce)
    if len(clips := result.get("animations", ())) > _NAMES_SHOWN and not edit.in_script:
        result["animations"] = [*clips[:_NAMES_SHOWN], f"and {len(clips) - _NAMES_SHOWN} more"]
    return {"files": [str(file) for file in files], "objects": count, **result}


def _axes(arguments: Export, into: Format) -> tuple[Axis, Axis]:
    up = arguments.up or into.up
    usual: Axis = "y" if up.endswith("z") else "-z"
    forward = arguments.forward or usual
    if up[-1] == forward[-1]:
        raise ToolError("up and forward must be different axes.")
    if into in (GLTF, USD) and up not in ("y", "z"):
        raise ToolError(f"In {into.name}, up is y or z. Choose one of those.")
    if into is GLTF and forward != usual:
        raise ToolError("glTF has one forward axis. Leave forward out, or turn the object.")
    return up, forward


def _groups(edit: Edit, arguments: Export, path: Path) -> dict[Path, list[Object]]:
    """The objects of each file."""
    named = arguments.found(edit)
    edit.view_layer.update()
    roots = topmost(named or list(edit.view_layer.objects))
    groups = {}
    if arguments.separate:
        if _PLACEHOLDER in str(path.parent):
            raise ToolError(f"{_PLACEHOLDER} belongs in the file's name, not in its folder's.")
        taken: set[str] = set()
        for root in roots:
            objects = visibility.shown(edit, edit.relations.family(root))
            if any(map(visibility.has_surface, objects)):
                groups[folders.inside(_named_after(root, path, taken), edit.settings.allowed_folders)] = (
                    objects
                )
    elif objects := visibility.shown(edit, (obj for root in roots for obj in edit.relations.family(root))):
        groups[path] = objects
    if not groups:
        raise ToolError("There is nothing visible to export. Make something, or show it with set_active.")
    return groups


def _named_after(obj: Object, path: Path, taken: set[str]) -> Path:
    pattern = path.stem if _PLACEHOLDER in path.stem else f"{path.stem}_{_PLACEHOLDER}"
    own = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", obj.name).strip(". ") or "_"
    first = stem = pattern.replace(_PLACEHOLDER, own)
    number = 1
    # Some file systems take "Chair" and "chair" for one name.
    while stem.casefold() in taken:
        number += 1
        stem = f"{first}_{number}"
    taken.add(stem.casefold())
    return path.with_name(stem + path.suffix)
