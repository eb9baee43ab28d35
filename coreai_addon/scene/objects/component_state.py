"""What a component needs to remember and Blender has no place for: JSON in a custom property."""

from typing import Any, Literal

from bpy.types import Object
from pydantic import BaseModel, ConfigDict, ValidationError

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.edit import Edit
from ..core.space import Triple

KEY = "coreai_components"
VERSION = 1


class Impulse(BaseModel):
    """What is done to a body at one frame: first the velocity, then the impulse. In Blender's units."""

    velocity: Triple | None = None
    impulse: Triple = (0, 0, 0)
    # Further impulses, each after the point that it acts on, which is in the object's own space.
    off_center: list[tuple[Triple, Triple]] = []


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: int = 0
    gravity: float = 1
    planar: bool = False
    kicks: dict[int, Impulse] = {}
    # Blender's bodies always have a shape: this says whether it counts as a collider of its own.
    collider: Literal["given", "implied", "removed"] = "given"
    trigger: bool = False
    size: Triple | None = None
    center: Triple | None = None
    # The collision layers to go back to, while it collides with nothing.
    layers: list[bool] | None = None
    # It is held still because it is hidden.
    asleep: bool = False
    # A collider that is kept in step with the object's animation.
    follows: bool = False
    # It is out of the simulation, as part of something that has a body.
    carried: bool = False
    # Its body is to be taken off when the call ends.
    leaving: bool = False
    renderer: Literal["on", "off", "removed"] = "on"
    display_type: str = "TEXTURED"
    # Its shadow is off to let its own light out.
    glows: bool = False
    font_size: float = 13
    sized: bool = False
    loop: bool = False


_NOTHING = Stored()


def _text(obj: Any) -> Any:
    return obj.get(KEY)


def read(obj: Object) -> Stored:
    text = _text(obj)
    if text is None:
        return _NOTHING
    try:
        stored = Stored.model_validate_json(text)
    except ValidationError:
        stored = None
    if stored is None or stored.version > VERSION:
        raise ToolError(
            f"The custom property {KEY} of {quote(obj.name)} is damaged or from a newer CoreAI. "
            "Update CoreAI, or delete the property."
        )
    return stored


def write(edit: Edit, obj: Object, **changes: Any) -> None:
    old = read(obj)
    new = old.model_copy(update=changes | {"version": 0})
    text = new.model_copy(update={"version": VERSION}).model_dump_json(exclude_defaults=True)
    if (value := text if new.model_dump(exclude_defaults=True) else None) != _text(obj):
        edit.journal.set_custom(obj, KEY, value)
