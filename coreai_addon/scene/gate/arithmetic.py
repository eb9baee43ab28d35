"""mathutils for Lua. Beyond the simplest sums, Blender's own types do the work, on copies."""

import operator
from typing import Any

from mathutils import Color, Euler, Matrix, Quaternion, Vector, noise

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
_NOISES = sorted(
    words(
        "noise noise_vector cell cell_vector fractal multi_fractal hetero_terrain hybrid_multi_fractal "
        "ridged_multi_fractal turbulence turbulence_vector variable_lacunarity voronoi"
    )
)
_MOST_OCTAVES = 1000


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
    if operation == "noise":
        return _noise(name, given)
    if operation == "operator":
        return _operate(name, given)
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


def _noise(name: str, given: list[Any]) -> Any:
    if name not in _NOISES:
        raise ToolError(unknown("function of noise named", name, _NOISES))
    named = given.pop() if given and isinstance(given[-1], dict) else {}
    if any(type(value) in (int, float) and value > _MOST_OCTAVES for value in given[1:]):
        raise ToolError(f"{name} takes no number over {_MOST_OCTAVES} after the position.")
    return getattr(noise, name)(*given, **named)


def _operate(sign: str, given: list[Any]) -> Any:
    if any(type(side) in TYPES.values() for side in given):
        given = [Vector(side) if isinstance(side, list) else side for side in given]
    # Python would repeat a list, as many times as it is told.
    if not all(type(side) in (int, float, *TYPES.values()) for side in given):
        raise ToolError(f"{sign} is for numbers, vectors and matrices. Make a list one with Vector(list).")
    is_product = sign == "*" and all(type(side) in TYPES.values() for side in given)
    if is_product and any(isinstance(side, Matrix | Quaternion) for side in given):
        return given[0] @ given[1]
    return _OPERATORS[sign](*given)
