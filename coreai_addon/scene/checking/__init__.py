"""Finds what is wrong with a scene's geometry.

A false alarm makes a model wreck a good scene, so each rule leaves alone what is plainly meant, and
`doubts` tells what is certain from what may be meant. Names are never read.
"""

from collections.abc import Iterator

from bpy.types import Object

from ...agent.steps import Steps
from . import doubles, framed, overlaps, support
from .findings import Finding, Scope

MOST_FINDINGS = 100
_MOST_DOUBTS = 10


def find(scope: Scope) -> Steps[list[Finding]]:
    """One finding an object, in an order in which their mends can be applied. Doubtful ones come last."""
    yield from scope.gather()
    doubtful: dict[Object, Finding] = {}
    found: list[Finding] = []
    blamed: set[Object] = set()
    rules: list[Iterator[Finding | None]] = [
        doubles.find(scope),
        overlaps.find(scope),
        support.find(scope),
        framed.find(scope),
    ]
    for rule in rules:
        for finding in rule:
            if finding and finding.doubt:
                if len(doubtful) < _MOST_DOUBTS:
                    doubtful.setdefault(finding.obj, finding)
            elif finding and (finding.obj not in blamed or finding.problem == "out_of_frame"):
                found.append(finding)
                blamed.update(finding.moved)
                scope.settled.update(
                    part for obj in finding.moved for part in scope.edit.relations.family(obj)
                )
            if len(found) == MOST_FINDINGS:
                return found
            yield "Checking the scene"
    return found + [finding for obj, finding in doubtful.items() if obj not in blamed]
