"""Makes and moves objects to where a plan has them."""

import math
from collections.abc import Callable

import numpy as np
from bpy.types import Collection, Object
from mathutils import Quaternion

from ...agent.steps import Steps
from ..core.edit import Edit
from ..core.names_in_use import unused
from ..kit import items
from ..kit.blueprint import draw
from ..objects import transforms
from ..spatial.move import orient, set_hovers, shift
from . import contents
from .plan import Plan
from .schemes import Scheme
from .things import Spot

# In metres. A rug that lay in the very plane of the floor would flicker at its edge.
_FILM = 0.0005


def carry_out(edit: Edit, plan: Plan, scheme: Scheme, into: Callable[[], Collection]) -> Steps[list[Object]]:
    spots = [spot for spot in plan.spots if not spot.is_fixed]
    edit.budget.require_objects(sum(not spot.thing.exists for spot in spots))
    made: dict[Spot, Object] = {}
    # Those with a name of the caller's come first, so that no other takes it.
    for number, spot in enumerate(sorted(spots, key=lambda spot: spot.thing.name is None), 1):
        thing = spot.thing
        if thing.exists:
            made[spot] = move(edit, plan, spot)
        else:
            assert thing.recipe is not None
            main, values = (yield from draw(edit, thing.recipe, thing.values)).finishes[0], thing.values
            if not (values.color or values.material):
                values = values.model_copy(update={"color": scheme.color(thing.key, main.material)})
            name = thing.name or unused(edit, thing.key.replace("_", " ").title().replace("Tv", "TV"))
            obj = made[spot] = yield from items.create(edit, thing.recipe, values, name, into())
            obj.location = _position(plan, spot).tolist()
            obj.rotation_euler.z = math.remainder(_heading(plan) + spot.box.turn, math.tau)
        yield f"Furnishing: {number:,} of {len(spots):,}"
    return [made[spot] for spot in spots]


def move(edit: Edit, plan: Plan, spot: Spot) -> Object:
    obj = edit.find(str(spot.thing.name))
    now = contents.measure(edit, plan.room, obj).box
    turn = Quaternion((0, 0, 1), math.remainder(spot.box.turn - now.turn, math.tau))
    pivot, goal = plan.room.to_world(np.array((now.x, now.y, now.z))), _position(plan, spot)
    for each in map(edit.touch, (obj, *map(edit.find, spot.thing.load))):
        origin = np.array(transforms.world_matrix(edit, each).to_translation())
        if abs(turn.angle) > 1e-4:
            orient(edit, each, turn @ transforms.world_rotation(edit, each))
        shift(edit, each, goal + np.array(turn.to_matrix()) @ (origin - pivot) - origin)
    set_hovers(edit, obj, False)
    return obj


def _heading(plan: Plan) -> float:
    return math.atan2(plan.room.matrix[1, 0], plan.room.matrix[0, 0])


def _position(plan: Plan, spot: Spot) -> np.ndarray:
    """What stands on a rug is higher by its thickness, and so is all that it carries."""
    base = spot
    while base.support:
        base = base.support
    stands = base.box.z == 0 and not (base.is_fixed or base.thing.is_flat)
    lift = plan.rug_under(base.box) if stands else 0
    lift += _FILM if lift or (base.thing.is_flat and not base.is_fixed) else 0
    return plan.room.to_world(np.array((spot.box.x, spot.box.y, spot.box.z + lift)))
