"""Building a kit item again with other values."""

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core.edit import Edit
from ..core.space import rounded
from ..kit import items, shifted
from ..kit.values import Values, changed
from ..objects import transforms
from ..spatial import resting
from ..spatial.scene_index import SceneIndex
from .adjust import keeping_load, lowest_first
from .arguments import Matched, mention
from .item_values import ItemValues
from .outside_material import takes_material
from .toolset import world_command


class Rebuild(ItemValues, Matched):
    pass


@world_command.action(
    "rebuild",
    group="create",
    hint="a kit item's width, style, seed…",
    sample={"targetName": "Chair", "width": 0.6, "color": "teal"},
)
@takes_material
def rebuild(arguments: Rebuild, edit: Edit) -> Steps[str]:
    """Build kit items again in place, wider, taller or in another style. Only the given values change.

    Parts keep their true thickness. The object keeps its name, place, parent, modifiers, animation and the
    materials that it was given, and what stands on it stays on it.
    """
    wanted, found = arguments.item_values(), arguments.found(edit)
    if wanted == Values():
        raise ToolError("Nothing to change. Give a size, style, seed, detail, color, material or fields.")
    objects = [obj for obj in found if items.is_item(obj)] or found[:1]
    if others := [obj for obj in found if obj not in objects]:
        edit.note(f"Left alone, as no kit item: {mention(others)}.")
    index, altered = (yield from SceneIndex.of_in_steps(edit)), []
    loads = yield from resting.loads(edit, index, objects)
    for obj in (yield from lowest_first(index, objects)):
        values = changed(items.recipe_of(edit, obj), items.stored(obj).values, wanted)
        before = obj.data, [slot.material for slot in obj.material_slots]
        rebuilding = items.rebuild(edit, obj, values, bool(wanted.color or wanted.material))
        blueprint = yield from keeping_load(edit, obj, loads[obj], rebuilding)
        if before != (obj.data, [slot.material for slot in obj.material_slots]):
            altered.append(obj)
        applied = shifted.of(obj.data)
        scales = (
            *transforms.local_scale(obj).to_tuple(),
            *(applied.to_scale().to_tuple() if applied else ()),
        )
        if any(abs(abs(part) - 1) > 1e-4 for part in scales):
            edit.note(f"{quote(obj.name)} is also scaled, which multiplies its size.")
    if not altered:
        return f"Nothing changed: {mention(objects)} had those values."
    size = f" as {' x '.join(map(str, rounded(blueprint.inputs.size, 3)))} m" if len(objects) == 1 else ""
    return f"Rebuilt {mention(altered)}{size}."
