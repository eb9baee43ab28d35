"""What the camera cannot see: outside its picture, beyond its clipping, behind something, or out of focus."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....agent.jsondata import JsonObject
from ....tools.names import quote
from ...animation import fcurves
from ...objects import transforms
from ...objects.hierarchy import ancestors, topmost
from ...spatial import framing
from ...spatial.shapes import Array
from ..findings import is_clear
from .findings import Audit, Finding, Problem, is_editable, setting
from .rays import GRID, Eye, Hit

PROBLEMS: tuple[Problem, ...] = ("out_of_view", "covered", "blurred", "negative_scale")
# Blender tries each ray against every object.
_MOST_RAYS = 12
_MOST_LOOKED_AT = 20
# Of the picture's longer side: how wide a point must be spread to count as blurred.
_BLUR = 0.006


def find(audit: Audit) -> Iterator[Finding | None]:
    if eye := Eye.of(audit):
        if not audit.targets and transforms.world_matrix(audit.view, eye.camera).is_negative:
            detail = "The camera's scale, or its parent's, mirrors the picture or turns it away."
            yield Finding("negative_scale", eye.camera.name, detail)
        yield from _of_targets(audit, eye) if audit.targets else _of_the_scene(audit, eye)


def _of_targets(audit: Audit, eye: Eye) -> Iterator[Finding | None]:
    corners = {}
    for obj in topmost(audit.targets):
        if len((shape := audit.index.whole(obj)).triangles):
            corners[obj] = framing.corners(shape.low, shape.high)
        yield None
    if not corners:
        return
    objects, boxes = list(corners), eye.project(np.array(list(corners.values())))
    beside = _beside(boxes)
    yield from _clipped(eye, objects, boxes, beside)
    yield from _blurred(eye, objects, boxes, beside)
    if beside.any():
        mend = _framing(eye, audit.target_names)
        yield Finding("out_of_view", *_first(objects, beside, "outside the camera's picture"), mend)
    for place in np.flatnonzero(~beside)[:_MOST_LOOKED_AT].tolist():
        yield from _covered(audit, eye, objects[place])


def _of_the_scene(audit: Audit, eye: Eye) -> Iterator[Finding | None]:
    """Most of a set is out of any one shot, so only an empty picture is a fault."""
    index = audit.index
    if not len(numbers := framing.subjects(index)):
        return
    yield None
    objects = [index.objects[number] for number in numbers.tolist()]
    corners = framing.corners(index.low[numbers], index.high[numbers])
    yield None
    boxes = eye.project(corners)
    yield None
    beside = _beside(boxes)
    yield None
    yield from _clipped(eye, objects, boxes, beside)
    yield from _blurred(eye, objects, boxes, beside)
    yield None
    if beside.all():
        detail = "None of the scene's things is in its picture."
        yield Finding("out_of_view", eye.camera.name, detail, _framing(eye, []))
        return
    spots, hits = eye.spots(corners, _MOST_RAYS), list[Hit]()
    for spot in [*GRID, *spots.values()]:
        yield None
        if (hit := eye.look(*spot)) is None or (hits and hit.obj != hits[0].obj):
            return
        hits.append(hit)
    only = hits[0].obj
    if all(each.is_back for each in hits) and _is_around(audit, only, eye):
        detail = f"The camera is inside {quote(only.name)}, and sees nothing else."
        yield Finding("covered", eye.camera.name, detail, _framing(eye, []))
    elif any(objects[place] != only for place in spots):
        yield Finding(
            "covered", eye.camera.name, f"{quote(only.name)} fills the picture, and hides the rest."
        )


def _is_around(audit: Audit, obj: Any, eye: Eye) -> bool:
    shape, place = audit.index.own(obj), np.array(eye.camera.matrix_world.translation)
    return shape is not None and bool(((shape.low < place) & (place < shape.high)).all())


def _framing(eye: Eye, names: list[str]) -> JsonObject | None:
    """Keys or a constraint would move the camera back."""
    camera = eye.camera
    if not is_editable(camera) or camera.constraints or fcurves.animated_paths(camera):
        return None
    if any(map(fcurves.animated_paths, ancestors(camera))):
        return None
    return {"action": "frame", "camera": camera.name} | ({"targetNames": names} if names else {})


def _beside(boxes: Any) -> Array:
    """Whether each box is wholly behind the camera, or wholly beyond one edge of the picture."""
    ahead = boxes[..., 2] > 0
    past = ((boxes[..., :2] < 0).all(axis=1) | (boxes[..., :2] > 1).all(axis=1)).any(axis=1)
    beside: Array = ~ahead.any(axis=1) | (past & ahead.all(axis=1))
    return beside


def _first(objects: list[Any], lost: Array, where: str) -> tuple[str, str]:
    """The name and the detail of one finding for all of `objects` that are `lost`."""
    more = int(lost.sum()) - 1
    return objects[int(np.argmax(lost))].name, f"It is {where}{f', with {more:,} more' if more else ''}."


def _clipped(eye: Eye, objects: list[Any], boxes: Array, beside: Array) -> Iterator[Finding]:
    data, depths, ahead = eye.camera.data, boxes[..., 2], ~beside
    far = ahead & (depths.min(axis=1) > data.clip_end)
    near = ahead & (depths.min(axis=1) > 0) & (depths.max(axis=1) < data.clip_start)
    for lost, name, words in ((far, "clip_end", "beyond"), (near, "clip_start", "nearer than")):
        if lost.any():
            needed = depths[lost].max() * 1.5 if name == "clip_end" else depths[lost].min() / 2
            mend = setting(data, "cameras", name, float(f"{needed:.3g}"))
            yield Finding("out_of_view", *_first(objects, lost, f"{words} the camera's {name}"), mend)


def _blurred(eye: Eye, objects: list[Any], boxes: Array, beside: Array) -> Iterator[Finding]:
    """Some blur is what depth of field is for, so only a picture with nothing sharp is a fault."""
    lens, seen = eye.camera.data, np.flatnonzero(~beside)
    if not (lens.dof.use_dof and lens.type == "PERSP" and len(seen)) or lens.dof.focus_subtarget:
        return
    target, depths = lens.dof.focus_object, boxes[seen, :, 2]
    focus = (
        abs(eye.project(np.array(target.matrix_world.translation))[2]) if target else lens.dof.focus_distance
    )
    nearest = np.clip(max(focus, 1e-5), depths.min(axis=1), depths.max(axis=1))
    # As Blender has it, a millimetre of the lens is a thousandth of a unit at any unit scale.
    aperture = lens.lens / 1000 / max(lens.dof.aperture_fstop, 1e-5)
    spreads = aperture * lens.lens / lens.sensor_width * np.abs(1 / max(focus, 1e-5) - 1 / nearest)
    if spreads.min() > _BLUR:
        middles = np.linalg.norm(boxes[seen, :, :2].mean(axis=1) - 0.5, axis=1)
        distance = float(depths[int(middles.argmin())].mean())
        name = quote(objects[seen[middles.argmin()]].name)
        detail = f"Nothing is in focus: it is focused at {focus:.3g}, and {name} is at {distance:.3g}."
        mend = None if target else setting(lens, "cameras", "dof.focus_distance", float(f"{distance:.4g}"))
        yield Finding("blurred", eye.camera.name, detail, mend)


def _covered(audit: Audit, eye: Eye, obj: Any) -> Iterator[Finding | None]:
    family, shape, covers = set(audit.view.relations.walk(obj)), audit.index.whole(obj), []
    if any(part.instance_type != "NONE" or not audit.is_rendered(part) for part in family):
        return
    deepest = eye.project(framing.corners(shape.low, shape.high))[:, 2].max()
    some = shape.triangles[:: len(shape.triangles) // 1000 + 1]
    for spot in eye.spots(shape.points[some], _MOST_RAYS).values():
        hit = eye.look(*spot)
        if hit is None or hit.obj in family or eye.project(np.array(hit.point))[2] > deepest:
            return
        covers.append(hit.obj.name)
        yield None
    if covers and obj.visible_camera and not is_clear(obj):
        yield Finding(
            "covered", obj.name, f"{quote(max(covers, key=covers.count))} hides it from the camera."
        )
