"""What overrides the pose of a rig's bones, found once for a run of calls that only pose that rig."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from ..animation import fcurves
from ..core.view import SceneView
from . import ik


class Overrides:
    def __init__(self, rig: Any) -> None:
        self.rig = rig
        # How many touches there had been when it was last known to be true.
        self.touches = 0
        # For each bone that IK turns, what to move in its place.
        self.controls = {name: each.subtarget or each.target.name for name, each in ik.solvers(rig).items()}

    def causes(self, bone: Any) -> set[str]:
        """Which of "keyframes" and "drivers" animate it."""
        return self._causes[bone.path_from_id()]

    def keys_changed(self) -> None:
        self.__dict__.pop("_causes", None)

    @cached_property
    def _causes(self) -> defaultdict[str, set[str]]:
        causes = defaultdict(set)
        for path, cause in fcurves.animated_paths(self.rig).items():
            causes["".join(path.partition('"].')[:2]).removesuffix(".")].add(cause)
        return causes


def of(view: SceneView, rig: Any, is_keying: bool) -> Overrides:
    """For a call that has touched `rig` once, to pose it."""
    kept = view.cached(_by_rig)
    if not (rig in kept and view.touched.only_since(kept[rig].touches, rig)):
        kept[rig] = Overrides(rig)
    elif is_keying:
        kept[rig].keys_changed()
    kept[rig].touches = len(view.touched)
    return kept[rig]


def _by_rig(_: SceneView) -> dict[Any, Overrides]:
    return {}
