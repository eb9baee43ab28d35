"""Files that are missing, and pictures that are too large."""

from collections.abc import Iterator
from typing import Any

import bpy

from ....tools.names import quote
from ...core import references
from ...core.journal import has_freed_name
from ...core.users import Users
from ...shading import appearance
from ..missing_files import Search, is_missing
from .findings import Audit, Finding, Problem

PROBLEMS: tuple[Problem, ...] = ("missing_file", "texture_budget")
_LISTS = ("libraries", "images", "sounds", "movieclips", "fonts", "volumes", "cache_files")
_HOLDERS = (bpy.types.Material, bpy.types.World, bpy.types.Object, bpy.types.Scene)
_NAMED = 3


def find(audit: Audit) -> Iterator[Finding | None]:
    users: dict[Any, str] = {}
    for block, obj in _used(audit):
        if block:
            users.setdefault(block, obj.name)
        yield None
    allowed = audit.view.settings.allowed_folders
    search, everyone = Search(allowed), Users()
    every = (block for name in _LISTS for block in getattr(bpy.data, name) if not has_freed_name(block))
    for block in [block for block in every if block in users or (block.users and not audit.targets)]:
        yield None
        kind = f"The {block.bl_rna.name.lower()} {quote(block.name)}"
        if is_missing(block, allowed):
            mend = {"action": "relink_images"} if search.moved(block) else None
            detail = f"{kind} cannot find its file, {quote(block.filepath)}."
            detail += _used_by(block, everyone)
            yield Finding("missing_file", users.get(block), detail, mend)
        elif block in users and isinstance(block, bpy.types.Image) and audit.wants("texture_budget"):
            width, height = _size(block)
            if max(width, height) > audit.longest_texture:
                detail = f"{kind} is {width} by {height} pixels, over {audit.longest_texture}."
                yield Finding("texture_budget", users[block], detail)
    for block, user in users.items():
        if block.is_missing and block.library and not is_missing(block.library, allowed):
            detail = f"The library {quote(block.library.name)} no longer holds {quote(block.name)}."
            yield Finding("missing_file", user, detail)


def _used_by(block: Any, everyone: Users) -> str:
    """A library is used through what is linked from it, and a node group by what runs it."""
    held = block.users_id if isinstance(block, bpy.types.Library) else [block]
    found = list(dict.fromkeys(user for each in held for user in everyone.nearest(each, _HOLDERS)))
    named = [f"the {user.id_type.lower()} {quote(user.name)}" for user in found[:_NAMED]]
    named += [f"{len(found) - _NAMED:,} more"] * (len(found) > _NAMED)
    return f" It is used by {', '.join(named)}." if named else ""


def _used(audit: Audit) -> Iterator[tuple[Any, Any]]:
    """Data-blocks that may have a file, each with an object that needs it."""
    for material, obj in audit.materials.items():
        yield material, obj
        yield material.library, obj
        nodes = appearance.all_nodes(appearance.node_tree(material))
        yield from ((node.image, obj) for node in nodes if hasattr(node, "image"))
    for obj in audit.objects:
        held = [obj, obj.data, obj.instance_collection]
        held += [getattr(obj.data, name, None) for name in ("font", "sound")]
        held += [found.target for modifier in obj.modifiers for found in references.within(modifier)]
        for block in filter(None, held):
            yield block, obj
            yield block.library, obj


def _size(image: Any) -> tuple[int, int]:
    """Blender tells it only by loading the picture, so one that was not in memory is let go again."""
    was_loaded = image.has_data
    width, height = image.size
    if not was_loaded:
        image.buffers_free()
    return width, height
