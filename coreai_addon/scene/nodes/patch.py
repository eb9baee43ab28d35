"""What a call may ask of a node graph. Reading one gives the same form."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from ...tools.arguments import Arguments, Name, Storable
from ...tools.names import fold
from ..core import rna

T = TypeVar("T")
# Blender goes over the whole tree at each change, so the time grows with the square of this.
MOST_NODES = 300
_MOST_SOCKETS = 100
_OWN_FIELDS = ("name", "type", "inputs", "properties")

SocketType = Literal[
    "float", "factor", "distance", "angle", "int", "bool", "vector", "color", "rotation", "matrix", "string",
    "menu", "object", "collection", "material", "image", "geometry", "shader", "bundle", "closure",
]  # fmt: skip
_SOCKET_TYPES = {
    "value": "float", "number": "float", "floatfactor": "factor", "floatdistance": "distance",
    "floatangle": "angle", "integer": "int", "boolean": "bool", "rgba": "color", "colour": "color",
    "floatvector": "vector",
}  # fmt: skip
_SOCKET_FIELDS = {
    "sockettype": "type", "defaultvalue": "default", "value": "default", "minvalue": "min", "maxvalue": "max",
}  # fmt: skip


def _by_socket(given: Any) -> Any:
    if isinstance(given, list):
        return {place: value for place, value in enumerate(given) if value is not None}
    return given


class NodeSpec(Arguments):
    name: Name | None = None
    type: Name | None = None
    # A key is a socket's name, or its place among those that are shown.
    inputs: Annotated[dict[Any, Any], BeforeValidator(_by_socket)] = Field(default_factory=dict)
    properties: rna.Properties = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _gather_properties(cls, given: Any) -> Any:
        """A property may stand beside the node's type, as in {"type": "Math", "operation": "ADD"}."""
        if not isinstance(given, dict) or not isinstance(listed := given.get("properties") or {}, dict):
            return given
        own = {key: value for key, value in given.items() if fold(key) in _OWN_FIELDS}
        loose = {key: value for key, value in given.items() if key not in own}
        if "id" in loose and "name" not in own:
            own["name"] = loose.pop("id")
        return own | {"properties": loose | listed}

    @model_validator(mode="after")
    def _has_identity(self) -> "NodeSpec":
        if not (self.name or self.type):
            raise ValueError("give the node's type, or the name of one that is there")
        return self

    @property
    def key(self) -> str:
        return str(self.name or self.type)


class SocketSpec(Arguments):
    name: Name
    type: SocketType | None = None
    default: Any = None
    min: float | None = None
    max: float | None = None
    description: Storable | None = None
    properties: rna.Properties = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_python_names(cls, given: Any) -> Any:
        """Also as Blender's Python has it: {"socket_type": "NodeSocketInt", "default_value": 2}."""
        if not isinstance(given, dict):
            return given
        row = {_SOCKET_FIELDS.get(fold(key), key): value for key, value in given.items()}
        kind = fold(str(row.get("type") or "")).removeprefix("nodesocket")
        if kind == "float" and fold(str(row.get("subtype"))) in ("factor", "distance", "angle"):
            kind = fold(row.pop("subtype"))
        if "subtype" in row and isinstance(listed := row.get("properties") or {}, dict):
            row["properties"] = {"subtype": row.pop("subtype"), **listed}
        return row | {"type": _SOCKET_TYPES.get(kind, kind) or None}


def _listed(given: Any) -> Any:
    """Also from an object whose keys are the names, which is how an empty Lua table arrives."""
    if not isinstance(given, dict):
        return given
    return [
        {"name": name, **(each if isinstance(each, dict) else {"default": each})}
        for name, each in given.items()
    ]


def _link_text(given: Any) -> Any:
    ends: Any = given
    if isinstance(given, dict):
        row = {fold(key): value for key, value in given.items()}
        ends = [row.get(f"{side}{part}") for side in ("from", "to") for part in ("", "node", "socket")]
        ends = [end for end in ends if end is not None]
    if isinstance(ends, list) and len(ends) == 4:
        ends = [f"{ends[0]}.{ends[1]}", f"{ends[2]}.{ends[3]}"]
    is_pair = isinstance(ends, list) and len(ends) == 2 and all(isinstance(end, str) for end in ends)
    text = " -> ".join(ends) if is_pair else given
    if not isinstance(text, str) or text.count("->") != 1:
        raise ValueError('write a link as "node.Output -> other.Input"')
    return text


def _one_or_more(given: Any) -> Any:
    return [given] if isinstance(given, str) else given or []


Listed = Annotated[list[T], BeforeValidator(_listed)]


class Patch(Arguments):
    nodes: Listed[NodeSpec] = Field(
        default=[],
        max_length=MOST_NODES,
        description="To add, or to change if the name is there. `type` is as in the Add menu, or a group's "
        'name. `inputs` gives sockets a value, or a link as "node" or "node.Output". null unplugs. '
        "A list fills them in order. `properties` has `operation`, a ramp's `stops`, `image` and so on.",
    )
    links: Annotated[list[Annotated[str, BeforeValidator(_link_text)]], BeforeValidator(_one_or_more)] = (
        Field(
            default=[],
            max_length=4 * MOST_NODES,
            description='More links, each as "node.Output -> other.Input".',
        )
    )
    inputs: Listed[SocketSpec] = Field(
        default=[],
        max_length=_MOST_SOCKETS,
        description='Controls for the artist, which nodes read as "input.Name". Types: float, factor, '
        "distance, angle, int, bool, vector, color, object, collection, material and more.",
    )
    outputs: Listed[SocketSpec] = Field(
        default=[], max_length=_MOST_SOCKETS, description="Those of a group that other graphs will use."
    )
    remove: Annotated[list[Name], BeforeValidator(_one_or_more)] = Field(
        default=[], max_length=MOST_NODES, description='Nodes, or exposed inputs as "input.Name".'
    )
    replace: bool = Field(default=False, description="Clear the graph first.")

    @property
    def is_empty(self) -> bool:
        return not (self.nodes or self.links or self.inputs or self.outputs or self.remove or self.replace)
