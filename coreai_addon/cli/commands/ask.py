"""Have a model build or edit a scene."""

from argparse import ArgumentParser, Namespace

from .. import flags
from ..output import note, report, show_turn
from ..scene_files import open_scene, save_scene, save_unfinished
from ..streams import stop_on_interrupt


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("prompt", nargs="+", metavar="PROMPT", help="what you want, in your own words")
    flags.add_role(parser)
    flags.add_project(parser)
    parser.add_argument(
        "--image", type=flags.path, action="append", default=[], metavar="FILE", help="a reference picture"
    )
    flags.add_model(parser)
    flags.add_scene(parser)


def run(options: Namespace) -> int:
    from ...agent.roles import find_role
    from ...api.images import load_image
    from ...api.turns import run_turn

    role = find_role(options.role)
    settings = flags.settings_from(options, role.name)
    images = tuple(load_image(path) for path in options.image)
    open_scene(options, needed=role.needs_blender)
    with stop_on_interrupt() as cancel:
        prompt = " ".join(options.prompt)
        done = show_turn(
            options, run_turn(role, prompt, settings, images=images, cancel=cancel, project=options.project)
        )
    done = save_scene(options, settings, done) if done.reply.ok else save_unfinished(options, done)
    if not options.out and any(call.touched for call in done.reply.calls):
        note("The scene was not saved. Add --out FILE.blend to keep it.")
    return report(options, done.reply, done.cause)
