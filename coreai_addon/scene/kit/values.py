"""What an item is built from: the values that were asked for, and those that follow from its recipe."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

from ...agent.errors import ToolError
from ...tools.names import choose, quote
from ..core.space import Triple
from .recipe import FieldValue, Header, OwnField, Recipe

SIDES = ("width", "depth", "height")
Detail: TypeAlias = Literal["full", "low"]


class Values(BaseModel):
    """What is None is left to the recipe. Sizes are in metres."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    width: float | None = None
    depth: float | None = None
    height: float | None = None
    style: str | None = None
    seed: int | None = None
    detail: Detail | None = None
    # As `#rrggbb`.
    color: str | None = None
    material: str | None = None
    fields: dict[str, FieldValue] = {}


@dataclass(frozen=True)
class Inputs:
    """All that a recipe is told. Colour and material are put on afterwards."""

    size: Triple
    style: str | None
    seed: int
    low: bool
    fields: tuple[tuple[str, FieldValue], ...]


def settle(recipe: Recipe, values: Values) -> Inputs:
    """Refuses what the recipe cannot build."""
    header = recipe.header
    style = next(iter(header.styles), None)
    if values.style is not None:
        if style is None:
            raise ToolError(f"The item {recipe.key} has no styles. Leave style out.")
        style = choose(f"{recipe.key} style", values.style, header.styles)
    size = _size(header, style, values)
    for side, length, least, most in zip(SIDES, size, *header.limits(style), strict=True):
        if not least - 1e-6 <= length <= most + 1e-6:
            raise ToolError(
                f"The {side} of the item {recipe.key} must be from {least:.3g} to {most:.4g} m, "
                f"and is {length:g}. For a miniature or a giant, use scale."
            )
    fields = {name: own.default for name, own in header.own_fields.items()} | own_values(recipe, values)
    return Inputs(size, style, values.seed or 0, values.detail == "low", tuple(fields.items()))


def changed(recipe: Recipe, old: Values, wanted: Values) -> Values:
    """`old` with what `wanted` gives. A change to one side leaves the others as they are."""
    update = wanted.model_dump(exclude_none=True)
    if update.keys() & SIDES:
        present = settle(recipe, old.model_copy(update={"style": wanted.style or old.style})).size
        update = dict(zip(SIDES, present, strict=True)) | update
    if wanted.material and not wanted.color:
        # The colour was that of the other material.
        update["color"] = None
    return old.model_copy(update=update | {"fields": old.fields | own_values(recipe, wanted)})


def own_values(recipe: Recipe, values: Values) -> dict[str, FieldValue]:
    """The item's own fields that are given, spelt as its recipe spells them."""
    declared = recipe.header.own_fields
    advice = "" if declared else "It has no fields of its own."
    given = {
        choose(f"{recipe.key} field", name, declared, advice): value for name, value in values.fields.items()
    }
    return {name: _checked(name, declared[name], value) for name, value in given.items()}


def _size(header: Header, style: str | None, values: Values) -> Triple:
    usual, given = header.usual_size(style), [values.width, values.depth, values.height]
    if usual[0] == usual[1]:
        # What is round or square stays so.
        given[:2] = given[0] or given[1], given[1] or given[0]
    factors = [side / normal for side, normal in zip(given, usual, strict=True) if side]
    rest = min(factors) if factors and header.proportional else 1
    width, depth, height = (side or normal * rest for side, normal in zip(given, usual, strict=True))
    return width, depth, height


def _checked(name: str, own: OwnField, value: FieldValue) -> FieldValue:
    if isinstance(own.default, str):
        return choose(name, str(value), own.choices) if own.choices else str(value)
    if isinstance(own.default, bool):
        if str(value).lower() not in ("true", "false", "1", "0"):
            raise ToolError(f"{name} must be true or false, and is {quote(str(value))}.")
        return str(value).lower() in ("true", "1")
    whole = isinstance(own.default, int)
    try:
        number = float(str(value))
    except ValueError:
        number = float("nan")
    if not own.min <= number <= own.max or (whole and number % 1):
        kind = "a whole number" if whole else "a number"
        raise ToolError(f"{name} must be {kind} from {own.min:g} to {own.max:g}, and is {quote(str(value))}.")
    return int(number) if whole else number
