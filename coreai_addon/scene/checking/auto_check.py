"""The automatic check at the end of a building turn."""

import re

from bpy.types import Object

from ...agent import jsondata
from ...agent.steps import Steps
from ...tools.names import quote
from .. import checking
from ..core import name_index
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import transforms
from ..spatial.scene_index import SceneIndex
from .findings import Finding, Scope

_SHOWN = 6
_NUMBER = re.compile(
    r"(?P<lead>\b(?:[xyz]|height|height of|at|by)[\s=:]*-?|(?<=\d)[\s,]+-?)?"
    r"(?<![\d.])(?(lead)|(?<!\w))(?P<number>\d*\.?\d+)(?=[ -]?(?P<word>[^\W\d]*))"
)
_UNIT = re.compile(r"[cm]?m|м|(centi|milli)?(m[eèé]t(er|re|ro)s?)|метр\w*|units?|up|down|high|[xyz]")
# "Up" and "down" are directions only after these. "Set up a room" asks for nothing in the air.
_GOES = r"((mov|push|pull|shift|nudg|bring)\w*( \w+){0,4}|\d+ ?\w*|high|further|bit|little) "
_ALOFT = re.compile(
    r"\b(float|hover|fly|flie|levitat|orbit|suspend|hang(?!ar)|hung\b|above|rais(e|ing)|lift|higher|air\b|"
    rf"mid-?air|{_GOES}up\b|up by\b)"
)
_MERGED = re.compile(
    r"\b(bur[yi]|sunk|sinking|sinks? (it|them|the|into)\b|embed|overlap|intersect|through\b|"
    rf"half[- ]?(way|in|under)|lower|{_GOES}down\b|down by\b|same (place|spot|pos))"
)
_VERBS = {"floats": "floats {} m from", "sinks": "sinks {} m into", "intersects": "runs {} m into"}


def review(edit: Edit, names: list[str], request: str = "") -> Steps[str | None]:
    """What is plainly wrong with the objects that the turn made or moved, unless `request` asks for it."""
    placed = edit.journal.made_or_moved()
    objects = [
        obj for name in names if (obj := name_index.find(edit.scene, name)) and obj.session_uid in placed
    ]
    if not objects:
        return None
    scope = Scope(edit, SceneIndex(edit), objects, automatic=True)
    ours = {part for obj in objects for part in edit.relations.family(obj)}
    findings = [
        finding
        for finding in (yield from checking.find(scope))
        if ours.issuperset(finding.moved) and not _was_asked_for(edit, finding, request.casefold())
    ]
    lines = [_line(edit, finding) for finding in findings[:_SHOWN]]
    if len(findings) > _SHOWN:
        lines.append("There are more: scene_tool's check lists them.")
    return "\n".join(lines) or None


def _was_asked_for(view: SceneView, finding: Finding, request: str) -> bool:
    numbers = _lengths(request) | ({0} if "origin" in request else set())
    if finding.problem == "out_of_frame":
        return bool(finding.other and _is_at(view, finding.other, numbers))
    if (_ALOFT if finding.problem == "floats" else _MERGED).search(request):
        return True
    # "Move it by 2" names the distance and not the place.
    by_that_much = round(finding.amount / view.space.metre, 3) in numbers - {0}
    return by_that_much or any(_is_at(view, obj, numbers) for obj in finding.moved)


def _lengths(request: str) -> set[float]:
    """The numbers that may be metres. A whole one before a word that is no unit is a count."""
    lengths = set()
    for lead, number, word in _NUMBER.findall(request):
        if _UNIT.fullmatch(word):
            per_metre = 100 if word.startswith("c") else 1000 if word.startswith(("mm", "milli")) else 1
            lengths.add(round(float(number) / per_metre, 3))
        elif lead or not word or "." in number:
            lengths.add(float(number))
    return lengths


def _is_at(view: SceneView, obj: Object, numbers: set[float]) -> bool:
    """Whether the request names its height, or each of its coordinates that is not zero."""
    position = transforms.world_matrix(view, obj).to_translation()
    x, y, height = (round(abs(part) / view.space.metre, 3) for part in position.to_tuple())
    return height in numbers - {0} or ({x, y, height} - {0} or {0}) <= numbers


def _line(edit: Edit, finding: Finding) -> str:
    row = finding.row(edit)
    unmeasured = "coincides with" if finding.problem == "coincides" else "is out of the view of"
    fault = _VERBS.get(finding.problem, unmeasured).format(row.get("metres"))
    return (
        f"- {quote(row['object'])} {fault} {quote(row['other'])}. "
        f"Mend: world_command {jsondata.dumps(finding.mend)}"
    )
