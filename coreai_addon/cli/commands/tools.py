"""Print a role's tool schemas as JSON."""

import json
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from .. import flags
from ..output import DONE


def configure(parser: ArgumentParser) -> None:
    flags.add_role(parser)
    flags.add_settings(parser)
    flags.add_json(parser)


def run(options: Namespace) -> int:
    from ...agent.roles import find_role
    from ...api.turns import open_transaction, role_tools

    role = find_role(options.role)
    settings = flags.settings_from(options, role.name)
    with open_transaction(settings) if role.needs_blender else nullcontext() as transaction:
        tools = role_tools(role, transaction, "default")
    schemas = [
        {"name": tool.name, "description": tool.description, "parameters": tool.parameters} for tool in tools
    ]
    print(json.dumps(schemas, indent=None if options.json else 2), file=options.stdout)
    return DONE
