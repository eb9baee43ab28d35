"""Writes the recipe of something that stands in the scene: its polygons, finishes and lights as they are."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object
from mathutils import Matrix

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.colors import html
from ...tools.names import quote
from ..core.edit import Edit
from ..nodes.graph import socket
from ..objects import transforms
from ..shading import appearance, presets
from .blueprint import MOST_FACES
from .pieces import Array
from .recipe import VERSION


def recipe_text(edit: Edit, root: Object, about: str) -> Steps[str]:
    family = yield from edit.family(root)
    edit.leave_edit_mode(family)
    # An upright thing is saved as it is before its turn, so that its front stays its front.
    turn = transforms.world_rotation(edit, root).to_euler()
    undo = Matrix.Rotation(-turn.z, 4, "Z") @ Matrix.Translation(
        -transforms.world_matrix(edit, root).translation
    )
    to_item = Matrix.Scale(1 / edit.space.metre, 4) @ undo
    shown = {obj for obj in family if not obj.hide_render}
    parts = _parts(edit, shown, to_item)
    if not parts:
        raise ToolError(f"{quote(root.name)} has no surface to save. Name a mesh, or a group of them.")
    size = np.ptp(np.concatenate([points for meshes in parts.values() for points, *_ in meshes]), axis=0)
    lines = [
        "--[==[",
        f"version = {VERSION}",
        f"about = {json.dumps(about, ensure_ascii=False)}".replace("]", "\\u005d").replace("\x7f", " "),
        f"size = {size.round(5).clip(1e-4).tolist()}",
        "proportional = true",
        "]==]",
        "local look",
    ]
    by_area = sorted(parts, key=lambda material: -sum(area for *_, area in parts[material]))
    for material in by_area:
        finish = _finish(edit, material)
        lines.append(f"look = main({finish})" if material == by_area[0] else f"look = {finish}")
        for points, faces, flat, _ in parts[material]:
            options = f"{{ flat = {json.dumps(flat)} }}"
            lines.append(f"mesh({_table(points.round(5).tolist())},\n  {_table(faces)}, look, {options})")
            yield None
    lines += [_light(edit, obj, to_item) for obj in family if obj in shown and obj.type == "LIGHT"]
    return "\n".join([*filter(None, lines), ""])


_Polygons = tuple[Array, list[list[int]], bool, float]


def _parts(edit: Edit, shown: set[Object], to_item: Matrix) -> dict[Material | None, list[_Polygons]]:
    """For each material: points, faces, whether they are flat shaded, and roughly their area."""
    edit.view_layer.update()
    graph: Any = edit.view_layer.depsgraph
    parts, count = defaultdict(list), 0
    for instance in graph.object_instances:
        obj = instance.object
        owner = (instance.parent if instance.is_instance else obj).original
        # A curve or a text comes a second time, as its mesh.
        if owner not in shown or obj.type != "MESH":
            continue
        mesh, matrix = obj.data, np.array(to_item @ instance.matrix_world)
        if (count := count + len(mesh.polygons)) > MOST_FACES:
            raise ToolError(
                f"A recipe may have {MOST_FACES:,} faces at most. Decimate it, or mark it as an asset."
            )
        points = np.empty(len(mesh.vertices) * 3, np.float32)
        mesh.vertices.foreach_get("co", points)
        placed, scale = (
            points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3],
            np.linalg.det(matrix[:3, :3]),
        )
        by_slot = defaultdict(list)
        for face in mesh.polygons:
            by_slot[face.material_index, not face.use_smooth].append(face)
        for (slot, flat), faces in by_slot.items():
            material = obj.material_slots[slot].material if slot < len(obj.material_slots) else None
            corners = [face.vertices[:][:: -1 if scale < 0 else 1] for face in faces]
            numbers = {
                point: number for number, point in enumerate(sorted({p for face in corners for p in face}), 1)
            }
            area = sum(face.area for face in faces) * abs(scale) ** (2 / 3)
            listed = [[numbers[point] for point in face] for face in corners]
            parts[material and material.original].append((placed[list(numbers)], listed, flat, area))
    return parts


def _finish(edit: Edit, material: Material | None) -> str:
    if material is None:
        return 'finish("plastic", "#e7e7e7")'
    look = appearance.of(material)
    if look.image_nodes or look.procedural or look.from_attribute:
        edit.note(f"A recipe holds no textures, so {quote(material.name)} is saved as one colour.")

    def value(name: str, default: float = 0) -> float:
        given = look.shader and socket(look.shader, name)
        return round(given.default_value, 3) if given else default

    preset = presets.made_from(material) or ("metal" if value("Metallic") > 0.5 else "plastic")
    if value("Transmission Weight") > 0.5:
        preset = "glass"
    more = f"roughness = {min(value('Roughness', 0.5), 1)}"
    glow = look.shader and socket(look.shader, "Emission Color")
    if glow and any(glow.default_value[:3]) and value("Emission Strength"):
        more += f", glow = {min(value('Emission Strength'), 1000)}"
    return f'finish("{preset}", "{html(look.color)}", {{ {more} }})'


def _light(edit: Edit, obj: Object, to_item: Matrix) -> str:
    light: Any = obj.data
    if not isinstance(light, bpy.types.PointLight | bpy.types.SpotLight):
        edit.note(f"A recipe holds point and spot lights only, so {quote(obj.name)} is left out.")
        return ""
    matrix, metre = to_item @ transforms.world_matrix(edit, obj), edit.space.metre
    more = {"color": f'"{html(light.color[:])}"', "radius": round(light.shadow_soft_size / metre, 4)}
    if isinstance(light, bpy.types.SpotLight):
        angles = (round(math.degrees(angle), 2) for angle in (light.spot_size, *matrix.to_euler()[:]))
        more |= dict(zip(("cone", "rx", "ry", "rz"), angles, strict=True))
    at = _table(round(part, 5) for part in matrix.translation[:])
    fields = ", ".join(f"{name} = {value}" for name, value in more.items())
    return f"light({at}, {max(light.energy, 0) / metre**2:.5g}, {{ {fields} }})"


def _table(numbers: Iterable[Any]) -> str:
    return json.dumps(list(numbers), separators=(",", ":")).replace("[", "{").replace("]", "}")
