"""Finds what a data-block points at, by RNA's description of it: modifier inputs, drivers and all."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bpy.types import ID, HookModifier, Object

from .checkpoints.fields import Listed, Nested, plan_of

# The other parts of an object hold no pointer to another.
_OF_AN_OBJECT = ("modifiers", "constraints", "animation_data", "pose", "rigid_body_constraint")


@dataclass(frozen=True)
class Reference:
    struct: Any
    name: str
    target: ID
    is_custom: bool = False

    def point_at(self, target: ID | None) -> None:
        if self.is_custom:
            self.struct[self.name] = target
            self.struct.id_data.update_tag()
        else:
            with keeping_hook(self.struct):
                setattr(self.struct, self.name, target)


@contextmanager
def keeping_hook(struct: Any) -> Iterator[None]:
    """Blender resets a hook when it gets another object, and its vertices jump back."""
    inverse = struct.matrix_inverse.copy() if isinstance(struct, HookModifier) else None
    yield
    if inverse is not None:
        struct.matrix_inverse = inverse


def within(struct: Any) -> Iterator[Reference]:
    plan = plan_of(struct)
    for name in plan.converted:
        if isinstance(target := getattr(struct, name), ID):
            yield Reference(struct, name, target)
    for key, target in struct.items() if plan.has_custom else ():
        if isinstance(target, ID):
            yield Reference(struct, key, target, is_custom=True)
    for name in _OF_AN_OBJECT if isinstance(struct, Object) else plan.fields:
        field = plan.fields[name]
        if isinstance(field, Nested | Listed):
            for inner in field.structs(struct):
                yield from within(inner)


def is_bare(obj: Any) -> bool:
    """Whether it can point at no object but its parent. This is much quicker than `within`."""
    has_parts = any(getattr(obj, name) for name in _OF_AN_OBJECT)
    return not (has_parts or any(isinstance(value, ID) for value in obj.values()))


def retarget(block: ID, replacements: Mapping[Any, Any]) -> None:
    for reference in [found for found in within(block) if found.target in replacements]:
        reference.point_at(replacements[reference.target])
