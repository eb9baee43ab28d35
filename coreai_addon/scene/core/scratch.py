"""Data-blocks outside the open file."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy


@contextmanager
def scratch_data() -> Iterator[Any]:
    """`bpy.data.temp_data`, made safe.

    Blender 4.2's keeps a reference to its result without counting it. Python then frees the result early,
    and later lowers the count of whatever has taken its place.
    """
    with bpy.data.temp_data() as data:  # type: ignore[attr-defined]
        held_once = object()
        if sys.getrefcount(data) == sys.getrefcount(held_once):
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(data))
        yield data
