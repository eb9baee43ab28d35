"""Reads and changes the open file's memory, config and inventory, row by row."""

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ..coreai_addon.agent import jsondata
from ..coreai_addon.agent.errors import UsageError
from ..coreai_addon.agent.jsondata import Json, JsonObject
from ..coreai_addon.scene.core import file_data
from ..coreai_addon.scene.single_tools.game_config import SECTION as CONFIG
from ..coreai_addon.scene.single_tools.get_inventory import SECTION as INVENTORY
from ..coreai_addon.store.memory import Memory
from .session import Session


class Item(BaseModel):
    name: str = ""
    type: str = ""
    quantity: int = Field(default=0, lt=2**31)
    price: float = 0


_ITEMS = TypeAdapter(list[Item])


def memory_lines(session: Session, role: str) -> list[str]:
    return [line for line in Memory(session.project.id, role).read().splitlines() if line.strip()]


def set_memory_line(session: Session, role: str, replacing: str, text: str) -> None:
    """The line is found by its words, since the model may have written to its memory meanwhile."""
    lines = memory_lines(session, role)
    index = lines.index(replacing) if replacing in lines else len(lines)
    lines[index : index + 1] = [text.strip()] if text.strip() else []
    Memory(session.project.id, role).write("\n".join(lines))
    session.project.claim()


def config() -> JsonObject:
    if isinstance(values := file_data.read(CONFIG, {}), dict):
        return values
    raise _damaged(CONFIG)


def set_config(replacing: str, key: str, typed: str) -> None:
    values = config()
    if not key:
        raise UsageError("A config value needs a key.")
    if key != replacing and key in values:
        raise UsageError(f"The key {key} is in use. Edit that row, or choose another key.")
    renamed = {key if other == replacing else other: value for other, value in values.items()}
    file_data.write(CONFIG, renamed | {key: _value(typed)})


def remove_config(key: str) -> None:
    file_data.write(CONFIG, {other: value for other, value in config().items() if other != key})


def inventory() -> list[Item]:
    try:
        return _ITEMS.validate_python(file_data.read(INVENTORY, []))
    except ValidationError:
        raise _damaged(INVENTORY) from None


def set_item(index: int, name: str, kind: str, quantity: int, price: float) -> None:
    """Change the item at `index`, keeping any other fields of its own, or add one."""
    if not name:
        raise UsageError("An item needs a name.")
    is_new = index not in range(len(inventory()))
    items = file_data.read(INVENTORY, [])
    # Blender's fields hold single precision, in which 9.99 is 9.9899998.
    price = float(f"{price:.7g}")
    fields = {
        "name": name,
        "type": kind,
        "quantity": quantity,
        "price": int(price) if price % 1 == 0 else price,
    }
    if is_new:
        items.append(fields)
    else:
        items[index] |= fields
    file_data.write(INVENTORY, items)


def remove_item(key: str) -> None:
    items = file_data.read(INVENTORY, [])
    file_data.write(INVENTORY, [item for index, item in enumerate(items) if str(index) != key])


def _value(typed: str) -> Json:
    try:
        return jsondata.loads(typed)
    except ValueError as error:
        if typed.startswith(("{", "[", '"')):
            raise UsageError(f"The value starts like JSON, but is not: {error}.") from None
        return typed


def _damaged(section: str) -> UsageError:
    return UsageError(
        f"The {section} in the text block {file_data.TEXT_NAME} is damaged. Mend it in the Text Editor."
    )
