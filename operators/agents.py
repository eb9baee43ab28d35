"""The user's own agents, kept in the .blend beside the built-in roles."""

from pydantic import BaseModel, TypeAdapter, ValidationError

from ..coreai_addon.agent.errors import UsageError
from ..coreai_addon.agent.roles import BUILT_IN_TOOLS, ROLES, Mode, Role, find_role
from ..coreai_addon.scene.core import file_data

_SECTION = "agents"


class _Stored(BaseModel):
    prompt: str
    mode: Mode
    tools: tuple[str, ...]


_AGENTS = TypeAdapter(dict[str, _Stored])


def custom() -> dict[str, Role]:
    try:
        stored = _AGENTS.validate_python(file_data.read(_SECTION, {}))
    except ValidationError:
        raise UsageError(
            f"The agents in the text block {file_data.TEXT_NAME} are damaged. Mend them in the Text Editor."
        ) from None
    return {
        name: Role(
            name, own.prompt, tuple(tool for tool in BUILT_IN_TOOLS if tool in own.tools), mode=own.mode
        )
        for name, own in stored.items()
    }


def find(name: str) -> Role:
    """A built-in role comes first, so that no file can stand in for one."""
    if name in ROLES:
        return ROLES[name]
    return custom().get(name) or find_role(name)


def save(role: Role, replacing: str) -> None:
    others = {name: other for name, other in custom().items() if name != replacing}
    if not role.name:
        raise UsageError("An agent needs a name, under which its memory and chat are kept.")
    if role.name.casefold() in map(str.casefold, (*ROLES, *others)):
        raise UsageError(f"There is a role called {role.name} already. Choose another name.")
    if role.mode == "tools_only" and not role.tools:
        raise UsageError("An agent that only uses tools needs at least one. Tick a tool.")
    _store(others | {role.name: role})


def remove(name: str) -> None:
    _store({other: role for other, role in custom().items() if other != name})


def _store(roles: dict[str, Role]) -> None:
    stored = {name: _Stored(prompt=r.prompt, mode=r.mode, tools=r.tools) for name, r in roles.items()}
    file_data.write(_SECTION, _AGENTS.dump_python(stored, mode="json") or None)
