"""The arguments that several actions share."""

from fnmatch import fnmatchcase
from typing import Annotated

from bpy.types import Object
from pydantic import BeforeValidator, Field

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Coordinate, Name, Storable
from ...tools.names import quote, quote_all
from ..core import name_index
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import helper_objects
from ..objects.hierarchy import topmost
from ..objects.transforms import Pose

_NAMES_SHOWN = 12


class Targeted(Arguments):
    name: Name = Field(alias="targetName", description="The object's name.")


class Matched(Arguments):
    name: Name = Field(alias="targetName", description="An object, a collection, or a glob such as `Tree*`.")

    def found(self, edit: Edit) -> list[Object]:
        return matching(edit, self.name)

    def roots(self, edit: Edit) -> list[Object]:
        """The objects to change, without those that go along with a parent among them."""
        found = self.found(edit)
        return [edit.touch(obj) for obj in (found if len(found) == 1 else topmost(found))]


class Transformed(Arguments):
    x: Coordinate | None = Field(default=None, description="Position in metres, measured from the parent.")
    y: Coordinate | None = None
    z: Coordinate | None = None
    rx: Coordinate | None = Field(default=None, alias="fx", description="Rotation in degrees.")
    ry: Coordinate | None = Field(default=None, alias="fy")
    rz: Coordinate | None = Field(default=None, alias="fz")
    scale: Coordinate | None = Field(default=None, description="For each axis that has no scale of its own.")
    scale_x: Coordinate | None = None
    scale_y: Coordinate | None = None
    scale_z: Coordinate | None = None

    @property
    def pose(self) -> Pose:
        even = self.scale
        x, y, z = self.scale_x, self.scale_y, self.scale_z
        scale = (even if x is None else x, even if y is None else y, even if z is None else z)
        return Pose((self.x, self.y, self.z), (self.rx, self.ry, self.rz), scale)


class Posed(Transformed):
    parent: Storable | None = Field(
        default=None, alias="stringValue", description='The parent\'s name, or "none".'
    )
    world_position_stays: bool = Field(default=False, description="The numbers are in world space.")

    @property
    def detaches(self) -> bool:
        return self.parent is not None and self.parent.lower() == "none"


def _as_list(given: Json) -> Json:
    # An empty Lua table arrives as an object.
    return [given] if isinstance(given, str) else given or []


Names = Annotated[list[Name], BeforeValidator(_as_list)]


class Targets(Arguments):
    names: Names = Field(default=[], alias="targetNames", description="Names, or globs such as `Tree*`.")
    name: Name | None = Field(default=None, alias="targetName", description="One name, in place of those.")

    def found(self, edit: Edit) -> list[Object]:
        given = [*([self.name] if self.name else []), *self.names]
        return list(dict.fromkeys(obj for name in given for obj in matching(edit, name)))

    def movable(self, edit: Edit) -> list[Object]:
        """At least one object to change, without those that go along with a parent among them."""
        if not (objects := self.found(edit)):
            raise ToolError("Name the objects in targetNames.")
        return [edit.touch(obj) for obj in topmost(objects)]


def matching(edit: Edit, name: str) -> list[Object]:
    """The object of that name, or else those in the collection of that name, or those that fit a glob."""
    if obj := edit.held(name) or name_index.find(edit.scene, name):
        return [obj]
    for _ in edit.show_held():
        pass
    inner = edit.scene.collection.children_recursive
    if collection := next((each for each in inner if each.name == name), None):
        found, nothing = collection.all_objects[:], f"The collection {quote(name)} is empty."
    elif set(name) & {"*", "?"}:
        pattern = name.casefold()
        found = [obj for obj in edit.scene.objects if fnmatchcase(obj.name.casefold(), pattern)]
        nothing = f"No object's name fits {quote(name)}."
    else:
        return [edit.find(name)]
    if not (found := [obj for obj in found if not helper_objects.is_helper(obj)]):
        raise ToolError(f"{nothing} list_objects shows the names.")
    return sorted(found, key=lambda obj: obj.name)


def families(view: SceneView, roots: list[Object]) -> Steps[list[Object]]:
    """The objects, with all that is under them."""
    members = []
    for root in roots:
        members += yield from view.family(root)
    return members


def mention(objects: list[Object]) -> str:
    """For a result: one object's name, or how many there are with the first few."""
    names = [obj.name for obj in objects]
    return quote(names[0]) if len(names) == 1 else f"{len(names):,} objects ({quote_all(names, 4)})"


def named(view: SceneView, objects: list[Object]) -> Json:
    """What an action that makes several objects returns: a script gets every name, as a plain list."""
    names = [obj.name for obj in objects]
    if view.in_script:
        return names
    rest = {"last": names[-1]} if len(names) > _NAMES_SHOWN else {}
    return {"total": len(names), "objects": names[:_NAMES_SHOWN], **rest}
