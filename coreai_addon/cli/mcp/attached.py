"""Carries out an MCP client's calls in the user's open Blender."""

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

from ...agent.cancel import Cancel
from ...agent.errors import UsageError
from ...agent.jsondata import JsonObject
from ...agent.roles import DESIGNER, find_role
from ...api import attach
from ...tools import progress
from .jobs import WAIT_SECONDS
from .protocol import serve


class Attached:
    """offline: describes a role while Blender is closed, as it often is when a client starts."""

    def __init__(self, role: str, offline: Callable[[str], JsonObject] = attach.saved_description) -> None:
        self._role = find_role(role).name
        self._offline = offline

    def describe(self) -> JsonObject:
        try:
            return {"instructions": "", **attach.request({"role": self._role}, Cancel())}
        except UsageError:
            return self._offline(self._role)

    def call(self, name: str, arguments: JsonObject, cancel: Cancel) -> JsonObject:
        message = {"role": self._role, "name": name, "arguments": arguments}
        return attach.request(message, cancel, progress.announce)


def add_wait(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--wait",
        type=_seconds,
        default=WAIT_SECONDS,
        metavar="SECONDS",
        help=f"answer a longer call with a job to ask after (default: {WAIT_SECONDS:g})",
    )


def relay() -> int:
    """What `mcp_relay.py` runs."""
    parser = ArgumentParser(description="Offer the open Blender to an MCP client.", allow_abbrev=False)
    parser.add_argument("--role", default=DESIGNER.name)
    add_wait(parser)
    options = parser.parse_args()
    try:
        serve(Attached(options.role), sys.stdout, options.wait)
    except UsageError as error:
        parser.error(str(error))
    return 0


def _seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError("give a number of seconds above 0")
    return float(text)
