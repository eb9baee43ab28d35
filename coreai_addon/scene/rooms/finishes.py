"""The materials of a room's own surfaces."""

from bpy.types import Material, MaterialSlot, Object

from ...agent.steps import Steps
from ...tools.colors import parse_color
from ..core.edit import Edit
from ..objects import room_parts
from ..shading import materials, presets

# A preset, and its colour.
Look = tuple[str, str]
USUAL: dict[room_parts.Role, Look] = {
    "floor": ("planks", "#b48b5f"),
    "wall": ("plaster", "#e4ddd0"),
    "ceiling": ("plaster", "#f3f1ec"),
    "skirting": ("plastic", "#eeece6"),
}


def material(edit: Edit, role: room_parts.Role, look: Look) -> Steps[Material]:
    finish = presets.Finish(parse_color(look[1]))
    return presets.shared_in_steps(edit, look[0], finish, f"Room {role.title()}")


def redecorate(edit: Edit, room: Object, role: room_parts.Role, look: Look) -> Steps[None]:
    """Only surfaces whose finish nobody has chosen or changed."""
    for part in room_parts.parts(edit, room, role):
        if _usual_slots(edit, part, role):
            worn = yield from material(edit, role, look)
            for slot in _usual_slots(edit, part, role):
                edit.touch(part)
                edit.own_data(part)
                edit.journal.set(slot, "material", worn)
            yield None


def _usual_slots(edit: Edit, part: Object, role: room_parts.Role) -> list[MaterialSlot]:
    preset, color = USUAL[role]
    usual = repr((preset, presets.Finish(parse_color(color)), edit.space.metre))
    return [
        slot
        for slot in part.material_slots
        if slot.material
        and (tag := materials.tag(slot.material)).startswith(usual)
        and presets.is_untouched(slot.material, tag)
    ]
