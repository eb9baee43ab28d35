"""Finds what is near a place, without reading the meshes of all the rest."""

from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...agent.steps import PlainSteps, Steps, at_once, empty_in_steps
from ..core import refs
from ..core.view import SceneView
from ..objects.bounds import may_have_instances
from . import long_arrays, shapes
from .box_index import Boxes
from .reader import SURFACES, Reader, is_backdrop, is_scenery, is_shown
from .shapes import Array, Shape

# An index of this many takes 3 ms.
_MANY_OBJECTS = 1000


class SceneIndex(Reader):
    """A box around each object of the view layer."""

    def __init__(self, view: SceneView, measured: bool = True) -> None:
        """Unless it is `measured`, its boxes are still to be worked out."""
        super().__init__(view)
        self.metre = view.space.metre
        view.view_layer.update()
        members = view.view_layer.objects
        self.objects: list[Object] = members[:]
        count = len(self.objects)
        matrices, corners = np.empty((count, 4, 4), np.float32), np.empty((count, 8, 3), np.float32)
        members.foreach_get("matrix_world", matrices.ravel())
        members.foreach_get("bound_box", corners.ravel())
        self.low: Array = np.empty((count, 3))
        self.high: Array = np.empty((count, 3))
        self._solid: dict[Object, bool] = {}
        self._changes_seen = len(view.touched)
        self._unmeasured = [(matrices, corners)]
        if measured:
            at_once(self._measure_all())

    @classmethod
    def in_steps(cls, view: SceneView) -> Steps["SceneIndex"]:
        """The same index, taken with pauses."""
        view.view_layer.update()
        yield None
        index = cls(view, measured=False)
        yield from index._measure_all()
        return index

    def _measure_all(self) -> PlainSteps[None]:
        (matrices, corners), objects = self._unmeasured.pop(), self.objects
        for rows in long_arrays.blocks(len(objects), _MANY_OBJECTS):
            yield None
            columns = matrices[rows].astype(float)
            world = corners[rows] @ columns[:, :3, :3] + columns[:, None, 3, :3]
            # NumPy is slow to reduce along a short axis in the middle.
            world = np.ascontiguousarray(world.transpose(1, 0, 2))
            self.low[rows], self.high[rows] = world.min(axis=0), world.max(axis=0)
            for number, obj in enumerate(objects[rows], rows.start):
                if refs.alive(obj) and may_have_instances(obj):
                    yield from self._measure(number)
                    yield None

    def _measure(self, number: int) -> PlainSteps[None]:
        """Blender's own box leaves instances out."""
        obj = self.objects[number]
        if (
            refs.alive(obj)
            and not is_backdrop(obj)
            and obj in self._instances
            and (shape := (yield from self.own_in_steps(obj)))
        ):
            self.low[number], self.high[number] = shape.low, shape.high

    @classmethod
    def of(cls, view: SceneView) -> "SceneIndex":
        """A script's commands share one, since taking it walks the whole scene."""
        if not view.in_script:
            return cls(view)
        index = view.cached(cls)
        changed = {obj for obj in view.touched.since(index._changes_seen) if refs.alive(obj)}
        index._changes_seen = len(view.touched)
        index.refresh({part: None for obj in changed for part in view.relations.family(obj)})
        return index

    @classmethod
    def of_in_steps(cls, view: SceneView) -> Steps["SceneIndex"]:
        """`of`, with pauses where the scene is large."""
        is_quick = view.in_script or len(view.scene.objects) < _MANY_OBJECTS
        return cls.of(view) if is_quick else (yield from cls.in_steps(view))

    def release(self) -> Steps[None]:
        """Free all that it holds. It is of no use afterwards."""
        yield from empty_in_steps(self._shapes, self._solid, self.objects)

    def is_solid(self, obj: Object) -> bool:
        """Whether it is a visible part of the scene that may have faces."""
        if obj not in self._solid:
            kind = refs.alive(obj) and (obj.type in SURFACES or may_have_instances(obj))
            self._solid[obj] = kind and is_scenery(obj) and is_shown(self._view, obj)
        return self._solid[obj]

    def numbers(self, low: Array, high: Array) -> Array:
        """The places in `objects` of those whose boxes meet this one."""
        return self._boxes.meeting(low, high)

    def within(self, low: Array, high: Array, without: Collection[Object] = ()) -> dict[Object, Shape]:
        return at_once(self.within_in_steps(low, high, without))

    def within_in_steps(
        self, low: Array, high: Array, without: Collection[Object] = ()
    ) -> PlainSteps[dict[Object, Shape]]:
        near = {}
        for count, number in enumerate(self.numbers(low, high).tolist(), 1):
            obj = self.objects[number]
            if obj not in without and self.is_solid(obj) and (found := (yield from self.own_in_steps(obj))):
                near[obj] = found
            if count % 200 == 0:
                yield None
        return near

    def around(
        self, shape: Shape, margin: float, without: Collection[Object] = ()
    ) -> PlainSteps[dict[Object, Shape]]:
        return self.within_in_steps(shape.low - margin, shape.high + margin, without)

    def under(self, shape: Shape, without: Collection[Object] = ()) -> PlainSteps[dict[Object, Shape]]:
        return self.within_in_steps(np.append(shape.low[:2], -np.inf), shape.high + shape.noise, without)

    def refresh(self, objects: Collection[Object]) -> None:
        """Take in new and changed objects."""
        self.forget(objects)
        for obj in objects:
            self._solid.pop(obj, None)
            if obj not in self._numbered:
                self._numbered[obj] = len(self.objects)
                self.objects.append(obj)
        added = np.zeros((len(self.objects) - len(self.low), 3))
        self.low, self.high = np.vstack((self.low, added)), np.vstack((self.high, added))
        for obj in objects:
            if shape := self.own(obj):
                self.low[self._numbered[obj]], self.high[self._numbered[obj]] = shape.low, shape.high
        self.__dict__.pop("_boxes", None)

    def raised(self, objects: Iterable[Object], rise: float) -> None:
        """Take note of a vertical move, without asking Blender to evaluate it."""
        for obj in objects:
            if shape := self.own(obj):
                self._shapes[obj] = shape.moved(shapes.UP * rise)
            if (number := self._numbered.get(obj)) is not None:
                self.low[number, 2] += rise
                self.high[number, 2] += rise

    @cached_property
    def _numbered(self) -> dict[Object, int]:
        return {obj: number for number, obj in enumerate(self.objects)}

    @cached_property
    def _boxes(self) -> Boxes:
        return Boxes(self.low, self.high)
