"""Language models build and edit Blender scenes through typed tools."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .agent.errors import CoreAIError, ModelError, ToolError, TurnError, UsageError
    from .agent.events import Call, CallFinished, CallStarted, Done, Event, Notice, Reasoning, Reply, Text
    from .agent.messages import Image, Usage
    from .agent.roles import MemoryAction, Mode
    from .api.agent import Agent, Pictures
    from .api.builder import AgentBuilder
    from .api.shortcuts import ask, call
    from .scene.assets.prefabs import register as register_prefab

__version__ = "0.2.0"
__all__ = [
    "Agent",
    "AgentBuilder",
    "Call",
    "CallFinished",
    "CallStarted",
    "CoreAIError",
    "Done",
    "Event",
    "Image",
    "MemoryAction",
    "Mode",
    "ModelError",
    "Notice",
    "Pictures",
    "Reasoning",
    "Reply",
    "Text",
    "ToolError",
    "TurnError",
    "Usage",
    "UsageError",
    "ask",
    "call",
    "register_prefab",
]

# Nothing is imported until it is used, so that enabling the add-on takes no time.
_MODULES = (
    "agent.errors",
    "agent.messages",
    "agent.events",
    "agent.roles",
    "api.agent",
    "api.builder",
    "api.shortcuts",
)


def __getattr__(name: str) -> object:
    if name == "register_prefab":
        return import_module(".scene.assets.prefabs", __name__).register
    if name in __all__:
        for path in _MODULES:
            if hasattr(module := import_module(f".{path}", __name__), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
