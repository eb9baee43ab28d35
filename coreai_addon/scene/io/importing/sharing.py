"""Uses the images and materials that the file has already, in place of equal ones that just arrived."""

import hashlib
import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID

from ...animation.clip_names import unnumbered
from ...core.journal import has_freed_name
from .. import external

# What says nothing of how a material or a node looks.
_IGNORED = {
    *bpy.types.ID.bl_rna.properties.keys(),
    *bpy.types.Node.bl_rna.properties.keys(),
    "paint_active_slot",
    "paint_clone_slot",
    "texture_paint_images",
    "texture_paint_slots",
} - {"mute", "inputs", "outputs", "bl_idname"}
_DEEPEST = 4


def reuse(made: Sequence[ID]) -> dict[int, ID]:
    """Gives what took the place of each that was removed, by its session_uid.

    Whatever the user has changed since an earlier import differs, and so is not taken.
    """
    new, replaced = set(made), dict[int, ID]()
    for kind, (rough, exact) in LIKENESS.items():
        replaced |= merge(getattr(bpy.data, kind), new, rough, exact)
    return replaced


def merge(
    blocks: Any, new: set[ID], rough: Callable[[Any], Hashable], exact: Callable[[Any], Any]
) -> dict[int, ID]:
    """`reuse` for one kind of data-block, with two functions like those in LIKENESS."""
    arrived = {block: rough(block) for block in blocks if block in new and not block.library}
    earlier = defaultdict(list)
    for block in blocks if arrived else ():
        if block not in new and not (block.library or has_freed_name(block)):
            earlier[rough(block)].append(block)
    doubles, replaced = [], {}
    for block, key in arrived.items():
        wanted = exact(block) if key in earlier else None
        if same := wanted and next((other for other in earlier[key] if exact(other) == wanted), None):
            block.user_remap(same)
            doubles.append(block)
            replaced[block.session_uid] = same
    new.difference_update(doubles)
    bpy.data.batch_remove(doubles)
    return replaced


def _plain_name(block: ID) -> str:
    return unnumbered(block.name)


def _byte_count(image: Any) -> int:
    if image.packed_file:
        return int(image.packed_file.size)
    path = external.location(image)
    return path.stat().st_size if path.is_file() else 0


def _picture(image: Any) -> Any:
    if image.source != "FILE" or image.is_dirty:
        return None
    path = external.location(image)
    content: bytes | Path = path
    if image.packed_file or path.is_file():
        content = hashlib.sha256(image.packed_file.data if image.packed_file else path.read_bytes()).digest()
    return content, image.colorspace_settings.name, image.alpha_mode


def _material(material: Any) -> Any:
    tree = material.node_tree
    if material.animation_data or (tree and tree.animation_data):
        return None
    return _values(material, 0), tree and _tree(tree)


def _tree(tree: Any) -> Any:
    links = {
        (link.from_node.name, link.from_socket.identifier, link.to_node.name, link.to_socket.identifier)
        for link in tree.links
        if not link.is_muted
    }
    return {node.name: _values(node, 0) for node in tree.nodes}, links


def _values(value: Any, depth: int) -> Any:
    if isinstance(value, ID) and depth:
        return None if value.is_embedded_data else value.session_uid
    if isinstance(value, bpy.types.NodeSocket):
        return _values(getattr(value, "default_value", None), depth)
    if isinstance(value, bpy.types.bpy_struct):
        names = [name for name in value.bl_rna.properties.keys() if name not in _IGNORED or depth]  # noqa: SIM118
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            wanted = (name for name in names if name != "rna_type" and depth < _DEEPEST)
            return [_values(getattr(value, name), depth + 1) for name in wanted]
    if hasattr(value, "__len__") and not isinstance(value, str | set):
        return [_values(item, depth) for item in value]
    return value


# How to tell that two data-blocks are equal. The first function is a quick way to rule most pairs out, and
# the second gives None for one that equals no other. Each kind uses those before it.
LIKENESS: dict[str, tuple[Callable[[Any], Hashable], Callable[[Any], Any]]] = {
    "images": (_byte_count, _picture),
    "node_groups": (_plain_name, _tree),
    "materials": (_plain_name, _material),
}
