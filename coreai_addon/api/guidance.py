"""Decides whether a turn is guided."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from ..agent.guided.turn import Guidance
from ..agent.guided.verb import WORLD
from ..agent.roles import Role
from ..agent.settings import Settings

if TYPE_CHECKING:
    from ..models.client import Client

# Takes in the models that are sold as 4B, and leaves out those of 7B.
SMALL_PARAMETERS = 5_000_000_000

_known: "WeakKeyDictionary[Client, Guidance]" = WeakKeyDictionary()


def guidance_for(client: "Client", role: Role, settings: Settings) -> Guidance | None:
    """None where the turn is an ordinary one whatever the model does."""
    has_tools = role.mode != "chat_only" and bool(role.tools or role.actions)
    # A plan has no verb for a script or a component, so a role that edits only by those keeps its tools.
    if settings.guided == "off" or not has_tools or (role.edits and WORLD not in role.tools):
        return None
    if settings.guided == "on":
        return Guidance("it was asked for", told=True)
    guidance = _known.setdefault(client, Guidance())
    guidance.reason = guidance.reason or _reason(client)
    return guidance


def _reason(client: "Client") -> str | None:
    parameters = client.facts.parameters
    if parameters and parameters < SMALL_PARAMETERS:
        return f"the model is small ({parameters / 1e9:.1f} billion parameters)"
    return None if client.supports_tools else "the model has no tool support here"
