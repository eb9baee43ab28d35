"""World matrices that are up to date without a scene update, where that can be: an update walks the scene."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import Object
from mathutils import Matrix

from ..core.view import SceneView
from .helper_objects import FOLLOW_CONSTRAINT

_IDENTITY = Matrix.Identity(4)
# Ancestors within this many levels are read afresh each time. Those further up are remembered.
NEAR_LEVELS = 16
# These constraints act as one more parent, where others replace the object's own numbers.
_CARRYING = ("CHILD_OF", "ARMATURE", "FOLLOW_PATH")
_TRANSFORM = ("location", "rotation_", "scale", "delta_")


class _FarAncestors:
    """Their world matrices at one frame, so that work along a chain of parents is not quadratic."""

    def __init__(self, view: SceneView) -> None:
        self.frame = view.scene.frame_current
        self.known: dict[Object, tuple[Matrix, int]] = {}
        self._levels: list[list[Object]] = []

    def add(self, obj: Object, matrix: Matrix, depth: int) -> None:
        if depth == len(self._levels):
            self._levels.append([])
        self._levels[depth].append(obj)
        self.known[obj] = matrix, depth

    def forget_from(self, depth: int) -> None:
        while len(self._levels) > depth:
            for obj in self._levels.pop():
                del self.known[obj]


def world_matrix(view: SceneView, obj: Object) -> Matrix:
    matrix, link = _IDENTITY, obj
    for _ in range(NEAR_LEVELS):
        if (evaluated := _evaluated(view, link)) is not None:
            return evaluated @ matrix
        matrix = link.matrix_basis @ matrix
        if (parent := link.parent) is None:
            return matrix
        matrix, link = _mount(view, link) @ matrix, parent
    return _far_matrix(view, link) @ matrix


def moved(view: SceneView, obj: Object) -> None:
    """Call this when the transform or the parent of `obj` has been set."""
    far = view.cached(_FarAncestors)
    if far.known and obj in far.known:
        far.forget_from(far.known[obj][1])


def parent_space(view: SceneView, obj: Object) -> Matrix:
    """What turns the object's own location, rotation and scale into world space, before its constraints."""
    if obj.parent is None:
        return _IDENTITY.copy()
    if _follows_geometry(obj) and is_evaluated(view, obj):
        return _measured_space(view, obj, carried=False)
    return world_matrix(view, obj.parent) @ _mount(view, obj)


def outer_space(view: SceneView, obj: Object) -> Matrix:
    """`parent_space`, with the constraints that carry the object as a parent does."""
    if is_carried(obj) and is_evaluated(view, obj):
        return _measured_space(view, obj, carried=True)
    return parent_space(view, obj)


def is_carried(obj: Object) -> bool:
    return bool(obj.constraints) and any(map(_carries, obj.constraints))


def _carries(constraint: Any) -> bool:
    """Not the tie to a simulated stand-in: an edit sets where the simulation starts."""
    return constraint.type in _CARRYING and constraint.enabled and constraint.name != FOLLOW_CONSTRAINT


def is_overridden(view: SceneView, obj: Object) -> bool:
    """Whether constraints or a simulation have a say in where `obj` is."""
    return bool(obj.constraints) or (
        obj.rigid_body is not None and view.scene.frame_current > view.scene.frame_start
    )


def is_driven(obj: Object) -> bool:
    """Whether a driver sets any of its own location, rotation and scale."""
    animation = obj.animation_data
    return animation is not None and any(each.data_path.startswith(_TRANSFORM) for each in animation.drivers)


def _far_matrix(view: SceneView, obj: Object) -> Matrix:
    far = view.cached(_FarAncestors)
    if far.frame != view.scene.frame_current:
        far.frame = view.scene.frame_current
        far.forget_from(0)
    line: list[Object] = []
    link: Object | None = obj
    matrix, depth, lasting = _IDENTITY, -1, True
    while link is not None:
        if link in far.known:
            matrix, depth = far.known[link]
            break
        if (evaluated := _evaluated(view, link)) is not None:
            matrix, lasting = evaluated, False
            break
        line.append(link)
        link = link.parent
    for link in reversed(line):
        matrix = (matrix @ _mount(view, link) if link.parent else matrix) @ link.matrix_basis
        # What follows a constraint or a bone may move without our knowing.
        if lasting := lasting and link.parent_type != "BONE":
            depth += 1
            far.add(link, matrix, depth)
    return matrix


def _mount(view: SceneView, obj: Object) -> Matrix:
    """From the space of the object's own numbers to its parent's."""
    parent = obj.parent
    if obj.parent_type != "BONE" or parent is None:
        return obj.matrix_parent_inverse
    if not (parent.pose and obj.parent_bone in parent.pose.bones):
        view.view_layer.update()
    if not (bone := parent.pose and parent.pose.bones.get(obj.parent_bone)):
        return obj.matrix_parent_inverse
    posed, rest = bone_matrix(view, bone), bone.bone
    if rest.use_relative_parent:
        return posed @ rest.matrix_local.inverted_safe() @ obj.matrix_parent_inverse
    return posed @ Matrix.Translation((0, rest.length, 0)) @ obj.matrix_parent_inverse


def bone_matrix(view: SceneView, bone: Any) -> Matrix:
    """Of a pose bone, in its armature's space. The scene is updated only if more than values place it."""
    rig, line = bone.id_data, [*bone.parent_recursive[::-1], bone]
    if rig.animation_data or rig.data.pose_position == "REST" or not _constrained(rig).isdisjoint(line):
        view.view_layer.update()
        evaluated: Matrix = bone.matrix.copy()
        return evaluated
    matrix, above = _IDENTITY, dict[str, Matrix]()
    for link in line:
        matrix = link.bone.convert_local_to_pose(link.matrix_basis, link.bone.matrix_local, **above)
        above = {"parent_matrix": matrix, "parent_matrix_local": link.bone.matrix_local}
    return matrix


def _constrained(rig: Any) -> set[Any]:
    """The pose bones that constraints move. IK also moves those above its own."""
    found = set()
    for bone in rig.pose.bones:
        for each in bone.constraints:
            length = getattr(each, "chain_count", 1)
            length += bool(length) and not getattr(each, "use_tail", True)
            found.update([bone, *bone.parent_recursive][: length or None])
    return found


def _evaluated(view: SceneView, obj: Object) -> Matrix | None:
    """The world matrix, where only Blender can work it out."""
    if (is_overridden(view, obj) or is_driven(obj) or _follows_geometry(obj)) and is_evaluated(view, obj):
        return obj.matrix_world.copy()
    return None


def is_evaluated(view: SceneView, obj: Object) -> bool:
    """Update the scene. That passes over disabled and excluded objects, whose `matrix_world` is stale."""
    layer = view.view_layer
    layer.update()
    return layer.depsgraph is not None and obj.evaluated_get(layer.depsgraph).is_evaluated


def _follows_geometry(obj: Object) -> bool:
    """Whether it rides on its parent's vertices, or along its parent's path."""
    parent: Any = obj.parent
    if parent is None:
        return False
    return obj.parent_type in ("VERTEX", "VERTEX_3") or (parent.type == "CURVE" and parent.data.use_path)


def _measured_space(view: SceneView, obj: Object, carried: bool) -> Matrix:
    """What lies between the object's own numbers and the world, with no or only carrying constraints."""
    changes: list[tuple[Any, str, Any]] = [
        (item, "enabled", False)
        for item in obj.constraints
        if item.enabled and not (carried and _carries(item))
    ]
    if not obj.matrix_basis.determinant():
        changes += [(obj, "scale", (1, 1, 1)), (obj, "delta_scale", (1, 1, 1))]
    with _briefly(changes):
        view.view_layer.update()
        return obj.matrix_world @ obj.matrix_basis.inverted_safe()


@contextmanager
def _briefly(changes: list[tuple[Any, str, Any]]) -> Iterator[None]:
    before = [getattr(struct, attribute) for struct, attribute, _ in changes]
    before = [value if isinstance(value, bool) else value.copy() for value in before]
    try:
        for struct, attribute, value in changes:
            setattr(struct, attribute, value)
        yield
    finally:
        for (struct, attribute, _), value in zip(changes, before, strict=True):
            setattr(struct, attribute, value)
