"""Tidying the file: data that is there twice or for nothing, and images that have lost their files."""

from collections import Counter
from typing import Any

import bpy

from ...agent.steps import Steps
from ...tools.arguments import Arguments
from ...tools.names import quote, quote_all
from ..checking import leftovers, missing_files
from ..core import references
from ..core.edit import Edit
from ..core.refs import Ref
from ..io.importing.sharing import LIKENESS
from ..render import output
from .toolset import world_command


@world_command.action("merge_duplicates", group="organise", measures=True, sample={})
def merge_duplicates(arguments: Arguments, edit: Edit) -> Steps[str]:
    """Make one of equal images, and of equal materials or node groups such as Wood and Wood.001."""
    merged = []
    for kind in LIKENESS:
        groups = yield from leftovers.duplicates(kind, getattr(bpy.data, kind)[:])
        heirs = {block: kept for kept, *others in groups for block in others}
        merged += [block.name for block in heirs]
        yield from _replace(edit, heirs)
    return f"Merged {quote_all(merged)} into their equals." if merged else "Nothing changed: none are equal."


def _replace(edit: Edit, heirs: dict[Any, Any]) -> Steps[None]:
    """Blender's own remapping walks the whole file for each block, so it gets only what is left over."""
    users: Any = bpy.data.user_map(subset=list(heirs)) if heirs else {}  # type: ignore[call-arg]
    for user in {user for found in users.values() for user in found}:
        if isinstance(user, bpy.types.Mesh):
            edit.journal.checkpoint(user, "materials")
        else:
            edit.journal.checkpoint(user)
            references.retarget(user, heirs)
        for place, material in enumerate(getattr(user, "materials", ())):
            if material in heirs:
                user.materials[place] = heirs[material]
        for slot in getattr(user, "material_slots", ()):
            if slot.link == "OBJECT" and slot.material in heirs:
                slot.material = heirs[slot.material]
        yield None
    for block, heir in heirs.items():
        if block.users > block.use_fake_user:
            for user in users[block]:
                edit.journal.checkpoint(user)
            block.user_remap(heir)
        edit.journal.remove_on_commit(block)
        yield None


@world_command.action("purge_unused", group="organise", measures=True, sample={})
def purge_unused(arguments: Arguments, edit: Edit) -> Steps[str]:
    """Remove the data that nothing uses. Assets, and whatever has a fake user, stay."""
    found = yield from leftovers.unused()
    if not found:
        return "Nothing changed: all the data is in use."
    kinds = Counter(block.bl_rna.name.lower() for block in found)
    counted = ", ".join(f"{kind}: {count:,}" for kind, count in kinds.items())
    asked = set(map(Ref, found))
    yield from edit.ask(f"Remove the unused data ({counted})?")
    # Looked up again, as the user may have put some to use while they thought.
    for block in (yield from leftovers.unused()):
        if Ref(block) in asked:
            edit.journal.remove_on_commit(block)
        yield None
    return f"Removed the unused data ({counted})."


@world_command.action("relink_images", group="files", measures=True, sample={})
def relink_images(arguments: Arguments, edit: Edit) -> Steps[str]:
    """Point images whose files are missing at the files of the same names in the allowed folders."""
    allowed = edit.settings.allowed_folders
    search, found, lost = missing_files.Search(allowed), list[str](), list[str]()
    for image in [image for image in bpy.data.images if missing_files.is_missing(image, allowed)]:
        if path := search.moved(image):
            edit.journal.set(image, "filepath", output.stored(path))
            found.append(f"{quote(image.name)} to {quote(str(path))}")
        else:
            lost.append(image.name)
        yield None
    if lost:
        edit.note(f"The allowed folders hold no file, or several, for: {quote_all(lost)}.")
    if not found:
        return "Nothing changed: no missing image was found."
    return f"Relinked {', '.join(found[:4])}{f' and {len(found) - 4:,} more' * (len(found) > 4)}."
