"""Where bones end. glTF and FBX hold only joints, so an imported bone's tail may point across its limb."""

from typing import Any

from mathutils import Vector

# The cosine of the angle within which a bone points at its child.
_ALONG = 0.9


def point_across(rig: Any) -> bool:
    """Whether most bones with one child do not point at it."""
    ways = [
        way for bone in rig.data.bones if len(bone.children) == 1 and (way := _to(bone, bone.children[0]))
    ]
    across = sum(way.normalized().y < _ALONG for way in ways)
    return across > 2 and across > len(ways) / 2


def own(rig: Any) -> dict[str, Vector]:
    """Each bone's tip in its own space: its tail, or in such a rig the next joint."""
    if not point_across(rig):
        return {bone.name: Vector((0, bone.length, 0)) for bone in rig.data.bones}
    return {bone.name: _next_joint(bone) for bone in rig.data.bones}


def at_rest(rig: Any) -> dict[str, Vector]:
    """In the armature's space."""
    return {name: rig.data.bones[name].matrix_local @ tip for name, tip in own(rig).items()}


def of(bone: Any) -> Vector:
    """A pose bone's tip, in its own space."""
    return _next_joint(bone.bone) if point_across(bone.id_data) else Vector((0, bone.bone.length, 0))


def _next_joint(bone: Any) -> Vector:
    # Of several, the one that carries the most: a spine goes on, and a leg branches off.
    children = sorted(bone.children, key=lambda child: (-len(child.children_recursive), child.name))
    if len(children) > 1 and len(children[0].children_recursive) == len(children[1].children_recursive):
        middle = sum((bone.matrix_local.inverted_safe() @ each.head_local for each in children), Vector())
        if middle.length > 1e-3 * bone.length:
            return middle / len(children)
    if way := next(filter(None, (_to(bone, child) for child in children)), None):
        return way
    # The last of a limb runs on a little.
    back = bone.parent and _to(bone, bone.parent)
    return back / -4 if back else Vector((0, bone.length, 0))


def _to(bone: Any, other: Any) -> Vector | None:
    way: Vector = bone.matrix_local.inverted_safe() @ other.head_local
    return way if way.length > 1e-3 * bone.length else None
