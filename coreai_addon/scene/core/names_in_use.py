"""Tells in constant time whether an object's name is taken, and numbers copies."""

import re

import bpy

from .refs import alive
from .view import SceneView

# Listing all names costs about as much as this many of Blender's look-ups, each of which walks the list.
_LOOK_UPS_BEFORE_LISTING = 16


def is_taken(view: SceneView, name: str) -> bool:
    """By any object of the file."""
    return not view.cached(_Names).is_surely_free(name) and name in bpy.data.objects


def next_free(view: SceneView, name: str) -> str:
    """Numbered as Blender numbers copies, and short enough for any version of it. No name is given twice."""
    names, stem = view.cached(_Names), re.sub(r"\.\d+$", "", name).encode()[:55].decode(errors="ignore")
    while True:
        names.numbers[stem] = names.numbers.get(stem, 0) + 1
        if (numbered := f"{stem}.{names.numbers[stem]:03}") not in names.listed():
            return numbered


def unused(view: SceneView, name: str) -> str:
    """`name`, with a number if it is taken."""
    return next_free(view, name) if is_taken(view, name) else name


def for_helper(view: SceneView, owner: str, word: str) -> str:
    return unused(view, helper_stem(owner, word))


def helper_stem(owner: str, word: str) -> str:
    """A name such as "Flag Wind". A long owner's name is cut, so that the word and a number fit."""
    return f"{owner.encode()[: 54 - len(word)].decode(errors='ignore')} {word}"


class _Names:
    def __init__(self, view: SceneView) -> None:
        self.numbers: dict[str, int] = {}
        self._touched = view.touched
        self._listed: set[str] | None = None
        self._touches = self._look_ups = 0

    def is_surely_free(self, name: str) -> bool:
        self._look_ups += 1
        return self._look_ups > _LOOK_UPS_BEFORE_LISTING and name not in self.listed()

    def listed(self) -> set[str]:
        """Each name that is in use, and some that were. What a call makes or renames, it touches."""
        if self._listed is None:
            self._listed = set(bpy.data.objects.keys())
        else:
            self._listed.update(obj.name for obj in self._touched.since(self._touches) if alive(obj))
        self._touches = len(self._touched)
        return self._listed
