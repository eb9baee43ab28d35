"""Offer a role's tools to an MCP client, over standard input and output."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from ...agent.errors import UsageError
from ...agent.jsondata import JsonObject
from ...agent.roles import find_role
from ...api import attach
from .. import flags
from ..mcp.attached import Attached, add_wait
from ..mcp.protocol import serve
from ..output import DONE


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--attach", action="store_true", help="work in the Blender that is open")
    parser.add_argument("--blend", type=flags.path, metavar="IN.blend", help="start from this file")
    parser.add_argument(
        "--out", type=flags.path, metavar="OUT.blend", help="save there after each edit, and resume from it"
    )
    add_wait(parser)
    flags.add_role(parser)
    flags.add_project(parser)
    flags.add_settings(parser)
    parser.set_defaults(snapshot=None)


def run(options: Namespace) -> int:
    if not options.attach:
        from ..mcp.headless import Headless

        serve(Headless(options), options.stdout, options.wait)
    elif options.blend or options.out or options.project or flags.given_settings(options):
        raise UsageError(
            "With --attach, the open Blender has the file and the settings. Give --role and --wait at most."
        )
    else:
        serve(Attached(options.role, _offline_description(options.role)), options.stdout, options.wait)
    return DONE


def _offline_description(name: str) -> Callable[[str], JsonObject]:
    """What Blender has left, or else this package's own, made now as bpy must load on the main thread."""
    role = find_role(name)
    try:
        description = attach.saved_description(role.name)
    except UsageError:
        from ...agent.settings import Settings
        from ...api import remote

        description = remote.describe(role, Settings())
    return lambda _: description
