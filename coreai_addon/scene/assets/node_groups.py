"""Node groups by name: the file's own, and those that come with Blender."""

import functools
from pathlib import Path
from typing import Any

import bpy

from ...tools.names import fold
from ..core.journal import has_freed_name
from ..io import append
from ..nodes import catalog

# By a word in the name of a bundled file. The rest hold geometry nodes.
_KINDS = {"compositing": catalog.COMPOSITOR, "shading": catalog.SHADER}


def in_file(kind: str | None, name: str) -> Any:
    """The group of that name, in any case, and of that kind of tree if one is given."""
    groups = [group for group in bpy.data.node_groups if kind in (None, group.bl_idname)]
    exact = (group for group in groups if group.name == name)
    return next(exact, None) or next((group for group in groups if fold(group.name) == fold(name)), None)


def fetch(kind: str, name: str) -> Any:
    """The file's group of that name, or else a local copy of Blender's, or None."""
    if group := in_file(kind, name):
        return group
    if found := bundled_as(kind, name):
        (group,) = append.append_kinds(bundled(kind)[found], {"node_groups": [found]})["node_groups"]
        group.asset_clear()
        group.use_fake_user = False
    return group


def names(kind: str) -> list[str]:
    own = (
        group.name for group in bpy.data.node_groups if group.bl_idname == kind and not has_freed_name(group)
    )
    return list(dict.fromkeys([*own, *bundled(kind)]))


def bundled_as(kind: str, name: str) -> str | None:
    return next((known for known in bundled(kind) if fold(known) == fold(name)), None)


@functools.cache
def bundled(kind: str) -> dict[str, Path]:
    """The file that holds each. The folder's name differs between versions."""
    assets = bpy.utils.system_resource("DATAFILES", path="assets")  # type: ignore[attr-defined]
    return {
        name: path
        for path in (sorted(Path(assets).glob("*nodes/*.blend")) if assets else ())
        if _KINDS.get(path.stem.partition("_")[0], catalog.GEOMETRY) == kind
        for name in append.contents(path, ["node_groups"], assets_only=True)["node_groups"]
    }
