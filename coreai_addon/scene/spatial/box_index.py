"""Finds, among many boxes, those that meet one."""

from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class Boxes:
    """They are kept in order along one level axis, but for the few wide ones."""

    def __init__(self, low: Array, high: Array) -> None:
        self._low, self._high = low, high
        self._axis = int(np.ptp(low[:, :2], axis=0).argmax()) if len(low) else 0
        widths = high[:, self._axis] - low[:, self._axis]
        self._reach = 2 * float(np.sort(widths)[len(low) * 49 // 50]) + 1e-6 if len(low) else 0.0
        narrow = np.flatnonzero(widths < self._reach)
        self._wide = np.flatnonzero(widths >= self._reach)
        self._order = narrow[np.argsort(low[narrow, self._axis], kind="stable")]
        self._starts = low[self._order, self._axis]

    @cached_property
    def _around(self) -> list[float]:
        return [*(column.min() for column in self._low.T), *(column.max() for column in self._high.T)]

    def may_meet(self, low: Array, high: Array) -> bool:
        """False where it is clear of the box around them all. It is much quicker than `meeting`."""
        around = self._around
        return all(around[axis] <= high[axis] and around[axis + 3] >= low[axis] for axis in range(3))

    def meeting(self, low: Array, high: Array) -> Array:
        """Their places in the list."""
        first, last = self._starts.searchsorted(
            (low[self._axis] - self._reach, high[self._axis]), side="right"
        )
        found = np.concatenate((self._wide, self._order[first:last]))
        return found.compress(((self._low[found] <= high) & (self._high[found] >= low)).all(axis=1))
