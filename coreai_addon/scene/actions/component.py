"""Adding, removing, setting and listing components."""

from typing import Annotated, Any

from bpy.types import Object
from pydantic import BeforeValidator, Field, WithJsonSchema

from ...agent import jsondata
from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Coordinate, Name, Storable
from ...tools.names import quote
from ..components import catalog, kinds
from ..components.declaration import Component, Property
from ..core.edit import Edit, outcome
from .arguments import Targeted
from .toolset import component_command

_TYPE_SCHEMA = WithJsonSchema({"type": "string", "enum": list(catalog.COMPONENTS)})
Properties = Annotated[
    dict[str, Any],
    BeforeValidator(lambda given: kinds.decoded(given) or {}),
    WithJsonSchema({"anyOf": [{"type": "object"}, {"type": "string"}]}),
]


class Typed(Targeted):
    type: Annotated[Name, _TYPE_SCHEMA] = Field(alias="componentType")


class Valued(Typed):
    property_name: Storable = Field(default="", description="`list_components` shows a type's properties.")
    text: Annotated[Any, WithJsonSchema({"type": "string"})] = Field(
        default=None, alias="stringValue", description="Text, a colour, a choice or a list of points."
    )
    number: float | None = Field(default=None, alias="floatValue")
    flag: Annotated[bool, WithJsonSchema({"type": "number"})] | None = Field(
        default=None, alias="boolValue", description="1 or 0."
    )
    x: Coordinate | None = Field(default=None, description="A vector. Parts that are left out stay.")
    y: Coordinate | None = None
    z: Coordinate | None = None
    properties: Properties = Field(default={}, description='Several at once, like `{"mass": 2, "drag": 1}`.')

    def values(self, component: Component) -> dict[str, Any]:
        given = dict(self.properties)
        if self.property_name:
            prop = component.named(self.property_name)
            given[prop.name] = self._value(prop)
        return component.parse(given)

    def _value(self, prop: Property) -> Json:
        """The field of the property's kind. An envelope has them all, with the unused ones blank."""
        vector = {axis: part for axis in "xyz" if (part := getattr(self, axis)) is not None}
        fields: JsonObject = {"floatValue": self.number, "boolValue": self.flag, "stringValue": self.text}
        own = vector or None if prop.kind is kinds.VECTOR else fields[prop.kind.field]
        blank = not any(vector.values()) if prop.kind is kinds.VECTOR else not own
        if blank and self.text:
            return self.text
        value = own if own is not None else self.number if self.number is not None else self.flag
        if value is None:
            raise ToolError(f"{prop.name} needs a value: {prop.kind.name}, in {prop.kind.field}.")
        return value


@component_command.action(
    "add",
    group="component",
    common=True,
    hint="targetName, componentType, properties?: JSON object",
    lua={"add": ("name", "type", "properties")},
    sample={"targetName": "Chair", "componentType": "rigidbody", "properties": {"mass": 2}},
)
def add(arguments: Valued, edit: Edit) -> Steps[str]:
    """Give an object a component, with any `properties`. One that it has already is kept."""
    component = catalog.named(arguments.type)
    obj, values = edit.target(arguments.name), arguments.values(component)
    had = component.holder(edit, obj) is not None
    holder = yield from component.apply(edit, obj, values)
    did = (
        f"{quote(obj.name)} already had a {component.name}"
        if had
        else f"Added a {component.name} to {quote(obj.name)}"
    )
    return did + _now(edit, component, holder)


_SETTER = ("name", "type", "property_name")


@component_command.action(
    "set",
    group="component",
    common=True,
    hint="the same, or propertyName with one value",
    lua={
        "set": ("name", "type", "properties"),
        "set_number": (*_SETTER, "number"),
        "set_bool": (*_SETTER, "flag"),
        "set_text": (*_SETTER, "text"),
        "set_vector": (*_SETTER, "x", "y", "z"),
    },
    sample={"targetName": "Chair", "componentType": "light", "properties": {"intensity": 3}},
)
def set_(arguments: Valued, edit: Edit) -> Steps[str]:
    """Set a property of a component, or several. A missing component is added first."""
    component = catalog.named(arguments.type)
    obj, values = edit.target(arguments.name), arguments.values(component)
    if not values:
        names = ", ".join(prop.name for prop in component.properties)
        raise ToolError(f"Give propertyName and a value, or properties. A {component.name} has: {names}.")
    holder = yield from component.apply(edit, obj, values)
    return f"Set {', '.join(values)} on the {component.name} of {quote(obj.name)}" + _now(
        edit, component, holder
    )


def _now(edit: Edit, component: Component, holder: Object) -> str:
    """The present values, from which a model also learns the names of the properties."""
    return "." if edit.in_script else f": {jsondata.dumps(component.values(edit, holder))}."


@component_command.action(
    "remove", group="component", common=True, sample={"targetName": "Chair", "componentType": "rigidbody"}
)
def remove(arguments: Typed, edit: Edit) -> Steps[str]:
    """Take a component off an object, with its helpers."""
    component, obj = catalog.named(arguments.type), edit.target(arguments.name)
    if component.holder(edit, obj) is None:
        has = ", ".join(present(edit, obj)) or "none"
        raise ToolError(f"{quote(obj.name)} has no {component.name}. Its components: {has}.")
    yield from component.before_change(edit)
    yield from outcome(component.remove(edit, obj))
    return f"Removed the {component.name} of {quote(obj.name)}."


class ListComponents(Arguments):
    name: Storable = Field(default="", alias="targetName", description="The object's name.")
    type: Annotated[Storable, _TYPE_SCHEMA] = Field(
        default="", alias="componentType", description="Also explain this type's properties."
    )


@component_command.action(
    "list_components",
    group="component",
    reads=True,
    common=True,
    hint="targetName?, componentType?: explains its properties",
    lua={"list_components": ("name", "type")},
    sample={"targetName": "Chair"},
)
def list_components(arguments: ListComponents, edit: Edit) -> JsonObject:
    """List an object's components with their present values, or explain a type's properties."""
    listed: JsonObject = {}
    if arguments.name:
        obj = edit.find(arguments.name)
        listed |= {"name": obj.name, "components": present(edit, obj)}
    if arguments.type:
        component = catalog.named(arguments.type)
        explained = {
            prop.name: f"{prop.description} Takes {prop.kind.name}." for prop in component.properties
        }
        listed |= {"type": component.name, "description": component.description, "properties": explained}
    return listed or {"types": {name: found.description for name, found in catalog.COMPONENTS.items()}}


def present(edit: Edit, obj: Object) -> JsonObject:
    """The components of `obj` by type, each with its values."""
    edit.update_if_driven(obj)
    holders = ((component, component.holder(edit, obj)) for component in catalog.COMPONENTS.values())
    return {component.name: component.values(edit, holder) for component, holder in holders if holder}
