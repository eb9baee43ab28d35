"""Offer a role's tools to an MCP client, over standard input and output."""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from ...agent.errors import UsageError
from .. import flags
from ..output import DONE


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--attach", action="store_true", help="work in the Blender that is open")
    parser.add_argument("--blend", type=flags.path, metavar="IN.blend", help="start from this file")
    parser.add_argument(
        "--out", type=flags.path, metavar="OUT.blend", help="save there after each edit, and resume from it"
    )
    flags.add_role(parser)
    flags.add_project(parser)
    flags.add_settings(parser)
    parser.set_defaults(snapshot=None)


def run(options: Namespace) -> int:
    if find_spec("mcp") is None:
        raise UsageError('This needs the MCP SDK. In CoreAI\'s folder, run: pip install ".[mcp]"')
    if options.attach and (options.blend or options.out or options.project or flags.given_settings(options)):
        raise UsageError(
            "With --attach, the open Blender has the file and the settings. Give --role at most."
        )
    from ..mcp_backends import Attached, Headless
    from ..mcp_server import serve

    serve(Attached(options.role) if options.attach else Headless(options), options.stdout)
    return DONE
