"""Talk to a model in the terminal. The conversation resumes where it was left."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ...agent.errors import UsageError
from .. import flags
from ..output import DONE, brief, note, report, show_turn
from ..scene_files import open_scene, save_scene
from ..streams import stop_on_interrupt

_HELP = "/new starts a new chat, /retry asks again, and /quit or Ctrl+D leaves. Ctrl+C stops a turn."


def configure(parser: ArgumentParser) -> None:
    flags.add_role(parser)
    flags.add_project(parser)
    parser.add_argument("--new", action="store_true", help="forget the stored conversation first")
    flags.add_model(parser)
    flags.add_scene(parser)


def run(options: Namespace) -> int:
    from ...agent.roles import find_role
    from ...api.turns import current_project, run_turn
    from ...store.history import History

    role = find_role(options.role)
    settings = flags.settings_from(options, role.name)
    open_scene(options, needed=role.needs_blender, resume=True)
    project = current_project(options.project)
    history = History(project, role.name)
    if options.new:
        history.clear()
    chat = history.load()
    note(f"Talking to {role.name}. {_HELP}")
    if chat.exchanges:
        note(f"Resuming after turn {len(chat.exchanges)}: {brief(chat.exchanges[-1].prompt.text, 70)}")
    if role.sees_scene and not options.out:
        note("The scene will not be saved. Start with --out FILE.blend to keep it.")
    code = DONE
    for line in _lines():
        prompt = line
        if line == "/new":
            chat.clear()
            continue
        if line == "/retry" and (last := chat.take_back()):
            prompt = last.text
        elif line.startswith("/") and line[1:].isalpha():
            note(_HELP)
            continue
        with stop_on_interrupt() as cancel:
            done = show_turn(
                options, run_turn(role, prompt, settings, conversation=chat, cancel=cancel, project=project)
            )
        # The next turn builds on this one however it ended, so the file follows the scene.
        if done.reply.ok or any(done.reply.calls):
            done = save_scene(options, settings, done)
        code = report(options, done.reply, done.cause) or code
    # Someone at a terminal has seen each failure. A script has only this.
    return DONE if sys.stdin.isatty() else code


def _lines() -> Iterator[str]:
    while True:
        try:
            if sys.stdin.isatty():
                note("> ", end="")
            line = input().strip().removeprefix("\ufeff")
        except (EOFError, KeyboardInterrupt):
            return
        except UnicodeDecodeError as error:
            raise UsageError("The input is not UTF-8 text. Save it as UTF-8.") from error
        if line in ("/quit", "/exit"):
            return
        if line:
            yield line
