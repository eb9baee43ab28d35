"""Adding an item to the user's own kit."""

from pydantic import Field

from ...agent.errors import ToolError, UsageError
from ...agent.steps import Steps
from ...store import files
from ...store.disk import cannot_write
from ...tools.arguments import Arguments, Name
from ...tools.names import fold, quote
from ..assets import prefabs
from ..core.edit import Edit
from ..kit import capture, catalog
from ..kit.blueprint import draw
from ..kit.recipe import Recipe, read_header
from ..kit.values import Values
from ..modelling import primitives
from .toolset import world_command


class SaveRecipe(Arguments):
    key: str = Field(
        alias="prefabKey", pattern=r"^\w[\w -]{0,49}$", description="Letters, digits, spaces, `_` and `-`."
    )
    name: Name | None = Field(default=None, alias="targetName", description="The object or group to save.")
    about: str | None = Field(default=None, max_length=300, description="A sentence that a search finds.")
    code: str | None = Field(default=None, description="Or the text of a recipe, in place of an object.")
    overwrite: bool = Field(default=False, description="Replace the user's recipe of that key.")


@world_command.action(
    "save_recipe",
    group="create",
    # A script that failed later could not take the file back.
    lua={},
    sample={"prefabKey": "my_chair", "targetName": "Chair", "overwrite": True},
)
def save_recipe(arguments: SaveRecipe, edit: Edit) -> Steps[str]:
    """Save an object and its parts as a kit item of the user's own, to spawn in any file. The user is asked.

    A saved build is scaled to other sizes. For parts of a true thickness give `code`: a header such as
    `--[[ about = "A crate."` and on the next line `size = [0.6, 0.4, 0.4] ]]`, then Lua that fills W, D and H
    with `box({w, d, h}, {x, y, z}, oak)`, `cylinder(radius, h, at, steel)`, `tube(points, radius, brass)` and
    `lathe(profile, at, china)`. The position is the middle of a shape's underside.
    """
    key = arguments.key.strip()
    if not (edit.settings.allow_lua and edit.settings.allow_primitives):
        raise ToolError(
            "The user's own recipes are turned off in the settings (allow_lua, allow_primitives)."
        )
    if fold(key) in map(fold, (*primitives.SHAPES, "empty")) or (yield from _is_prefab(edit, key)):
        raise ToolError(
            f"{quote(key)} is a primitive or a prefab, which spawn would take first. Choose another key."
        )
    folder = catalog.own_folder()
    same = (path for path in catalog.user_files(edit.settings) if fold(path.stem) == fold(key))
    path = next((path for path in same if folder.resolve() in path.parents), folder / f"{key}.lua")
    if path.exists() and not arguments.overwrite:
        raise ToolError(f"The user has a recipe {quote(path.stem)}. Choose another key, or set overwrite.")
    code = yield from _code(arguments, edit)
    if len(data := code.encode(errors="replace")) > files.byte_limit(catalog.LARGEST_FILE_MB):
        raise ToolError(f"A recipe may be {catalog.LARGEST_FILE_MB} MB at most. Mark it as an asset instead.")
    yield from draw(edit, Recipe(key, "", path.name, False, read_header(code, path.name), code), Values())
    verb = "Replace" if path.exists() else "Save"
    yield from edit.ask(f"{verb} the recipe {quote(key)} in {path.parent}?", always_ask=True)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        files.write_atomically(path, data)
    except OSError as error:
        raise ToolError(cannot_write(path, error, "set COREAI_HOME to another folder")) from None
    except UsageError as error:
        raise ToolError(str(error)) from None
    edit.forget()
    return f"Saved {path}. Spawn it as {quote(key)}."


def _is_prefab(edit: Edit, key: str) -> Steps[bool]:
    return fold(key) in map(fold, (yield from prefabs.keys(edit)))


def _code(arguments: SaveRecipe, edit: Edit) -> Steps[str]:
    if arguments.code and not arguments.name:
        return arguments.code.removeprefix("\ufeff")
    if arguments.name and not arguments.code:
        return (
            yield from capture.recipe_text(edit, edit.find(arguments.name), arguments.about or arguments.key)
        )
    raise ToolError("Give either targetName or code.")
