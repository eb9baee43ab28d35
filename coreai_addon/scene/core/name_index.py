"""Finds objects by name in constant time. Blender's own look-up walks the whole list."""

from dataclasses import dataclass, field

import bpy

from . import refs

# Indexing a whole scene costs about as much as this many of Blender's look-ups.
_MISSES_PER_REBUILD = 16


@dataclass
class _Index:
    key: tuple[int, int]
    # Each object with its user count, which changes when it is taken out of the scene.
    objects: dict[str, tuple[bpy.types.Object, int]] = field(default_factory=dict)
    misses: int = 0


_index = _Index((0, 0))


def find(scene: bpy.types.Scene, name: str) -> bpy.types.Object | None:
    """The object of that name in `scene`. A hit is checked, so the user may rename and delete freely."""
    index = _of(scene)
    if hit := index.objects.get(name):
        obj, users = hit
        try:
            if obj.name == name and obj.users == users:
                return obj
        except ReferenceError:
            pass
    index.misses += 1
    found = scene.objects.get(name)
    if index.misses % _MISSES_PER_REBUILD == 0 or (found and found.library):
        # A local object may share its name with a linked one. It comes last, and so wins.
        ordered = sorted(scene.objects, key=lambda obj: obj.library is None)
        index.objects = {obj.name: (obj, obj.users) for obj in ordered}
        return index.objects[name][0] if found else None
    if found:
        add(scene, found)
    return found


def add(scene: bpy.types.Scene, obj: bpy.types.Object) -> None:
    _of(scene).objects[obj.name] = (obj, obj.users)


def discard(name: str) -> None:
    _index.objects.pop(name, None)


def _of(scene: bpy.types.Scene) -> _Index:
    global _index
    key = (scene.session_uid, refs.epoch)
    if _index.key != key:
        _index = _Index(key)
    return _index
