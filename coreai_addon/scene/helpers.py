"""Objects that back another object's component. They go with it, and are not listed by themselves."""

from bpy.types import Object

from .edit import Edit

TAG = "coreai_helper"


def is_helper(obj: Object) -> bool:
    return TAG in obj  # type: ignore[operator]


def detached(edit: Edit, obj: Object) -> list[Object]:
    """The helpers of `obj` that are not its children."""
    return []


def copied(edit: Edit, copies: dict[Object, Object]) -> None:
    """Give each copy the components that its source has. Child helpers are among the copies already."""
