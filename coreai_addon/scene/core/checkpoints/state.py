"""The plain values that a checkpoint is made of. None points into Blender's memory, so they outlast undo."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

# A struct by its properties' names, or a list by its items' keys.
State = dict[Any, Any]
# In the state of a list: its keys in order, where order counts, and the key of its active item.
ORDER, ACTIVE = "<order>", "<active>"
# In the state of a struct: its custom properties.
CUSTOM = "<custom properties>"


class Field(Protocol):
    """A property that takes more than an assignment."""

    def read(self, struct: Any) -> Any: ...

    def write(self, struct: Any, wanted: Any, now: Any) -> None:
        """Get nearer to `wanted`. It is called again for as long as that helps."""


class Content:
    """A value that can only be taken back whole, such as a mesh's geometry."""


@dataclass(frozen=True)
class Table(Content):
    """A long list of like items, with a row of numbers for each."""

    width: int
    data: bytes

    @classmethod
    def of(cls, rows: Any, width: int) -> Self:
        return cls(width, np.asarray(rows, np.float32).tobytes())

    @property
    def rows(self) -> NDArray[np.float32]:
        return np.frombuffer(self.data, np.float32).reshape(-1, self.width)


class Keyframes(Table):
    """A table whose first column is the frame, by which its rows can be told apart."""


def differences(wanted: Any, now: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    """Where `now` is not `wanted`, but for the rounding of 32-bit numbers."""
    if wanted == now:
        return
    if isinstance(wanted, dict) and isinstance(now, dict):
        for key in wanted | now:
            yield from differences(wanted.get(key), now.get(key), (*path, key))
    elif not _close(wanted, now):
        yield path


def _close(a: Any, b: Any) -> bool:
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(_close, a, b))
    if isinstance(a, Table) and isinstance(b, Table):
        return len(a.data) == len(b.data) and np.allclose(a.rows, b.rows, 1e-5, 1e-5, equal_nan=True)
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-5) or (math.isnan(a) and math.isnan(b))
    return bool(a == b)
