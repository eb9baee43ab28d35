"""The automatic check at the end of a building turn."""

from ..agent.steps import Steps
from .edit import Edit


def review(edit: Edit, names: list[str], request: str = "") -> Steps[str | None]:
    yield None
    return None
