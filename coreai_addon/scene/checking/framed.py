"""What the scene's camera does not show."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Object

from ...agent.jsondata import JsonObject
from ...agent.steps import map_in_steps
from ..spatial import framing, long_arrays
from ..spatial.shapes import Array
from .findings import Finding, Scope


def find(scope: Scope) -> Iterator[Finding | None]:
    camera: Any = scope.edit.scene.camera
    if camera is None or camera.type != "CAMERA" or camera.data.type not in ("PERSP", "ORTHO"):
        return
    view = framing.View.of(camera.data, scope.edit.scene)

    def outside(points: Array) -> Array:
        """For each point, which of the six sides of the camera's view it lies beyond, as bits."""
        seen = view.project(camera.matrix_world, points)
        low, high = seen < (-1e-3, -1e-3, camera.data.clip_start), seen > (1.001, 1.001, camera.data.clip_end)
        bits: Array = low @ (1, 2, 4) + high @ (8, 16, 32)
        return bits

    if scope.targets and not scope.automatic:
        mend: JsonObject = {"action": "frame", "targetNames": [obj.name for obj in scope.targets]}
        for obj in scope.targets:
            count = beyond = 0
            for part in (yield from scope.solids(obj)).values():
                for rows in long_arrays.blocks(len(part.points)):
                    beyond += int((outside(part.points[rows]) > 0).sum())
                    yield None
                count += len(part.points)
            shape, share = (yield from scope.box(obj)), beyond / max(count, 1)
            is_ground = shape and share and shape.size[2] < shape.span / 20 and not outside(shape.center)
            yield Finding(obj, "out_of_frame", camera, share, mend, []) if share and not is_ground else None
    elif not scope.automatic or {camera, camera.parent} & set(scope.targets or ()):
        yield from _unseen(scope, camera, outside)


def _unseen(scope: Scope, camera: Object, outside: Any) -> Iterator[Finding | None]:
    """Things that are wholly out of the picture. Not so one of many copies, of which others are in it."""
    index = scope.index
    yield from map_in_steps(index.objects, index.is_solid)
    numbers = framing.subjects(index)
    yield None
    hidden = np.zeros(len(numbers), int)
    for rows in long_arrays.blocks(len(numbers), long_arrays.ROWS // 8):
        bits = outside(framing.corners(index.low[numbers[rows]], index.high[numbers[rows]]))
        hidden[rows] = np.bitwise_and.reduce(bits, axis=1)
        yield None
    things: defaultdict[Object, list[Object]] = defaultdict(list)
    shown: set[Any] = set()
    for number, is_hidden in zip(numbers.tolist(), hidden.tolist(), strict=True):
        part = index.objects[number]
        things[scope.root(part)].append(part)
        shown.update(() if is_hidden else (scope.root(part), part.data or part.instance_collection))
        yield None
    if scope.automatic and shown:
        return
    for thing, parts in things.items():
        if thing not in shown and shown.isdisjoint(part.data or part.instance_collection for part in parts):
            yield Finding(thing, "out_of_frame", camera, 1, {"action": "frame"}, [])
            if scope.automatic:
                return
