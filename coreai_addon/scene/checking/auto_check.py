"""The automatic check at the end of a building turn."""

from contextlib import suppress

from ...agent import jsondata
from ...agent.steps import Steps, empty_in_steps
from ...tools.names import quote
from .. import checking
from ..animation import fcurves
from ..core import name_index
from ..core.edit import Edit
from ..spatial.move import raised_or_lowered
from ..spatial.scene_index import SceneIndex
from .findings import Finding, Scope

_SHOWN = 6
_MOST_RESTARTS = 5
_VERBS = {"floats": "floats {} m from", "sinks": "sinks {} m into", "intersects": "runs {} m into"}


def review(edit: Edit, names: list[str]) -> Steps[str | None]:
    """What is certainly wrong with the objects that the turn made or moved, a line for each.

    A call that moved an object straight up or down said where it is wanted, so that is left alone. So is
    what has keys on its position, which would undo a mend.
    """
    # The user may delete an object at any pause. That is no reason for the turn to fail.
    for _ in range(_MOST_RESTARTS):
        with suppress(ReferenceError):
            return (yield from _review(edit, names))
    return (yield from _review(edit, names))


def _review(edit: Edit, names: list[str]) -> Steps[str | None]:
    yield None
    placed, objects = edit.journal.made_or_moved(), []
    for name in names:
        yield None
        if (obj := name_index.find(edit.scene, name)) and obj.session_uid in placed:
            objects.append(obj)
    if not objects:
        return None
    index = yield from SceneIndex.in_steps(edit)
    scope, meant = Scope(edit, index, objects, automatic=True), raised_or_lowered(edit)
    findings = [
        finding
        for finding in (yield from checking.find(scope))
        if not finding.doubt
        and scope.wanted.issuperset(finding.moved)
        and meant.isdisjoint(obj.session_uid for obj in finding.moved)
        and not any("location" in fcurves.animated_paths(obj) for obj in finding.moved)
    ]
    lines = [_line(edit, finding) for finding in findings[:_SHOWN]]
    if len(findings) > _SHOWN:
        lines.append("There are more: scene_tool's check lists them.")
    yield from scope.release()
    yield from empty_in_steps(objects)
    return "\n".join(lines) or None


def _line(edit: Edit, finding: Finding) -> str:
    row = finding.row(edit)
    unmeasured = "coincides with" if finding.problem == "coincides" else "is out of the view of"
    fault = _VERBS.get(finding.problem, unmeasured).format(row.get("metres"))
    return (
        f"- {quote(row['object'])} {fault} {quote(row['other'])}. "
        f"Mend: world_command {jsondata.dumps(finding.mend)}"
    )
