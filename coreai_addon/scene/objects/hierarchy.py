"""Parents and children."""

from collections.abc import Callable

from bpy.types import Object

from ..core.view import SceneView
from .matrices import NEAR_LEVELS


def ancestors(obj: Object) -> list[Object]:
    """From the parent up. To ask something of the ancestors of many objects, use `Nearest`."""
    line = []
    while (parent := obj.parent) is not None:
        line.append(obj := parent)
    return line


class Nearest:
    """Finds the first of an object and its ancestors that passes a test, testing each object only once."""

    def __init__(self, test: Callable[[Object], object]) -> None:
        self._test = test
        self._found: dict[Object | None, Object | None] = {None: None}

    def __call__(self, obj: Object | None) -> Object | None:
        line = []
        while obj is not None and obj not in self._found:
            if self._test(obj):
                self._found[obj] = obj
            else:
                line.append(obj)
                obj = obj.parent
        found = self._found[obj]
        self._found.update(dict.fromkeys(line, found))
        return found


def topmost(objects: list[Object]) -> list[Object]:
    listed = Nearest(set(objects).__contains__)
    return [obj for obj in objects if listed(obj.parent) is None]


def is_within(view: SceneView, obj: Object, root: Object) -> bool:
    """Whether `obj` is `root`, or is under it."""
    link: Object | None = obj
    level = 0
    while link is not None and link != root:
        link, level = link.parent, level + 1
        if level == NEAR_LEVELS and link != root and not view.relations.may_have_children(root):
            return False
    return link is not None
