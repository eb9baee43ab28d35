"""Errors, sorted by who can mend them. Each message names the cause and the mend."""


class CoreAIError(Exception):
    """The base of every error that is raised on purpose."""


class ToolError(CoreAIError):
    """A call cannot be carried out. The message goes back to the model, which can mend it."""


class UsageError(CoreAIError):
    """A setting, an argument or an input file is wrong. The user can mend it."""


class ModelError(CoreAIError):
    """The model server is unreachable, refuses the request or sends a broken reply."""


class ContextOverflow(ModelError):
    """The request is over the model's window or another `limit`, whose size the server may have told."""

    def __init__(self, message: str, window: int | None = None, limit: str = "the model's window") -> None:
        super().__init__(message)
        self.window = window
        self.limit = limit


class TurnError(CoreAIError):
    """A turn was stopped, ran out of rounds or kept failing. `Reply.raise_for_status` raises it."""


class Cancelled(CoreAIError):
    """The user stopped the work."""

    def __init__(self, message: str = "Stopped by the user.") -> None:
        super().__init__(message)
