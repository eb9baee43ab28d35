"""Data-blocks that are in the file twice, or for nothing."""

from collections import defaultdict
from collections.abc import Generator, Iterable
from typing import Any

import bpy

from ..core import held
from ..core.journal import has_freed_name
from ..io.importing.sharing import LIKENESS

# These are of use with no user, or belong to something else.
_NEVER_UNUSED = {
    "BRUSH",
    "KEY",
    "LIBRARY",
    "PALETTE",
    "SCENE",
    "SCREEN",
    "TEXT",
    "WINDOWMANAGER",
    "WORKSPACE",
}


def duplicates(kind: str, blocks: Iterable[Any]) -> Generator[None, None, list[list[Any]]]:
    """Groups of equal `blocks`, of a kind in `LIKENESS`. The first of each is the one to keep."""
    rough, exact = LIKENESS[kind]
    alike = defaultdict(list)
    for block in blocks:
        if block.users > block.use_fake_user and _is_local(block) and not block.asset_data:
            alike[rough(block)].append(block)
        yield None
    equal = defaultdict(list)
    for key, block in ((key, block) for key, group in alike.items() if len(group) > 1 for block in group):
        if not _is_animated(block) and (content := exact(block)):
            equal[key, _text(content), _text(dict(block.items()))].append(block)
        yield None
    return [sorted(group, key=lambda block: block.name) for group in equal.values() if len(group) > 1]


def unused() -> Generator[None, None, list[Any]]:
    """What has no user, and what only that uses. A fake user or an asset's mark keeps a thing."""
    yield None
    found = [block for block in held.unused() if _may_go(block)]
    yield None
    users: Any = bpy.data.user_map() if found else {}  # type: ignore[call-arg]
    uses = defaultdict(list)
    for block, holders in users.items():
        yield None
        holders.discard(block)
        for holder in holders:
            uses[holder].append(block)
    for holder in found:
        for block in uses[holder]:
            users[block].discard(holder)
            if block.users and not users[block] and _may_go(block):
                found.append(block)
    return found


def _is_local(block: Any) -> bool:
    return not (block.library or block.override_library or has_freed_name(block))


def _may_go(block: Any) -> bool:
    if block.id_type in _NEVER_UNUSED or block.use_fake_user or block.use_extra_user or block.asset_data:
        return False
    is_live_picture = block.id_type == "IMAGE" and (block.is_dirty or block.source == "VIEWER")
    # Brushes bring their own Grease Pencil materials, and Blender's first scene has one.
    is_of_a_brush = block.id_type == "MATERIAL" and block.is_grease_pencil
    return _is_local(block) and not (is_live_picture or is_of_a_brush)


def _is_animated(block: Any) -> bool:
    return getattr(block, "animation_data", None) is not None


def _text(value: Any) -> str:
    """The same for equal values, whatever the order of their sets and mappings."""
    if hasattr(value, "items"):
        return str(sorted((key, _text(item)) for key, item in value.items()))
    if isinstance(value, set):
        return str(sorted(value))
    if isinstance(value, tuple):
        return str([_text(item) for item in value])
    return repr(value.to_list() if hasattr(value, "to_list") else value)
