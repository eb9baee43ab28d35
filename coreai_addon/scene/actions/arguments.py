"""The arguments that several actions share."""

from fnmatch import fnmatchcase
from typing import Annotated

from bpy.types import Object
from pydantic import BeforeValidator, Field

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...tools.arguments import Arguments, Coordinate, Name, Storable
from ...tools.names import quote
from ..core import name_index
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import helper_objects
from ..objects.hierarchy import topmost
from ..objects.transforms import Pose

_NAMES_SHOWN = 12


class Targeted(Arguments):
    name: Name = Field(alias="targetName", description="The object's name.")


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
        return list(dict.fromkeys(obj for name in given for obj in _matching(edit, name)))

    def movable(self, edit: Edit) -> list[Object]:
        """At least one object to change, without those that go along with a parent among them."""
        if not (objects := self.found(edit)):
            raise ToolError("Name the objects in targetNames.")
        return [edit.touch(obj) for obj in topmost(objects)]


def _matching(view: SceneView, name: str) -> list[Object]:
    if not set(name) & {"*", "?"} or name_index.find(view.scene, name):
        return [view.find(name)]
    pattern = name.casefold()
    found = [obj for obj in view.scene.objects if fnmatchcase(obj.name.casefold(), pattern)]
    if not (found := [obj for obj in found if not helper_objects.is_helper(obj)]):
        raise ToolError(f"No object's name fits {quote(name)}. list_objects shows the names.")
    return sorted(found, key=lambda obj: obj.name)


def named(view: SceneView, objects: list[Object]) -> Json:
    """What an action that makes several objects returns: a script gets every name, as a plain list."""
    names = [obj.name for obj in objects]
    if view.in_script:
        return names
    rest = {"last": names[-1]} if len(names) > _NAMES_SHOWN else {}
    return {"total": len(names), "objects": names[:_NAMES_SHOWN], **rest}
