"""Chooses from an asset's tree of files what to download, and under which names."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from pydantic import ValidationError

from ..agent.errors import ToolError
from ..tools.names import quote
from .records import File, Kind

MOST_FILES = 200
MAIN = "main"
# Each map that a material is made of, with the names that it goes by, the best first.
_MAPS = {
    "color": ("diffuse", "diff.*", "col.*", "albedo.*"),
    "roughness": ("rough",),
    "metallic": ("metal",),
    "normal": ("nor_gl",),
    "alpha": ("alpha",),
}
# Occlusion, roughness and metal in the three channels of one picture.
PACKED_MAP = "arm"
_PICTURES = ("jpg", "png", "exr")
# A part of a path that means the same on every system: no dots alone, no drive, no device of Windows.
_PLAIN_PART = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d) *(\.|$))\w([\w .,+()&'-]{0,118}[\w)])?", re.IGNORECASE
)
_DEEPEST = 4


class Choice(NamedTuple):
    resolution: str
    # By their paths in the asset's folder.
    files: dict[str, File]
    # The path of the MAIN file, or of each of a texture's maps.
    roles: dict[str, str]


def choose(asset: str, kind: Kind, tree: Mapping[str, Any], thousands: int) -> Choice:
    """At that resolution, else the nearest below, else the lowest. Never a .blend, which can hold code."""
    branches: dict[str, Any]
    formats: tuple[str, ...]
    if kind == "textures":
        branches, formats = _maps(tree), _PICTURES
    elif kind == "hdris":
        branches, formats = {MAIN: tree.get("hdri")}, ("hdr", "exr")
    else:
        branches, formats = {MAIN: tree.get("gltf")}, ("gltf",)
    files, roles, resolutions = dict[str, File](), {}, []
    for role, branch in branches.items():
        if leaves := _leaves(branch, formats):
            nearest = max((size for size in leaves if size <= thousands), default=min(leaves))
            suffix, file = leaves[nearest]
            # A picture that has changed gets another name, or Blender would go on using the one that it has.
            roles[role] = f"{asset}_{nearest}k_{role}_{file.md5[:6]}.{suffix}"
            files |= {plain_path(name): part for name, part in file.include.items()} | {roles[role]: file}
            resolutions.append(f"{nearest}k")
    if not files:
        raise ToolError(
            f"Poly Haven lists no {' or '.join(formats)} file for {quote(asset)}. Choose another."
        )
    if len(files) > MOST_FILES:
        raise ToolError(f"{quote(asset)} has {len(files):,} files, and the limit is {MOST_FILES}.")
    return Choice(resolutions[0], files, roles)


def plain_path(name: str) -> str:
    """A path from the server, which is refused unless it stays in the asset's folder on every system."""
    parts = PurePosixPath(name).parts
    if not (0 < len(parts) <= _DEEPEST and all(map(_PLAIN_PART.fullmatch, parts))):
        raise ToolError(
            f"Poly Haven lists the file {quote(name)}, which is no plain path inside the asset's folder. "
            "Nothing was downloaded. Choose another asset."
        )
    return "/".join(parts)


def _maps(tree: Mapping[str, Any]) -> dict[str, Any]:
    named = {name.casefold(): tree[name] for name in sorted(tree) if name != "colorchart"}
    found = {}
    for role, patterns in _MAPS.items():
        names = [name for pattern in patterns for name in named if re.fullmatch(pattern, name)]
        if names:
            found[role] = named[names[0]]
    if "roughness" not in found and PACKED_MAP in named:
        found[PACKED_MAP] = named[PACKED_MAP]
    return found


def _leaves(branch: Any, formats: tuple[str, ...]) -> dict[int, tuple[str, File]]:
    """For each resolution in thousands of pixels, the best of `formats` that it has."""
    leaves = {}
    for resolution, by_format in branch.items() if isinstance(branch, dict) else ():
        if re.fullmatch(r"[0-9]{1,2}k", resolution) and isinstance(by_format, dict):
            for suffix in reversed(formats):
                try:
                    leaves[int(resolution[:-1])] = suffix, File.model_validate(by_format.get(suffix))
                except ValidationError:
                    continue
    return leaves
