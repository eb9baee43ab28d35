"""How much one call, or one script with all its commands, may make."""

from ...agent.errors import ToolError
from ...agent.settings import Settings


class Budget:
    def __init__(self, settings: Settings) -> None:
        self._most_objects = self._objects_left = settings.max_objects

    def spend_objects(self, count: int) -> None:
        self.require_objects(count)
        self._objects_left -= count

    def require_objects(self, count: int) -> None:
        """Refuse now if `count` more objects would pass the limit."""
        if count > self._objects_left:
            raise ToolError(
                f"One call may make at most {self._most_objects:,} objects. Make fewer at a time."
            )
