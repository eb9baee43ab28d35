"""Switching to another scene, and going back to the saved one."""

from functools import partial

import bpy
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools import folders
from ...tools.arguments import Arguments, Name
from ...tools.names import fold, quote, unknown
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..io import append as appending
from ..io import backups, reload
from .toolset import world_command


class LoadScene(Arguments):
    scene: Name = Field(
        alias="stringValue", description="A scene of this file, or a .blend in an allowed folder."
    )


@world_command.action(
    "load_scene", group="files", common=True, hint="stringValue", sample={"stringValue": "Level 2"}
)
def load_scene(arguments: LoadScene, edit: Edit) -> str:
    """Switch to another scene. The present one stays in the file.

    From a .blend, the scene of the file's own name is brought in, or else its first.
    """
    scenes = {scene.name: scene for scene in bpy.data.scenes if not has_freed_name(scene)}
    wanted = fold(arguments.scene.removesuffix(".blend"))
    scene = scenes.get(arguments.scene) or next(
        (scenes[name] for name in scenes if fold(name) == wanted), None
    )
    if scene is None:
        try:
            scene = _bring(edit, arguments.scene)
        except ToolError as error:
            raise ToolError(unknown("scene", arguments.scene, scenes, str(error))) from None
    if scene != edit.scene:
        reload.show(edit, scene, instead_of=edit.scene)
    backups.remember_if_unsaved(scene)
    return f"Loaded the scene {quote(scene.name)}."


def _bring(edit: Edit, name: str) -> bpy.types.Scene:
    path = folders.readable(name, edit.settings.allowed_folders, {".blend"})
    try:
        names = appending.contents(path, ["scenes"])["scenes"]
    except OSError:
        names = []
    if not names:
        raise ToolError(f"{path.name} holds no scene that Blender can read.")
    (scene,) = appending.append_foreign(edit, path, "scenes", [path.stem if path.stem in names else names[0]])
    assert isinstance(scene, bpy.types.Scene)
    # So that loading it again finds it here, and brings no second copy.
    scene.name = path.stem
    backups.remember(scene)
    return scene


class ReloadScene(Arguments):
    pass


@world_command.action("reload_scene", group="files", common=True, sample={})
def reload_scene(arguments: ReloadScene, edit: Edit) -> Steps[str]:
    """Return the scene to how it was last opened or saved, after writing a recovery copy.

    In a file that was never saved, that is the state before the first edit by an agent. In a Lua
    script it happens when the script has succeeded.
    """
    yield from edit.ask(f"Reload {quote(edit.scene.name)}, and drop its unsaved changes?", always_ask=True)
    edit.afterwards.append(partial(_reload, edit))
    return f"Reloaded the scene {quote(edit.scene.name)}."


def _reload(edit: Edit) -> Steps[None]:
    yield "Reloading the scene"
    before = edit.scene
    with backups.source(before) as (path, name):
        recovery = backups.write_recovery_copy()
        backups.hand_over(before, reload.restore(edit, path, name))
    edit.touched.names = {edit.scene.name: None}
    edit.note(f"The state before the reload is kept in {recovery}.")
