"""The sub-panels for what belongs to the open file."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import bpy
from bpy.types import UILayout

from .. import properties
from ..coreai_addon.agent.errors import CoreAIError
from ..coreai_addon.agent.jsondata import dumps
from ..coreai_addon.scene.assets import prefabs
from ..operators import agents, stored
from ..operators.session import Session
from .text import ICON, Page, button

T = TypeVar("T")
_ROWS = 20


def draw(page: Page, session: Session) -> None:
    for title, icon, fill in SECTIONS:
        header, body = cast(Any, page.layout).panel(f"coreai_{title.lower()}", default_closed=True)
        header.label(text=title, icon=icon)
        if body:
            try:
                fill(page.within(body.column()), session)
            except CoreAIError as error:
                page.within(body).write(str(error), icon="ERROR")


def _memory(page: Page, session: Session) -> None:
    role = properties.current().role
    lines = stored.memory_lines(session, role)
    for line in _listed(page, lines, str, f"{role} remembers nothing about this file yet."):
        row = _row(page, line, buttons=2)
        button(row, "edit_memory", icon="GREASEPENCIL", flat=True, replacing=line, text=line)
        button(row, "forget", icon="X", flat=True, line=line)
    button(page.layout, "edit_memory", "Add a Line", "ADD")


def _prefabs(page: Page, session: Session) -> None:
    registered = prefabs.registered()
    empty = "Register your own objects, and models place copies of them. Assets need no registering."
    for key in _listed(page, registered, str, empty):
        prefab = registered[key]
        icon = "OBJECT_DATA" if isinstance(prefab, bpy.types.Object) else "OUTLINER_COLLECTION"
        row = _row(page, key if key == prefab.name else f"{key}: {prefab.name}", buttons=1, icon=icon)
        button(row, "remove_entry", icon="X", flat=True, kind="PREFAB", key=key)
    row = page.layout.row(align=True)
    button(row, "register_prefab", "Object", "ADD", source="OBJECT")
    button(row, "register_prefab", "Collection", "ADD", source="COLLECTION")


def _config(page: Page, session: Session) -> None:
    values = stored.config()
    for key in _listed(page, values, str, "Values that you and the models share, such as a game's rules."):
        value = dumps(values[key])
        row = _row(page, f"{key}: {value}", buttons=2)
        button(row, "edit_config", icon="GREASEPENCIL", flat=True, replacing=key, key=key, value=value)
        button(row, "remove_entry", icon="X", flat=True, kind="CONFIG", key=key)
    button(page.layout, "edit_config", "Add a Value", "ADD")


def _inventory(page: Page, session: Session) -> None:
    items = enumerate(stored.inventory())
    for index, item in _listed(
        page, items, lambda entry: entry[1].name, "The goods that the Merchant sells."
    ):
        row = _row(page, f"{item.name}: {item.quantity:,} at {item.price:,.10g}", buttons=2)
        button(row, "edit_item", icon="GREASEPENCIL", flat=True, index=index)
        button(row, "remove_entry", icon="X", flat=True, kind="ITEM", key=str(index))
    button(page.layout, "edit_item", "Add an Item", "ADD")


def _agents(page: Page, session: Session) -> None:
    for name in _listed(page, agents.custom(), str, "Your own roles, with their instructions and tools."):
        row = _row(page, name, buttons=2)
        button(row, "edit_agent", icon="GREASEPENCIL", flat=True, replacing=name)
        button(row, "remove_entry", icon="X", flat=True, kind="AGENT", key=name)
    button(page.layout, "edit_agent", "New Agent", "ADD")


def _listed(page: Page, entries: Iterable[T], name: Callable[[T], str], when_empty: str) -> list[T]:
    """The entries to draw. A long list gets a search field."""
    rows = list(entries)
    if not rows:
        page.write(when_empty, dim=True)
    if len(rows) > _ROWS:
        fields = properties.current()
        page.layout.prop(fields, "search", text="", icon="VIEWZOOM", placeholder=f"Search all {len(rows):,}")
        rows = [row for row in rows if fields.search.casefold() in name(row).casefold()]
    return rows[:_ROWS]


def _row(page: Page, text: str, buttons: int, icon: str = "NONE") -> UILayout:
    """Draw `text`, and give the place beside it for its buttons."""
    row = page.layout.row(align=True)
    page.within(row, buttons * ICON).write(text, icon=icon, most=6)
    beside = row.row(align=True)
    beside.scale_y = 0.8
    return beside


SECTIONS: tuple[tuple[str, str, Callable[[Page, Session], None]], ...] = (
    ("Memory", "BOOKMARKS", _memory),
    ("Prefabs", "ASSET_MANAGER", _prefabs),
    ("Config", "PROPERTIES", _config),
    ("Inventory", "TAG", _inventory),
    ("Agents", "COMMUNITY", _agents),
)
