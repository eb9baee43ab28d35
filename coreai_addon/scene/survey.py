"""Finds what is near a place, without reading the meshes of all the rest."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from bpy.types import Object

from . import shapes
from .edit import Edit
from .shapes import Array, Reader, Shape


class Survey(Reader):
    """A box around each object of the view layer, taken once."""

    def __init__(self, edit: Edit) -> None:
        super().__init__(edit)
        self.metre = edit.space.metre
        edit.view_layer.update()
        members = edit.view_layer.objects
        self.objects: list[Object] = members[:]
        count = len(self.objects)
        matrices, corners = np.empty(count * 16, np.float32), np.empty(count * 24, np.float32)
        members.foreach_get("matrix_world", matrices)
        members.foreach_get("bound_box", corners)
        columns = matrices.reshape(-1, 4, 4).astype(float)
        world = corners.reshape(-1, 8, 3) @ columns[:, :3, :3] + columns[:, None, 3, :3]
        self.low: Array = world.min(axis=1)
        self.high: Array = world.max(axis=1)
        # Blender's box leaves instances out.
        for number in np.flatnonzero((self.low == self.high).all(axis=1)).tolist():
            if shapes.may_have_instances(obj := self.objects[number]) and (shape := self.own(obj)):
                self.low[number], self.high[number] = shape.low, shape.high
        self._solid: dict[Object, bool] = {}

    def is_solid(self, obj: Object) -> bool:
        """Whether it is a visible part of the scene that may have faces."""
        if obj not in self._solid:
            kind = obj.type in shapes.SURFACES or obj.instance_type == "COLLECTION"
            self._solid[obj] = kind and shapes.is_scenery(obj) and shapes.is_shown(self._edit, obj)
        return self._solid[obj]

    def solids(self) -> list[Object]:
        return [obj for obj in self.objects if self.is_solid(obj)]

    def numbers(self, low: Array, high: Array) -> Array:
        """The places in `objects` of those whose boxes meet this one."""
        axis, order, starts, reach, wide = self._sweep
        first, last = starts.searchsorted((low[axis] - reach, high[axis] + reach * 1e-6), side="right")
        found = np.concatenate((wide, order[first:last]))
        meeting: Array = found[((self.low[found] <= high) & (self.high[found] >= low)).all(axis=1)]
        return meeting

    def within(self, low: Array, high: Array, without: Collection[Object] = ()) -> dict[Object, Shape]:
        near = (self.objects[number] for number in self.numbers(low, high).tolist())
        solid = (obj for obj in near if obj not in without and self.is_solid(obj))
        return {obj: shape for obj in solid if (shape := self.own(obj))}

    def around(self, shape: Shape, margin: float, without: Collection[Object] = ()) -> dict[Object, Shape]:
        return self.within(shape.low - margin, shape.high + margin, without)

    def under(self, shape: Shape, without: Collection[Object] = ()) -> dict[Object, Shape]:
        return self.within(np.append(shape.low[:2], -np.inf), shape.high + shape.noise, without)

    def shifted(self, objects: Collection[Object], offset: Array) -> None:
        """Take note of a move. The boxes only ever grow, which keeps them true enough to search."""
        for obj in objects:
            if (number := self._numbered.get(obj)) is not None:
                self.low[number] += np.minimum(offset, 0)
                self.high[number] += np.maximum(offset, 0)
        self.forget(objects)
        if offset[self._sweep[0]]:
            del self._sweep

    @cached_property
    def _numbered(self) -> dict[Object, int]:
        return {obj: number for number, obj in enumerate(self.objects)}

    @cached_property
    def _sweep(self) -> tuple[int, Array, Array, float, Array]:
        """The boxes in their order along one level axis. The few wide ones are kept apart."""
        axis = int(self.low[:, :2].std(axis=0).argmax()) if self.objects else 0
        widths = self.high[:, axis] - self.low[:, axis]
        reach = 2 * float(np.quantile(widths, 0.98)) + 1e-6 if self.objects else 0.0
        narrow = np.flatnonzero(widths < reach)
        order = narrow[np.argsort(self.low[narrow, axis])]
        return axis, order, self.low[order, axis], reach, np.flatnonzero(widths >= reach)
