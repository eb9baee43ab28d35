"""Run a file of tool calls or a Lua script, with no model."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ...agent.events import Call
from .. import flags
from ..output import as_text, call_title, printable, report, say
from ..scene_files import open_scene, save_scene
from ..streams import stop_on_interrupt

if TYPE_CHECKING:
    from ..command_file import Command


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=flags.path, metavar="FILE", help=".lua, .json, .jsonl, or - for JSON piped in"
    )
    parser.add_argument("--keep-going", action="store_true", help="run on past a failed call, and save")
    flags.add_project(parser)
    flags.add_scene(parser)


def run(options: Namespace) -> int:
    from ..command_file import read_commands, run_commands

    def show(command: "Command", call: Call) -> None:
        title = call_title(call.name, call.arguments)
        if call and command.line is None:
            say(options, as_text(call.result))
        elif call:
            say(options, f"{title}: {as_text(printable(call))}")
        elif options.keep_going and command.line:
            say(options, f"{title} failed ({command.place}): {call.result}")

    settings = flags.settings_from(options)
    if options.json and "max_result_chars" not in flags.given_settings(options):
        # Pages are for a model's context. A program gets each list whole.
        settings = settings.model_copy(update={"max_result_chars": sys.maxsize})
    commands = read_commands(options.file, settings.max_file_mb)
    open_scene(options)
    with stop_on_interrupt() as cancel:
        done = run_commands(
            commands, settings, cancel, keep_going=options.keep_going, project=options.project, show=show
        )
    if done.reply.ok or (options.keep_going and not done.cause):
        done = save_scene(options, settings, done)
    return report(options, done.reply, done.cause)
