"""Puts a scene from a file in the place of one that is open, under the same names."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import count
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Object, Scene

from ...tools.names import quote, quote_all
from ..core import refs
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..core.refs import Ref
from . import append as appending

_NOT_RESTORED = {"libraries", "screens", "window_managers", "workspaces"}
# The user's scripts and tools are no part of a scene. Where it points at one, it gets the one that is open.
_KEPT = {"brushes", "palettes", "texts"}
# The list in `bpy.data`, and the name.
_Key = tuple[str, str]


def show(edit: Edit, scene: Scene, instead_of: Scene) -> None:
    """Work in `scene`, and show it in each window that shows `instead_of`."""
    _swap_in_windows(instead_of, scene)
    shown = Ref(scene)
    edit.journal.on_undo(instead_of, lambda before: _swap_in_windows(shown.get(), before))
    edit.enter(scene)
    # Without a window, nothing else makes Blender evaluate and simulate it.
    edit.view_layer.update()


def restore(edit: Edit, path: Path, name: str) -> Scene:
    """Replace the scene, and all that it uses, with what `path` has.

    Other scenes follow only what they share with it. A scene that it points at is not something it uses.
    """
    old_scene = edit.scene
    edit.leave_edit_mode(old_scene.objects)
    uses = _Uses()
    own, wanted_elsewhere = uses.within(old_scene), uses.outside(old_scene)
    # What is shared is remapped in every scene, and view layers then forget that it was hidden or selected.
    for obj in (block for block in own & wanted_elsewhere if isinstance(block, Object)):
        edit.journal.keep_layer_state(obj)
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
    present = set(_local(kinds).values())
    (scene,) = appending.append(edit, path, "scenes", [name])
    _forget_library(path, _local(kinds).values())
    arrived = {key: block for key, block in _local(kinds).items() if block not in present}
    _drop_other_scenes(scene, arrived, {key: old[key] for key in old if old[key] in wanted_elsewhere})
    new = _local(kinds)
    show(edit, scene, old_scene)
    # A restore point may know the scene by an earlier name.
    new |= {key: scene for key, block in old.items() if block == old_scene}
    # An object that only other scenes have now may be the user's later work, under a name that was free.
    namesakes = [
        block
        for key, block in old.items()
        if block in wanted_elsewhere and block not in own and _is_another(block, new.get(key))
    ]
    theirs = uses.reach(namesakes, own) - own
    shared: dict[ID, str] = {}
    painted, beside = [], {}
    for key, block in old.items():
        if block in theirs and key in new and key[0] not in _KEPT:
            beside[key] = block
            continue
        kind, goes = key[0], key in new or (block in own and block not in wanted_elsewhere)
        # Unsaved pixels are in no .blend, and so not in the recovery copy.
        is_painted = goes and kind == "images" and getattr(block, "is_dirty", False)
        if (kind in _KEPT or is_painted) and key in new:
            _give_way(new[key], block)
            getattr(bpy.data, kind).remove(new[key])
        elif is_painted:
            edit.journal.set(block, "use_fake_user", True)
        if kind in _KEPT or is_painted or not goes:
            edit.journal.set(block, "name", key[1])
            painted += [key[1]] * is_painted
        elif kind != "shape_keys":  # They go with their mesh.
            if key in new and block in wanted_elsewhere:
                _take_over(edit, block, new[key])
                shared[block] = key[1]
            edit.journal.remove_on_commit(block)
    for key, block in beside.items():
        _keep_beside(edit, block, key)
    if painted:
        edit.note(f"These images keep their unsaved painting, which no copy holds: {quote_all(painted)}.")
    _note_shared(edit, uses, shared)
    return edit.scene


def _note_shared(edit: Edit, uses: "_Uses", shared: dict[ID, str]) -> None:
    for other in bpy.data.scenes:
        is_other = other != edit.scene and not has_freed_name(other)
        if is_other and (names := sorted({shared[each] for each in uses.within(other) & shared.keys()})):
            edit.note(f"What the scene {quote(other.name)} shares went back too: {quote_all(names, 4)}.")


def _is_another(block: Any, saved: Any) -> bool:
    if not isinstance(saved, Object):
        return False
    if (block.type, block.matrix_basis) != (saved.type, saved.matrix_basis):
        return True
    return bool(block.type == "MESH" and block.data.unit_test_compare(mesh=saved.data) != "Same")


def _keep_beside(edit: Edit, block: ID, key: _Key) -> None:
    """Under a numbered name, once all the others have theirs back."""
    kind, stem = key[0], key[1].encode()[:59].decode(errors="ignore")
    names = (f"{stem}.{number:03}" for number in count(1))
    edit.journal.set(block, "name", next(name for name in names if name not in getattr(bpy.data, kind)))
    if kind == "objects":
        edit.note(f"Another scene has its own {quote(key[1])}, which stays, as {quote(block.name)}.")


def _local(kinds: Iterable[str]) -> dict[_Key, ID]:
    return {
        (kind, block.name): block for kind in kinds for block in getattr(bpy.data, kind) if not block.library
    }


def _drop_other_scenes(scene: Scene, arrived: dict[_Key, ID], open_ones: dict[_Key, ID]) -> None:
    """Blender appends each scene that `scene` points at, with all that is in it. The open ones stay."""
    if sum(kind == "scenes" for kind, _ in arrived) == 1:
        return
    own = _Uses().within(scene)
    twins = {block: open_ones[key] for key, block in arrived.items() if key in open_ones and block not in own}
    for other in [block for block in twins if isinstance(block, Scene)]:
        _give_way(other, twins.pop(other))
    # A scene that was deleted or renamed since comes back, around those of its things that are still open.
    for twin in _Uses().reach([scene]) & twins.keys():
        if not isinstance(twin, bpy.types.Key):
            _give_way(twin, twins[twin])
    bpy.data.batch_remove(set(arrived.values()) - _Uses().reach([scene]))


def _give_way(arrived: ID, open_one: ID) -> None:
    # Remapping would hand its fake user over.
    arrived.use_fake_user = False
    arrived.user_remap(open_one)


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


class _Uses:
    """What each data-block points at, as the file is now."""

    def __init__(self) -> None:
        self._uses: defaultdict[ID, list[ID]] = defaultdict(list)
        for block, users in bpy.data.user_map().items():  # type: ignore[call-arg]
            for user in users:
                self._uses[user].append(block)

    def reach(self, roots: Iterable[ID], ends: Collection[ID] = ()) -> set[ID]:
        """`roots` and all that they use. What `ends` use is not followed."""
        found, frontier = set(), list(roots)
        while frontier:
            if (block := frontier.pop()) not in found:
                found.add(block)
                frontier += () if block in ends else self._uses[block]
        return found

    def within(self, scene: Scene) -> set[ID]:
        others = set(bpy.data.scenes) - {scene}
        return self.reach([scene], others) - others

    def outside(self, scene: Scene) -> set[ID]:
        """What the rest of the file uses, which may be `scene` itself."""
        kept = [block for block in refs.all_blocks() if block.use_fake_user]
        roots = (block for block in (*bpy.data.scenes, *kept) if block != scene and not has_freed_name(block))
        return self.reach(roots, {scene})


def _swap_in_windows(old: Scene | None, new: Scene) -> None:
    assert bpy.context.window_manager is not None
    for window in bpy.context.window_manager.windows:
        if window.scene == old:
            window.scene = new
