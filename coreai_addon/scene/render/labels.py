"""Writes objects' names on a picture, each joined to a spot where the object is really seen."""

from collections import defaultdict
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ..core.view import SceneView
from ..objects.hierarchy import ancestors
from ..spatial import framing
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array
from . import image as images

_MOST = 30
_LONGEST = 28
_MARK = np.array((1.0, 0.9, 0.1))
# Places in an object's box to look for it at, from the middle.
_PROBES = np.concatenate((np.zeros((1, 3)), *(np.eye(3)[::-1] * reach for reach in (0.4, -0.4, 0.2, -0.2))))
Rectangle = tuple[int, int, int, int]


def draw(view: SceneView, index: SceneIndex, camera: Any, target: Object | None, pixels: Array) -> None:
    rows, columns = pixels.shape[:2]
    height = max(16, columns // 42)
    spots = [(obj, int(x * columns), int(y * rows)) for obj, (x, y) in _spots(view, index, camera, target)]
    # The top row is left to the caption, and no name hides another's spot.
    taken = [(0, rows - height, columns // 2, rows), *((x - 3, y - 3, x + 3, y + 3) for _, x, y in spots)]
    plates = []
    for obj, x, y in spots:
        plate = images.text_image(" ".join(obj.name.split())[:_LONGEST], height)
        left = max(min(x - plate.shape[1] // 2, columns - plate.shape[1]), 0)
        for step in (1, -2, 2, -3, 3, -4, 4, -5):
            bottom = y + step * (height + 2) - height // 2 + (height if step < 0 else 0)
            box = (left, bottom, left + plate.shape[1], bottom + height)
            if bottom >= 0 and box[3] <= rows and not any(_meet(box, other) for other in taken):
                taken.append(box)
                plates.append((plate, left, bottom))
                pixels[min(y, bottom) : max(y, bottom), x, :3] = _MARK
                pixels[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3, :3] = _MARK
                break
    for plate, left, bottom in plates:
        images.paste(pixels, plate, left, bottom)


def first_seen(view: SceneView, camera: Any, towards: Array, within: float = 1e30) -> Object | None:
    """What the camera's ray through a point meets, so far beyond its near clipping plane."""
    scene: Any = view.scene
    point = Vector(towards.tolist())
    position, rotation = framing.pose(camera.matrix_world)
    forward = rotation @ Vector((0, 0, -1))
    depth = (point - position).dot(forward)
    way = forward if camera.data.type == "ORTHO" else (point - position) / max(depth, 1e-9)
    start = point - way * (depth - camera.data.clip_start)
    struck: Object | None = scene.ray_cast(
        view.view_layer.depsgraph, start, way.normalized(), distance=within
    )[4]
    return struck


def _spots(
    view: SceneView, index: SceneIndex, camera: Any, target: Object | None
) -> list[tuple[Object, Array]]:
    """The largest things in view. Of the target, or of a lone group, its parts."""
    lens = framing.View.of(camera.data, view.scene)
    middles, sizes = (index.low + index.high) / 2, index.high - index.low
    seen = lens.project(camera.matrix_world, middles)
    shown = np.flatnonzero(((seen > 0) & (seen < (1, 1, np.inf))).all(axis=1))
    apparent = np.linalg.norm(sizes[shown], axis=1) / seen[shown, 2]
    numbers = [
        number for number in shown[np.argsort(-apparent)].tolist() if index.is_solid(index.objects[number])
    ]
    lines = {number: [index.objects[number], *ancestors(index.objects[number])] for number in numbers}
    roots = {line[-1] for line in lines.values()}
    opened = target or (roots.pop() if len(roots) == 1 else None)
    things: defaultdict[Object, list[int]] = defaultdict(list)
    for number, line in lines.items():
        things[line[max(line.index(opened) - 1, 0)] if opened in line else line[-1]].append(number)
    spots = []
    for thing, parts in list(things.items())[: 2 * _MOST]:
        probes = (middles[part] + sizes[part] * shift for shift in _PROBES for part in parts[:3])
        members = {index.objects[part] for part in parts}
        for probe in probes:
            struck = first_seen(view, camera, probe)
            spot = lens.project(camera.matrix_world, probe)[:2]
            if (struck in members or thing.is_instancer) and ((spot > 0) & (spot < 1)).all():
                spots.append((thing, spot))
                break
    return spots[:_MOST]


def _meet(a: Rectangle, b: Rectangle) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
