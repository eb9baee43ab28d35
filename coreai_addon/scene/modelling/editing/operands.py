"""What the steps of `edit_mesh` hand to bmesh's operators, and take from them."""

from typing import Any

import bmesh

from ....agent.errors import ToolError
from .description import Kind
from .selection import Chosen
from .step import Step
from .working import WorkingMesh

_TYPES = {"faces": bmesh.types.BMFace, "edges": bmesh.types.BMEdge, "vertices": bmesh.types.BMVert}
ops: Any = bmesh.ops


def require(chosen: Chosen, kind: Kind) -> list[Any]:
    if not (items := chosen.to(kind)):
        raise ToolError(f'It needs whole {kind}, and has only {chosen}. Give select "type": "{kind}".')
    return items


def only(kind: Kind, geometry: list[Any]) -> Chosen:
    return Chosen(kind, [item for item in geometry if item.is_valid and isinstance(item, _TYPES[kind])])


def length(mesh: WorkingMesh, step: Step) -> float:
    if step.amount is None or step.amount <= 0:
        raise ToolError("It needs an amount above 0, in metres.")
    return step.amount * mesh.view.space.metre
