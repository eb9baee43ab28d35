"""Kit items in the scene: one mesh object each, which remembers its values so that it can be rebuilt."""

import math
from typing import Any

import bpy
from bpy.types import Collection, Material, Object
from mathutils import Matrix
from pydantic import BaseModel, ValidationError

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps, at_once
from ...tools.colors import parse_color
from ...tools.names import quote
from ..core.edit import Edit
from ..core.space import Triple
from ..core.view import SceneView
from ..modelling import sculpting
from ..modelling.editing import access
from ..objects import helper_objects
from ..objects.delete import delete
from ..shading import presets
from ..shading.slots import Slot
from . import catalog, meshes, shifted
from .blueprint import Blueprint, draw
from .recipe import Recipe
from .values import SIDES, Values, own_values, settle

KEY = "coreai_kit"
VERSION = 1
# On an item's light: the watts that its recipe gave it.
_WATTS = "coreai_kit_watts"
# The role that makes a child its owner's light component.
_LIGHT = "Light"
_WARM = parse_color("#ffdcb4")


class Stored(BaseModel):
    version: int
    item: str
    values: Values = Values()


def is_item(obj: Any) -> bool:
    return KEY in obj and obj.type == "MESH"


def stored(obj: Any) -> Stored:
    if not is_item(obj):
        raise ToolError(f"{quote(obj.name)} is no kit item. Use resize, set_color or set_material on it.")
    try:
        found = Stored.model_validate_json(obj[KEY])
    except ValidationError:
        found = None
    if found is None or found.version > VERSION:
        raise ToolError(
            f"The custom property {KEY} of {quote(obj.name)} is damaged or from a newer CoreAI. "
            "Update CoreAI, or spawn the item anew."
        )
    return found


def summary(obj: Object) -> JsonObject:
    """The item and the values that it was given, or nothing."""
    try:
        found = stored(obj)
    except ToolError:
        return {}
    return {"item": found.item} | found.values.model_dump(exclude_defaults=True)


def recipe_of(view: SceneView, obj: Object) -> Recipe:
    key = stored(obj).item
    if not view.settings.allow_primitives:
        raise ToolError("The kit is turned off in the settings (allow_primitives).")
    if (recipe := catalog.of(view).find(key)) is None:
        raise ToolError(f"{quote(obj.name)} needs the recipe {quote(key)}. Put it in {catalog.own_folder()}.")
    return recipe


def main_slots(view: SceneView, slots: list[Slot]) -> list[Slot]:
    """Without the lesser slots of kit items: a red sofa keeps its wooden legs."""
    kept = [
        slot for slot in slots if not (slot.number and is_item(slot.obj) and meshes.record(slot.obj.data))
    ]
    if len(kept) < len(slots):
        view.note("Of a kit item, only the main surface changed. Give slot for another: see list_materials.")
    return kept


def stretch(edit: Edit, obj: Object, factors: Triple) -> Steps[bool]:
    """Rebuild an item with each side so many times as long. False where only scaling can do that."""
    if not is_item(obj) or max(factors) - min(factors) < 1e-6 or not meshes.is_as_made(obj.data):
        return False
    try:
        recipe, old = recipe_of(edit, obj), stored(obj).values
        size = (
            round(side * factor, 5) for side, factor in zip(settle(recipe, old).size, factors, strict=True)
        )
        settle(recipe, values := old.model_copy(update=dict(zip(SIDES, size, strict=True))))
    except ToolError as error:
        edit.note(f"{quote(obj.name)} was scaled, and not rebuilt. {error}")
        return False
    yield from rebuild(edit, obj, values)
    return True


def create(
    edit: Edit, recipe: Recipe, values: Values, name: str, collection: Collection | None
) -> Steps[Object]:
    blueprint = yield from draw(edit, recipe, values)
    if blueprint.lights:
        # A light goes into its owner's collection, so the owner must be in one.
        edit.holding_back = False
        yield from edit.show_held()
    obj = edit.new_object(name, (yield from meshes.mesh_for(edit, blueprint, values)), collection)
    _store(edit, obj, recipe, values)
    yield from _fit_lights(edit, obj, blueprint, [])
    return obj


def rebuild(edit: Edit, obj: Object, values: Values, repaint: bool = False) -> Steps[Blueprint]:
    """Give `obj` the mesh and lights of `values`.

    Materials that it was given since it was made stay, but with `repaint` not the main one.
    """
    recipe = recipe_of(edit, obj)
    blueprint = yield from draw(edit, recipe, values)
    edit.leave_edit_mode([obj])
    # Made here and only found below, so that the user cannot edit the old mesh after it is judged.
    yield from meshes.mesh_for(edit, blueprint, values)
    edit.leave_edit_mode([obj])
    if not shifted.is_unedited(obj.data) or sculpting.multires(obj) or obj.vertex_groups:
        yield from edit.ask(f"Rebuild {quote(obj.name)}, and lose the edits to its mesh?", always_ask=True)
        edit.note(f"The edits to the mesh of {quote(obj.name)} are gone.")
    old: Any = edit.touch(obj).data
    plain = at_once(meshes.mesh_for(edit, blueprint, values))
    if (mesh := shifted.like(old, plain)) != plain:
        edit.journal.remove_if_unused_on_commit(plain)
    kept = _given_materials(obj)
    if repaint:
        kept.pop(meshes.MAIN, None)
    for slot in obj.material_slots:
        if slot.link == "OBJECT":
            edit.journal.set(slot, "material", None)
            edit.journal.set(slot, "link", "DATA")
    with edit.budget.changing(obj):
        edit.journal.checkpoint(obj, "material_slots", "vertex_groups")
        edit.journal.set(obj, "data", mesh)
    edit.journal.seal()
    made = meshes.record(mesh)
    assert made is not None
    for number, (role, _) in enumerate(made.slots):
        if role in kept and kept[role] != obj.material_slots[number].material:
            edit.journal.set(obj.material_slots[number], "link", "OBJECT")
            edit.journal.set(obj.material_slots[number], "material", kept[role])
    if len(mesh.vertices) != len(old.vertices):
        access.note_renumbering(edit, obj)
    edit.journal.remove_if_unused_on_commit(old)
    _store(edit, obj, recipe, values)
    lights = [child for child in edit.relations.children(obj) if child.type == "LIGHT" and _WATTS in child]  # type: ignore[operator]
    yield from _fit_lights(edit, obj, blueprint, lights)
    return blueprint


def _given_materials(obj: Object) -> dict[str, Material]:
    """By what their slots are for. The main one counts only if it is not as the recipe left it."""
    made = meshes.record(obj.data)
    pairs = zip(made.slots if made else (), obj.material_slots, strict=False)
    return {
        role: slot.material
        for (role, tag), slot in pairs
        if slot.material and not (role == meshes.MAIN and tag and presets.is_untouched(slot.material, tag))
    }


def _store(edit: Edit, obj: Object, recipe: Recipe, values: Values) -> None:
    tidy = values.model_copy(update={"fields": own_values(recipe, values)})
    text = Stored(version=VERSION, item=recipe.key, values=tidy).model_dump_json(exclude_defaults=True)
    edit.journal.set_custom(obj, KEY, text)


def _fit_lights(edit: Edit, obj: Object, blueprint: Blueprint, present: list[Object]) -> Steps[None]:
    """A light that is there is moved, so that it keeps what the user has set."""
    metre = edit.space.metre
    for number, (light, matrix) in enumerate(blueprint.lights):
        if number < len(present):
            holder = edit.touch(present[number])
        else:
            data: Any = bpy.data.lights.new(obj.name, "SPOT" if light.cone else "POINT")
            data.color, data.shadow_soft_size = (light.color or _WARM).rgb, light.radius * metre
            if light.cone:
                data.spot_size, data.spot_blend = math.radians(light.cone), 0.5
            holder = helper_objects.add_child(edit, obj, _LIGHT, data)
        place = Matrix(matrix.tolist())
        place.translation *= metre
        if (shift := shifted.of(obj.data)) is not None:
            place = holder.matrix_parent_inverse.inverted_safe() @ shift @ place
        location, rotation, _ = place.decompose()
        edit.journal.set(holder, "location", location)
        edit.journal.set(holder, "rotation_euler", rotation.to_euler())
        if holder.get(_WATTS) != light.watts:  # type: ignore[func-returns-value]
            edit.journal.set(edit.own_data(holder), "energy", light.watts * metre**2)
            edit.journal.set_custom(holder, _WATTS, light.watts)
    if spare := present[len(blueprint.lights) :]:
        yield from delete(edit, spare)
