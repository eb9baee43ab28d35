"""A job for the background Blender that runs a test's own code."""

import textwrap

import bpy
from pydantic import BaseModel

from coreai_addon.agent.settings import Settings
from coreai_addon.scene import background
from coreai_addon.scene.core.view import SceneView
from coreai_addon.tools import main_thread


class Code(BaseModel):
    body: str


def execute(request, edit):
    names = {"bpy": bpy, "edit": edit}
    exec(f"def job():\n{textwrap.indent(textwrap.dedent(request.body), '  ')}", names)
    return names["job"]()


def in_background(body, cancel=None, view=None, **caps):
    view = view or SceneView(bpy.context.scene, Settings())
    return main_thread.run(background.run(view, execute, Code(body=body), doing="Trying", **caps), cancel)
