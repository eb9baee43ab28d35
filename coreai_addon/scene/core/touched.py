"""The objects that calls have made or changed."""

from bpy.types import Object


class Touched:
    """Each touch in order, so that whatever follows the scene can catch up from where it left off."""

    def __init__(self) -> None:
        # For the call's result. A destroyed object keeps here the name that it had.
        self.names: dict[str, None] = {}
        self._log: list[Object] = []
        self._settled = 0

    def __len__(self) -> int:
        return len(self._log)

    def add(self, obj: Object) -> None:
        self.names[obj.name] = None
        self._log.append(obj)

    def since(self, length: int) -> list[Object]:
        """The objects that were touched since there were so many touches. Some may have been removed."""
        return list(dict.fromkeys(self._log[length:]))

    def only_since(self, length: int, obj: Object) -> bool:
        """Whether there has been just one touch since, and that of `obj`."""
        return len(self._log) == length + 1 and self._log[-1] == obj

    @property
    def unsettled(self) -> list[Object]:
        """Those whose components have not been brought up to date since."""
        return self.since(self._settled)

    def mark_settled(self) -> None:
        self._settled = len(self._log)
