"""Camera shots by name, and zooming."""

import math
from typing import Any, Literal

import numpy as np
from bpy.types import Object
from mathutils import Quaternion, Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Coordinate
from ...tools.names import quote
from ..core.edit import Edit
from ..objects import helper_objects, transforms
from ..spatial import framing
from ..spatial.shapes import Array
from . import surroundings
from .adjust import names
from .aim import Frame, aim, fit, stand_at
from .arguments import Targets
from .toolset import world_command

_MARGIN = 0.08
# Degrees above the level, from which a camera can look at a thing.
_ELEVATIONS = np.arange(-60, 85, 0.5)
_HIGH = 55
# A low camera's height, as a share of its subject's.
_LOW = 0.2


class Shoot(Targets):
    view: Literal["corner", "front", "back", "left", "right", "top", "low", "high", "inside"] | None = Field(
        default=None, description="Default: inside for a room or a landscape, and else corner."
    )
    height: Coordinate | None = Field(default=None, description="The camera's, in metres above their foot.")
    orthographic: bool | None = Field(default=None, description="Default: as the camera is.")


@world_command.action(
    "shoot",
    group="shot",
    measures=True,
    hint="targetNames?, view, height?, orthographic?",
    lua={"shoot": ("names", "view")},
    sample={"targetName": "Chair", "view": "low"},
)
def shoot(arguments: Shoot, edit: Edit) -> Steps[str]:
    """Frame objects as `frame` does, also from low or high, from a given height, or with no perspective.

    `inside` finds the best view within a room, also one that the user modelled, or within a landscape.
    """
    objects, view = _subjects(arguments, edit), arguments.view or "corner"
    if view == "inside":
        return stand_at(edit, (yield from surroundings.viewpoint_inside(edit, objects)))
    is_left_open = arguments.view is None and arguments.height is None and not arguments.orthographic
    if is_left_open and (found := (yield from surroundings.viewpoint(edit, objects))):
        return stand_at(edit, found)
    fields = {"names": [obj.name for obj in objects], "margin": _MARGIN}
    yield from fit(
        Frame.model_validate(fields | {"direction": "corner" if view in ("low", "high") else view}), edit
    )
    camera: Any = edit.scene.camera
    if arguments.orthographic is not None:
        edit.journal.set(
            edit.own_data(edit.touch(camera)), "type", "ORTHO" if arguments.orthographic else "PERSP"
        )
    if view in ("low", "high") or (arguments.height is not None and view != "top"):
        points = yield from framing.points_of(edit, objects)
        carrier = camera.parent if camera.parent and helper_objects.is_helper(camera) else camera
        aim(edit, carrier, camera, _tilted(arguments, edit, camera, points))
    return (yield from fit(Frame.model_validate(fields), edit))


def _tilted(arguments: Shoot, edit: Edit, camera: Any, points: Array) -> Quaternion:
    back = transforms.world_matrix(edit, camera).col[2].xy.normalized()

    def from_elevation(degrees: float) -> Quaternion:
        return Vector((back.x, back.y, math.tan(math.radians(degrees)))).to_track_quat("Z", "Y")

    if arguments.height is None and arguments.view == "high":
        return from_elevation(_HIGH)
    height = _LOW * np.ptp(points[:, 2]) if arguments.height is None else arguments.height * edit.space.metre
    view, wanted = framing.View.of(camera.data, edit.scene), points[:, 2].min() + height
    box = framing.corners(points.min(axis=0), points.max(axis=0)) if len(points) > 2000 else points
    turns = map(from_elevation, _ELEVATIONS.tolist())
    return min(turns, key=lambda turn: abs(view.fit(turn, box, _MARGIN)[0][2] - wanted))


@world_command.action(
    "zoom",
    group="shot",
    measures=True,
    hint="targetNames?",
    lua={"zoom": ("names",)},
    sample={"targetName": "Chair"},
)
def zoom(arguments: Targets, edit: Edit) -> Steps[str]:
    """Change only the lens of the scene's camera, so that objects just fit its picture."""
    camera: Any = edit.scene.camera
    if camera is None or camera.type != "CAMERA":
        raise ToolError("The scene has no camera. Aim one with frame first.")
    objects = _subjects(arguments, edit)
    seen = yield from projected(edit, camera, objects)
    if not len(seen) or seen[:, 2].min() <= 0:
        raise ToolError("No lens can show that, since it is not in front of the camera. Use frame.")
    widening = max(float(np.abs(seen[:, :2] - 0.5).max()) / (0.5 - _MARGIN / 2), 1e-3)
    lens = edit.own_data(edit.touch(camera))
    if lens.type == "ORTHO":
        edit.journal.set(lens, "ortho_scale", lens.ortho_scale * widening)
        return f"{quote(camera.name)} shows {names(objects) or 'the scene'}."
    if lens.lens / widening < 1:
        raise ToolError("No lens is wide enough from there. Use frame, which moves the camera.")
    edit.journal.set(lens, "lens", lens.lens / widening)
    return f"{quote(camera.name)} shows {names(objects) or 'the scene'} with a lens of {lens.lens:.0f} mm."


def projected(edit: Edit, camera: Any, objects: list[Object]) -> Steps[Array]:
    """Where the points of `objects`, or of the scene, are in the camera's picture."""
    points = yield from framing.points_of(edit, objects)
    return framing.View.of(camera.data, edit.scene).project(transforms.world_matrix(edit, camera), points)


def _subjects(arguments: Targets, edit: Edit) -> list[Object]:
    return [obj for obj in arguments.found(edit) if obj.type != "CAMERA"]
