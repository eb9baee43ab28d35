"""What a view layer keeps for each object, and drops when the object leaves it or is disabled."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import bpy
from bpy.types import Object, Scene

from .refs import Ref

# After a change, each question makes Blender go over the whole layer. Past so many, all are asked at once.
_SINGLE_READS = 8
Layer = tuple[Ref[Scene], str]


class Flags(NamedTuple):
    hidden: bool
    selected: bool
    active: bool


# An object's flags in each layer where it has any.
ObjectState = dict[Layer, Flags]
_PLAIN = Flags(hidden=False, selected=False, active=False)


class LayerReader:
    """Reads objects' flags for one stretch of edits. Ask for an object before it is changed."""

    def __init__(self) -> None:
        self._reads = 0
        self._all: dict[int, ObjectState] | None = None

    def read(self, obj: Object) -> ObjectState:
        self._reads += 1
        if self._reads <= _SINGLE_READS:
            return {key: flags for key, layer in _layers() if (flags := _flags(obj, layer)) != _PLAIN}
        if self._all is None:
            self._all = {}
            for key, layer in _layers():
                hidden = (member for member in layer.objects if member.hide_get(view_layer=layer))
                for member in filter(None, (*hidden, *layer.objects.selected, layer.objects.active)):
                    self._all.setdefault(member.session_uid, {})[key] = _flags(member, layer)
        return self._all.get(obj.session_uid, {})


def restore(states: dict[Ref[Object], ObjectState]) -> None:
    """Another object that the user has made active since stays so."""
    objects = {obj: state for ref, state in states.items() if (obj := ref.get())}
    for key, layer in _layers() if objects else ():
        if layer.objects.active in objects:
            layer.objects.active = None
        for obj, state in objects.items():
            if (wanted := state.get(key, _PLAIN)) != _flags(obj, layer):
                with suppress(RuntimeError):  # The user has taken it out of this layer.
                    _set(obj, layer, wanted)


def _set(obj: Object, layer: Any, wanted: Flags) -> None:
    if obj.hide_get(view_layer=layer) != wanted.hidden:
        obj.hide_set(wanted.hidden, view_layer=layer)
    obj.select_set(wanted.selected, view_layer=layer)
    if wanted.active and layer.objects.active is None:
        layer.objects.active = obj


def _flags(obj: Object, layer: Any) -> Flags:
    return Flags(
        obj.hide_get(view_layer=layer), obj.select_get(view_layer=layer), layer.objects.active == obj
    )


def refresh() -> None:
    """After a removal, a layer lists None for each removed object until it is brought up to date."""
    list(_layers())


def _layers() -> Iterator[tuple[Layer, Any]]:
    for scene in bpy.data.scenes:
        for layer in scene.view_layers if not scene.library else ():
            layer.objects.active  # noqa: B018 - asking for it brings the layer up to date
            yield (Ref(scene), layer.name), layer
