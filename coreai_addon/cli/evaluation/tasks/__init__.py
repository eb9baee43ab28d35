"""The tasks, one file for each category."""

from ..task import Task
from . import (
    animation,
    building,
    constraints,
    editing,
    lighting,
    looks,
    meshes,
    outdoors,
    physics,
    procedural,
    relations,
    rigging,
    rooms,
    shot,
    troubleshooting,
)

# Scores compare only within one version. A released task never changes: new ones go into a new version.
VERSION = 2
_CATEGORIES = (
    *(building, editing, relations, lighting, physics, animation, constraints),
    *(meshes, procedural, looks, rigging, shot, troubleshooting, rooms, outdoors),
)
TASKS = [task for module in _CATEGORIES for task in module.category.tasks]


def suite(version: int) -> list[Task]:
    return [task for task in TASKS if task.since <= version]
