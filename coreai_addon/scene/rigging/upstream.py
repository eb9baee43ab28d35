"""Remembers what a search for loops has been through, so that a chain is not walked again for each link."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from bpy.types import Object

from ..core.view import SceneView

# A place or a number. Its first item is the data-block that holds it.
Link = tuple[Any, ...]


class Upstream:
    """Links that follow nothing outside the set, so that a follower outside it cannot close a loop."""

    def __init__(self, view: SceneView, sources: Callable[[Any], Iterable[Link]]) -> None:
        self._view, self._sources = view, sources
        self._links: set[Link] = set()
        self._holders: set[Any] = set()
        self._touches = len(view.touched)

    def reaches(self, leader: Link, followers: Collection[Link], changing: Object) -> bool:
        """Whether `leader` is one of `followers`, or depends on one.

        The caller has just touched `changing`, and gives new sources to none of its links but `followers`.
        """
        touched = self._view.touched
        by_others = [] if touched.only_since(self._touches, changing) else touched.since(self._touches)
        self._touches = len(touched)
        if not (self._holders.isdisjoint(by_others) and self._links.isdisjoint(followers)):
            self._clear()
        queue, is_lasting = [leader], True
        for link in queue:
            if link in followers:
                self._clear()
                return True
            if link not in self._links:
                self._links.add(link)
                self._holders.add(link[0])
                queue += self._sources(link)
                # Only a change to an object is a touch.
                is_lasting = is_lasting and isinstance(link[0], Object)
        if not is_lasting:
            self._clear()
        return False

    def _clear(self) -> None:
        self._links, self._holders = set(), set()
