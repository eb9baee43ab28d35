"""Making objects from prefabs and primitives."""

from typing import Annotated, Any

from bpy.types import Collection, Object
from pydantic import BeforeValidator, Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Name
from ...tools.names import fold, quote, quote_all, unknown
from ..assets import prefabs
from ..assets.duplicate import instantiate
from ..core.edit import Edit
from ..modelling import bevel, primitives
from ..objects import transforms
from ..shading import presets
from . import new_object
from .color import color_object
from .toolset import world_command

_SHAPES = {fold(shape): shape for shape in (*primitives.SHAPES, "empty")}


class Source(Arguments):
    prefab: Name = Field(alias="prefabKey", description="A prefab, a primitive or `empty`.")
    name: Name = Field(alias="targetName", description="A name that is not in use.")


class Spawn(new_object.Built, Source):
    share_mesh: bool = Field(default=False, description="Share one mesh among this script's like primitives.")


@world_command.action(
    "spawn",
    group="create",
    makes=True,
    works_unlinked=lambda arguments, edit: True,
    common=True,
    hint=f"prefabKey: {'|'.join(primitives.SHAPES)}|empty|a prefab, targetName, color?, stringValue?: parent",
    examples={
        "Make a green sphere called Pea": {"prefabKey": "sphere", "targetName": "Pea", "color": "green"},
        "Put a cylinder named Post at x 3": {"prefabKey": "cylinder", "targetName": "Post", "x": 3},
    },
    sample={"targetName": "Vase", "prefabKey": "cylinder", "color": "red", "z": 3},
)
def spawn(arguments: Spawn, edit: Edit) -> Steps[str]:
    """Make an object from a prefab or a primitive.

    A prefab wins over a primitive of the same name. Under a parent, the numbers are local to it
    unless `worldPositionStays` is set.
    """
    yield from make(arguments, edit)
    return f"Spawned {quote(arguments.name)}."


def _without_action(item: Any) -> Any:
    """Models write each item as the whole call that they know."""
    return (
        {key: value for key, value in item.items() if (key, value) != ("action", "spawn")}
        if isinstance(item, dict)
        else item
    )


class SpawnBatch(Arguments):
    items: list[Annotated[Spawn, BeforeValidator(_without_action)]] = Field(
        min_length=1, description="The fields of `spawn` for each. Parents come first."
    )


@world_command.action(
    "spawn_batch",
    group="create",
    makes=True,
    hint="items: spawn's fields",
    sample={
        "items": [{"targetName": "Vase", "prefabKey": "rounded_box", "material": "wood", "parent": "Table"}]
    },
)
def spawn_batch(arguments: SpawnBatch, edit: Edit) -> Steps[str]:
    """Spawn many objects in one call: all of them, or none."""
    edit.budget.require_objects(len(arguments.items))
    for index, item in enumerate(arguments.items):
        try:
            yield from make(item, edit)
        except ToolError as error:
            raise ToolError(f"items.{index} ({quote(item.name)}): {error} Nothing was spawned.") from None
        yield None
    return f"Spawned {quote_all([item.name for item in arguments.items])}."


def make(arguments: Spawn, edit: Edit, collection: Collection | None = None) -> Steps[Object]:
    parent = new_object.parent(edit, arguments)
    collection = collection or new_object.destination(edit, arguments)
    if prefab := (yield from prefabs.find(edit, arguments.prefab)):
        obj = yield from instantiate(edit, prefab, arguments.name, collection)
        if material := new_object.material(edit, arguments):
            yield from presets.cover(edit, obj, material)
        elif arguments.color:
            yield from color_object(edit, obj, arguments.color)
    else:
        obj = _primitive(arguments, edit, collection)
    new_object.place(edit, obj, arguments, parent, blank=not prefab)
    if arguments.bevel:
        new_object.round_edges(edit, obj, arguments.bevel)
    elif not prefab and arguments.bevel is None and _SHAPES[fold(arguments.prefab)] == "rounded_box":
        thinnest = min(map(abs, transforms.world_matrix(edit, obj).to_scale().to_tuple()))
        with edit.budget.changing(obj):
            bevel.bevel(edit, obj, thinnest / 5, segments=6)
    return obj


def _primitive(arguments: Spawn, edit: Edit, collection: Collection | None) -> Object:
    shape = _SHAPES.get(fold(arguments.prefab))
    allowed = edit.settings.allow_primitives
    if shape is None:
        keys = [*prefabs.keys(edit), *(_SHAPES.values() if allowed else [])]
        advice = "list_prefabs shows them all. For a light or a camera, add that component to an empty."
        raise ToolError(unknown("prefab or primitive", arguments.prefab, keys, advice))
    if not allowed:
        raise ToolError("Primitives are turned off in the settings. Spawn a prefab from list_prefabs.")
    if shape == "empty":
        empty = edit.new_object(arguments.name, None, collection)
        empty.empty_display_size = edit.space.metre / 2
        return empty
    look = new_object.material(edit, arguments) or arguments.color
    mesh = primitives.make(edit, shape, arguments.name, look, arguments.share_mesh)
    return edit.new_object(arguments.name, mesh, collection)
