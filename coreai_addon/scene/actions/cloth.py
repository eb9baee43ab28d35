"""Draping a mesh as cloth."""

from typing import Any

from bpy.types import Object
from mathutils import Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote, quote_all
from .. import background
from ..core import rna, timeline
from ..core.checkpoints import checkpoint
from ..core.edit import Edit
from ..core.space import Point
from ..modelling.editing import access, arrays
from ..modelling.editing.selection import Selection
from ..objects import bounds, transforms
from ..physics import cloth, draping, wind
from ..physics.cloth import Fabric
from ..rigging import skin, vertices
from .arguments import Names, Targeted, families, matching
from .toolset import world_command

_MOST_VERTICES = 40_000
_MOST_SECONDS = 600
_MOST_WIND = 15
_MOST_MEMORY_MB = 4096


class Cloth(Targeted):
    over: Names = Field(default=[], description="What it falls on. Default: all that is below and around it.")
    pin: Selection | None = Field(
        default=None, description='Vertices that stay put, chosen as in edit_mesh, like `{"side": "top"}`.'
    )
    pleats: int = Field(default=0, ge=0, le=40, description="Folds across an upright plane, for a curtain.")
    fabric: Fabric | None = Field(default=None, description="Default: cotton.")
    wind: Point | None = Field(
        default=None, description="[x, y, z] in metres a second. 3 stirs a flag, and 7 makes it fly straight."
    )
    live: bool = Field(
        default=False, description="Keep the simulation, so that it goes on moving as the scene plays."
    )
    seconds: float = Field(
        default=4, ge=0, le=30, description="The longest that it may fall. With live, 0 leaves it as it is."
    )
    resolution: int = Field(default=40, ge=4, le=200, description="Squares along a mesh that is too coarse.")
    properties: rna.Properties = Field(
        default={}, description='Blender\'s own, like `{"settings": {"bending_stiffness": 5}}`.'
    )


@world_command.action(
    "cloth",
    group="physics",
    measures=True,
    sample={"targetName": "Chair", "over": "Table", "fabric": "cotton"},
)
def drape(arguments: Cloth, edit: Edit) -> Steps[str]:
    """Drape a plane as cloth: a tablecloth or a blanket over things, or a curtain or a flag from pins.

    Put the plane just above what it covers. It is cut finer, falls until it lies still, and keeps that
    shape. Unless live, it is an ordinary mesh afterwards. A waving flag has a pin, a wind and live.
    """
    obj: Any = access.require_mesh(edit.find(arguments.name))
    with access.object_mode(edit, [obj]):
        is_coarse = _examine(arguments, edit, obj)
    if is_coarse or arguments.seconds or arguments.pleats or cloth.modifier_of(obj):
        yield from edit.approve("Drape, and so reshape,", [obj])
    obstacles = yield from _obstacles(arguments, edit, obj)
    with access.object_mode(edit, [obj]):
        before = _state(edit.touch(obj))
        _set_up(arguments, edit, obj, is_coarse, obstacles)
        is_changed = is_coarse or arguments.pleats or before != _state(obj)
    if arguments.seconds:
        yield from _settle(arguments, edit, obj, obstacles)
    elif _collide(edit, obstacles):
        is_changed = True
    if arguments.live:
        obstacles = _met(arguments, edit, obj, obstacles)
    if not (arguments.seconds or is_changed):
        return f"Nothing changed: {quote(obj.name)} was such a cloth already."
    edit.view_layer.update()
    box = bounds.box([obj])
    assert box is not None
    state = "is live cloth, simulated as the scene plays from its start" if arguments.live else "is draped"
    touching = f" It collides with {quote_all([other.name for other in obstacles])}." if obstacles else ""
    span = f"{edit.space.point_out(box.low)} to {edit.space.point_out(box.high)}"
    return f"{quote(obj.name)} {state}. It runs from {span}.{touching}"


def _state(obj: Any) -> Any:
    modifier = cloth.modifier_of(obj)
    fields = wind.fields_of(modifier).values() if modifier else ()
    winds = [(each.field.strength, each.rotation_euler[:]) for each in fields]
    return checkpoint.read(obj, "modifiers"), skin.read(obj, [cloth.PIN_GROUP]), winds


def _wind(arguments: Cloth, edit: Edit) -> Vector | None:
    return edit.space.point_in(arguments.wind.parts) / edit.space.metre if arguments.wind else None


def _examine(arguments: Cloth, edit: Edit, obj: Any) -> bool:
    """Refuse what cannot be cloth. Gives whether it must be cut finer."""
    name, mesh, present = quote(obj.name), obj.data, cloth.modifier_of(obj)
    if not (arguments.seconds or arguments.live):
        raise ToolError("With seconds 0 nothing falls now. Give it time, or set live.")
    if (velocity := _wind(arguments, edit)) and velocity.length > _MOST_WIND:
        raise ToolError(f"A wind above {_MOST_WIND} metres a second tears the simulation apart. Give less.")
    if not any(face.area for face in mesh.polygons) or not transforms.world_matrix(edit, obj).determinant():
        raise ToolError(f"{name} has no surface, or a scale of zero. Use a plane.")
    if present and present.point_cache.is_baked:
        raise ToolError(
            f"The cloth of {name} is baked, so nothing would change. The user can delete the bake."
        )
    if arguments.seconds and mesh.shape_keys:
        raise ToolError(f"{name} has shape keys, which a new shape would spoil. Use live with seconds 0.")
    _require_size(obj)
    return cloth.is_coarse(edit, obj, arguments.resolution)


def _require_size(obj: Any) -> None:
    if (count := len(obj.data.vertices)) > _MOST_VERTICES:
        raise ToolError(
            f"As cloth, {quote(obj.name)} has {count:,} vertices, and the limit is {_MOST_VERTICES:,}. "
            "Use a lower resolution, or a coarser mesh."
        )


def _obstacles(arguments: Cloth, edit: Edit, obj: Object) -> Steps[list[Object]]:
    if not arguments.over:
        return cloth.obstacles(edit, obj)
    members = yield from families(edit, [each for name in arguments.over for each in matching(edit, name)])
    solid = [each for each in dict.fromkeys(members) if cloth.is_obstacle(each)]
    if not (solid := [each for each in solid if each != obj]):
        raise ToolError(f"There is no surface in {quote_all(arguments.over)} to fall on. Name other meshes.")
    return solid


def _set_up(arguments: Cloth, edit: Edit, obj: Any, is_coarse: bool, obstacles: list[Object]) -> None:
    if is_coarse:
        cloth.refine(edit, obj, arguments.resolution)
        _require_size(obj)
    present = cloth.modifier_of(obj)
    modifier = present or cloth.add(edit, obj)
    if arguments.live and obstacles and not present:
        cloth.keep_off_corners(obj, transforms.world_matrix(edit, obj))
    if arguments.fabric or not present:
        cloth.weave(modifier, arguments.fabric or "cotton")
    if arguments.pin:
        pinned = set(vertices.chosen(edit, obj, arguments.pin))
        if len(pinned) == (count := len(edit.own_data(obj).vertices)):
            raise ToolError("pin takes in every vertex, so nothing could fall. Choose fewer, such as a side.")
        held = {vertex: {cloth.PIN_GROUP: 1.0} if vertex in pinned else {} for vertex in range(count)}
        skin.write(obj, held, [cloth.PIN_GROUP])
    if arguments.pin or (not present and cloth.PIN_GROUP in obj.vertex_groups):
        modifier.settings.vertex_group_mass = cloth.PIN_GROUP
    rna.assign(edit, modifier, arguments.properties, "the Cloth modifier", without=("name",))
    if arguments.pleats or (not present and (is_coarse or arguments.seconds)):
        cloth.ruffle(edit, obj, arguments.pleats)
    if arguments.live and (velocity := _wind(arguments, edit)) is not None:
        world = transforms.world_matrix(edit, obj)
        wind.blow(edit, obj, modifier, world, velocity, timeline.fps(edit.scene))
    if not (obstacles or modifier.settings.vertex_group_mass):
        if arguments.seconds:
            raise ToolError(f"Nothing is under {quote(obj.name)}. Put it above something, or give a pin.")
        edit.note("Nothing is under it and it has no pin, so it will fall for ever.")


def _settle(arguments: Cloth, edit: Edit, obj: Any, obstacles: list[Object]) -> Steps[None]:
    velocity = _wind(arguments, edit) or Vector()
    request = draping.Drape(
        cloth=obj.name,
        obstacles=[each.name for each in obstacles],
        seconds=arguments.seconds,
        wind=list(velocity[:]),
    )
    for attempt in (request, request.model_copy(update={"careful": True})):
        settled = yield from background.run(
            edit, draping.settle, attempt, doing="Draping", seconds=_MOST_SECONDS, memory_mb=_MOST_MEMORY_MB
        )
        if not settled["pierced"]:
            break
    else:
        edit.note(
            f"{quote_all(settled['pierced'])} still shows through it. "
            'Raise resolution, or give properties {"collision_settings": {"distance_min": 0.02}}.'
        )
    with access.object_mode(edit, [obj]):
        mesh = edit.own_data(edit.touch(obj))
        if len(settled["points"]) != 3 * len(mesh.vertices):
            raise ToolError(f"The user changed {quote(obj.name)} meanwhile. Drape it again.")
        arrays.write(mesh.vertices, "co", settled["points"])
        mesh.shade_smooth()
        mesh.update()
        if arguments.live:
            _collide(edit, obstacles)
        else:
            obj.modifiers.remove(cloth.modifier_of(obj))
    if not (settled["still"] or velocity.length):
        edit.note(
            f"It was still moving after {arguments.seconds:g} s. More seconds would let it settle further."
        )


def _met(arguments: Cloth, edit: Edit, obj: Object, obstacles: list[Object]) -> list[Object]:
    """Those that live cloth collides with. The others are told of, or refused if the call named no more."""
    unmet = cloth.unmet(edit, obj, obstacles)
    for why in dict.fromkeys(unmet.values()):
        names = quote_all([other.name for other in unmet if unmet[other] == why])
        said = f"Live cloth passes through {why.format(names)}. Without live, it can be draped over that."
        if arguments.over and len(unmet) == len(obstacles):
            raise ToolError(said)
        edit.note(said)
    return [other for other in obstacles if other not in unmet]


def _collide(edit: Edit, obstacles: list[Object]) -> bool:
    """Give a Collision modifier to each that can have one. True if any lacked it."""
    able = (obj for obj in obstacles if obj.type == "MESH" and not obj.library)
    lacking = [obj for obj in able if not cloth.modifier_of(obj, "COLLISION")]
    # Blender makes an object's collision settings with its first such modifier, and never frees them. So they
    # are kept from then on, and by no earlier checkpoint.
    edit.journal.seal()
    for obj in lacking:
        edit.touch(obj).modifiers.new("Collision", "COLLISION")
        edit.journal.checkpoint(obj, "collision")
        cloth.set_contact(obj, edit.space.metre)
    return bool(lacking)
