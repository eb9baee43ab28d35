"""Fixing things to walls."""

import math

import numpy as np
from mathutils import Matrix, Quaternion, Vector
from pydantic import Field

from ...agent.errors import ToolError
from ...tools.arguments import Coordinate, Name
from ...tools.names import quote
from ..core.edit import Edit
from ..objects import transforms
from ..spatial.move import shift
from ..spatial.reader import Reader
from ..spatial.shapes import UP, Array, Shape
from .adjust import turned_in_place
from .copies import carry
from .rearrange import Paired
from .toolset import world_command

# In metres.
_EYE_LEVEL = 1.5
_CLEARANCE = 0.15


class Hang(Paired):
    over: Name | None = Field(default=None, description="What it is centred over. Default: where it is.")
    height: Coordinate | None = Field(
        default=None, description="Of its middle, in metres above the wall's foot. Default: eye level."
    )


@world_command.action(
    "hang",
    group="layout",
    measures=True,
    hint="targetName, reference: a wall, over?, height?",
    sample={"targetName": "Chair", "reference": "Table"},
)
def hang(arguments: Hang, edit: Edit) -> str:
    """Fix an object flat to a wall that stands at any angle, on the side where it is."""
    (obj, reference), reader, metre = arguments.both(edit), Reader(edit), edit.space.metre
    shape, wall = reader.whole(obj), reader.whole(reference, edit.relations.family(obj))
    below = reader.whole(edit.find(arguments.over)) if arguments.over not in (None, reference.name) else None
    anchor = (below or shape).center
    if (face := _face(wall, anchor)) is None:
        raise ToolError(f"{quote(reference.name)} has no upright face. Choose a wall.")
    normal, corners = face
    move = turned_in_place(shape, _flat_against(shape, transforms.world_rotation(edit, obj), normal))
    carry(edit, obj, move)
    shape, along = shape.transformed(move), np.cross(UP, normal)
    height = min(_EYE_LEVEL * metre, wall.size[2] * 0.6)
    if arguments.height is not None:
        height = arguments.height * metre
    elif below:
        height = max(height, below.high[2] + _CLEARANCE * metre + shape.size[2] / 2 - wall.low[2])
    own, ends = shape.points @ along, corners @ along
    half = min(np.ptp(own), np.ptp(ends)) / 2
    sideways = np.clip(anchor @ along, ends.min() + half, ends.max() - half) - (own.min() + own.max()) / 2
    outwards = corners[0] @ normal - (shape.points @ normal).min()
    shift(edit, obj, along * sideways + normal * outwards + UP * (wall.low[2] + height - shape.center[2]))
    return f"{quote(obj.name)} hangs on {quote(reference.name)}, with its middle {height / metre:.3g} m up."


def _face(wall: Shape, anchor: Array) -> tuple[Array, Array] | None:
    """The normal and the corners of the nearest large upright plane that looks towards `anchor`."""
    corners = wall.points[wall.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    upright = (np.abs(normals[:, 2]) < 0.2 * areas) & (areas > 0)
    if not upright.any():
        return None
    corners, areas = corners[upright], areas[upright]
    normals = normals[upright] * (1, 1, 0)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    distances = ((anchor - corners[:, 0]) * normals).sum(axis=1)
    planes = np.round(np.column_stack((normals, distances / max(wall.span, 1e-9))), 3) + 0.0
    plane_of = np.unique(planes, axis=0, return_inverse=True)[1].reshape(-1)
    sizes = np.bincount(plane_of, areas)[plane_of]
    # A wall of no thickness may have its one face turned away.
    rank = np.abs(distances) + wall.span * 1000 * (2 * (sizes < sizes.max() / 4) + (distances < 0))
    best = int(rank.argmin())
    is_bare = (distances[sizes >= sizes.max() / 4] <= 0).all() and np.ptp(
        wall.points @ normals[best]
    ) <= wall.noise
    return normals[best] * (-1 if is_bare else 1), corners[plane_of == plane_of[best]].reshape(-1, 3)


def _flat_against(shape: Shape, rotation: Quaternion, normal: Array) -> Matrix:
    """The turn that has its front, or the broad side of a flat thing, look along `normal`."""
    axes = np.array(rotation.to_matrix()).T
    extents = np.ptp(shape.points @ axes.T, axis=0)
    thin = int(extents.argmin()) if extents.min() < np.median(extents) / 5 else 1
    front = Vector((axes[thin] * (1 if thin == 2 else -1)).tolist())
    tilt = Matrix.Identity(4)
    if abs(front.z) > 0.7:
        tilt = front.rotation_difference(Vector((0, -1, 0))).to_matrix().to_4x4()
        front = Vector((0, -1, 0))
    return Matrix.Rotation(math.atan2(normal[1], normal[0]) - math.atan2(front.y, front.x), 4, "Z") @ tilt
