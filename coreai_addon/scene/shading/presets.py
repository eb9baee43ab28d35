"""Ready-made physically based materials."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Material, Object

from ...agent.errors import ToolError
from ...agent.steps import Steps, at_once
from ...tools.colors import Rgba, parse_color
from ...tools.names import choose, fold, quote
from ..core.edit import Edit
from ..core.refs import alive
from ..core.view import SceneView
from ..nodes import rows
from ..nodes.graph import Graph, group_name, socket
from ..objects import helper_objects
from . import ground, materials, patterns, slots


@dataclass(frozen=True)
class MaterialPreset:
    color: str
    roughness: float
    pattern: patterns.Pattern | None = None
    # Further inputs of the Principled BSDF.
    inputs: Mapping[str, float] = field(default_factory=dict)


_VARIANT = "variant"
_METAL = {"Metallic": 1.0}
_MATTE = {"Specular IOR Level": 0.15}
PRESETS = {
    "wood": MaterialPreset("#a87848", 0.42, patterns.wood),
    "planks": MaterialPreset("#b58a5c", 0.38, patterns.planks),
    "metal": MaterialPreset("#c4c6c9", 0.32, None, _METAL),
    "chrome": MaterialPreset("#e8eaec", 0.05, None, _METAL),
    "gold": MaterialPreset("#f5cf87", 0.22, None, _METAL),
    "copper": MaterialPreset("#f0ad8c", 0.27, None, _METAL),
    "glass": MaterialPreset("#ffffff", 0.0, patterns.glass, {"Transmission Weight": 1}),
    "water": MaterialPreset("#1d4a54", 0.04, patterns.water, {"IOR": 1.33}),
    "stone": MaterialPreset("#8c8983", 0.85, patterns.stone),
    "masonry": MaterialPreset("#b0a694", 0.9, patterns.masonry, _MATTE),
    "brick": MaterialPreset("#9a4f38", 0.85, patterns.brick),
    "marble": MaterialPreset("#ecebe7", 0.14, patterns.marble),
    "concrete": MaterialPreset("#a3a19c", 0.8, patterns.concrete),
    "plaster": MaterialPreset("#e6e1d8", 0.85, patterns.plaster, _MATTE),
    "tiles": MaterialPreset("#dfe3e2", 0.15, patterns.tiles),
    "shingles": MaterialPreset("#96503a", 0.65, patterns.shingles),
    "fabric": MaterialPreset("#8b95a1", 0.95, patterns.fabric, {**_MATTE, "Sheen Weight": 0.12}),
    "silk": MaterialPreset("#e8dccb", 0.42, None, {"Metallic": 0.5, "Sheen Weight": 0.3, **_MATTE}),
    "leather": MaterialPreset("#7a4526", 0.5, patterns.leather),
    "plastic": MaterialPreset("#d8d8d8", 0.35),
    "ceramic": MaterialPreset("#f0ede6", 0.3, None, {"Coat Weight": 0.8}),
    "rubber": MaterialPreset("#262626", 0.75),
    "grass": MaterialPreset("#4d6b2c", 0.95, patterns.grass, _MATTE),
    "foliage": MaterialPreset("#35552a", 0.7, patterns.foliage, _MATTE),
    "sand": MaterialPreset("#d1b98c", 0.95, patterns.sand, _MATTE),
    "glow": MaterialPreset("#ffd9a3", 0.5, None, {"Emission Strength": 3}),
}
# They suit the kit's lamps and plants or a landscape, and not a primitive.
FOR_RECIPES = {
    "shade": MaterialPreset("#ffdcae", 0.6, patterns.shade, {"Emission Strength": 1}),
    "leaf": MaterialPreset("#46702e", 0.45, patterns.leaf),
    "bark": MaterialPreset("#5d4836", 0.9, patterns.bark, _MATTE),
    "terrain": MaterialPreset("#55702c", 0.95, ground.terrain, {"Specular IOR Level": 0.0}),
    "shallows": MaterialPreset("#143f48", 0.03, ground.shallows, {"IOR": 1.33}),
    "surf": MaterialPreset("#0b5578", 0.2, ground.surf, {"IOR": 1.12}),
    "gravel": MaterialPreset("#a8977a", 0.95, ground.gravel, _MATTE),
    "asphalt": MaterialPreset("#48484a", 0.8, ground.asphalt, _MATTE),
    "cobbles": MaterialPreset("#8f877a", 0.75, ground.cobbles, _MATTE),
    "flagstones": MaterialPreset("#a39e93", 0.85, ground.flagstones, _MATTE),
}


@dataclass(frozen=True)
class Finish:
    """What a call changes of a preset."""

    color: Rgba | None = None
    roughness: float | None = None
    metallic: float | None = None
    emission: float | None = None
    size: float | None = None


def find(edit: Edit, name: str) -> Material | str:
    """A preset's name, or a material of the file. As with prefabs, the user's own wins."""
    theirs = edit.cached(_their_materials)
    if name in theirs and alive(theirs[name]):
        return theirs[name]
    if fold(name) in PRESETS:
        return fold(name)
    everything = {material.name: material for material in bpy.data.materials}
    try:
        return everything[choose("material", name, [*PRESETS, *everything])]
    except ToolError as error:
        raise ToolError(f"{error} The presets are: {', '.join(PRESETS)}.") from None


def resolve(edit: Edit, name: str, finish: Finish) -> Material:
    """The material that a call names. One of the file is copied if `finish` changes it."""
    return at_once(resolve_in_steps(edit, name, finish))


def resolve_in_steps(edit: Edit, name: str, finish: Finish) -> Steps[Material]:
    found = find(edit, name)
    if isinstance(found, str):
        return (yield from shared_in_steps(edit, found, finish))
    if finish == Finish():
        return found
    variants, key = edit.cached(_no_variants), (found.session_uid, finish)
    if key not in variants or not alive(variants[key]) or materials.tag(variants[key]) != _VARIANT:
        variants[key] = found.copy()
        variants[key][materials.TAG] = _VARIANT
        adjust(edit, variants[key], finish)
    return variants[key]


def surfaces_of(view: SceneView, objects: list[Object]) -> list[Object]:
    """Each object, or if it has no surface itself, the parts under it. A row's are its original's."""
    found: dict[Object, None] = {}
    for obj in objects:
        family = [obj] if materials.takes_material(obj) else view.relations.family(obj)
        for row in [part for part in family if rows.original_of(part)]:
            original = rows.original_of(row)
            view.note(f"{quote(row.name)} shows copies of {quote(original.name)}, so that is what changes.")
            family = [part for part in family if part != row] + view.relations.family(original)
        parts = [part for part in family if materials.takes_material(part)]
        found |= dict.fromkeys([part for part in parts if not helper_objects.is_helper(part)] or parts)
    return list(found)


def surfaces(view: SceneView, objects: list[Object]) -> list[Object]:
    """Like `surfaces_of`, but there must be one."""
    if not (parts := surfaces_of(view, objects)):
        raise ToolError(
            f"{quote(objects[0].name)} has no surface. Name a mesh, a curve, a text or a group of them."
        )
    return parts


def cover(edit: Edit, obj: Object, material: Material) -> Steps[None]:
    """Put `material` into every slot of the surfaces of `obj`."""
    return slots.fill(edit, slots.of(surfaces(edit, [obj])), material)


def shared(edit: Edit, name: str, finish: Finish, title: str | None = None) -> Material:
    """The material that all objects with this preset and finish have. If it is new, it is called `title`."""
    return at_once(shared_in_steps(edit, name, finish, title))


def shared_in_steps(edit: Edit, name: str, finish: Finish, title: str | None = None) -> Steps[Material]:
    key = repr((name, finish, edit.space.metre))
    known = edit.cached(_untouched)
    if key not in known:
        tagged = filter(alive, reversed(edit.cached(_by_key).get(key, [])))
        known[key] = next(
            (each for each in tagged if materials.tag(each) == f"{key} {_fingerprint(each)}"), None
        )
    material = known[key]
    if material is None or not alive(material) or not materials.tag(material).startswith(key):
        yield None
        if pattern := (PRESETS.get(name) or FOR_RECIPES[name]).pattern:
            yield from patterns.group(edit, pattern)
        material = edit.cached(_untouched)[key] = build(edit, name, finish)
        material[materials.TAG] = f"{key} {_fingerprint(material)}"
        if title:
            material.name = title
        yield None
    return material


def made_from(material: Material) -> str | None:
    """The preset that it was shared as, or else the one whose pattern it has."""
    groups = [group_name(node.node_tree) for node in _nodes(material) if patterns.is_pattern(node)]
    for name in PRESETS | FOR_RECIPES:
        if materials.tag(material).startswith(f"({name!r},") or f"{name.title()} Pattern" in groups:
            return name
    return None


def is_untouched(material: Material, tag: str) -> bool:
    """Whether it is still as `shared` made it with this tag."""
    return materials.tag(material) == tag and tag.endswith(f" {_fingerprint(material)}")


def build(edit: Edit, name: str, finish: Finish, patterned: bool = True) -> Material:
    preset = PRESETS.get(name) or FOR_RECIPES[name]
    material = materials.new_material(edit, name.title())
    material[materials.TAG] = name
    graph, shader = Graph(material.node_tree), materials.shaders(material)[0]
    for identifier, value in {"Roughness": preset.roughness, **preset.inputs}.items():
        socket(shader, identifier).default_value = value
    if preset.pattern and patterned:
        node = patterns.add(edit, graph, preset.pattern)
        node.inputs["Size"].default_value = edit.space.metre
        for output in node.outputs:
            graph.feed(socket(shader, output.name), output)
        graph.arrange()
    if "Emission Strength" in preset.inputs:
        socket(shader, "Emission Color").default_value = socket(shader, "Base Color").default_value
    if "Transmission Weight" in preset.inputs:
        material.diffuse_color[3] = 0.3
        material.use_raytrace_refraction = True
    material.roughness, material.metallic = preset.roughness, preset.inputs.get("Metallic", 0) / 2
    materials.set_color(edit, material, parse_color(preset.color))
    adjust(edit, material, finish)
    return material


def adjust(edit: Edit, material: Material, finish: Finish) -> None:
    shaders = [node for node in materials.shaders(material) if node.bl_idname == materials.PRINCIPLED]
    if not shaders:
        raise ToolError(
            f"{quote(material.name)} has no Principled BSDF to adjust. Give a preset as material."
        )
    if finish.color is not None:
        materials.set_color(edit, material, finish.color)
    values = {
        "Roughness": finish.roughness,
        "Metallic": finish.metallic,
        "Emission Strength": finish.emission,
    }
    for shader in shaders:
        if finish.emission and not socket(shader, "Emission Strength").default_value:
            materials.set_input(
                edit, material, socket(shader, "Emission Color"), socket(shader, "Base Color").default_value
            )
        for identifier, value in values.items():
            if value is not None:
                materials.set_input(edit, material, socket(shader, identifier), value)
    if finish.roughness is not None:
        edit.journal.set(material, "roughness", finish.roughness)
    if finish.size is not None:
        sized = [
            node for node in _nodes(material) if node.bl_idname == "ShaderNodeGroup" and "Size" in node.inputs
        ]
        for node in sized:
            materials.set_input(edit, material, node.inputs["Size"], finish.size * edit.space.metre)
        if not sized:
            edit.note(f"{quote(material.name)} has no pattern, so size does nothing.")


def _no_variants(edit: Edit) -> dict[tuple[int, Finish], Material]:
    return {}


def _their_materials(edit: Edit) -> dict[str, Material]:
    return {material.name: material for material in bpy.data.materials if not materials.tag(material)}


def _by_key(edit: Edit) -> dict[str, list[Material]]:
    found: dict[str, list[Material]] = {}
    for material in bpy.data.materials:
        if not material.library:
            found.setdefault(materials.tag(material).rpartition(" ")[0], []).append(material)
    return found


def _untouched(edit: Edit) -> dict[str, Material | None]:
    """Filled as keys are asked for, since the fingerprints of all materials would be a long step."""
    return {}


def _nodes(material: Material) -> list[Any]:
    return list(material.node_tree.nodes) if material.node_tree else []


def _fingerprint(material: Material) -> str:
    """Changes when anyone alters the material, which is then no longer handed out."""
    inputs = [given for node in _nodes(material) for given in node.inputs]
    values: list[Any] = [(given.is_linked, getattr(given, "default_value", 0)) for given in inputs]
    plain = [(linked, tuple(value) if hasattr(value, "__len__") else value) for linked, value in values]
    return str(zlib.crc32(repr(plain).encode()))
