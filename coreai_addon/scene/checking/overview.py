"""Picks the few whole things that a model is shown first, and measures them."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse, islice
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object

from ...agent.overview import Overview, Support, Thing
from ...agent.steps import PlainSteps, Steps, empty_in_steps, map_in_steps
from ...tools.colors import html
from ...tools.names import quote, quote_all
from ..core.refs import alive
from ..core.space import rounded
from ..core.view import SceneView
from ..objects import bounds, helper_objects
from ..objects.bounds import may_have_instances
from ..rigging import bones, vertices
from ..shading import appearance
from ..spatial import contact, ground, placement, resting
from ..spatial.reader import SURFACES
from ..spatial.scene_index import SceneIndex

SHOWN = 12
_SELECTED = 6
# A longer series takes one row.
_LONGEST_LISTED = 4
_PARTS_MEASURED = 200
_PARTS_NAMED = 24
# What a thing rests on is left out where finding it would mean reading more than this.
_MOST_FACES = 30_000
_MOST_NEIGHBOURS = 60
_NUMBERED = re.compile(r"(.*?[^\d ._-])([ ._-]?)(?:\d+|(?<=[ ._-])[A-Z])")


def overview(view: SceneView, request: str = "") -> Steps[Overview]:
    """The selected things come first, then those whose names occur in `request`, then the nearest."""
    scene, layer = view.scene, view.view_layer
    layer.update()
    yield None
    active, selected = layer.objects.active, layer.objects.selected[:]
    centre = (active.matrix_world if active else scene.cursor.matrix).to_translation()
    types: Counter[str] = Counter()
    distances: dict[Object, float] = {}
    heights: dict[str, float] = {}
    solid: set[Object] = set()
    for obj in scene.objects[:]:
        yield None
        if alive(obj) and not helper_objects.is_helper(obj):
            types[obj.type.lower()] += 1
            if obj.type in SURFACES or obj.instance_type == "COLLECTION":
                solid.add(resting.whole_thing(obj))
            if obj.parent is None:
                position = obj.matrix_world.translation
                distances[obj], heights[obj.name] = (position - centre).length_squared, position.z
    series = yield from _series(heights)
    chosen = [obj for obj in (active, *selected[:_SELECTED]) if obj and alive(obj)]
    chosen = [obj for obj in chosen if not helper_objects.is_helper(obj) and obj in selected]
    rows = yield from _rows(chosen, distances, series, request.casefold())
    index, things = (yield from SceneIndex.in_steps(view)), []
    for obj, label in rows.items():
        yield None
        # The user may delete it, or what it is measured against, at any pause.
        with suppress(ReferenceError):
            things.append((yield from _thing(view, index, obj, label)))
    tops = yield from map_in_steps(distances, lambda obj: (obj.name, obj in solid) if alive(obj) else None)
    yield from index.release()
    yield from empty_in_steps(distances, solid, heights)
    taken = frozenset(bpy.data.objects.keys())
    yield None
    return Overview(
        scene=scene.name,
        things=tuple(sorted(things, key=lambda thing: (not thing.is_ground, thing.center[0]))),
        solid=dict(filter(None, tops)),
        series=series,
        types=dict(types.most_common()),
        taken=taken,
        active=active.name if active and alive(active) else None,
        selected=tuple(obj.name for obj in selected if alive(obj)),
        mode=_mode(active) if active and alive(active) else "",
        frame=scene.frame_current,
        frames=(scene.frame_start, scene.frame_end),
        camera=scene.camera.name if scene.camera else None,
    )


def _series(heights: dict[str, float]) -> Steps[dict[str, tuple[str, ...]]]:
    members: defaultdict[str, list[str]] = defaultdict(list)
    labels: dict[str, str] = {}
    for name in heights:
        yield None
        if match := _NUMBERED.fullmatch(name):
            members[match[1]].append(name)
            labels.setdefault(match[1], f"{match[1]}{match[2]}*")
    for stem in members.keys() & heights.keys():
        members[stem].append(stem)
    return {
        labels[stem]: tuple(sorted(names, key=heights.__getitem__))
        for stem, names in members.items()
        if len(names) > 1
    }


def _rows(
    chosen: list[Object], distances: dict[Object, float], series: dict[str, tuple[str, ...]], request: str
) -> Steps[dict[Object, str | None]]:
    """The objects to show, each with the label of the long series that it stands for."""
    labels = {
        name: label for label, names in series.items() if len(names) > _LONGEST_LISTED for name in names
    }
    ranks: dict[str, tuple[bool, float, Object]] = {}
    for obj, distance in distances.items():
        yield None
        if alive(obj):
            name = obj.name
            key = labels.get(name, name)
            stem = name.casefold().rstrip("0123456789 ._-") if request else ""
            rank = (not (stem and stem in request), distance, obj)
            ranks[key] = min(ranks.get(key, rank), rank, key=lambda entry: entry[:2])
    rows: dict[Object, str | None] = dict.fromkeys([*chosen, *map(resting.whole_thing, chosen)])
    for key in heapq.nsmallest(SHOWN, ranks, key=lambda key: ranks[key][:2]):
        rows.setdefault(ranks[key][2], key if key in series else None)
    return dict(islice(rows.items(), SHOWN))


def _thing(view: SceneView, index: SceneIndex, obj: Object, label: str | None) -> PlainSteps[Thing]:
    family = list(islice(view.relations.walk(obj), _PARTS_MEASURED + 1))
    parts = list(filterfalse(helper_objects.is_helper, family))
    box = (yield from bounds.box_in_steps(parts)) if len(family) <= _PARTS_MEASURED else None
    position, metre = obj.matrix_world.translation, view.space.metre
    aimed = (part.type for part in family[:3] if part.type in ("LIGHT", "CAMERA") and not box)
    material = next((part.active_material for part in parts if part.active_material), None)
    is_ground = bool(box and len(parts) == 1 and ground.is_ground(np.array(box.size), metre))
    hidden = not obj.visible_get(view_layer=view.view_layer)
    is_loose = not (is_ground or hidden or obj.parent)
    return Thing(
        name=obj.name,
        type=next(aimed, obj.type).lower(),
        position=view.space.point_out(position),
        center=rounded(((box.center if box else position) / metre).to_tuple()),
        size=rounded((box.size / metre).to_tuple(), 3) if box else None,
        color=_color(material) if material else None,
        parent=obj.parent.name if obj.parent else None,
        parts=tuple(part.name for part in parts[1 : _PARTS_NAMED + 1]),
        support=(yield from _support(index, obj, family, box)) if box and is_loose else None,
        hidden=hidden,
        is_ground=is_ground,
        stands_for=label,
    )


def _color(material: Material) -> str | None:
    """As it renders. An artist's material is mostly left grey in the solid view."""
    look = appearance.of(material)
    return None if look.image_nodes else html((*look.color, material.diffuse_color[3]))


def _support(
    index: SceneIndex, obj: Object, family: list[Object], box: bounds.Box
) -> PlainSteps[Support | None]:
    reach = resting.CONTACT * index.metre
    low, high = np.array(box.low, float) - reach, np.array(box.high, float) + reach
    near = [index.objects[number] for number in index.numbers(np.append(low[:2], -np.inf), high).tolist()]
    if len(near) - len(family) > _MOST_NEIGHBOURS or sum(_faces(near)) > _MOST_FACES:
        return None
    shape = yield from index.whole_in_steps(obj)
    around = yield from index.around(shape, reach, family)

    def support(relation: Any, other: Object | None, distance: float = 0) -> Support:
        name = resting.whole_thing(other).name if other else None
        return Support(relation, name, round(distance / index.metre, 2))

    for other, bed in around.items():
        is_sunk = placement.is_bed(bed, shape) and (yield from contact.crosses(shape, bed))
        if is_sunk and (depth := (yield from contact.clearance(shape, bed))) > reach:
            return support("sunk in", other, depth)
    under, fall = yield from resting.bearer(index, shape, family)
    fall = fall if under else float(shape.low[2])
    if abs(fall) <= reach:
        return support("on", under)
    for other, side in around.items():
        may_hold = side.low[2] < shape.low[2] or side.span > shape.span
        if may_hold and (yield from contact.touches(shape, side, reach)):
            return support("against", other)
    return support("above", under, fall) if fall > 0 else None


def _faces(objects: Iterable[Any]) -> Iterator[int]:
    """As they are evaluated, where that is known without evaluating them."""
    for obj in objects:
        if obj.type == "MESH":
            yield len(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons)
        elif may_have_instances(obj) or obj.type in SURFACES:
            yield _MOST_FACES // 10


def _mode(active: Any) -> str:
    if active.mode == "OBJECT":
        return ""
    mode, data = f"{active.mode.replace('_', ' ').title()} Mode", active.data
    if active.mode == "EDIT" and active.type == "MESH":
        counts = (
            f"{data.total_face_sel:,} faces, {data.total_edge_sel:,} edges, {data.total_vert_sel:,} vertices"
        )
        return f"{mode}, with {counts} selected."
    if active.mode == "WEIGHT_PAINT" and (group := active.vertex_groups.active):
        return f"{mode}, on the vertex group {quote(group.name)}."
    if active.type == "ARMATURE":
        names = bones.selected(active)
        if not names:
            return f"{mode}, with no bone selected."
        last = bones.at_rest(active).active
        which = f" {quote(last.name)} is active." if last and len(names) > 1 else ""
        return f"{mode}, with the bones {quote_all(names)} selected.{which}"
    if active.mode == "EDIT" and active.type in ("CURVE", "LATTICE"):
        flags = list(map(vertices.is_selected, vertices.control_points(active)))
        return f"{mode}, with {sum(flags):,} of {len(flags):,} points selected, for edit_points."
    return f"{mode}."
