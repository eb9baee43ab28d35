"""The fields that RNA gives no general way to write."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..refs import Ref
from .lists import object_of
from .state import Content, Field, Keyframes, State, Table

# Lists that may be very long. A shape key's points have no type of their own.
TABLES = (
    "Keyframe",
    "SplinePoint",
    "BezierSplinePoint",
    "TextCharacterFormat",
    "LatticePoint",
    "UnknownType",
)
_NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "ENUM": np.int32, "BOOLEAN": np.int32}
_columns: dict[type, list[tuple[str, Any, int]]] = {}


@dataclass(frozen=True)
class Rows:
    """A list that is read and written in bulk."""

    name: str

    def read(self, struct: Any) -> Table:
        items = getattr(struct, self.name)
        kind = Keyframes if self.name == "keyframe_points" else Table
        if not items:
            return kind(1, b"")
        parts = []
        for name, number, size in _columns_of(items[0]):
            items.foreach_get(name, column := np.empty(len(items) * size, number))
            parts.append(column.reshape(-1, size))
        rows = np.hstack(parts)
        return kind.of(rows, rows.shape[1])

    def write(self, struct: Any, wanted: Table, now: Table) -> None:
        items, rows, start = getattr(struct, self.name), wanted.rows, 0
        if isinstance(wanted, Keyframes) and len(items) != len(rows):
            items.clear()
            items.add(len(rows))
        for name, number, size in _columns_of(items[0]) if items else ():
            column = rows[:, start : start + size].astype(number).ravel()
            items.foreach_get(name, present := np.empty_like(column))
            # Writing clamps, and a few values start out beyond their range.
            if not np.array_equal(column, present):
                items.foreach_set(name, column)
            start += size
        struct.id_data.update_tag()


def _columns_of(item: Any) -> list[tuple[str, Any, int]]:
    if type(item) not in _columns:
        found = [
            (prop.identifier, _NUMBERS[prop.type], max(getattr(prop, "array_length", 0), 1))
            for prop in item.bl_rna.properties
            if prop.type in _NUMBERS and not (prop.is_readonly or prop.identifier == "co_ui")
        ]
        _columns[type(item)] = sorted(found, key=lambda column: column[0] != "co")
    return _columns[type(item)]


@dataclass(frozen=True)
class _Picture(Content):
    size: tuple[int, int]
    data: bytes


class Pixels:
    def read(self, image: Any) -> _Picture | None:
        if not image.has_data:
            return None
        image.pixels.foreach_get(pixels := np.empty(len(image.pixels), np.float32))
        return _Picture(image.size[:], pixels.tobytes())

    def write(self, image: Any, wanted: _Picture | None, now: _Picture | None) -> None:
        if wanted is None:
            image.buffers_free()
            return
        if image.size[:] != wanted.size:
            image.scale(*wanted.size)
        image.pixels.foreach_set(np.frombuffer(wanted.data, np.float32))
        image.update()


class Lines:
    def read(self, text: Any) -> str:
        return str(text.as_string())

    def write(self, text: Any, wanted: str, now: str) -> None:
        text.from_string(wanted)


class Links:
    """For each input of a node tree, what feeds it, in order."""

    def read(self, tree: Any) -> State:
        feeds = defaultdict(list)
        for link in sorted(tree.links, key=lambda link: link.multi_input_sort_id):
            source = link.from_node.name, link.from_socket.identifier, link.is_muted
            feeds[link.to_node.name, link.to_socket.identifier].append(source)
        return {target: tuple(sources) for target, sources in feeds.items()}

    def write(self, tree: Any, wanted: State, now: State) -> None:
        for link in tree.links[:]:
            if wanted.get(target := (link.to_node.name, link.to_socket.identifier)) != now[target]:
                tree.links.remove(link)
        for (node, identifier), sources in wanted.items():
            for source, output, muted in sources if now.get((node, identifier)) != sources else ():
                ends = (
                    _socket(tree.nodes[source].outputs, output),
                    _socket(tree.nodes[node].inputs, identifier),
                )
                tree.links.new(*ends).is_muted = muted


def _socket(sockets: Any, identifier: str) -> Any:
    return {socket.identifier: socket for socket in sockets}[identifier]


class Group:
    """The group that an F-curve is listed under."""

    def read(self, curve: Any) -> str | None:
        return str(curve.group.name) if curve.group else None

    def write(self, curve: Any, wanted: str | None, now: str | None) -> None:
        action = curve.id_data
        strips = [strip for layer in getattr(action, "layers", ()) for strip in layer.strips]
        bags = (bag for strip in strips for bag in strip.channelbags if curve in bag.fcurves[:])
        curve.group = next(bags, action).groups[wanted] if wanted else None


class _Materials:
    def read(self, data: Any) -> tuple[Ref[Any] | None, ...]:
        return tuple(material and Ref(material) for material in data.materials)

    def write(self, data: Any, wanted: tuple[Ref[Any] | None, ...], now: object) -> None:
        if not wanted:
            # Unlike `pop`, this takes the slots from the objects too.
            data.materials.clear()
        while len(data.materials) > len(wanted):
            data.materials.pop()
        while len(data.materials) < len(wanted):
            data.materials.append(None)
        for place, ref in enumerate(wanted):
            if data.materials[place] != (material := ref and ref.get()):
                data.materials[place] = material


class _Children:
    def read(self, collection: Any) -> State:
        return {Ref(child): True for child in collection.children}

    def write(self, collection: Any, wanted: State, now: State) -> None:
        for ref in now.keys() - wanted.keys():
            collection.children.unlink(ref.get())
        for ref in wanted:
            if ref not in now:
                collection.children.link(ref.get())


# The lists whose items are data-blocks. A collection's objects go through the journal's `link` and `unlink`.
BLOCK_LISTS: dict[str, Field] = {"materials": _Materials(), "children": _Children()}


def _have_shape_keys(data: Any, present: bool) -> None:
    with object_of(data) as obj:
        if present:
            obj.shape_key_add()
        else:
            obj.shape_key_clear()


def _have_animation(block: bpy.types.ID, present: bool) -> None:
    (block.animation_data_create if present else block.animation_data_clear)()


def _have_asset_mark(block: bpy.types.ID, present: bool) -> None:
    (block.asset_mark if present else block.asset_clear)()


def _have_sequence_editor(scene: Any, present: bool) -> None:
    (scene.sequence_editor_create if present else scene.sequence_editor_clear)()


# The structs that can be made and removed, each with the function that does so.
OPTIONAL: dict[str, Callable[[Any, bool], None]] = {
    "animation_data": _have_animation,
    "asset_data": _have_asset_mark,
    "sequence_editor": _have_sequence_editor,
    "shape_keys": _have_shape_keys,
}
