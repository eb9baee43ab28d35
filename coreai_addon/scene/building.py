"""What all actions that make an object share: its name, place, collection and look."""

from bpy.types import Collection, Object
from pydantic import Field

from ..agent.errors import ToolError
from ..agent.steps import Steps
from ..tools.arguments import Name
from ..tools.colors import Color
from . import collections, transforms
from .edit import Edit
from .fields import Posed
from .looks import presets
from .modelling import bevel, stack


class Placed(Posed):
    collection: Name | None = Field(default=None, description="The collection to go into, made if need be.")
    at_cursor: bool = Field(default=False, description="Measure the position from the 3D cursor.")


class Built(Placed):
    color: Color | None = Field(default=None, description="An HTML colour or its name.")
    material: Name | None = Field(default=None, description="As in `set_material`. It takes the colour.")
    bevel: float | None = Field(default=None, ge=0, le=1000, description="Rounds the edges, by metres.")


def destination(edit: Edit, arguments: Placed) -> Collection | None:
    return collections.find_or_make(edit, arguments.collection) if arguments.collection else None


def parent(edit: Edit, arguments: Placed) -> Object | None:
    return edit.find(arguments.parent, "parent") if arguments.parent and not arguments.detaches else None


def place(edit: Edit, obj: Object, arguments: Placed, under: Object | None) -> None:
    world = arguments.world_position_stays or arguments.at_cursor
    if under is not None:
        transforms.reparent(edit, obj, under, stay=world)
    (transforms.apply_world if world else transforms.apply_local)(edit, obj, arguments.pose)
    if arguments.at_cursor:
        transforms.move_by(edit, obj, edit.scene.cursor.location)


def dress(edit: Edit, obj: Object, arguments: Built) -> Steps[None]:
    """Apply the material and the bevel. A plain colour is left to the caller, which has a quicker way."""
    if arguments.material:
        finish = presets.Finish(arguments.color)
        yield from presets.cover(edit, obj, presets.resolve(edit, arguments.material, finish))
    if arguments.bevel:
        if obj.type != "MESH":
            raise ToolError(
                "Only a mesh has edges to bevel. Leave bevel out, or bevel its parts with modifier."
            )
        bevel.bevel(edit, obj, arguments.bevel)
        stack.faces(obj)
