"""How the items of Blender's lists are told apart, added, removed and moved. A kind of list is one row."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy

from .state import ACTIVE, ORDER, State

# An item's type, its name, and a number that tells like ones apart.
Key = tuple[Any, Any, int]


def _by_place(item: Any) -> tuple[Any, Any]:
    return None, None


def _by_name(item: Any) -> tuple[Any, Any]:
    return None, item.name


def _by_type_and_name(item: Any) -> tuple[Any, Any]:
    return item.type, item.name


def _remove(owner: Any, items: Any, item: Any) -> None:
    items.remove(item)


@dataclass(frozen=True)
class Kind:
    identify: Callable[[Any], tuple[Any, Any]] = _by_place
    # Given the list's owner, the list, and the key and the state of the item. None where the list is fixed.
    add: Callable[[Any, Any, Key, State], object] | None = None
    remove: Callable[[Any, Any, Any], object] = _remove
    # Whether its order counts. Where Blender cannot move items, they are made anew.
    ordered: bool = False

    def keyed(self, items: Any) -> dict[Key, Any]:
        seen: Counter[tuple[Any, Any]] = Counter()
        keyed = {}
        for item in items:
            seen[identity := self.identify(item)] += 1
            keyed[*identity, seen[identity]] = item
        return keyed

    def fit(self, owner: Any, name: str, wanted: State, now: State) -> None:
        """Give the list the items that `wanted` has, in its order. Their values are written afterwards."""
        items = getattr(owner, name)
        self.rename(items, wanted, now)
        if self.add is None:
            return
        for key in reversed(list(self.keyed(items))):
            if key not in wanted:
                self.remove(owner, items, self.keyed(items)[key])
        if self.ordered and not hasattr(items, "move"):
            while (present := list(self.keyed(items))) != list(wanted)[: len(present)]:
                self.remove(owner, items, items[-1])
        present = list(self.keyed(items))
        for key in [key for key in wanted if key not in present]:
            self.add(owner, getattr(owner, name), key, wanted[key])
        for place, key in enumerate(wanted) if self.ordered and hasattr(items, "move") else ():
            if (index := list(self.keyed(items)).index(key)) != place:
                items.move(index, place)

    def rename(self, items: Any, wanted: State, now: State) -> None:
        """An item that differs only by its name is the same one, and keeps what cannot be read of it."""
        missing = [key for key in wanted if key not in now and key[1] is not None]
        for key in [key for key in now if key not in wanted and key not in (ACTIVE, ORDER)]:
            alike = (old for old in missing if old[0] == key[0] and self.is_renamed(wanted[old], now[key]))
            if old := next(alike, None):
                missing.remove(old)
                self.keyed(items)[key].name = old[1]

    def is_renamed(self, old: State, new: State) -> bool:
        return "name" in old and old["name"] != new["name"]


@contextmanager
def object_of(data: Any) -> Iterator[Any]:
    """Some of what belongs to a mesh or an armature can only be changed through an object."""
    obj = bpy.data.objects.new("", data)
    try:
        yield obj
    finally:
        bpy.data.objects.remove(obj, do_unlink=obj.users > 0)


def _add_shape_key(keys: Any, items: Any, key: Key, state: State) -> None:
    with object_of(keys.user) as obj:
        obj.shape_key_add(name=key[1], from_mix=False)


def _remove_shape_key(keys: Any, items: Any, item: Any) -> None:
    with object_of(keys.user) as obj:
        obj.shape_key_remove(item)


def remove_grouped_keys(nodes: Iterable[Any]) -> None:
    """Before the nodes go. Blender 4.2 would free their curves, and leave a group pointing at them."""
    for node in nodes if bpy.app.version < (4, 4) else ():
        if animation := node.id_data.animation_data:
            strips = (strip for track in animation.nla_tracks for strip in track.strips)
            actions = {each.action for each in (animation, *strips) if each.action}
            for curve in [curve for action in actions for curve in action.fcurves]:
                if curve.group and curve.data_path.startswith(node.path_from_id()):
                    curve.id_data.fcurves.remove(curve)


def _remove_node(tree: Any, items: Any, node: Any) -> None:
    remove_grouped_keys([node])
    items.remove(node)


def _add_modifier(obj: Any, items: Any, key: Key, state: State) -> None:
    if system := getattr(items.new(key[1], key[0]), "particle_system", None):
        # It comes with new settings.
        spare, system.settings = system.settings, state["particle_system"]["settings"].get()
        bpy.data.particles.remove(spare)


def _add_fcurve(owner: Any, items: Any, key: Key, state: State) -> None:
    items.new(key[0], index=key[1])


def _add_track(owner: Any, items: Any, key: Key, state: State) -> None:
    items.new(prev=items[-1] if items else None).name = key[1]


def _add_strip(owner: Any, items: Any, key: Key, state: State) -> None:
    # Far off, where it overlaps none of the others until it gets its frames.
    start = max((int(strip.frame_end) + 1 for strip in items), default=int(state["frame_start_raw"]))
    items.new(key[1], start, state["action"].get()).name = key[1]


def _add_named(kind_first: Callable[[Any, Key], Any]) -> Callable[[Any, Any, Key, State], None]:
    def add(owner: Any, items: Any, key: Key, state: State) -> None:
        kind_first(items, key).name = key[1]

    return add


def _interface_identity(item: Any) -> tuple[Any, Any]:
    return (item.in_out, item.socket_type) if item.item_type == "SOCKET" else None, item.name


def _add_to_interface(interface: Any, items: Any, key: Key, state: State) -> None:
    if key[0]:
        interface.new_socket(key[1], in_out=key[0][0], socket_type=key[0][1])
    else:
        interface.new_panel(key[1])


def _spline_identity(spline: Any) -> tuple[Any, Any]:
    # Points can be added to a spline, and not taken from it.
    return (spline.type, len(spline.points) + len(spline.bezier_points)), None


def _add_spline(owner: Any, items: Any, key: Key, state: State) -> None:
    spline = items.new(key[0][0])
    (spline.bezier_points if spline.type == "BEZIER" else spline.points).add(key[0][1] - 1)


def _remove_light_group(layer: Any, items: Any, item: Any) -> None:
    """Blender 4.2 has only the operator."""
    layer.active_lightgroup_index = items.find(item.name)
    with bpy.context.temp_override(scene=layer.id_data, view_layer=layer):
        bpy.ops.scene.view_layer_remove_lightgroup()


def _add_line_set(owner: Any, items: Any, key: Key, state: State) -> None:
    """It comes with a new style, which its old one is about to replace."""
    bpy.data.linestyles.remove(items.new(key[1]).linestyle)


def _new_with_name(owner: Any, items: Any, key: Key, state: State) -> None:
    items.new(key[1])


def _new(owner: Any, items: Any, key: Key, state: State) -> None:
    items.new()


_new_of_type = _add_named(lambda items, key: items.new(key[0]))
FIXED = Kind()
# By the type of their items.
KINDS = {
    "Modifier": Kind(_by_type_and_name, _add_modifier, ordered=True),
    "Constraint": Kind(_by_type_and_name, _new_of_type, ordered=True),
    "ConstraintTargetBone": Kind(add=_new),
    # By their places, which are what a mesh's weights refer to.
    "VertexGroup": Kind(add=_new),
    "PoseBone": Kind(_by_name),
    "BoneCollection": Kind(
        _by_name,
        lambda armature, _, key, __: armature.collections.new(key[1]),
        lambda armature, _, item: armature.collections.remove(item),
    ),
    "ShapeKey": Kind(_by_name, _add_shape_key, _remove_shape_key, ordered=True),
    "Spline": Kind(_spline_identity, _add_spline, ordered=True),
    "Node": Kind(lambda node: (node.bl_idname, node.name), _new_of_type, _remove_node),
    "NodeSocket": Kind(lambda socket: (socket.identifier, None)),
    "NodeTreeInterfaceItem": Kind(
        _interface_identity, _add_to_interface, lambda interface, _, item: interface.remove(item)
    ),
    "ColorRampElement": Kind(add=lambda _, items, __, state: items.new(1)),
    "CurveMapPoint": Kind(add=lambda _, items, __, state: items.new(*state["location"])),
    "FCurve": Kind(lambda curve: (curve.data_path, curve.array_index), _add_fcurve),
    "FModifier": Kind(
        lambda item: (item.type, None), lambda _, items, key, __: items.new(key[0]), ordered=True
    ),
    "DriverVariable": Kind(add=_new),
    "ActionGroup": Kind(_by_name, _new_with_name),
    "ActionSlot": Kind(
        lambda slot: (slot.target_id_type, slot.name_display), lambda _, items, key, __: items.new(*key[:2])
    ),
    "ActionLayer": Kind(_by_name, _new_with_name),
    "ActionStrip": Kind(add=_new),
    "ActionChannelbag": Kind(
        lambda bag: (bag.slot and bag.slot.identifier, None),
        lambda strip, items, key, _: items.new(strip.id_data.slots[key[0]]),
    ),
    "NlaTrack": Kind(_by_name, _add_track, ordered=True),
    "NlaStrip": Kind(_by_name, _add_strip),
    "TimelineMarker": Kind(_by_name, _new_with_name),
    "AssetTag": Kind(_by_name, _new_with_name),
    "ViewLayer": Kind(_by_name, _new_with_name, ordered=True),
    "LayerCollection": Kind(lambda layer: (layer.collection.session_uid, None)),
    "SceneCompositorEffect": Kind(_by_name, _new_with_name, ordered=True),
    "FreestyleLineSet": Kind(_by_name, _add_line_set, ordered=True),
    "AOV": Kind(add=lambda _, items, __, ___: items.add()),
    "Lightgroup": Kind(_by_name, lambda _, items, key, __: items.add(name=key[1]), _remove_light_group),
    # A strip can be taken away again, but none that has gone can be made anew.
    **dict.fromkeys(("Strip", "Sequence"), Kind(_by_type_and_name, lambda *_: None)),
    "MetaElement": Kind(add=_new),
}
