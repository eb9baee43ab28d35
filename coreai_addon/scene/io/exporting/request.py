"""What is asked of an export, and what each format can hold."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import bpy
from pydantic import BaseModel

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]
PresetName = Literal["unity", "unreal", "godot", "printing"]


@dataclass(frozen=True)
class Format:
    name: str
    up: Axis
    # Rigs, shape keys, animation, lights and cameras.
    is_scene: bool = True
    has_materials: bool = True
    # The types of object that it holds although they have no faces.
    faceless: tuple[str, ...] = ()
    # The types of object whose data may differ from frame to frame.
    changing: tuple[str, ...] = ()


_LINES = ("MESH", "CURVE")
_IN_USD = (*_LINES, "CURVES", "VOLUME", *["POINTCLOUD"] * (bpy.app.version >= (4, 3)))
GLTF = Format("glTF", "y")
FBX = Format("FBX", "y", changing=("CAMERA",))
USD = Format("USD", "z", faceless=_IN_USD, changing=(*_IN_USD, "LIGHT", "CAMERA"))
OBJ = Format("OBJ", "y", is_scene=False, faceless=_LINES)
STL = Format("STL", "z", is_scene=False, has_materials=False)
FORMATS = {
    ".glb": GLTF,
    ".gltf": GLTF,
    ".obj": OBJ,
    ".fbx": FBX,
    ".stl": STL,
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), USD),
}


@dataclass(frozen=True)
class Preset:
    # For a file name that has none.
    suffix: str
    is_engine: bool = True


PRESETS: dict[PresetName, Preset] = {
    "unity": Preset(".fbx"),
    "unreal": Preset(".fbx"),
    "godot": Preset(".glb"),
    "printing": Preset(".stl", is_engine=False),
}


class Output(BaseModel):
    path: Path
    # Each `name_full`, which tells objects of different libraries apart.
    objects: list[str]


class Request(BaseModel):
    outputs: list[Output]
    preset: PresetName | None
    animation: bool
    clips: list[str]
    modifiers: bool
    up: Axis
    forward: Axis
    at_origin: bool
    bake: bool
    texture_size: int

    @property
    def format(self) -> Format:
        return FORMATS[self.outputs[0].path.suffix]

    @property
    def for_engine(self) -> bool:
        return self.preset is not None and PRESETS[self.preset].is_engine

    @property
    def units_per_metre(self) -> float:
        """Slicers take a number for millimetres. In centimetres, Unreal's skeletons get a scale of 1."""
        if self.preset == "printing" and not self.format.is_scene:
            return 1000
        return 100 if self.preset == "unreal" and self.format is FBX else 1
