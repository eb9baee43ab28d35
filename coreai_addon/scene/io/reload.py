"""Puts a scene from a file in the place of one that is open, under the same names."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import bpy
from bpy.types import ID, Scene

from ..core import refs
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..core.refs import Ref
from . import append as appending

_NOT_RESTORED = {"libraries", "screens", "window_managers", "workspaces"}
# The user's scripts and tools are no part of a scene. Where it points at one, it gets the one that is open.
_KEPT = {"brushes", "palettes", "texts"}


def show(edit: Edit, scene: Scene, instead_of: Scene) -> None:
    """Work in `scene`, and show it in each window that shows `instead_of`."""
    _swap_in_windows(instead_of, scene)
    shown = Ref(scene)
    edit.journal.on_undo(instead_of, lambda before: _swap_in_windows(shown.get(), before))
    edit.enter(scene)
    # Without a window, nothing else makes Blender evaluate and simulate it.
    edit.view_layer.update()


def restore(edit: Edit, path: Path, name: str) -> Scene:
    """Replace the scene, and all that it uses, with what `path` has. Other scenes follow what they share."""
    old_scene = edit.scene
    edit.leave_edit_mode(old_scene.objects)
    own, wanted_elsewhere = _ownership(old_scene)
    kinds = [kind for kind in refs.kinds() if kind not in _NOT_RESTORED]
    on_disk = {kind: set(names) for kind, names in appending.contents(path, kinds).items()}
    old = {
        (kind, block.name): block
        for kind in kinds
        for block in getattr(bpy.data, kind)
        if _can_rename(block) and (block in own or block.name in on_disk.get(kind, ()))
    }
    for block in old.values():
        edit.journal.free_name(block)
    (scene,) = appending.append(edit, path, "scenes", [name])
    new = {
        (kind, block.name): block for kind in kinds for block in getattr(bpy.data, kind) if not block.library
    }
    _forget_library(path, new.values())
    show(edit, scene, old_scene)
    for key, block in old.items():
        kind, goes = key[0], key in new or (block in own and block not in wanted_elsewhere)
        if kind in _KEPT and key in new:
            new[key].use_fake_user = False
            new[key].user_remap(block)
            getattr(bpy.data, kind).remove(new[key])
        if kind in _KEPT or not goes:
            edit.journal.set(block, "name", key[1])
        elif kind != "shape_keys":  # They go with their mesh.
            if key in new and block in wanted_elsewhere:
                _take_over(edit, block, new[key])
            edit.journal.remove_on_commit(block)
    return edit.scene


def _can_rename(block: ID) -> bool:
    """An override's name is locked in the interface only."""
    return not block.library and (
        block.override_library is not None or not block.is_property_readonly("name")
    )


def _forget_library(path: Path, local: Iterable[ID]) -> None:
    """Appending an override leaves a linked twin of it, which would list the temporary file as a library."""
    overrides = {(block.id_type, block.name): block for block in local if block.override_library}
    for library in [found for found in bpy.data.libraries if Path(found.filepath).name == path.name]:
        twins = {twin: overrides.get((twin.id_type, twin.name)) for twin in library.users_id}
        if all(block or not twin.users for twin, block in twins.items()):
            for twin, block in twins.items():
                if block:
                    twin.user_remap(block)
            bpy.data.libraries.remove(library)


def _take_over(edit: Edit, old: ID, new: ID) -> None:
    # This hands over a fake user too.
    old.user_remap(new)
    successor = Ref(new)

    def hand_back(found: ID) -> None:
        if block := successor.get():
            block.user_remap(found)

    edit.journal.on_undo(old, hand_back)


def _ownership(scene: Scene) -> tuple[set[ID], set[ID]]:
    """What `scene` uses, and what the rest of the file does."""
    uses: defaultdict[ID, list[ID]] = defaultdict(list)
    for block, users in bpy.data.user_map().items():  # type: ignore[call-arg]
        for user in users:
            uses[user].append(block)

    def reach(roots: Iterable[ID], barrier: ID | None) -> set[ID]:
        found, frontier = set(), list(roots)
        while frontier:
            if (block := frontier.pop()) not in found and block != barrier:
                found.add(block)
                frontier += uses[block]
        return found

    kept = (block for block in refs.all_blocks() if block.use_fake_user and not has_freed_name(block))
    others = (other for other in bpy.data.scenes if not has_freed_name(other))
    return reach([scene], None), reach([*others, *kept], scene)


def _swap_in_windows(old: Scene | None, new: Scene) -> None:
    assert bpy.context.window_manager is not None
    for window in bpy.context.window_manager.windows:
        if window.scene == old:
            window.scene = new
