"""The plain structures with which a level or a set is blocked out."""

import itertools
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ..core.edit import Edit
from .build import Block, Length, New, assemble
from .toolset import world_command

# In metres: a comfortable step.
_RISER = 0.17


class Blockout(New):
    form: Literal["platform", "walls", "arch", "stairs"]
    width: Length = Field(
        description="Metres. Of walls and an arch, the sizes are those of the space inside."
    )
    height: Length
    depth: Length | None = Field(default=None, description="Default: the width, or an arch's thickness.")
    thickness: Length | None = Field(default=None, description="Of a top, a wall or an arch's members.")
    legs: int = Field(default=4, ge=0, le=100, description="A platform's: 1, 2, or else one at each corner.")
    back_height: float | None = Field(default=None, ge=0, le=1e6, description="Of a back on a platform.")
    steps: int | None = Field(default=None, ge=1, le=1000, description="Of stairs. Default: by the height.")


@world_command.action(
    "blockout",
    group="create",
    makes=True,
    hint="targetName, form: platform|walls|arch|stairs, width, height",
    sample={"targetName": "Steps", "form": "stairs", "width": 1, "height": 0.5},
)
def blockout(arguments: Blockout, edit: Edit) -> Steps[str]:
    """Make a structure of boxes that fit together: a top on legs, four walls, an arch or stairs.

    It is one thing under an empty, faces the front, and is placed as `build` places things.
    """
    blocks = list(_FORMS[arguments.form](arguments, arguments.width, arguments.height))
    if min(side for block in blocks for side in block.size) <= 0:
        raise ToolError("The thickness leaves no room for the rest. Give a smaller one.")
    return (yield from assemble(arguments, edit, blocks))


def _platform(arguments: Blockout, width: float, height: float) -> Iterator[Block]:
    depth = arguments.depth or width
    slab = arguments.thickness or min(width, depth, height) / 14
    leg, under = slab * 1.3, height - slab
    x, y = width / 2 - leg, depth / 2 - leg
    yield Block("top", (width, depth, slab), (0, 0, under))
    if arguments.legs == 1:
        yield Block("leg", (2 * leg, 2 * leg, under - slab), (0, 0, slab))
        yield Block("foot", (width / 2, depth / 2, slab), (0, 0, 0))
    elif arguments.legs == 2:
        for number, side in enumerate((-x, x), 1):
            yield Block(f"leg {number}", (leg, depth - leg, under), (side, 0, 0))
    else:
        for number, corner in enumerate(itertools.product((-x, x), (-y, y)), 1):
            yield Block(f"leg {number}", (leg, leg, under), (*corner, 0))
    if arguments.back_height:
        yield Block("back", (width, slab, arguments.back_height), (0, (depth - slab) / 2, height))


def _walls(arguments: Blockout, width: float, height: float) -> Iterator[Block]:
    depth = arguments.depth or width
    wall = arguments.thickness or min(0.2, min(width, depth) / 15)
    for label, side in (("front", -1), ("back", 1)):
        yield Block(label, (width + 2 * wall, wall, height), (0, side * (depth + wall) / 2, 0))
    for label, side in (("left", -1), ("right", 1)):
        yield Block(label, (wall, depth, height), (side * (width + wall) / 2, 0, 0))


def _arch(arguments: Blockout, width: float, height: float) -> Iterator[Block]:
    member = arguments.thickness or max(width, height) / 7
    depth = arguments.depth or member
    for label, side in (("left", -1), ("right", 1)):
        yield Block(label, (member, depth, height), (side * (width + member) / 2, 0, 0))
    yield Block("beam", (width + 2 * member, depth, member), (0, 0, height))


def _stairs(arguments: Blockout, width: float, height: float) -> Iterator[Block]:
    count = arguments.steps or min(max(round(height / _RISER), 1), 1000)
    depth = arguments.depth or height * 1.6
    for step in range(count):
        size = width, depth / count, height * (step + 1) / count
        yield Block(f"step {step + 1}", size, (0, depth * ((step + 0.5) / count - 0.5), 0))


_FORMS = {"platform": _platform, "walls": _walls, "arch": _arch, "stairs": _stairs}
