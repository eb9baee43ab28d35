"""The tasks, one file for each category."""

from . import animation, building, constraints, editing, lighting, physics, relations

# Scores compare only within one version. Raise it whenever a prompt, a scene or a grader changes.
VERSION = 1
_CATEGORIES = (building, editing, relations, lighting, physics, animation, constraints)
TASKS = [task for module in _CATEGORIES for task in module.category.tasks]
