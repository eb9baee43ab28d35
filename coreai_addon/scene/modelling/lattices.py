"""Lattices that are fitted round what they deform."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core import names_in_use
from ..core.edit import Edit
from ..objects import collections

_POINTS_A_SIDE = 3


def around(edit: Edit, obj: Object) -> Object:
    """A new one that fits `obj` as it shows, and goes along with it."""
    edit.view_layer.update()
    corners = np.array(obj.bound_box)
    low, high = corners.min(axis=0), corners.max(axis=0)
    data: Any = bpy.data.lattices.new(f"{obj.name} Lattice")
    for axis in "uvw":
        setattr(data, f"points_{axis}", _POINTS_A_SIDE)
        # With Blender's default, a side follows its points only in part.
        setattr(data, f"interpolation_type_{axis}", "KEY_CATMULL_ROM")
    collection = collections.home_of(edit, obj)
    cage = edit.new_object(names_in_use.for_helper(edit, obj.name, "Lattice"), data, collection)
    span = np.ptp([point.co[:] for point in data.points], axis=0)
    # Of a flat object too, the cage needs some depth.
    size = np.maximum(high - low, max((high - low).max(), 1e-3) / 10)
    cage.parent, cage.location, cage.scale = obj, (low + high) / 2, size / span
    edit.relations.parented(cage, obj)
    return cage
