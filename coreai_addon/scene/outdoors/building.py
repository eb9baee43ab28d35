"""Makes the objects of a planned site. All are children of the terrain."""

from collections.abc import Callable
from dataclasses import astuple
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Material, Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.colors import Rgba, parse_color
from ...tools.names import quote
from ..background.trial import FACES_AN_INSTANCE
from ..core.edit import Edit
from ..core.names_in_use import unused
from ..core.refs import alive
from ..core.space import Triple
from ..core.view import SceneView
from ..kit import catalog, items
from ..kit.blueprint import draw
from ..kit.meshes import is_as_made, mesh_for
from ..kit.recipe import Recipe
from ..kit.values import settle
from ..shading import presets
from ..spatial.reader import BACKDROP
from ..spatial.shapes import Array
from . import instances, meshes, paths, stored
from .land import Land
from .noise import over
from .site import Cover, Item, Site, Thing
from .water import Water

# The preset and the colour of each surface of a path. A trail wears the terrain's material.
_SURFACES = {
    "gravel": ("gravel", None),
    "cobbles": ("cobbles", None),
    "asphalt": ("asphalt", None),
    "kerb": ("concrete", "#9c988f"),
    "pavement": ("flagstones", None),
    "paint": ("concrete", "#e2dfd4"),
    "trail": ("gravel", "#85694a"),
}
_WATER_COLORS = {"sea": "#0b5578", "lake": "#143f48", "pond": "#1f3d33", "river": "#1d4347"}
# In metres: how far each path lies above the one before it.
LIFT = 0.004


def recipe_for(view: SceneView, key: str) -> Recipe:
    if (recipe := catalog.of(view).find(key)) is None:
        raise ToolError("This needs the kit, which is turned off in the settings (allow_primitives).")
    return recipe


def size_of(view: SceneView, what: Item) -> Triple:
    return settle(recipe_for(view, what.key), what.values).size


def terrain(edit: Edit, land: Land, name: str, color: Rgba, into: Collection | None) -> Steps[Object]:
    grid, material = land.grid, (yield from presets.shared_in_steps(edit, "terrain", presets.Finish(color)))
    points = meshes.spatial(land.points, land.height)
    mesh = yield from meshes.make(edit, name, points[: grid.inner], grid.inner_quads, [material])
    known = edit.cached(stored.known_terrains)
    obj = edit.new_object(name, mesh, into)
    stored.mark(obj, "terrain", grid=astuple(grid))
    known.append(obj)
    yield None
    if grid.rings:
        used, quads = meshes.compact(grid.outer_quads)
        yield None
        mesh = yield from meshes.make(edit, f"{name} Horizon", points[used], quads, [material])
        _child(edit, obj, "Horizon", mesh, "horizon")[BACKDROP] = True
        yield None
    stored.write(edit, obj, land)
    yield None
    return obj


def contents(
    edit: Edit, root: Object, site: Site, low: bool = False, name: str | None = None
) -> Steps[list[Object]]:
    """All that is planned on the site. Gives the waters and the paths. `name` is for a site with only one."""
    made = []
    for body in site.waters:
        made.append((yield from _water(edit, root, site.land, body, name)))
    for each in site.paths:
        lift = LIFT * len(stored.parts(edit, root, "path"))
        ribbon = yield from paths.ribbon_on(site.land, each, lift)
        made.append((yield from path(edit, root, each, ribbon, name)))
    yield None
    edit.budget.require_objects(len(site.things))
    for number, (thing, height) in enumerate(zip(site.things, _heights(site), strict=True)):
        yield from _thing(edit, root, thing, height, low)
        yield f"Planting: {number} of {len(site.things)}"
    sources: dict[Any, Object] = {}
    for cover in site.covers:
        if len(cover.points):
            yield from _cover(edit, root, site, cover, sources, low)
    return made


def light_houses(edit: Edit, lit: bool) -> Steps[None]:
    """Turn the windows of a landscape's houses on or off."""
    for obj in [child for root in stored.terrains(edit) for child in edit.relations.children(root)]:
        yield None
        if (
            alive(obj)
            and items.summary(obj).get("item") == "house"
            and is_as_made(obj.data)
            and catalog.of(edit).find("house")
        ):
            values = items.stored(obj).values
            if bool(values.fields.get("lit")) != lit and "lit" in items.recipe_of(edit, obj).header.fields:
                yield from items.rebuild(
                    edit, obj, values.model_copy(update={"fields": values.fields | {"lit": lit}})
                )


def _water(edit: Edit, root: Object, land: Land, body: Water, name: str | None) -> Steps[Object]:
    finish = presets.Finish(parse_color(_WATER_COLORS[body.kind]))
    material = yield from presets.shared_in_steps(edit, "surf" if body.kind == "sea" else "shallows", finish)

    def mesh_of(title: str, chosen: Array) -> Steps[Any]:
        used, quads = meshes.compact(body.quads[chosen])
        points = meshes.spatial(land.points[used], body.level)
        mesh = yield from meshes.make(edit, title, points, quads, [material])
        meshes.write(mesh, "depth", body.level - land.height[used])
        return mesh

    within = body.quads.max(axis=1) < land.grid.inner
    return (yield from _in_two(edit, root, body.kind.title(), name, within, mesh_of, "water"))


def path(edit: Edit, root: Any, planned: paths.Path, ribbon: paths.Ribbon, name: str | None) -> Steps[Object]:
    """`root` is the terrain, or None."""
    kinds, slots = np.unique(ribbon.surfaces, return_inverse=True)
    materials = []
    for kind in kinds.tolist():
        materials.append((yield from _surface(edit, root, kind)))

    def mesh_of(title: str, chosen: Array) -> Steps[Any]:
        used, quads = np.unique(ribbon.quads[chosen], return_inverse=True)
        mesh = yield from meshes.make(edit, title, ribbon.points[used], quads.reshape(-1, 4), materials)
        mesh.polygons.foreach_set("material_index", slots[chosen].tolist())
        mesh.set_sharp_from_angle(angle=0.6)
        meshes.write(mesh, "dirt", np.ones(len(used)))
        return mesh

    title = "Road" if paths.STYLES[planned.style].marked else "Path"
    line = np.c_[ribbon.middle.real, ribbon.middle.imag].round(3).tolist()
    values = {"line": line, "reach": planned.reach, "kerb": planned.kerb}
    return (yield from _in_two(edit, root, title, name, ribbon.within, mesh_of, "path", **values))


def _in_two(
    edit: Edit,
    root: Any,
    title: str,
    name: str | None,
    within: Array,
    mesh_of: Callable[[str, Array], Steps[Any]],
    part: str,
    **values: Any,
) -> Steps[Object]:
    """An object of the faces that are `within` the terrain, and a backdrop of those beyond it."""
    if not within.any():
        raise ToolError(
            f"That {title.lower()} is off {quote(root.name)}, or lies within its water. Give another place."
        )
    yield None
    made: Object = _child(edit, root, title, (yield from mesh_of(title, within)), part, name, **values)
    if not within.all():
        yield None
        outer = yield from mesh_of(f"Outer {title}", ~within)
        _child(edit, root, f"Outer {title}", outer, part)[BACKDROP] = True
    yield None
    return made


def _surface(edit: Edit, root: Any, kind: str) -> Steps[Material]:
    ground: Material | None = root.active_material if root else None
    if kind == "trail" and ground and presets.made_from(ground) == "terrain":
        return ground
    preset, color = _SURFACES[kind]
    finish = presets.Finish(parse_color(color) if color else None)
    return (yield from presets.shared_in_steps(edit, preset, finish))


def _heights(site: Site) -> list[float]:
    """Each thing stands where no part of its foot is in the air. A tree's foot is its trunk."""
    if not site.things:
        return []
    sizes = np.array([np.multiply(site.size_of(each.item), each.scale) for each in site.things])
    sizes[[each.item.key.endswith("tree") for each in site.things]] *= 0.2
    at, facing = (np.array([getattr(each, name) for each in site.things]) for name in ("at", "facing"))
    corners = [
        at + (x * sizes[:, 0] + 1j * y * sizes[:, 1]) * 0.45j * facing for x in (-1, 1) for y in (-1, 1)
    ]
    lowest = np.min([site.land.height_at(points) for points in (at, *corners)], axis=0).tolist()
    return [
        low if each.height is None else each.height for each, low in zip(site.things, lowest, strict=True)
    ]


def _thing(edit: Edit, root: Object, thing: Thing, height: float, low: bool) -> Steps[None]:
    key, values = _detailed(thing.item, low)
    name = unused(edit, key.replace("_", " ").title())
    obj = yield from items.create(edit, recipe_for(edit, key), values, name, _home(edit, root))
    obj.location = np.multiply((thing.at.real, thing.at.imag, height), edit.space.metre).tolist()
    obj.rotation_euler, obj.scale = (0, 0, float(np.angle(thing.facing * 1j))), (thing.scale,) * 3
    if thing.wild:
        stored.mark(obj, "plant")
    obj.parent = root
    edit.relations.parented(obj, root)


def _cover(
    edit: Edit, root: Object, site: Site, cover: Cover, sources: dict[Any, Object], low: bool
) -> Steps[None]:
    own = []
    for key, values in (_detailed(each, low) for each in cover.items):
        blueprint = yield from draw(edit, recipe_for(edit, key), values)
        mesh = yield from mesh_for(edit, blueprint, values)
        if mesh not in sources:
            # In no scene: only the modifiers hold it.
            sources[mesh] = bpy.data.objects.new(f"{mesh.name} Source", mesh)
        own.append(sources[mesh])
    count, land = len(cover.points), site.land
    edit.budget.spend_faces(count * FACES_AN_INSTANCE, cover.name, 'Make it smaller, or give detail "low".')
    slopes = yield from over(cover.points, land.slope_at)
    heights = land.height_at(cover.points) - (0.01 if cover.leaning else 0.1 + 0.4 * np.abs(slopes))
    yield None
    mesh = yield from meshes.make(
        edit, cover.name, meshes.spatial(cover.points, heights), np.empty((0, 4)), []
    )
    obj = _child(edit, root, cover.name, mesh, "cover")
    obj[BACKDROP] = True
    turns = instances.turns(site.dice.uniform(0, 2 * np.pi, count), slopes * cover.leaning)
    yield from instances.add(edit, obj, own, turns, cover.scales, site.dice.integers(len(own), size=count))
    yield None


def _detailed(what: Item, low: bool) -> Item:
    return Item(what.key, what.values.model_copy(update={"detail": "low"})) if low else what


def _child(
    edit: Edit, root: Object | None, title: str, mesh: Any, part: str, name: str | None = None, **values: Any
) -> Any:
    obj = edit.new_object(name or unused(edit, title), mesh, _home(edit, root) if root else None)
    stored.mark(obj, part, **values)
    if root:
        obj.parent = root
        edit.relations.parented(obj, root)
    return obj


def _home(view: SceneView, root: Object) -> Collection | None:
    return next((home for home, _ in view.relations.collections(root) if not home.library), None)
