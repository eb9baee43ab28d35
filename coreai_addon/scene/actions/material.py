"""Giving objects materials."""

from dataclasses import replace

from bpy.types import Material
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.colors import Color
from ...tools.names import quote
from ..core.edit import Edit
from ..kit import items
from ..shading import materials, presets, slots, textures
from ..shading.presets import Finish
from .arguments import Matched, mention
from .outside_material import takes_material
from .toolset import world_command


class SetMaterial(Matched):
    material: Name | None = Field(
        default=None, description=f"A key from `list_materials`, or a preset: {', '.join(presets.PRESETS)}."
    )
    color: Color | None = Field(default=None, description="Takes the place of the preset's own colour.")
    roughness: float | None = Field(default=None, ge=0, le=1)
    metallic: float | None = Field(default=None, ge=0, le=1)
    emission: float | None = Field(default=None, ge=0, le=10_000, description="How strongly it glows.")
    size: float | None = Field(
        default=None, gt=0, le=10_000, description="Enlarges a pattern. For an image, its width in metres."
    )
    image: Name | None = Field(
        default=None, description="A picture in an allowed folder, repeated every metre."
    )
    roughness_image: Name | None = None
    normal_image: Name | None = None
    uv: bool = Field(default=False, description="Lay the images by the UV map: once across a plane.")
    only: Name | None = Field(default=None, description="Only where it has the material of this name.")
    slot: int | None = Field(default=None, ge=0, description="Only this material slot, from 0.")


@world_command.action(
    "set_material",
    group="material",
    hint="material: wood|metal|glass|stone|brick|fabric|water|grass|glow|..., color?, image?",
    lua={"set_material": ("name", "material")},
    sample={"targetName": "Chair", "material": "stone"},
)
@takes_material
def set_material(arguments: SetMaterial, edit: Edit) -> Steps[str]:
    """Give an object, or the parts under an empty, a material. Without `material`, adjust the one it has.

    Patterns and images keep their true size however the object is scaled.
    """
    finish = Finish(
        arguments.color, arguments.roughness, arguments.metallic, arguments.emission, arguments.size
    )
    inputs = {
        "Base Color": arguments.image,
        "Roughness": arguments.roughness_image,
        "Normal": arguments.normal_image,
    }
    files = {identifier: file for identifier, file in inputs.items() if file}
    if files or arguments.material:
        theirs = [
            slot.obj
            for slot in _slots(arguments, edit)
            if slot.material and not materials.is_ours(slot.material)
        ]
        yield from edit.approve("Replace the material of", list(dict.fromkeys(theirs)))
    # Looked up again, as the user may have changed them while they thought.
    chosen = _slots(arguments, edit)
    if files:
        yield from slots.fill(edit, chosen, _textured(arguments, edit, finish, files))
    elif arguments.material:
        yield from slots.fill(edit, chosen, presets.resolve(edit, arguments.material, finish))
    elif finish != Finish():
        for group in slots.by_material(chosen).values():
            presets.adjust(edit, (yield from slots.own_together(edit, group)), finish)
    else:
        raise ToolError(f"Give an image, or as material one of: {', '.join(presets.PRESETS)}.")
    return f"Set the material of {mention(arguments.found(edit))}."


def _slots(arguments: SetMaterial, edit: Edit) -> list[slots.Slot]:
    chosen = slots.of(presets.surfaces(edit, arguments.found(edit)), arguments.slot, arguments.only)
    return chosen if arguments.only or arguments.slot is not None else items.main_slots(edit, chosen)


def _textured(arguments: SetMaterial, edit: Edit, finish: Finish, files: dict[str, str]) -> Material:
    base = presets.find(edit, arguments.material) if arguments.material else "plastic"
    if not isinstance(base, str):
        raise ToolError(f"Images go on a preset, so that {quote(base.name)} stays whole. Leave material out.")
    if arguments.image and arguments.color:
        raise ToolError("The image gives the colour. Leave out color or image.")
    material = presets.build(edit, base, replace(finish, size=None), patterned=not arguments.image)
    material.name = arguments.name
    textures.apply(edit, material, files, arguments.uv)
    presets.adjust(edit, material, Finish(size=finish.size))
    return material
