"""Operators for the connection and the preferences."""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from .. import preferences, properties
from ..coreai_addon.agent.errors import UsageError
from ..coreai_addon.api.mcp_clients import CLIENTS
from . import runtime
from .command import SidebarOperator


class TestConnection(SidebarOperator):
    """Reach the server, list its models, and explain any failure"""

    bl_idname = "coreai.test_connection"
    bl_label = "Test Connection"

    def act(self, context: Context) -> None:
        from . import connection

        runtime.session()
        connection.test(properties.current().role)
        properties.current().show_connection = True


class CopyCommand(SidebarOperator):
    """Copy this command, which downloads a model. Run it in a terminal"""

    bl_idname = "coreai.copy_command"
    bl_label = "Copy Command"

    command: StringProperty()

    def act(self, context: Context) -> None:
        assert context.window_manager is not None
        context.window_manager.clipboard = self.command
        self.report({"INFO"}, "Copied. Run it in a terminal, and then test the connection")


class CopyClientConfiguration(SidebarOperator):
    """Copy the text that tells an MCP client how to reach this Blender"""

    bl_idname = "coreai.copy_client_configuration"
    bl_label = "Copy Client Configuration"

    client: EnumProperty(items=[(key, client.title, "") for key, client in CLIENTS.items()])

    def act(self, context: Context) -> None:
        from . import mcp

        assert context.window_manager is not None
        context.window_manager.clipboard = mcp.client_configuration(self.client)
        self.report({"INFO"}, f"Copied. Paste it into {CLIENTS[self.client].place}")


class AddFolder(SidebarOperator):
    """Allow models to read and write files in another folder"""

    bl_idname = "coreai.add_folder"
    bl_label = "Allow a Folder"

    def act(self, context: Context) -> None:
        preferences.current().folders.add()


class AllowFolder(SidebarOperator):
    """Pick a folder in which models may read and write files. It is added to the preferences"""

    bl_idname = "coreai.allow_folder"
    bl_label = "Allow This Folder"

    directory: StringProperty(subtype="DIR_PATH", options={"SKIP_SAVE"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        assert context.window_manager is not None
        self.directory = bpy.path.abspath("//")
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Context) -> None:
        path = Path(bpy.path.abspath(self.directory))
        if not (self.directory and path.is_dir()):
            raise UsageError(f"There is no folder {self.directory}. Pick one that exists.")
        folders = preferences.current().folders
        if not any(folder.path and Path(folder.path) == path for folder in folders):
            folders.add().path = str(path)
            preferences.mark_changed()
        work = runtime.session().work
        if work and (question := work.approvals.question) and question.wants_folder:
            work.approvals.answer(True)


class RemoveFolder(SidebarOperator):
    """No longer allow this folder"""

    bl_idname = "coreai.remove_folder"
    bl_label = "Remove Folder"

    index: IntProperty(min=0)

    def act(self, context: Context) -> None:
        preferences.current().folders.remove(self.index)
        preferences.mark_changed()


CLASSES = (TestConnection, CopyCommand, CopyClientConfiguration, AddFolder, AllowFolder, RemoveFolder)
