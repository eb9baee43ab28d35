"""What passes between Blender and the background Blender."""

from pathlib import Path

from pydantic import BaseModel

from ...agent.jsondata import Json, JsonObject


class BlockName(BaseModel):
    """A data-block of the file itself: its list in `bpy.data`, and its name there."""

    kind: str
    name: str


class UnkeyedValue(BaseModel):
    """A value that the user changed on an animated property, without a keyframe."""

    block: BlockName
    in_node_tree: bool
    path: str
    index: int
    value: float


class SavedCopy(BaseModel):
    """The file as it is now, with what a .blend does not hold."""

    path: Path
    scene: str
    view_layer: str
    trusted: bool
    painted: dict[str, Path]
    unkeyed: list[UnkeyedValue]
    disk_cache: Path | None


class Devices(BaseModel):
    """The user's choice of GPUs for Cycles."""

    kind: str = "NONE"
    used: list[str] = []


class Task(BaseModel):
    # Each is "module:name", with the module relative to the package `scene`.
    job: str
    request_type: str
    request: JsonObject
    settings: JsonObject
    file: SavedCopy
    devices: Devices
    still: bool
    seconds: float | None


class Report(BaseModel):
    """From the worker. One with nothing in it is a sign of life."""

    progress: str = ""
    opened: bool = False
    done: bool = False
    value: Json = None
    notes: list[str] = []
    error: str | None = None
