"""Making objects from prefabs and primitives."""

from typing import Annotated, Any

from bpy.types import Collection, Object
from pydantic import BeforeValidator, Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Name
from ...tools.names import fold, quote, quote_all, unknown
from ..assets import model_folder, prefabs, sources
from ..assets.duplicate import instantiate
from ..core.edit import Edit
from ..kit import catalog, items
from ..kit.recipe import Recipe
from ..modelling import bevel, primitives
from ..objects import transforms
from ..outdoors import footing
from ..shading import presets
from ..spatial.reader import Reader
from . import api_help, new_object
from .color import color_object
from .item_values import ItemValues
from .outside_material import brought
from .toolset import world_command

_SHAPES = {fold(shape): shape for shape in (*primitives.SHAPES, "empty")}


class Source(Arguments):
    prefab: Name = Field(alias="prefabKey", description="A prefab, a primitive, a kit item or `empty`.")
    name: Name = Field(alias="targetName", description="A name that is not in use.")


class Spawn(ItemValues, new_object.Built, Source):
    share_mesh: bool = Field(default=False, description="Share one mesh among this script's like primitives.")


@world_command.action(
    "spawn",
    group="create",
    makes=True,
    works_unlinked=lambda arguments, edit: True,
    common=True,
    rare=("width", "depth", "height", "style", "seed", "detail", "fields"),
    hint=f"prefabKey: {'|'.join(primitives.SHAPES)}|empty|prefab|sofa|tree|…, "
    "targetName, color?, stringValue?: parent",
    examples={
        "Make a green sphere called Pea": {"prefabKey": "sphere", "targetName": "Pea", "color": "green"},
        "Put a cylinder named Post at x 3": {"prefabKey": "cylinder", "targetName": "Post", "x": 3},
    },
    sample={"targetName": "Vase", "prefabKey": "cylinder", "color": "red", "z": 3},
)
def spawn(arguments: Spawn, edit: Edit) -> Steps[str]:
    """Make an object from a prefab, a primitive or the kit.

    A prefab may be an asset, or a model file in an allowed folder: `list_prefabs` gives the keys. A kit item
    is built to its size, with its origin at its base, and stands on a terrain if given no height. Under a
    parent, the numbers are local to it unless `worldPositionStays` is set.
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
    if arguments.material:
        arguments = yield from brought(arguments, edit)
    prefab, recipe = yield from _source(arguments, edit)
    shape = _SHAPES.get(fold(arguments.prefab))
    if recipe:
        obj = yield from items.create(edit, recipe, arguments.item_values(), arguments.name, collection)
    elif prefab:
        obj = yield from instantiate(edit, prefab, arguments.name, collection)
        if material := new_object.material(edit, arguments):
            yield from presets.cover(edit, obj, material)
        elif arguments.color:
            yield from color_object(edit, obj, arguments.color)
    else:
        obj = _primitive(arguments, edit, collection)
    scaled = not recipe and _scale_to_size(arguments, edit, obj)
    new_object.place(edit, obj, arguments, parent, blank=not (prefab or scaled))
    if recipe and recipe.header.mount == "floor" and not parent and _has_no_height(arguments, edit):
        obj.location.z += footing.rise(edit, obj)
    if arguments.bevel:
        new_object.round_edges(edit, obj, arguments.bevel)
    elif not prefab and arguments.bevel is None and shape == "rounded_box":
        thinnest = min(map(abs, transforms.world_matrix(edit, obj).to_scale().to_tuple()))
        with edit.budget.changing(obj):
            bevel.bevel(edit, obj, thinnest / 5, segments=6)
    return obj


def _source(arguments: Spawn, edit: Edit) -> Steps[tuple[prefabs.Prefab | None, Recipe | None]]:
    """What the key stands for. Neither, for a primitive."""
    key = arguments.prefab
    # With values that only the kit takes, a file of the same name is not meant. It may be an earlier export.
    wants_kit = bool(arguments.style or arguments.fields) and fold(key) in catalog.of(edit).recipes
    if (prefab := (yield from prefabs.find(edit, key, in_folders=not wants_kit))) or fold(key) in _SHAPES:
        if prefab and prefabs.is_from_outside(prefab) and fold(key) in catalog.of(edit).recipes:
            edit.note(
                f"{quote(key)} is the user's own. The kit's is {quote(sources.join(sources.KIT, key))}."
            )
        return prefab, None
    if recipe := catalog.of(edit).find(sources.split(key)[1]):
        return None, recipe
    # An earlier command of the same file may have written it.
    model_folder.of(edit).refresh()
    edit.forget()
    if prefab := (yield from prefabs.find(edit, key)):
        return prefab, None
    kit = catalog.of(edit)
    keys = [*(recipe.key for recipe in kit.recipes.values()), *(yield from prefabs.keys(edit))]
    keys += _SHAPES.values() if edit.settings.allow_primitives else []
    advice = "list_prefabs shows them all. For a light or a camera, add that component to an empty."
    if like := [recipe.key for recipe in kit.search(key)[:4]]:
        advice = f"The kit has {quote_all(like)}. {advice}"
    if example := api_help.recipe(key):
        advice = f"{advice} In Lua: {example}"
    raise ToolError(unknown("prefab or primitive", key, keys, advice))


def _has_no_height(arguments: Spawn, edit: Edit) -> bool:
    return (arguments.y if edit.space.unity else arguments.z) is None and not arguments.at_cursor


def _scale_to_size(arguments: Spawn, edit: Edit, obj: Object) -> bool:
    """For what has no recipe. False if no size is asked for."""
    if arguments.style or arguments.fields or arguments.detail == "low":
        edit.note(f"{quote(arguments.prefab)} is no kit item, so style, detail and fields do nothing.")
    wanted = arguments.width, arguments.depth, arguments.height
    if not any(wanted):
        return False
    edit.holding_back = False
    for _ in edit.show_held():
        pass
    present = Reader(edit).whole(obj).size / edit.space.metre
    # A plane has no height to scale, and 0 is how a model says "no matter".
    factors = {
        axis: side / present[axis] for axis, side in enumerate(wanted) if side and present[axis] > 1e-9
    }
    rest = min(factors.values(), default=1)
    obj.scale = [obj.scale[axis] * factors.get(axis, rest) for axis in range(3)]
    return True


def _primitive(arguments: Spawn, edit: Edit, collection: Collection | None) -> Object:
    shape = _SHAPES[fold(arguments.prefab)]
    if not edit.settings.allow_primitives:
        raise ToolError("Primitives are turned off in the settings. Spawn a prefab from list_prefabs.")
    if shape == "empty":
        empty = edit.new_object(arguments.name, None, collection)
        empty.empty_display_size = edit.space.metre / 2
        return empty
    look = new_object.material(edit, arguments) or arguments.color
    mesh = primitives.make(edit, shape, arguments.name, look, arguments.share_mesh)
    return edit.new_object(arguments.name, mesh, collection)
