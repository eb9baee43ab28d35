"""Making objects from prefabs and primitives."""

from bpy.types import Collection, Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Name
from ...tools.colors import Color
from ...tools.names import fold, quote, unknown
from .. import copying, prefabs, primitives, transforms
from ..edit import Edit
from ..fields import Posed
from ..toolset import world_command
from .color import color_object


class Source(Arguments):
    prefab: Name = Field(alias="prefabKey", description="A prefab, a primitive or `empty`.")
    name: Name = Field(alias="targetName", description="A name that is not in use.")
    color: Color | None = Field(default=None, description="An HTML colour or its name.")


class Spawn(Posed, Source):
    share_mesh: bool = Field(default=False, description="Share one mesh among this script's like primitives.")


@world_command.action(
    "spawn",
    makes=True,
    common=True,
    hint=f"prefabKey: {'|'.join(primitives.SHAPES)}|empty|a prefab, targetName, color?, stringValue?: parent",
    examples={
        "Make a green sphere called Pea": {"prefabKey": "sphere", "targetName": "Pea", "color": "green"},
        "Put a cylinder named Post at x 3": {"prefabKey": "cylinder", "targetName": "Post", "x": 3},
    },
)
def spawn(arguments: Spawn, edit: Edit) -> Steps[str]:
    """Make an object from a prefab or a primitive.

    A prefab wins over a primitive of the same name. Under a parent, the numbers are local to it
    unless `worldPositionStays` is set.
    """
    yield from make(arguments, edit)
    return f"Spawned {quote(arguments.name)}."


def make(arguments: Spawn, edit: Edit, collection: Collection | None = None) -> Steps[Object]:
    parent = edit.find(arguments.parent, "parent") if arguments.parent and not arguments.detaches else None
    if prefab := (yield from prefabs.find(edit, arguments.prefab)):
        obj = yield from copying.instantiate(edit, prefab, arguments.name, collection)
        if arguments.color:
            yield from color_object(edit, obj, arguments.color)
    else:
        obj = _primitive(arguments, edit, collection)
    if parent is not None:
        transforms.reparent(edit, obj, parent, stay=arguments.world_position_stays)
    apply = transforms.apply_world if arguments.world_position_stays else transforms.apply_local
    apply(edit, obj, arguments.pose)
    return obj


def _primitive(arguments: Spawn, edit: Edit, collection: Collection | None) -> Object:
    shape = fold(arguments.prefab)
    allowed = edit.settings.allow_primitives
    if shape not in primitives.SHAPES and shape != "empty":
        keys = [*prefabs.keys(edit), *([*primitives.SHAPES, "empty"] if allowed else [])]
        raise ToolError(
            unknown("prefab or primitive", arguments.prefab, keys, "list_prefabs shows them all.")
        )
    if not allowed:
        raise ToolError("Primitives are turned off in the settings. Spawn a prefab from list_prefabs.")
    if shape == "empty":
        empty = edit.new_object(arguments.name, None, collection)
        empty.empty_display_size = edit.space.metre / 2
        return empty
    mesh = primitives.make(edit, shape, arguments.name, arguments.color, arguments.share_mesh)
    return edit.new_object(arguments.name, mesh, collection)
