"""Finds the subcommands, runs one, and turns what goes wrong into a message and an exit code."""

import argparse
import logging
import os
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from importlib import import_module
from typing import NoReturn, TextIO

from ..agent.errors import Cancelled, CoreAIError, UsageError
from ..agent.events import Reply
from ..store.home import home
from ..tools import progress
from . import commands
from .output import FAILED, report
from .progress_line import ProgressLine
from .streams import own_stdout


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Without `argv` it owns the process, and reads the process's own arguments."""
    words = sys.argv[1:] if argv is None else list(argv)
    if "bpy" not in sys.modules:
        # Or the wheels of the user's own extensions would shadow this environment's packages.
        os.environ.setdefault("BLENDER_USER_RESOURCES", str(home() / "blender"))
    # A batch worker's standard error is a log, which is read when the worker crashes.
    quiet = not {"--verbose", "--worker"} & set(words)
    with suppress(BrokenPipeError), own_stdout(for_good=argv is None, quiet=quiet) as stdout:
        return _run(words, stdout)
    return FAILED


def _run(words: list[str], stdout: TextIO) -> int:
    options = argparse.Namespace(json="--json" in words, stdout=stdout)
    try:
        with redirect_stdout(stdout):
            build_parser().parse_args(words or ["--help"], options)
        with _logging(options.verbose), ExitStack() as cleanup:
            cleanup.callback(_close_clients)
            cleanup.enter_context(progress.watching(ProgressLine()))
            code: int = options.run(options)
            return code
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else FAILED
    except (CoreAIError, KeyboardInterrupt) as error:
        cause = error if isinstance(error, CoreAIError) else Cancelled()
        return report(options, Reply(ok=False, text="", error=str(cause)), cause)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="coreai", description="Language models build and edit Blender scenes.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = import_module(f".{found.name}", commands.__name__)
        summary = (module.__doc__ or "").partition("\n")[0]
        # An abbreviation that works today would break when a flag is added.
        command = subparsers.add_parser(found.name, help=summary, description=summary, allow_abbrev=False)
        module.configure(command)
        command.add_argument(
            "--verbose", action="store_true", help="show the log, reasoning and Blender's own messages"
        )
        command.set_defaults(run=module.run)
    return parser


@contextmanager
def _logging(verbose: bool) -> Iterator[None]:
    log, handler = logging.getLogger("coreai"), logging.StreamHandler()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.DEBUG if verbose else logging.WARNING)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def _close_clients() -> None:
    from ..api.clients import close_all

    close_all()
