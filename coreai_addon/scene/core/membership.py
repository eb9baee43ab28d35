"""Which objects a collection holds, and in which order: a physics cache knows its bodies by their places."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bpy.types import Collection, Object, Scene

from .refs import Ref


@dataclass(frozen=True)
class Holder:
    """A collection. A scene's own is embedded in it, and can only be referred to through the scene."""

    ref: Ref[Any]

    @classmethod
    def of(cls, collection: Collection, scene: Scene) -> "Holder":
        return cls(Ref(scene if collection.is_embedded_data else collection))

    @property
    def collection(self) -> Any:
        """None if it is gone."""
        block = self.ref.get()
        return getattr(block, "collection", block)

    @property
    def objects(self) -> Any:
        return (collection := self.collection) and collection.objects

    def set_member(self, member: bool, obj: Object) -> None:
        if (objects := self.objects) is not None:
            with suppress(RuntimeError):  # The user has done the same.
                (objects.link if member else objects.unlink)(obj)

    def order(self) -> dict[int, str]:
        """Each object, with whether light linking includes it. Blender forgets that when it is unlinked."""
        return {uid: linking.link_state for uid, linking in self._light_linking()}

    def _light_linking(self) -> list[tuple[int, Any]]:
        pairs = zip(self.objects, self.collection.collection_objects, strict=True) if self.objects else ()
        return [(obj.session_uid, entry.light_linking) for obj, entry in pairs]

    def restore_order(self, order: dict[int, str]) -> None:
        """In one step, so that the view layers never see the objects gone. Newcomers go last."""
        objects, places = self.objects, {uid: place for place, uid in enumerate(order)}
        now = objects[:] if objects else []
        wanted = sorted(now, key=lambda obj: places.get(obj.session_uid, len(places)))
        first = next((place for place, obj in enumerate(now) if obj != wanted[place]), len(now))
        for obj in wanted[first:]:
            objects.unlink(obj)
            objects.link(obj)
        for uid, linking in self._light_linking():
            if order.get(uid, linking.link_state) != linking.link_state:
                linking.link_state = order[uid]
