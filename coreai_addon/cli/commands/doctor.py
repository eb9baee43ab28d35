"""Look for a model server, and say what was found and what to do next."""

import json
import platform
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from importlib import import_module

from ...agent.errors import UsageError
from ...store.home import home
from .. import flags
from ..output import DONE, NO_SERVER, brief, say


def configure(parser: ArgumentParser) -> None:
    flags.add_role(parser)
    flags.add_model(parser)
    flags.add_settings(parser)
    parser.add_argument(
        "--save", action="store_true", help="if the server works, keep these flags as preferences"
    )
    flags.add_json(parser)


def run(options: Namespace) -> int:
    from ...agent.roles import find_role
    from ...api.clients import permit
    from ...models.diagnose import diagnose
    from ...store import database, preferences
    from ...store.settings import overlay

    settings = flags.settings_from(options, find_role(options.role).name)
    with database.transaction():
        say(options, f"Data folder: {home()}")
    blender = _blender_version()
    say(options, f"Blender:     {blender}, on Python {platform.python_version()}")
    diagnosis = diagnose(settings, permit)
    say(options, f"Model:       {diagnosis.found}")
    if len(diagnosis.models) > 1:
        say(options, f"All models:  {brief(', '.join(diagnosis.models), 400)}")
    if options.save and diagnosis.ok:
        given = preferences.validated(flags.given_settings(options), "the arguments")
        preferences.save(overlay(preferences.load(), given))
        say(options, f"Saved:       {preferences.location()}")
    say(options, f"Next step:   {diagnosis.next_step}")
    if options.json:
        error = None if diagnosis.ok else diagnosis.next_step
        print(json.dumps({**asdict(diagnosis), "blender": blender, "error": error}), file=options.stdout)
    return DONE if diagnosis.ok else NO_SERVER


def _blender_version() -> str:
    try:
        import_module("...scene.io.blend_file", __package__)
    except ImportError as error:
        raise UsageError(
            f"Blender's Python module does not load: {error}. Install it with `pip install bpy`, "
            "and any system library that is named here."
        ) from error
    return str(sys.modules["bpy"].app.version_string)
