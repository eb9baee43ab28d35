"""What a shift, the transform that goes from an object's numbers into its data, does to what lies on it."""

from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ....agent.errors import ToolError
from ....tools.names import quote


def even_scale(shift: Matrix) -> float | None:
    """By how much it scales, if that is the same in all directions."""
    most, *_, least = np.linalg.svd(np.array(shift.to_3x3()), compute_uv=False)
    return float(most) if most - least < 1e-4 * most else None


def scales(shift: Matrix) -> bool:
    return abs((even_scale(shift) or 0) - 1) > 1e-5


def _turns(shift: Matrix) -> bool:
    """Whether it does more than move and scale evenly."""
    return not np.allclose(np.array(shift.to_3x3()) / (even_scale(shift) or np.inf), np.eye(3), atol=1e-4)


def has_sculpt(obj: Any) -> bool:
    return any(each.type == "MULTIRES" and each.total_levels for each in obj.modifiers)


def require_same_shape(obj: Any, children: list[Any], shift: Matrix) -> None:
    """Refuse where what Blender makes from the data would come out differently."""
    name, data, is_uneven = quote(obj.name), obj.data, even_scale(shift) is None
    if (is_uneven or shift.is_negative) and has_sculpt(obj):
        raise ToolError(
            f"The Multires sculpt of {name} cannot take an uneven or a negative scale. "
            "Leave the scale, or name the Multires in apply_modifiers first."
        )
    if obj.type == "CURVE":
        has_profile = data.bevel_object if data.bevel_mode == "OBJECT" else data.bevel_depth
        is_round = (
            data.bevel_mode == "ROUND" and data.fill_mode == "FULL" and not (data.extrude or data.offset)
        )
        if (has_profile or data.extrude or data.offset) and (is_uneven if is_round else _turns(shift)):
            raise ToolError(
                f"The thickness of the curve {name} would change its shape. Leave it, or join it into a mesh."
            )
    for holder in (obj if children else None, obj.parent):
        if holder is None or holder.instance_type not in ("VERTS", "FACES"):
            continue
        # An instance is the child, moved by a vertex's offset from the origin, and turned in its own space.
        is_turned = holder.instance_type == "FACES" or holder.use_instance_vertices_rotation
        if is_turned or (holder == obj and shift.to_translation().length > 1e-6):
            raise ToolError(
                f"{quote(holder.name)} has instances of its children on its mesh, which would move. "
                f"Leave {name} as it is."
            )


def mount(child: Any, shift: Matrix) -> Matrix:
    """What must go before the child's parent-inverse, so that it stays where it is at every frame."""
    parent, linear = child.parent, shift.to_3x3()
    if child.parent_type == "VERTEX_3":
        across, along = _triangle(child, shift)
        before, after = _axes(across, along), _axes(linear @ across, linear @ along)
        return (after.transposed() @ linear @ before).to_4x4()
    if not is_on_path(child):
        return shift
    curve, scale = parent.data, even_scale(shift)
    if scale is None or (curve.use_path_follow and _turns(shift)):
        raise ToolError(
            f"{quote(child.name)} rides on the path {quote(parent.name)}, and would move. "
            "Leave it, or apply only an even scale."
        )
    # A curve's radii are scaled with it.
    return (linear * (1 / scale if curve.use_radius else 1)).to_4x4()


def is_on_path(child: Any) -> bool:
    parent = child.parent
    return bool(
        child.parent_type == "OBJECT"
        and parent.type == "CURVE"
        and parent.data.use_path
        and parent.data.splines
    )


def _triangle(child: Any, shift: Matrix) -> tuple[Vector, Vector]:
    """Two sides of the triangle that it sits on. Under an even scale, any will do."""
    parent = child.parent
    if even_scale(shift):
        return Vector((1, 0, 0)), Vector((0, 1, 0))
    is_plain = parent.type == "MESH" and not (parent.modifiers or parent.data.shape_keys)
    if is_plain and max(child.parent_vertices) < len(parent.data.vertices):
        first, second, third = (parent.data.vertices[number].co for number in child.parent_vertices)
        if (second - first).cross(third - first).length:
            return second - first, third - first
    raise ToolError(
        f"{quote(child.name)} sits on three vertices of {quote(parent.name)}, and an uneven scale would "
        "move it. Leave the scale, or use apply_modifiers first."
    )


def _axes(across: Vector, along: Vector) -> Matrix:
    """Blender's frame for a triangle: X on its first side, and Z on its normal."""
    x = np.array(across)
    z = np.cross(x, np.array(along))
    axes = np.stack((x, np.cross(z, x), z), axis=1)
    return Matrix((axes / np.linalg.norm(axes, axis=0)).tolist())
