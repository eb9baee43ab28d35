"""How much one call, or one script with all its commands, may make."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.settings import Settings
from ...tools.names import quote
from . import cost


class Budget:
    """Objects, and the faces that Blender has to generate for them. Each refusal comes before the work."""

    def __init__(self, settings: Settings) -> None:
        self._most_objects = self._objects_left = settings.max_objects
        self._most_faces = self._faces_left = settings.max_faces
        # What a copy of each object costs, by session_uid. Measuring that may update the scene.
        self._costs: dict[int, int] = {}

    def spend_objects(self, count: int) -> None:
        self.require_objects(count)
        self._objects_left -= count

    def require_objects(self, count: int) -> None:
        """Refuse now if `count` more objects would pass the limit."""
        if count > self._objects_left:
            raise ToolError(
                f"One call may make at most {self._most_objects:,} objects. Make fewer at a time."
            )

    def spend_faces(self, count: int, name: str, advice: str) -> None:
        """For faces that the object called `name` gains."""
        self._require_faces(count, name, advice)
        self._faces_left -= count

    def require_copies(self, family: Sequence[Object], count: int) -> None:
        """Refuse now if `count` copies of these objects would pass a limit."""
        self.require_objects(count * len(family))
        if not count:
            return
        heaviest = max(family, key=self._cost)
        self._require_faces(count * sum(map(self._cost, family)), heaviest.name, cost.advice(heaviest))

    def spend_copy(self, source: Object) -> None:
        self.spend_objects(1)
        if faces := self._cost(source):
            self.spend_faces(faces, source.name, cost.advice(source))

    def spend_growth(self, obj: Object, before: int) -> None:
        """For what `obj` has gained since its `cost.estimate` was `before`."""
        self._costs.pop(obj.session_uid, None)
        if growth := cost.estimate(obj) - before:
            self.spend_faces(growth, obj.name, cost.advice(obj))

    @contextmanager
    def changing(self, obj: Object) -> Iterator[None]:
        """Around any change that may make `obj` heavier. The scene must not be updated within it."""
        before = cost.estimate(obj)
        yield
        self.spend_growth(obj, before)

    def _cost(self, obj: Object) -> int:
        if obj.session_uid not in self._costs:
            self._costs[obj.session_uid] = cost.measure(obj)
        return self._costs[obj.session_uid]

    def _require_faces(self, count: int, name: str, advice: str) -> None:
        if count > self._faces_left:
            total = self._most_faces - self._faces_left + count
            raise ToolError(
                f"With {quote(name)}, this call would make about {total:,} faces, "
                f"and the limit is {self._most_faces:,} (max_faces). {advice}"
            )
