"""What all actions that make an object share: its name, place, collection and look."""

from bpy.types import Collection, Material, Object
from pydantic import Field

from ...agent.errors import ToolError
from ...tools.arguments import Name
from ...tools.colors import Color
from ..core.edit import Edit
from ..core.view import SceneView
from ..modelling import bevel, modifiers
from ..objects import collections, transforms
from ..shading import presets
from .arguments import Posed


class Placed(Posed):
    collection: Name | None = Field(default=None, description="The collection to go into, made if need be.")
    at_cursor: bool = Field(default=False, description="Measure the position from the 3D cursor.")


class Built(Placed):
    color: Color | None = Field(default=None, description="An HTML colour or its name.")
    material: Name | None = Field(default=None, description="As in `set_material`. It takes the colour.")
    bevel: float | None = Field(default=None, ge=0, le=1000, description="Rounds the edges, by metres.")


def destination(edit: Edit, arguments: Placed) -> Collection | None:
    return collections.find_or_make(edit, arguments.collection) if arguments.collection else None


def parent(view: SceneView, arguments: Placed) -> Object | None:
    return view.find(arguments.parent, "parent") if arguments.parent and not arguments.detaches else None


def place(edit: Edit, obj: Object, arguments: Placed, under: Object | None, blank: bool = False) -> None:
    """`blank` says that the object was made from nothing, and is no copy."""
    world = arguments.world_position_stays or arguments.at_cursor
    if blank and not world:
        transforms.place_blank(edit, obj, under, arguments.pose)
        return
    if under is not None:
        transforms.reparent(edit, obj, under, stay=world)
    (transforms.apply_world if world else transforms.apply_local)(edit, obj, arguments.pose)
    if arguments.at_cursor:
        transforms.move_by(edit, obj, edit.scene.cursor.location)


def material(edit: Edit, arguments: Built) -> Material | None:
    """The material that is named, in the colour that is given."""
    return (
        presets.resolve(edit, arguments.material, presets.Finish(arguments.color))
        if arguments.material
        else None
    )


def round_edges(edit: Edit, obj: Object, metres: float) -> None:
    if obj.type != "MESH":
        raise ToolError("Only a mesh has edges to bevel. Leave bevel out, or bevel its parts with modifier.")
    with modifiers.limited(edit, obj):
        bevel.bevel(edit, obj, metres)
