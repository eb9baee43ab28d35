"""Faults of a file as a deliverable: what a render lacks, and what a pipeline would send back."""

from typing import get_args

from ....agent.steps import Steps, empty_in_steps
from . import clutter, darkness, files, geometry, materials, motion, output, sight, visibility
from .findings import Audit, Finding, Problem

_FINDERS = (output, visibility, materials, sight, darkness, files, motion, geometry, clutter)


def find(audit: Audit) -> Steps[list[Finding]]:
    """In the order of `Problem`, so that the first page holds what spoils a picture most."""
    yield from audit.gather()
    yield from geometry.examine_fine_meshes(audit)
    found = []
    for finder in _FINDERS:
        # A finder gives None as a place to pause.
        for finding in finder.find(audit) if audit.wants(*finder.PROBLEMS) else ():
            if finding and audit.wants(finding.problem):
                found.append(finding)
            yield "Auditing the file"
    yield from audit.index.release()
    yield from empty_in_steps(audit.branches, audit.objects)
    order = get_args(Problem)
    return sorted(found, key=lambda finding: order.index(finding.problem))
