"""The public surface, as one line for each thing that a program may rely on.

A line that starts with "needs" names something that a caller must give: a release's list is the most
that may be asked for. Every other line of a release's list must still be there.
"""

import argparse
import dataclasses
import inspect

import bpy

import coreai_addon
from coreai_addon.agent.roles import ROLES
from coreai_addon.agent.settings import Settings
from coreai_addon.api import turns
from coreai_addon.cli.evaluation.tasks import TASKS
from coreai_addon.cli.main import build_parser
from coreai_addon.models.presets import PRESETS as PROVIDERS
from coreai_addon.scene.actions.toolset import ACTION_TOOLS
from coreai_addon.scene.components.catalog import COMPONENTS
from coreai_addon.scene.modelling import primitives
from coreai_addon.scene.shading.presets import PRESETS as MATERIALS
from coreai_addon.scene.single_tools import camera_snapshot
from coreai_addon.tools.arguments import spellings
from support.scenes import Tools
from support.sidebar import Sidebar


def lines():
    with Sidebar() as sidebar:
        add_on = list(_add_on(sidebar))
    return sorted({*_python(), *_command_line(), *_settings(), *_tools(), *_lua(), *_names(), *add_on})


def _python():
    for name in coreai_addon.__all__:
        yield from _member(f"python {name}", getattr(coreai_addon, name))


def _member(where, value):
    yield where
    if inspect.isclass(value):
        yield from _class(where, value)
    elif callable(value):
        yield from _signature(where, value)


def _class(where, cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("coreai_addon")]
    yield from (f"{where} is a {base.__name__}" for base in ours[1:])
    if dataclasses.is_dataclass(cls):
        yield from (f"{where}.{field.name}" for field in dataclasses.fields(cls))
    # An Agent comes from its builder.
    if dataclasses.is_dataclass(cls) or cls is coreai_addon.AgentBuilder:
        yield from _signature(where, cls)
    for name in {name for base in ours for name in vars(base) if not name.startswith("_")}:
        yield from _member(f"{where}.{name}", getattr(cls, name))


def _signature(where, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{where} takes {parameter.kind.description} arguments"
            continue
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{where} argument {place} is {parameter.name}"
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            yield f"{where} keyword {parameter.name}"
        if parameter.default is parameter.empty:
            yield f"needs {where}: {parameter.name}"


def _command_line():
    (commands,) = (item for item in build_parser()._actions if isinstance(item, argparse._SubParsersAction))
    for name, parser in commands.choices.items():
        yield f"command {name}"
        for place, item in enumerate(item for item in parser._actions if not item.option_strings):
            yield f"command {name} argument {place} is {item.dest}"
        for item in parser._actions:
            for flag in item.option_strings:
                yield f"command {name} {flag}{'' if item.nargs == 0 else ' VALUE'}"
                yield from (f"command {name} {flag} {choice}" for choice in item.choices or ())
            if item.required and item.nargs not in ("*", "?"):
                yield f"needs command {name}: {item.dest}"


def _settings():
    yield from _fields("setting", Settings.model_json_schema())


def _tools():
    action_tools = {tool.name: tool for tool in ACTION_TOOLS}
    for tool in turns.role_tools(turns.EVERY_TOOL, turns.open_transaction(Settings()), "default"):
        yield f"tool {tool.name}"
        if tool.name not in action_tools:
            yield from _fields(f"tool {tool.name}", tool.parameters)
    yield from _model("tool camera_snapshot", camera_snapshot.Snapshot)
    for tool in ACTION_TOOLS:
        for name, action in tool.actions.items():
            yield from _model(f"tool {tool.name} {name}", action.arguments)


def _model(where, model):
    yield from _fields(where, model.model_json_schema())
    for name in model.model_fields:
        if name != (wire := spellings(model)[name].wire):
            yield f"{where} {name} means {wire}"


def _fields(where, node, definitions=None):
    definitions = definitions or node.get("$defs", {})
    yield where
    if "$ref" in node:
        yield from _fields(where, definitions[node["$ref"].rpartition("/")[2]], definitions)
    for form in node.get("anyOf", ()):
        yield from _fields(where, form, definitions)
    if node.get("type", "null") != "null":
        kinds = ["number", "integer"] if node["type"] == "number" else [node["type"]]
        yield from (f"{where} takes {kind}" for kind in kinds)
    yield from (
        f"{where} = {choice}" for choice in node.get("enum", [node["const"]] if "const" in node else [])
    )
    yield from (f"needs {where}: {name}" for name in node.get("required", ()))
    for name, field in node.get("properties", {}).items():
        yield from _fields(f"{where} {name}", field, definitions)
    if isinstance(node.get("items"), dict):
        yield from _fields(f"{where}[]", node["items"], definitions)


def _lua():
    listing = """
    for name, value in pairs(_G) do
        report(name)
        if type(value) == "table" and name ~= "_G" and getmetatable(value) == nil then
            for member in pairs(value) do report(name .. "." .. member) end
        end
    end"""
    yield from (f"lua {name}" for name in Tools().lua(listing).split())
    for action in (action for tool in ACTION_TOOLS for action in tool.actions.values()):
        for function, fields in action.lua.items():
            yield f"lua {function} is {action.name}"
            yield from (f"lua {function} argument {place} is {name}" for place, name in enumerate(fields))
            if action.returns:
                yield f"lua {function} returns a value"


def _names():
    for name, component in COMPONENTS.items():
        yield from (f"component {name} {prop.name} in {prop.kind.field}" for prop in component.properties)
    for name, role in ROLES.items():
        yield f"role {name}"
        yield from (f"role {name} has {tool}" for tool in role.tools)
    yield from (f"primitive {name}" for name in primitives.SHAPES)
    yield from (f"material {name}" for name in MATERIALS)
    yield from (f"provider {name}" for name in PROVIDERS)
    yield from (f"eval task {task.name}" for task in TASKS)


def _add_on(sidebar):
    yield from (f"add-on {name}" for name in dir(sidebar.coreai))
    yield from _signature("add-on ask_in_background", sidebar.coreai.ask_in_background)
    for name in dir(bpy.ops.coreai):
        yield from _rna(f"operator coreai.{name}", getattr(bpy.ops.coreai, name).get_rna_type())
    yield from _rna("preference", sidebar.preferences.bl_rna)
    yield from _rna("window_manager.coreai", sidebar.fields.bl_rna)


def _rna(where, struct):
    yield where
    for prop in (prop for prop in struct.properties if prop.is_runtime):
        yield f"{where} {prop.identifier} is {prop.type}"
        if prop.type == "ENUM":
            # Blender stores an item's number.
            yield from (
                f"{where} {prop.identifier} = {item.identifier} ({item.value})" for item in prop.enum_items
            )
        elif prop.type in ("POINTER", "COLLECTION"):
            yield from _rna(f"{where} {prop.identifier}", prop.fixed_type)
