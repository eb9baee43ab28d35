"""Chooses material slots, and gives them materials that nothing else wears."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Material, Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import choose, quote, quote_all
from ..core.edit import Edit
from . import materials


class Slot(NamedTuple):
    obj: Object
    number: int

    @property
    def material(self) -> Material | None:
        held = self.obj.material_slots
        return held[self.number].material if held else None


def of(parts: Sequence[Object], number: int | None = None, material: str | None = None) -> list[Slot]:
    """All the slots of `parts`, or those with that number and that material. No slots count as one empty."""
    slots = [Slot(obj, each) for obj in parts for each in range(max(len(obj.material_slots), 1))]
    if number is not None:
        highest = max(slot.number for slot in slots)
        if not (slots := [slot for slot in slots if slot.number == number]):
            raise ToolError(
                f"There is no slot {number}: they run from 0 to {highest}. list_materials shows them."
            )
    if material is None:
        return slots
    worn = list(dict.fromkeys(slot.material.name for slot in slots if slot.material))
    try:
        name = choose("material", material, worn)
    except ToolError:
        there = f"It has {quote_all(worn)}." if worn else "It has none."
        raise ToolError(f"The target has no material {quote(material)} there. {there}") from None
    return [slot for slot in slots if slot.material and slot.material.name == name]


def by_material(slots: Sequence[Slot]) -> dict[Material | None, list[Slot]]:
    groups = defaultdict(list)
    for slot in slots:
        groups[slot.material].append(slot)
    return groups


def fill(edit: Edit, slots: Sequence[Slot], material: Material) -> Steps[None]:
    for slot in slots:
        materials.assign(edit, edit.touch(slot.obj), material, slot.number)
        yield None


def own_together(edit: Edit, slots: Sequence[Slot]) -> Steps[Material]:
    """The material that `slots` all hold, copied first if anything else would change with it."""
    material = slots[0].material
    for slot in slots:
        edit.touch(slot.obj)
    if (
        material
        and len(slots) > 1
        and _users_among(slots) == material.users
        and materials.claim(edit, material)
    ):
        return material
    # With other slots to come, this is a copy.
    material = materials.own(edit, *slots[0])
    yield from fill(edit, slots[1:], material)
    return material


def _users_among(slots: Sequence[Slot]) -> int:
    """As Blender counts: once for an object that holds it, and once for a mesh whose users are all here."""
    through_data = Counter(
        (slot.obj.data, slot.number) for slot in slots if slot.obj.material_slots[slot.number].link == "DATA"
    )
    whole = sum(1 for (data, _), count in through_data.items() if data and count == data.users)
    return len(slots) - through_data.total() + whole
