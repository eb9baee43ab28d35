"""Wind for one cloth: a Wind field, and a Turbulence field that makes it flutter."""

from typing import Any

import bpy
from mathutils import Matrix, Vector

from ..core import names_in_use
from ..core.edit import Edit
from ..rigging import drivers
from ..rigging.drivable import Number

# Cloth needs strengths in the thousands, which would blow rigid bodies and particles away. So the fields are
# weak, and the cloth multiplies them by this twice over.
_WEIGHT = 100
# The strength at which Blender's wind pushes a square unit as hard as gravity pulls a unit of mass, for each
# frame in a second.
_LIKE_GRAVITY = 0.49
# Metres a second, squared, at which the wind pushes as hard as gravity pulls.
_HALF_LIFTED = 8


def fields_of(modifier: Any) -> dict[str, Any]:
    """The objects that `blow` made for it, by the type of their field."""
    weights = modifier.settings.effector_weights
    members = weights.collection.objects if weights.collection and weights.all == _WEIGHT else ()
    found = {obj.field.type: obj for obj in members if obj.field}
    return found if found.keys() == {"WIND", "TURBULENCE"} else {}


def blow(edit: Edit, obj: Any, modifier: Any, world: Matrix, velocity: Vector, fps: float) -> Any:
    """`velocity` is in metres a second. Gives the fields' collection. The caller checkpoints `obj`."""
    corners = [world @ vertex.co for vertex in obj.data.vertices]
    area = sum(
        (corners[b] - corners[a]).cross(corners[c] - corners[a]).length / 2
        for a, b, c in (triangle.vertices for triangle in obj.data.loop_triangles)
    )
    fields = fields_of(modifier) or _make(edit, obj, modifier, area**0.5)
    # Blender's mass is that of each vertex, so a finer cloth is heavier.
    weight = modifier.settings.mass * len(corners) / area * _LIKE_GRAVITY * fps
    strength = weight * velocity.length_squared / _HALF_LIFTED / _WEIGHT**2
    for kind, factor in (("WIND", 1), ("TURBULENCE", 3)):
        edit.touch(fields[kind])
        edit.journal.set(fields[kind].field, "strength", strength * factor)
    edit.journal.set(fields["WIND"], "rotation_euler", velocity.to_track_quat("Z", "Y").to_euler())
    if fields["WIND"].location.length == 0:
        fields["WIND"].location = corners[0] - velocity.normalized() * area**0.5
    return modifier.settings.effector_weights.collection


def _make(edit: Edit, obj: Any, modifier: Any, size: float) -> dict[str, Any]:
    weights = modifier.settings.effector_weights
    if weights.collection:
        edit.note("This wind takes the place of the force fields that the cloth had.")
    weights.collection = bpy.data.collections.new(f"{obj.name} Wind")
    edit.scene.collection.children.link(weights.collection)
    weights.all = weights.wind = weights.turbulence = _WEIGHT
    fields = {}
    for kind, word in (("WIND", "Wind"), ("TURBULENCE", "Gusts")):
        name = names_in_use.for_helper(edit, obj.name, word)
        empty: Any = edit.new_object(name, None, weights.collection)
        # Only this operator gives an object the settings of a field.
        with bpy.context.temp_override(object=empty, active_object=empty):
            bpy.ops.object.forcefield_toggle()
        empty.field.type, empty.field.flow, empty.empty_display_size = kind, 0, size / 4
        fields[kind] = empty
    steady, gusts = fields.values()
    # At 1 it pushes only across the cloth, and cannot stretch a flag out.
    steady.field.shape, steady.field.wind_factor, steady.field.noise = "PLANE", 0.3, 1
    gusts.parent, gusts.field.wind_factor, gusts.field.size = steady, 1, size * 0.6
    # Blender's turbulence is a fixed pattern around its object, so that circles.
    gusts.animation_data_create()
    for index, wave in ((1, "sin"), (2, "cos")):
        drivers.write(Number(gusts, gusts, "location", index), f"{size:.3g} * {wave}(frame / 9)", [])
    return fields
