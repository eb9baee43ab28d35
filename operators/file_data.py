"""Operators that edit what belongs to the open file: memory, prefabs, config, inventory and agents."""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from .. import properties
from ..coreai_addon.agent.errors import UsageError
from . import runtime
from .command import Form, SidebarOperator

_FRESH: set[Any] = {"SKIP_SAVE"}
_HIDDEN: set[Any] = {"SKIP_SAVE", "HIDDEN"}
_TOOLS = [
    ("world_command", "Edit Objects", "Add, change and delete objects"),
    ("component_command", "Components", "Lights, cameras, physics and sound"),
    ("execute_lua", "Lua", "Run sandboxed scripts"),
    ("scene_tool", "Inspect", "Read the scene"),
    ("camera_snapshot", "Snapshots", "See the viewport"),
    ("game_config", "Config", "Read and update the file's config"),
    ("get_inventory", "Inventory", "Read the file's inventory"),
    ("memory", "Memory", "Remember things between chats"),
]
_MODES = [
    ("tools_and_chat", "Tools and Chat", "Acts, and says what it did"),
    ("tools_only", "Tools Only", "Acts without a word"),
    ("chat_only", "Chat Only", "Only talks"),
]


class EditMemory(Form):
    """Write a line of what this role remembers about this file"""

    bl_idname = "coreai.edit_memory"
    bl_label = "Memory"
    bl_options = {"INTERNAL"}
    bl_property = "text"

    replacing: StringProperty(options=_HIDDEN)
    text: StringProperty(name="Remember", options=_FRESH)

    def act(self, context: Context) -> None:
        from . import stored

        stored.set_memory_line(runtime.session(), properties.current().role, self.replacing, self.text)


class RegisterPrefab(Form):
    """Let models place copies of the active object or collection, under a key"""

    bl_idname = "coreai.register_prefab"
    bl_label = "Register Prefab"
    bl_property = "key"

    source: EnumProperty(
        items=[("OBJECT", "Active Object", ""), ("COLLECTION", "Active Collection", "")], options=_HIDDEN
    )
    key: StringProperty(name="Key", description="What models call it. Left empty, its name", options=_FRESH)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.key = prefab.name if (prefab := self._prefab(context)) else ""
        return Form.invoke(self, context, event) if prefab else self.execute(context)

    def act(self, context: Context) -> None:
        from ..coreai_addon.scene.assets import prefabs

        if (prefab := self._prefab(context)) is None:
            raise UsageError(f"Click the {self.source.lower()} in the Outliner first.")
        prefabs.register(self.key.strip() or prefab.name, prefab)

    def _prefab(self, context: Context) -> bpy.types.Object | bpy.types.Collection | None:
        found = context.active_object if self.source == "OBJECT" else context.collection
        return found if found and not found.is_embedded_data else None


class EditConfig(Form):
    """Set a value that models read with game_config"""

    bl_idname = "coreai.edit_config"
    bl_label = "Config Value"
    bl_property = "key"

    replacing: StringProperty(options=_HIDDEN)
    key: StringProperty(name="Key", options=_FRESH)
    value: StringProperty(name="Value", description="A number, true, false, JSON, or text", options=_FRESH)

    def act(self, context: Context) -> None:
        from . import stored

        stored.set_config(self.replacing, self.key.strip(), self.value.strip())


class EditItem(Form):
    """Set an item that models read with get_inventory"""

    bl_idname = "coreai.edit_item"
    bl_label = "Inventory Item"
    bl_property = "name"

    index: IntProperty(default=-1, options=_HIDDEN)
    name: StringProperty(name="Name", options=_FRESH)
    type: StringProperty(name="Type", options=_FRESH)
    quantity: IntProperty(name="Quantity", default=1, min=0, options=_FRESH)
    price: FloatProperty(name="Price", min=0, max=1e9, options=_FRESH)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        from . import stored

        if self.index >= 0:
            item = stored.inventory()[self.index]
            self.name, self.type, self.quantity, self.price = item.name, item.type, item.quantity, item.price
        return Form.invoke(self, context, event)

    def act(self, context: Context) -> None:
        from . import stored

        stored.set_item(self.index, self.name.strip(), self.type.strip(), self.quantity, self.price)


class EditAgent(Form):
    """Set an agent's name, instructions and tools. It is kept in this file, and listed with the roles"""

    bl_idname = "coreai.edit_agent"
    bl_label = "Agent"
    bl_property = "name"

    replacing: StringProperty(options=_HIDDEN)
    name: StringProperty(name="Name", options=_FRESH)
    prompt: StringProperty(name="Instructions", description="Who it is, and how it works", options=_FRESH)
    mode: EnumProperty(name="Mode", items=_MODES, options=_FRESH)
    tools: EnumProperty(name="Tools", items=_TOOLS, default={"memory"}, options=_FRESH | {"ENUM_FLAG"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        from . import agents

        if role := agents.custom().get(self.replacing):
            self.name, self.prompt, self.mode, self.tools = role.name, role.prompt, role.mode, set(role.tools)
        return Form.invoke(self, context, event)

    def draw(self, context: Context) -> None:
        assert self.layout is not None
        self.layout.use_property_split = True
        for name in ("name", "prompt", "mode"):
            self.layout.prop(self, name)
        self.layout.column().prop(self, "tools")

    def act(self, context: Context) -> None:
        from ..coreai_addon.agent.roles import Role
        from . import agents

        role = Role(self.name.strip(), self.prompt, tuple(sorted(self.tools)), mode=self.mode)
        agents.save(role, self.replacing)
        properties.current().role = role.name


class RemoveEntry(SidebarOperator):
    """Remove this row"""

    bl_idname = "coreai.remove_entry"
    bl_label = "Remove"
    bl_options = {"INTERNAL", "UNDO"}

    kind: EnumProperty(items=[(kind, kind.title(), "") for kind in ("PREFAB", "CONFIG", "ITEM", "AGENT")])
    key: StringProperty()

    def act(self, context: Context) -> None:
        from ..coreai_addon.scene.assets import prefabs
        from . import agents, stored

        removers = {
            "PREFAB": prefabs.unregister,
            "CONFIG": stored.remove_config,
            "ITEM": stored.remove_item,
            "AGENT": agents.remove,
        }
        removers[self.kind](self.key)
        if self.kind == "AGENT" and properties.current().role == self.key:
            properties.current().property_unset("role")


class Forget(SidebarOperator):
    """Remove this line from the role's memory"""

    bl_idname = "coreai.forget"
    bl_label = "Forget"

    line: StringProperty()

    def act(self, context: Context) -> None:
        from . import stored

        stored.set_memory_line(runtime.session(), properties.current().role, self.line, "")


CLASSES = (EditMemory, Forget, RegisterPrefab, EditConfig, EditItem, EditAgent, RemoveEntry)
