"""Library overrides. At a save or an undo step, Blender lists what differs from the library's own values."""

from dataclasses import dataclass
from typing import Any

_VECTORS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle")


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
