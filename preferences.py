"""The add-on's preferences. Blender keeps them in the user's own settings, and never in a .blend."""

# Blender declares a property with a call where the type would stand.
# mypy: disable-error-code="valid-type"

import zlib
from typing import Any, cast

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import AddonPreferences, Context, PropertyGroup

from .coreai_addon.models.presets import PRESETS

ADD_ON = __package__
AUTOMATIC = "automatic"
_LABELS = {AUTOMATIC: "Find a Local Server"} | {name: preset.label for name, preset in PRESETS.items()}
# Blender saves an item's number, which must therefore outlast a change to the list.
_PROVIDERS = [(name, label, "", zlib.crc32(name.encode()) & 0xFFFF) for name, label in _LABELS.items()]
_EFFORTS = [
    ("default", "Model's Default", "", 0),
    ("none", "Off", "", 1),
    ("minimal", "Minimal", "", 2),
    ("low", "Low", "", 3),
    ("medium", "Medium", "", 4),
    ("high", "High", "", 5),
    ("xhigh", "Very High", "", 6),
    ("max", "Maximum", "", 7),
]
# Those that Settings has under the same name. Zero stands for unset.
_SWITCHES = ("stream", "auto_check", "allow_lua", "allow_primitives", "axes", "guided", "poly_haven")
_NUMBERS = ("timeout", "max_rounds", "context_window", "max_output_tokens", "lua_seconds", "max_objects")


def _test_again(_: object, context: Context) -> None:
    from .operators import connection

    connection.forget()
    # The outcome is shown even if it is good, until the next prompt.
    cast(Any, context.window_manager).coreai.show_connection = True


def _pin(folder: "Folder", context: Context) -> None:
    """A path relative to the .blend would allow another folder in each file."""
    if folder.path.startswith("//"):
        folder.path = bpy.path.abspath(folder.path) if bpy.data.filepath else ""


class RoleModel(PropertyGroup):
    """Its `name` is the role's."""

    model: StringProperty()


class Server(PropertyGroup):
    """Each provider has its own, so that a key is never sent to another."""

    base_url: StringProperty(name="Address", description="The server's base URL", update=_test_again)
    api_key: StringProperty(
        name="API Key",
        description="Kept in Blender's preferences on this computer, and never in a .blend",
        subtype="PASSWORD",
        update=_test_again,
    )
    headers: StringProperty(
        name="Extra Headers",
        description="HTTP headers for this server, as in: api-key: abc; x-team: props. Kept as the key is",
        subtype="PASSWORD",
        update=_test_again,
    )
    reasoning_effort: EnumProperty(
        name="Reasoning", description="How much the model reasons before it acts", items=_EFFORTS
    )
    model: StringProperty()
    role_models: CollectionProperty(type=RoleModel)


class Folder(PropertyGroup):
    path: StringProperty(name="Folder", subtype="DIR_PATH", update=_pin)


class Preferences(AddonPreferences):
    bl_idname = ADD_ON

    provider: EnumProperty(
        name="Provider",
        description="Where the model runs",
        items=_PROVIDERS,
        default=AUTOMATIC,
        update=_test_again,
    )
    ask_first: BoolProperty(
        name="Ask Before Deleting My Work",
        description="Ask before a model deletes or replaces something that you made",
        default=True,
    )
    allow_lua: BoolProperty(
        name="Lua Scripts", description="Let models run sandboxed scripts, for large jobs", default=True
    )
    allow_primitives: BoolProperty(
        name="Primitives", description="Let models add cubes and the like, as well as prefabs", default=True
    )
    poly_haven: BoolProperty(
        name="Poly Haven",
        description="Let models search polyhaven.com, and download its free HDRIs, textures and models",
    )
    auto_check: BoolProperty(
        name="Check Each Build",
        description="End a turn with a check of what it built, which the model may mend",
        default=True,
    )
    guided: EnumProperty(
        name="Guided Mode",
        description="Have a small model fill in a short plan, in place of calling tools",
        items=[
            ("auto", "Automatic", "For a model that is small, or that cannot call tools"),
            ("on", "On", "For every model"),
            ("off", "Off", "For no model"),
        ],
    )
    stream: BoolProperty(name="Stream Replies", description="Show a reply as it is written", default=True)
    axes: EnumProperty(
        name="Axes",
        description="The axes of every number in a call",
        items=[("blender", "Blender", "Z is up"), ("unity", "Unity", "Y is up")],
    )
    timeout: FloatProperty(
        name="Server Timeout", description="Seconds that a server may stay silent", default=300, min=1
    )
    max_rounds: IntProperty(name="Rounds", description="Rounds of calls in one turn", default=25, min=1)
    context_window: IntProperty(
        name="Context Window", description="The model's window in tokens. At 0 the server is asked", min=0
    )
    max_output_tokens: IntProperty(
        name="Reply Tokens", description="Tokens in one reply. At 0 the provider's usual limit holds", min=0
    )
    lua_seconds: FloatProperty(
        name="Lua Seconds", description="A script's own run time, without its commands", default=10, min=0.1
    )
    max_objects: IntProperty(name="Objects", description="Objects made by one call", default=100_000, min=1)
    restore_megabytes: IntProperty(
        name="Restore Points (MB)",
        description="Disk space for copies of the scene from before each turn. At 0 none are kept",
        default=1000,
        min=0,
    )
    folders: CollectionProperty(type=Folder)

    @property
    def server(self) -> Server:
        return cast(Server, getattr(self, _slot(self.provider)))


def _slot(provider: str) -> str:
    return f"server_{provider.replace('-', '_')}"


for _provider in _LABELS:
    Preferences.__annotations__[_slot(_provider)] = PointerProperty(type=Server)  # type: ignore[func-returns-value]

CLASSES = (RoleModel, Server, Folder, Preferences)


def current() -> Preferences:
    assert bpy.context.preferences is not None
    return cast(Preferences, bpy.context.preferences.addons[__package__].preferences)


def restore_room() -> int:
    """Bytes for all restore points."""
    return int(current().restore_megabytes) * 10**6


def mark_changed() -> None:
    """Blender saves by itself only what was changed through a field."""
    assert bpy.context.preferences is not None
    bpy.context.preferences.is_dirty = True


def take_effect() -> None:
    """Make these the package's saved settings. This imports pydantic, so it waits for the first use."""
    from .coreai_addon.store.preferences import use_host

    use_host(_as_settings)


def _as_settings() -> dict[str, Any]:
    assert bpy.context.preferences is not None
    if __package__ not in bpy.context.preferences.addons:
        return {}  # `blender --addons` enables an add-on without preferences.
    saved = current()
    server = saved.server
    return {
        "provider": None if saved.provider == AUTOMATIC else saved.provider,
        "base_url": server.base_url.strip(),
        "model": server.model,
        "api_key": server.api_key,
        "headers": server.headers.strip(),
        "reasoning_effort": None if server.reasoning_effort == "default" else server.reasoning_effort,
        "role_models": {own.name: {"model": own.model} for own in server.role_models if own.model},
        "allowed_folders": [folder.path for folder in saved.folders if folder.path],
        **{name: getattr(saved, name) for name in _SWITCHES},
        **{name: getattr(saved, name) or None for name in _NUMBERS},
    }
