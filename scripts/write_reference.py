"""Write docs/tools.md and docs/components.md from the declarations. Run it with a Python that has bpy."""

import json
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
_GENERATED = "<!-- Written by scripts/write_reference.py. Change the declarations, not this page. -->"
_TOOLS_INTRODUCTION = """\
Every call goes the same way, whether it comes from a model, a [command file](command-line.md#command-files),
[Lua](lua.md), [Python](python.md) or [MCP](mcp.md). A call that fails leaves the scene as it was.

- Names of tools, actions, fields and choices may be in any case. Numbers and booleans may be text, and
  null is the same as leaving a field out. Object names are exact.
- A field's Lua name is accepted in JSON too. **Bold** fields are required.
- A tool's schema declares the fields of its most used actions only, so that a request stays small.
  Other fields go beside them, or as JSON text in `options`.
  Its description names every group, and as many actions as fit into 2,000 characters.
- The `help` action gives a model the entries of this page. Its `topic` is an action, a group, or a few
  words to search for, and it covers the three tools that have actions.
"""


def load(path: str) -> Any:
    return import_module(f"coreai_addon.{path}")


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def table(schema: dict[str, Any], lua_names: dict[str, str]) -> Iterator[str]:
    if schema["properties"]:
        yield "| Field | Type | |\n|---|---|---|"
    for name, field in schema["properties"].items():
        shown = f"**`{name}`**" if name in schema.get("required", ()) else f"`{name}`"
        if lua_names.get(name, name).replace("_", "").lower() != name.lower():
            shown += f" (Lua: `{lua_names[name]}`)"
        kind = load("tools.schema").type_name(field).replace("|", ", ")
        yield f"| {shown} | {kind} | {cell(field.get('description', ''))} |"


def action_entry(action: Any) -> Iterator[str]:
    yield f"\n#### {action.name}\n\n{action.description}\n"
    names = {info.alias or name: name for name, info in action.arguments.model_fields.items()}
    yield from table(load("tools.schema").schema(action.arguments), names)
    if action.sample:
        yield f"\nExample: `{json.dumps(action.example)}`"
    if action.lua:
        functions = (f"`{load('tools.actions').lua_signature(action, function)}`" for function in action.lua)
        yield f"\nLua: {', '.join(functions)}{' gives its result' if action.returns else ''}."


def group_entries(tool: Any) -> Iterator[str]:
    for group, about in tool.groups.items():
        if names := sorted(name for name, action in tool.actions.items() if action.group == group):
            yield f"\n### {tool.name}: {group}\n\n{about}\n\n{', '.join(f'`{name}`' for name in names)}"
            for name in names:
                yield from action_entry(tool.actions[name])


def tools_page() -> Iterator[str]:
    yield f"# Tools\n\n{_GENERATED}\n\n{_TOOLS_INTRODUCTION}".rstrip()
    turns = load("api.turns")
    transaction = turns.open_transaction(load("agent.settings").Settings())
    action_tools = {tool.name: tool for tool in load("scene.actions.toolset").ACTION_TOOLS}
    for tool in turns.role_tools(turns.EVERY_TOOL, transaction, "default"):
        yield f"\n## {tool.name}\n"
        if declared := action_tools.get(tool.name):
            yield declared.description
            yield from group_entries(declared)
        else:
            yield f"{tool.description}\n".replace("*", "\\*")
            yield from table(tool.parameters, {})


def components_page() -> Iterator[str]:
    yield f"# Components\n\n{_GENERATED}\n"
    yield "The types and properties of [`component_command`](tools.md#component_command)."
    for component in load("scene.components.catalog").COMPONENTS.values():
        yield f"\n## {component.name}\n\n{component.description}\n\n| Property | Takes | |\n|---|---|---|"
        for prop in component.properties:
            yield f"| `{prop.name}` | {cell(prop.kind.name)} | {cell(prop.description)} |"


def pages() -> dict[Path, str]:
    made = {"tools.md": tools_page(), "components.md": components_page()}
    return {ROOT / "docs" / name: "\n".join(lines).rstrip() + "\n" for name, lines in made.items()}


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT))
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
