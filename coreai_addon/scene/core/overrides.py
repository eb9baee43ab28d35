"""Library overrides. At a save or an undo step, Blender lists what differs from the library's own values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...agent.errors import ToolError
from ...tools.names import quote

_VECTORS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle")


def is_from_library(item: Any) -> bool:
    """Whether a modifier, a constraint or an NLA track of an override is one that its library gives it."""
    return bool(item.id_data.override_library and item.is_override_data)


def require_local(item: Any, otherwise: str = "Switch it off instead") -> None:
    """Before `item` is removed or moved. Blender allows that, and undoes it when the file is next opened."""
    if is_from_library(item):
        raise ToolError(
            f"{quote(item.name)} on {quote(item.id_data.name)} comes from a library file, and would be "
            f"back as it was once this file is reopened. {otherwise}, or ask the user to make it local."
        )


def note_unsaved(note: Callable[[str], None], obj: Any) -> None:
    """Name what an object has now that Blender takes from its library again when the file is reopened."""
    if not (original := obj.override_library and obj.override_library.reference):
        return
    lost = ["its rigid body"] * bool(obj.rigid_body and not original.rigid_body)
    lost += [
        f"the removal of {quote(each.name)}"
        for each in original.constraints
        if each.name not in obj.constraints
    ]
    added = (key for key, _ in obj.items() if key not in original and key not in obj.bl_rna.properties)
    lost += ["its component settings" if key.startswith("coreai_") else quote(key) for key in added]
    if lost:
        note(
            f"{quote(obj.name)} is a library override. Unless the user makes it local, "
            f"this is lost when the file is reopened: {', '.join(dict.fromkeys(lost))}."
        )


@dataclass(frozen=True)
class Override:
    listed: set[str]
    vectors: dict[str, tuple[float, ...]]

    @classmethod
    def of(cls, block: Any) -> "Override":
        listed = {prop.rna_path for prop in block.override_library.properties}
        return cls(listed, {name: getattr(block, name)[:] for name in _VECTORS if hasattr(block, name)})

    def restore(self, block: Any) -> None:
        """Have what a rollback has put back follow the library again."""
        for name, old in self.vectors.items():
            # To a checkpoint -0.0 equals 0.0, and to an override it does not.
            if getattr(block, name)[:] == old:
                setattr(block, name, old)
        properties: Any = block.override_library.properties if block.override_library else ()
        for prop in [prop for prop in properties if prop.rna_path not in self.listed]:
            properties.remove(prop)
