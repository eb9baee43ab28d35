"""What a component is declared with. One declaration gives its commands, its listing and its reference."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from ...agent.steps import Steps
from ...tools.colors import html
from ...tools.names import choose, quote
from ..animation import warnings
from ..animation.keyframes import Channel
from ..core import cost
from ..core.edit import Edit, outcome
from ..core.space import rounded
from ..objects import helper_objects
from ..objects.delete import delete
from ..physics import bodies
from ..physics import world as physics_world
from . import kinds
from .kinds import Kind


@dataclass(frozen=True)
class Property:
    name: str
    kind: Kind
    description: str
    # Each is given the object that holds the component. `set` may be a generator of Steps.
    get: Callable[[Edit, Any], Any]
    set: Callable[[Edit, Any, Any], object]
    # What `set` writes to, where keyframes can animate it.
    channels: Callable[[Edit, Any], list[Channel]] | None = None

    def value(self, edit: Edit, holder: Object) -> Json:
        value = self.get(edit, holder)
        return rounded([value])[0] if isinstance(value, float) else value


@dataclass(frozen=True)
class Component:
    name: str
    description: str
    # The object that holds the component of an object: itself, a helper, or None where it has none.
    holder: Callable[[Edit, Object], Object | None]
    # Each is given the owner, and may be a generator of Steps.
    add: Callable[[Edit, Object], object]
    remove: Callable[[Edit, Object], object]
    # In the order in which several are set.
    properties: tuple[Property, ...]
    # Changing it changes what physics does.
    physical: bool = False

    def before_change(self, edit: Edit) -> Steps[None]:
        if self.physical:
            yield from physics_world.unbake(edit)

    def named(self, name: str) -> Property:
        by_name = {prop.name: prop for prop in self.properties}
        return by_name[choose(f"{self.name} property", name, by_name)]

    def parse(self, given: Mapping[str, Json]) -> dict[str, Any]:
        found = [(self.named(name), value) for name, value in given.items() if value is not None]
        return {prop.name: prop.kind.parse(f"{self.name}.{prop.name}", value) for prop, value in found}

    def ensure(self, edit: Edit, obj: Object) -> Steps[Any]:
        """The holder of the component, which is added if it is missing."""
        if self.physical:
            yield from bodies.rejoin(edit, obj)
        if self.holder(edit, obj) is None:
            yield from self.before_change(edit)
            before = cost.estimate(obj)
            yield from outcome(self.add(edit, obj))
            holder = self.holder(edit, obj) or obj
            edit.budget.spend_growth(holder, before if holder == obj else 0)
        return self.holder(edit, obj)

    def apply(self, edit: Edit, obj: Object, values: Mapping[str, Any]) -> Steps[Any]:
        """Set parsed values, on a component that is added if need be. Returns its holder."""
        holder = yield from self.ensure(edit, obj)
        for prop in self.properties:
            if prop.name in values:
                yield from self.before_change(edit)
                with edit.budget.changing(holder):
                    yield from outcome(prop.set(edit, holder, values[prop.name]))
                for channel in prop.channels(edit, holder) if prop.channels else ():
                    warnings.note_keyed(edit, obj, prop.name, channel.struct, channel.attribute)
        return holder

    def values(self, edit: Edit, holder: Object) -> JsonObject:
        return {prop.name: prop.value(edit, holder) for prop in self.properties}


def of_data(
    name: str, kind: Kind, description: str, attribute: str, unit: Callable[[Edit, Any], float] | None = None
) -> Property:
    """A property that is an attribute of the holder's data. `unit` is the attribute's value for 1."""

    def get(edit: Edit, holder: Object) -> Any:
        value = getattr(holder.data, attribute)
        if kind is kinds.COLOR:
            return html(value[:])
        return value / unit(edit, holder.data) if unit else value

    def put(edit: Edit, holder: Object, value: Any) -> None:
        data = edit.own_data(holder)
        if kind is kinds.COLOR:
            value = value.rgb
        edit.journal.set(data, attribute, value * unit(edit, data) if unit else value)

    return Property(name, kind, description, get, put, lambda _, holder: [Channel(holder.data, attribute)])


def carried(object_type: str, role: str) -> Callable[[Edit, Object], Object | None]:
    """Finds a component that is the object's own data, or else that of a child helper."""
    return lambda edit, obj: obj if obj.type == object_type else helper_objects.child(edit, obj, role)


def remove_child(edit: Edit, obj: Object, role: str) -> Steps[None]:
    found = helper_objects.children(edit, obj, role)
    if not found:
        raise ToolError(
            f"{quote(obj.name)} is itself the {role.lower()}. Destroy it, or hide it with set_active."
        )
    parts = [
        part for helper in found for part in edit.relations.family(helper) if helper_objects.is_helper(part)
    ]
    yield from delete(edit, parts)
