"""Keeps a driver to simple expressions, which Blender works out without Python."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...agent.errors import ToolError
from . import paths, policy
from .guard import Gate, needs_python
from .handles import Handle

# No variable that is added later could make an expression with one of these simple.
_NEVER_SIMPLE = re.compile(r"""["'\[\]{}:;=](?<![<>=!]=)(?!=)|[A-Za-z_)]\s*\.\s*[A-Za-z_]""")


def around(handle: Handle) -> Handle | None:
    """The driver that `handle` is, or lies within."""
    if "driver" not in handle.route:
        return None
    return next(outer for outer in handle.outward() if outer.step == "driver")


def keep_simple(gate: Gate, handle: Handle, driver: Any) -> None:
    """After any change within `driver`, with no `yield` in between, or a window would evaluate it.

    Scripts often give the expression before its variables. It then waits, until the script's end at most.
    """
    wanted = driver.expression = gate.expressions.pop(handle, driver.expression)
    if policy.runs_python(driver):
        driver.expression = "0"
        if _NEVER_SIMPLE.search(wanted):
            raise needs_python(wanted)
        gate.expressions[handle] = wanted


@contextmanager
def changing(gate: Gate, handle: Handle, struct: Any, name: str) -> Iterator[None]:
    """Around a write to `struct`, which is the driver that `handle` stands for, or lies within it."""
    driver, old = handle.get(), getattr(struct, name)
    if name == "expression":
        gate.expressions.pop(handle, None)
    yield
    try:
        keep_simple(gate, handle, driver)
        if isinstance(struct, bpy.types.DriverTarget) and struct.id and struct.data_path:
            # A driver may read only what a script may.
            gate.follow(gate.handles.of_block(struct.id), paths.parse(struct.data_path))
    except ToolError:
        # At once, or a window would evaluate it before the rollback.
        setattr(struct, name, old)
        raise
