"""What a task is, and how its outcome is graded."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TypeAlias

from .measures import Absent, Scene, unchanged

# Each thing that must be so, in words, and whether it is.
Verdicts: TypeAlias = Iterator[tuple[str, object]]
Grader: TypeAlias = Callable[[Scene], Verdicts]


@dataclass(frozen=True)
class Criterion:
    text: str
    met: bool


@dataclass(frozen=True)
class Task:
    name: str
    category: str
    prompt: str
    # Lua: the scene to start from, a right answer, and a mistake that a model might well make.
    setup: str
    reference: str
    wrong: str
    grader: Grader
    # Globs of the objects that the request lets a model change.
    changes: tuple[str, ...]
    frames: tuple[int, ...]
    # Lua: what the artist does next, which shows whether a rig or a set-up is live.
    then: str
    # Whether the grader looks at a render.
    rendered: bool
    # The first version of the suite that has it.
    since: int
    # Whether each object is measured as one piece, for scenes of very many leaves and books.
    whole: bool = False

    def grade(self, scene: Scene) -> list[Criterion]:
        criteria = []
        try:
            for text, met in self.grader(scene):
                criteria.append(Criterion(text, bool(met)))
        except Absent as absent:
            criteria.append(Criterion(f"There is {absent}", False))
        names = {piece.names[0] for piece in scene.before.pieces if not self._may_change(piece.names)}
        if names:
            criteria.append(Criterion("The rest is as it was", all(unchanged(scene, name) for name in names)))
        return criteria

    def _may_change(self, names: tuple[str, ...]) -> bool:
        return any(fnmatchcase(name, pattern) for name in names for pattern in self.changes)


class Category:
    def __init__(self, name: str, since: int = 1, whole: bool = False) -> None:
        self.name, self.since, self.whole = name, since, whole
        self.tasks: list[Task] = []

    def task(
        self,
        prompt: str,
        *,
        setup: str = "floor()",
        reference: str,
        wrong: str,
        changes: tuple[str, ...] = (),
        frames: tuple[int, ...] = (1,),
        then: str = "",
        rendered: bool = False,
    ) -> Callable[[Grader], Grader]:
        """Declare a task, which is named after its grader. Its scripts can use what props.lua defines."""

        def declare(grader: Grader) -> Grader:
            name = grader.__name__.replace("_", "-")
            scripts = setup, reference, wrong
            self.tasks.append(
                Task(
                    name,
                    self.name,
                    prompt,
                    *scripts,
                    grader,
                    changes,
                    frames,
                    then,
                    rendered,
                    self.since,
                    self.whole,
                )
            )
            return grader

        return declare
