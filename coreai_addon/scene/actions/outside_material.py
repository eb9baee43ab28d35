"""Lets an action take a material from an asset library or from Poly Haven, which may take a while to come."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from ...agent.steps import Steps
from ...tools.arguments import Arguments
from ..assets import outside_materials
from ..core.edit import Edit, outcome

A = TypeVar("A", bound=Arguments)


def brought(arguments: A, edit: Edit) -> Steps[A]:
    """`arguments`, in which each material, also that of a step, is a preset or a name in the file."""
    changes: dict[str, Any] = {}
    for field, key in arguments:
        if key and (field == "material" or field.endswith("_material")):
            name = yield from outside_materials.bring(edit, key, getattr(arguments, "uv", False))
            changes |= {field: name} if name != key else {}
    for step in getattr(arguments, "steps", ()):
        changes.setdefault("steps", []).append((yield from brought(step, edit)))
    return arguments.model_copy(update=changes) if changes else arguments


def takes_material(handler: Callable[[A, Edit], Any]) -> Callable[[A, Edit], Steps[Any]]:
    """For a handler whose arguments name a material to wear."""

    @functools.wraps(handler)
    def handle(arguments: A, edit: Edit) -> Steps[Any]:
        return (yield from outcome(handler((yield from brought(arguments, edit)), edit)))

    return handle
