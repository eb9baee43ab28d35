"""The flags that several commands share, and the settings that they give."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..agent import jsondata
from ..agent.errors import UsageError

if TYPE_CHECKING:
    from ..agent.settings import Settings


def path(text: str) -> Path:
    return Path(text).expanduser()


def add_role(parser: ArgumentParser) -> None:
    parser.add_argument("--role", default="Designer", metavar="NAME", help="a built-in role (Designer)")


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument("--project", metavar="NAME", help="whose memory to use, in place of the file's own")


def add_model(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("model", "With none of these, a server on this computer is looked for.")
    group.add_argument("--provider", metavar="NAME", help="ollama, openai, anthropic or another preset")
    group.add_argument("--base-url", metavar="URL", help="the server's address, or set COREAI_BASE_URL")
    group.add_argument("--model", metavar="NAME", help="the model's name, or set COREAI_MODEL")
    group.add_argument(
        "--header",
        action="append",
        metavar="'NAME: VALUE'",
        help="an extra HTTP header; put a secret one in COREAI_HEADERS",
    )
    group.add_argument(
        "--reasoning-effort",
        type=str.lower,
        metavar="LEVEL",
        help="none, minimal, low, medium, high, xhigh or max",
    )


def add_settings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    group.add_argument(
        "--axes", type=str.lower, choices=("blender", "unity"), help="the axes of every number"
    )
    group.add_argument("--seed", type=int, metavar="N", help="make Lua's math.random repeatable")
    group.add_argument(
        "--allow-folder",
        type=path,
        action="append",
        metavar="DIR",
        help="let tools read and write files there",
    )
    group.add_argument(
        "--set", action="append", metavar="NAME=VALUE", help="any setting: --set max_rounds=50"
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the outcome as JSON, and nothing else")


def add_scene(parser: ArgumentParser) -> None:
    """--blend, --out, --snapshot and --json, with the settings."""
    group = parser.add_argument_group("scene")
    group.add_argument(
        "--blend", type=path, metavar="IN.blend", help="start from this file, not an empty scene"
    )
    group.add_argument("--out", type=path, metavar="OUT.blend", help="save the scene there")
    group.add_argument("--snapshot", type=path, metavar="OUT.jpg", help="save a picture of the scene there")
    add_settings(parser)
    add_json(parser)


def given_settings(options: Namespace) -> dict[str, object]:
    """The settings that the flags name, whichever of the flags this command has."""
    flags = vars(options)
    given = dict(_assignment(text) for text in flags.get("set") or ())
    given |= {
        name: flags[name]
        for name in ("provider", "base_url", "model", "reasoning_effort", "axes")
        if flags.get(name)
    }
    if flags.get("header"):
        given["headers"] = "\n".join(options.header)
    if flags.get("seed") is not None:
        given["lua_seed"] = options.seed
    folders = flags.get("allow_folder") or ()
    for folder in folders:
        if not folder.is_dir():
            raise UsageError(f"--allow-folder names {folder}, which is not a folder. Check the path.")
    if folders:
        given["allowed_folders"] = [folder.resolve() for folder in folders]
    return given


def settings_from(options: Namespace, role: str | None = None) -> "Settings":
    from ..store.settings import resolve

    return resolve(given_settings(options), role)


def _assignment(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError("Write --set as NAME=VALUE, such as --set max_rounds=50.")
    if value.startswith(("[", "{")):
        with suppress(ValueError):
            return name.strip(), jsondata.loads(value)
    return name.strip(), value
