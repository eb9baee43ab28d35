"""mathutils for Lua. Beyond the simplest sums, Blender's own types do the work, on copies."""

import operator
from typing import Any

from mathutils import Color, Euler, Matrix, Quaternion, Vector

from ...agent.errors import ToolError
from ...tools.names import unknown
from .policy import words
from .reading import METHOD

TYPES: dict[str, Any] = {kind.__name__: kind for kind in (Vector, Matrix, Euler, Quaternion, Color)}
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_VALUES = words(
    "length length_squared magnitude xy xz yz xyz order angle axis translation is_negative is_identity "
    "median_scale h s v hsv"
)
_METHODS = words(
    "copy dot cross angle angle_signed normalize normalized negate lerp slerp project reflect orthogonal "
    "rotate rotate_axis rotation_difference make_compatible to_track_quat to_2d to_3d to_4d to_tuple "
    "to_euler to_quaternion to_matrix to_axis_angle to_3x3 to_4x4 to_scale to_translation invert inverted "
    "inverted_safe transpose transposed determinant decompose identity conjugated zero "
    "from_srgb_to_scene_linear from_scene_linear_to_srgb"
)
_MAKERS = ("Identity", "Translation", "Rotation", "Scale", "Diagonal", "LocRotScale")


def calculate(operation: str, name: str, given: list[Any]) -> Any:
    try:
        return _calculate(operation, name, given)
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise ToolError(f"{name}: {error}") from None


def _calculate(operation: str, name: str, given: list[Any]) -> Any:
    if operation == "make":
        if name in TYPES:
            return TYPES[name](*given)
        if name not in _MAKERS:
            raise ToolError(unknown("function of Matrix named", name, _MAKERS))
        return getattr(Matrix, name)(*given)
    if operation == "operator":
        # Python would repeat a list, as many times as it is told.
        if not all(type(side) in (int, float, *TYPES.values()) for side in given):
            raise ToolError(
                f"{name} is for numbers, vectors and matrices. Make a list one with Vector(list)."
            )
        is_product = name == "*" and all(type(side) in TYPES.values() for side in given)
        if is_product and any(isinstance(side, Matrix | Quaternion) for side in given):
            return given[0] @ given[1]
        return _OPERATORS[name](*given)
    value, *rest = given
    known = [member for member in _VALUES | _METHODS if hasattr(type(value), member)]
    if type(value) not in TYPES.values() or name not in known:
        raise ToolError(unknown(f"member of {type(value).__name__} named", name, sorted(known)))
    is_method = callable(getattr(type(value), name))
    if operation == "member":
        return METHOD if is_method else getattr(value, name)
    # The value goes back too, since these may change it in place.
    if operation == "assign":
        setattr(value, name, rest[0])
        return [None, value]
    return [getattr(value, name)(*rest), value]
