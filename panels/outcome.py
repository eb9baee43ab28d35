"""What a turn has left: its changes to the scene, with a before and after, and the files that it wrote."""

from pathlib import Path
from typing import Any

from ..coreai_addon.store.chat_format import Effect, Names
from ..operators import showing
from ..operators.cards import Card
from .text import ICON, Page, button, left
from .thumbnails import file_icon

_NAMED = 3
_NAMED_UNFOLDED = 60
_FILES_LISTED = 6
_FILE_ICONS = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".exr", ".webp", ".tif", ".tiff"), "FILE_IMAGE"),
    **dict.fromkeys((".mp4", ".webm", ".mov", ".mkv", ".gif"), "FILE_MOVIE"),
}


def draw_changes(page: Page, card: Card, effect: Effect, is_in_scene: bool) -> None:
    is_open = "changes" in card.unfolded
    kinds = (
        ("Added", effect.added, "ADD"),
        ("Changed", effect.changed, "GREASEPENCIL"),
        ("Removed", effect.removed, "REMOVE"),
    )
    for verb, names, icon in kinds:
        if names.count:
            page.write(f"{verb} {_some(names, _NAMED_UNFOLDED if is_open else _NAMED)}", icon=icon)
    row = page.layout.row(align=True)
    if is_in_scene and (effect.added.count or effect.changed.count):
        button(row, "show_turn", "Show Me", card=card.number)
    pictures = [showing.picture(effect.mark, when) for when in ("before", "after")]
    has_pictures = all(path.exists() for path in pictures)
    if has_pictures or any(names.count > _NAMED for _, names, _ in kinds):
        label = "Less" if is_open else "Compare" if has_pictures else "List All"
        button(row, "unfold", label, card=card.number, part="changes")
    for label, path in zip(("Before", "After"), pictures, strict=True) if is_open and has_pictures else ():
        row = page.layout.row(align=True)
        row.label(text=label)
        row.operator("wm.path_open", text="", icon="FULLSCREEN_ENTER", emboss=False).filepath = str(path)
        page.layout.template_icon(icon_value=file_icon(path), scale=min(page.width / ICON, 12))


def draw_files(page: Page, paths: list[Path]) -> None:
    for path in paths[:_FILES_LISTED]:
        row = page.layout.box().row(align=True)
        row.enabled = path.exists()
        icon: Any = _FILE_ICONS.get(path.suffix.lower(), "FILE_3D")
        name = left(row.row()).operator(
            "wm.path_open", text=path.name, icon=icon, emboss=False, translate=False
        )
        name.filepath = str(path)
        row.operator("wm.path_open", text="", icon="FILE_FOLDER", emboss=False).filepath = str(path.parent)
    if len(paths) > _FILES_LISTED:
        page.write(f"And {len(paths) - _FILES_LISTED:,} more files", dim=True)


def _some(names: Names, most: int) -> str:
    return ", ".join(names.names[:most]) + f" and {names.count - most:,} more" * (names.count > most)
