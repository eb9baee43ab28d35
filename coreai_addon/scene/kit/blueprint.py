"""Runs a recipe in the sandbox. That gives a blueprint, and changes nothing in the scene."""

import functools
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import ValidationError

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...agent.steps import Steps
from ...lua import sandbox
from ...tools import main_thread
from ...tools.arguments import explain
from ..core.budget import Budget
from ..core.edit import Edit
from ..core.space import Triple
from .parts import Finish, Light, Placed, Shape, Surface
from .pieces import Array, Piece
from .recipe import Recipe
from .shapes import SHAPES
from .values import Inputs, Values, settle

MOST_FACES = 200_000
_MOST_CALLS = 20_000
_MOST_LIGHTS = 16
_MOST_FINISHES = 64
# As the commands of a script have, the recipes of one call have this many times `lua_seconds` together.
_TOTAL_TIME_FACTOR = 30
_CALLS: dict[str, type[Placed]] = {**SHAPES, "light": Light, "surface": Surface, "begin_group": Placed}
_BINDINGS = {name: sandbox.Binding(name == "inputs", False) for name in (*_CALLS, "end_group", "inputs")}
_seconds_spent: WeakKeyDictionary[Budget, float] = WeakKeyDictionary()


class Top(NamedTuple):
    """A level rectangle on which things may stand."""

    center: Triple
    size: tuple[float, float]
    headroom: float | None


@dataclass(frozen=True)
class Blueprint:
    """In metres, about the middle of the item's base. It fills its size exactly, and its front is -Y."""

    recipe: Recipe
    inputs: Inputs
    pieces: tuple[tuple[Piece, Finish], ...]
    # The main one is first.
    finishes: tuple[Finish, ...]
    # Each with its matrix.
    lights: tuple[tuple[Light, Array], ...]
    tops: tuple[Top, ...]
    # By how much what the recipe made was scaled to fill the size.
    stretch: Triple


def draw(edit: Edit, recipe: Recipe, values: Values) -> Steps[Blueprint]:
    inputs = settle(recipe, values)
    known, key = edit.cached(_no_blueprints), (recipe.key, recipe.code, inputs)
    if key not in known:
        known[key] = yield from _run(edit, recipe, inputs)
    return known[key]


def _no_blueprints(edit: Edit) -> dict[tuple[str, str, Inputs], Blueprint]:
    return {}


def _run(edit: Edit, recipe: Recipe, inputs: Inputs) -> Steps[Blueprint]:
    settings = edit.settings
    limits = sandbox.Limits(
        seconds=settings.lua_seconds,
        memory_bytes=settings.lua_memory_mb * sandbox.MEGABYTE,
        report_bytes=sandbox.MEGABYTE,
        objects=0,
        commands=_MOST_CALLS,
    )
    if _seconds_spent.get(edit.budget, 0) > (allowed := settings.lua_seconds * _TOTAL_TIME_FACTOR):
        raise ToolError(f"The recipes of this call took more than {allowed:g} s. Make fewer items at a time.")
    host = _Host(inputs)
    try:
        with _timed(edit.budget):
            yield from sandbox.run(_library() + recipe.code, _BINDINGS, host, limits, inputs.seed)
        yield None
        blueprint = host.blueprint(recipe)
    except ToolError as error:
        cause = re.sub(r"^(line 1: )+", "in a helper: ", str(error)).rstrip(".")
        raise ToolError(f"The recipe {recipe.file} failed: {cause}.") from None
    yield None
    return blueprint


@contextmanager
def _timed(budget: Budget) -> Iterator[None]:
    """The time that a window takes for itself between two slices does not count."""

    def count(sign: int) -> None:
        _seconds_spent[budget] = _seconds_spent.get(budget, 0) + sign * time.perf_counter()

    count(-1)
    try:
        with main_thread.noticing_pauses(lambda: count(1), lambda: count(-1)):
            yield
    finally:
        count(1)


@functools.cache
def _library() -> str:
    """On one line, so that the recipe's lines keep their numbers."""
    texts = (
        Path(__file__).with_name(name).read_text(encoding="utf-8")
        for name in ("library.lua", "assemblies.lua")
    )
    lines = "\n".join(texts).splitlines()
    return f"do {' '.join(line for line in lines if not line.lstrip().startswith('--'))} end "


class _Host:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._dice = np.random.default_rng(abs(inputs.seed))
        self._groups: list[Array] = [np.eye(4)]
        self._pieces: list[tuple[Piece, Finish]] = []
        self._marks: list[tuple[Light | Surface, Array]] = []
        self._faces = 0

    def combine(self, commands: list[sandbox.LuaCall]) -> list[sandbox.LuaCall]:
        return commands

    def may_pause(self) -> bool:
        return True

    def perform(self, name: str, arguments: list[Json], catchable: bool) -> Steps[Json]:
        if name == "inputs":
            return vars(self._inputs) | {"fields": dict(self._inputs.fields)}
        if name == "end_group":
            self._groups = self._groups[:-1] or self._groups
            return None
        kind = _CALLS[name]
        usage = f"Write {name}({', '.join(kind.ORDER)}, {{...}})"
        rest = arguments[len(kind.ORDER) :]
        if len(rest) > 1 or (rest and not isinstance(rest[0] or {}, dict)):
            raise ToolError(f"There are too many arguments. {usage}")
        given = dict(zip(kind.ORDER, arguments, strict=False)) | (rest[0] if rest and rest[0] else {})
        try:
            yield from self._add(
                kind.model_validate({key: value for key, value in given.items() if value is not None})
            )
        except ValidationError as error:
            raise ToolError(f"{explain(error)} {usage}") from None
        except ValueError as error:
            raise ToolError(str(error)) from None
        return None

    def _add(self, part: Placed) -> Steps[None]:
        matrix = self._groups[-1] @ part.matrix()
        if isinstance(part, Shape):
            piece = yield from part.piece_in_steps(self._inputs.low, self._dice)
            self._faces += len(piece.sizes)
            if self._faces > MOST_FACES:
                raise ValueError(f"an item may have at most {MOST_FACES:,} faces")
            # No two boards are cut from the same place in the tree.
            piece = replace(piece, uvs=piece.uvs + len(self._pieces) * 0.618 % 4)
            self._pieces.append((piece.transformed(matrix), part.finish))
        elif isinstance(part, Light | Surface):
            self._marks.append((part, matrix))
        else:
            self._groups.append(matrix)

    def blueprint(self, recipe: Recipe) -> Blueprint:
        if not self._pieces:
            raise ToolError("it made no shape")
        points = np.concatenate([piece.points for piece, _ in self._pieces])
        by_axis = np.ascontiguousarray(points.T)
        low, high = by_axis.min(axis=1), by_axis.max(axis=1)
        if not np.isfinite(points).all():
            raise ToolError("its groups scale it beyond any size")
        stretch = np.divide(self._inputs.size, high - low, out=np.ones(3), where=high - low > 1e-9)
        base = np.append((low + high)[:2] / 2, low[2])
        finishes = sorted(dict.fromkeys(finish for _, finish in self._pieces), key=lambda each: not each.main)
        lights, tops = [], []
        for mark, matrix in self._marks:
            matrix[:3, 3] = (matrix[:3, 3] - base) * stretch
            if isinstance(mark, Light):
                lights.append((mark, matrix))
            else:
                size = (np.abs(matrix[:2, :2]) @ mark.size * stretch[:2]).tolist()
                headroom = mark.headroom and float(mark.headroom * stretch[2])
                tops.append(Top(tuple(matrix[:3, 3].tolist()), tuple(size), headroom))
        if len(lights) > _MOST_LIGHTS or len(finishes) > _MOST_FINISHES:
            raise ToolError(f"an item may have at most {_MOST_LIGHTS} lights and {_MOST_FINISHES} finishes")
        pieces = [
            (replace(piece, points=(piece.points - base) * stretch), finish) for piece, finish in self._pieces
        ]
        return Blueprint(
            recipe,
            self._inputs,
            tuple(pieces),
            tuple(finishes),
            tuple(lights),
            tuple(tops),
            tuple(stretch.tolist()),
        )
