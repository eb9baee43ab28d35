"""HTML colours, and the linear values that Blender stores."""

import functools
import re
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import webcolors
from pydantic import PlainValidator, WithJsonSchema

from .names import fold, unknown

_HEX = re.compile(r"#?([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_RGB = re.compile(r"rgb\((\d{1,3}),(\d{1,3}),(\d{1,3})\)")


class Rgba(NamedTuple):
    """Linear light, from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1.0

    @property
    def rgb(self) -> tuple[float, float, float]:
        return self.red, self.green, self.blue


@functools.lru_cache(maxsize=1024)
def parse_color(text: str) -> Rgba:
    """Raises ValueError for what is no colour."""
    red, green, blue, *alpha = _channels(text)
    return Rgba(_linear(red), _linear(green), _linear(blue), alpha[0] / 255 if alpha else 1.0)


@functools.lru_cache(maxsize=1024)
def html(linear: tuple[float, ...]) -> str:
    """`#rrggbb`, or `#rrggbbaa` where it is see-through."""
    channels = [_encoded(value) for value in linear[:3]]
    channels += [round(max(alpha, 0) * 255) for alpha in linear[3:] if alpha < 1]
    return "#" + bytes(channels).hex()


def _channels(text: str) -> Sequence[int]:
    folded = fold(text.strip())
    if match := _HEX.fullmatch(folded):
        digits = match[1]
        return bytes.fromhex(digits if len(digits) > 4 else "".join(digit * 2 for digit in digits))
    if (match := _RGB.fullmatch(folded)) and max(map(int, match.groups())) <= 255:
        return [int(channel) for channel in match.groups()]
    try:
        return list(webcolors.name_to_rgb(folded))
    except ValueError:
        advice = "Write #rrggbb or an HTML colour name."
        raise ValueError(unknown("colour", text, webcolors.names(), advice)) from None


def _linear(channel: int) -> float:
    value = channel / 255
    return value / 12.92 if value <= 0.04045 else float(((value + 0.055) / 1.055) ** 2.4)


def _encoded(linear: float) -> int:
    value = min(max(linear, 0.0), 1.0)
    return round(255 * (value * 12.92 if value <= 0.0031308 else float(1.055 * value ** (1 / 2.4) - 0.055)))


def _validate(value: object) -> Rgba:
    if isinstance(value, Rgba):
        return value
    if not isinstance(value, str):
        raise ValueError('write a colour as text, like "#ff3300" or "red"')
    return parse_color(value)


Color = Annotated[Rgba, PlainValidator(_validate), WithJsonSchema({"type": "string"})]
