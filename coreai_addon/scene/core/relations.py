"""Who points at whom. Blender answers `children` and `users_collection` by walking the whole file."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene

from . import references
from .refs import alive


class Relations:
    """Each map is built on first use. Edit keeps it true for the length of one call."""

    def children(self, obj: Object) -> list[Object]:
        listed = dict.fromkeys(child for child in self._children.get(obj.session_uid, ()) if alive(child))
        return [child for child in listed if child.parent == obj and child.users]

    def may_have_children(self, obj: Object) -> bool:
        """False only if it has none, in a scene or outside one."""
        return obj.session_uid in self._children

    def family(self, obj: Object) -> list[Object]:
        """`obj` and all that is under it, parents first."""
        return list(self.walk(obj))

    def walk(self, obj: Object) -> Iterator[Object]:
        """`family`, one at a time."""
        members = [obj]
        for member in members:
            yield member
            members += self.children(member)

    def collections(self, obj: Object) -> list[tuple[Collection, Scene | None]]:
        """The collections that hold `obj`. A scene's own collection comes with that scene."""
        return list(self._holders.get(obj.session_uid, ()))

    def pointers(self, obj: Object) -> list[tuple[Any, str]]:
        """The modifiers, constraints and scenes that point at `obj`, each with the property."""
        # Only their owners are kept: the wrapper of a removed modifier or constraint reads freed memory.
        owners = filter(alive, self._pointers.get(obj.session_uid, ()))
        return [
            (struct, name) for owner in owners for struct, name, target in _pointing(owner) if target == obj
        ]

    def users(self, obj: Object) -> list[ID]:
        """The data-blocks that point at `obj` in any way, other than by holding it."""
        return [user for user in self._users.get(obj.session_uid, ()) if alive(user)]

    def pointers_changed(self) -> None:
        self.__dict__.pop("_users", None)
        self.__dict__.pop("_pointers", None)

    def parented(self, child: Object, parent: Object) -> None:
        if "_children" in self.__dict__:
            self._children[parent.session_uid].append(child)

    def linked(self, obj: Object, collection: Collection, scene: Scene) -> None:
        if "_holders" in self.__dict__:
            self._holders[obj.session_uid].append(
                (collection, scene if collection.is_embedded_data else None)
            )

    def unlinked(self, obj: Object, collection: Collection) -> None:
        if "_holders" in self.__dict__:
            self._holders[obj.session_uid] = [held for held in self.collections(obj) if held[0] != collection]

    @cached_property
    def _children(self) -> defaultdict[int, list[Object]]:
        children = defaultdict(list)
        for obj in bpy.data.objects:
            if parent := obj.parent:
                children[parent.session_uid].append(obj)
        return children

    @cached_property
    def _holders(self) -> defaultdict[int, list[tuple[Collection, Scene | None]]]:
        everywhere: list[tuple[Any, Scene | None]] = [
            (collection, None) for collection in bpy.data.collections
        ]
        everywhere += [(scene.collection, scene) for scene in bpy.data.scenes]
        holders = defaultdict(list)
        for holder in everywhere:
            for obj in holder[0].objects:
                holders[obj.session_uid].append(holder)
        return holders

    @cached_property
    def _users(self) -> dict[int, list[ID]]:
        data: Any = bpy.data
        holders = {*data.scenes, *data.collections}
        found = {
            obj.session_uid: sorted(users - holders, key=lambda user: user.name)
            for obj, users in data.user_map(key_types={"OBJECT"}).items()
            if not users <= holders
        }
        # Blender lists a scene for every object in it.
        for scene in data.scenes:
            for target in {reference.target for reference in references.within(scene)}:
                found.setdefault(target.session_uid, []).append(scene)
        return found

    @cached_property
    def _pointers(self) -> dict[int, dict[Any, None]]:
        stacked = (obj for obj in bpy.data.objects if obj.modifiers or obj.constraints)
        owners: defaultdict[int, dict[Any, None]] = defaultdict(dict)
        for owner in (*bpy.data.scenes, *stacked):
            for _, _, target in () if owner.library else _pointing(owner):
                owners[target.session_uid][owner] = None
        return owners


def _pointing(owner: Any) -> Iterator[tuple[Any, str, Object]]:
    for struct in [owner] if isinstance(owner, Scene) else [*owner.modifiers, *owner.constraints]:
        for name, target in object_pointers(struct):
            yield struct, name, target


def object_pointers(struct: Any) -> Iterator[tuple[str, Object]]:
    """The properties of `struct` that point at an object and can be changed."""
    for prop in struct.bl_rna.properties:
        pointer = prop.type == "POINTER" and prop.fixed_type.identifier == "Object" and not prop.is_readonly
        if pointer and (target := getattr(struct, prop.identifier)):
            yield prop.identifier, target
