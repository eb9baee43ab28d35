"""Switches that keep a thing out of a render, or put it there unseen."""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from ....agent.jsondata import JsonObject
from ....agent.steps import filter_in_steps
from ....tools.names import quote
from ...animation import fcurves
from ...objects import bounds, transforms
from ...render import wires
from . import lights
from .findings import Audit, Finding, Problem, is_animated, is_drawn, key, setting

PROBLEMS: tuple[Problem, ...] = ("not_rendered", "only_in_render", "modifier_differs")
Cause = tuple[str, JsonObject | None]
# A property, the value that a render needs, and what the other one does.
_OF_AN_OBJECT = (
    ("hide_render", False, "It is disabled in renders."),
    ("visible_camera", True, "It is invisible to the camera's rays."),
    ("is_holdout", False, "It is a holdout, which renders as a hole."),
    ("is_shadow_catcher", False, "It is a shadow catcher, of which only the shadows on it render."),
)
_OF_A_LAYER = {"holdout": "is a holdout", "indirect_only": "shows only in reflections and shadows"}
_REMOVING, _HEAVY_AND_REMOVING = ("MASK", "BUILD"), ("BOOLEAN", "DECIMATE", "REMESH", "NODES")


def find(audit: Audit) -> Iterator[Finding | None]:
    layer, asked = audit.view.view_layer, set(audit.targets)
    subjects = yield from filter_in_steps(audit.objects, lambda obj: is_drawn(obj) or obj.type == "LIGHT")
    # What the user has hidden everywhere is meant to be, unless that leaves nothing.
    is_empty = not any(audit.is_rendered(obj) for obj in subjects if is_drawn(obj))
    is_blank = not any(obj.visible_get(view_layer=layer) for obj in subjects if is_drawn(obj))
    bare = set((yield from filter_in_steps(audit.index.objects, partial(wires.is_bare, layer))))
    said, instanced = set[str](), set[Any]()
    elsewhere = _in_other_layers(audit)
    instancers = cache(lambda: _instancers(audit))
    for obj in subjects:
        yield None
        shown, is_tool = obj.visible_get(view_layer=layer), obj in audit.tools or bounds.is_pattern(obj)
        is_wanted = obj in asked or (is_empty and not is_tool)
        if not shown and audit.is_rendered(obj) and obj.visible_camera | (obj.type == "LIGHT"):
            yield _unseen(audit, obj, said, is_blank)
        causes: list[Cause] = []
        if is_wanted or (shown and not is_tool):
            causes += _own_causes(audit, obj, is_wanted)
            if not (is_wanted and obj.hide_render) and (when := _keyed_out(audit.scene, obj)):
                causes.append((when, None))
            if obj.instance_type == "COLLECTION" and (group := obj.instance_collection):
                causes += () if group in instanced else _instance_causes(audit, group)
                instanced.add(group)
            if (lack := _lack_of_faces(audit, obj, obj in bare, obj in asked)) and obj not in instancers():
                causes.append((lack, None))
        is_excluded = all(chain[-1].exclude for chain in audit.branches.get(obj, ()))
        if is_wanted or not (is_tool or obj in elsewhere or obj.hide_render or not (shown or is_excluded)):
            shared = [cause for cause in collection_causes(audit, obj) if cause[0] not in said]
            said.update(detail for detail, _ in shared)
            causes += shared
        yield from (Finding("not_rendered", obj.name, *cause) for cause in causes)
        if shown and audit.is_rendered(obj):
            yield from _differing_modifiers(obj, obj in asked)


def _differing_modifiers(obj: Any, is_target: bool) -> Iterator[Finding]:
    # Heavy modifiers are often kept out of the viewport on purpose.
    removing = _REMOVING + _HEAVY_AND_REMOVING if is_target else _REMOVING
    for modifier in obj.modifiers:
        if modifier.show_viewport and not modifier.show_render:
            mend = setting(obj, "objects", f"modifiers{key(modifier.name)}.show_render", True)
            detail = f"The modifier {quote(modifier.name)} is on only in the viewport."
            yield Finding("modifier_differs", obj.name, detail, mend)
        elif modifier.show_render and not modifier.show_viewport and modifier.type in removing:
            detail = f"The modifier {quote(modifier.name)} is on only in renders, and may remove faces there."
            yield Finding("modifier_differs", obj.name, detail)


def collection_causes(audit: Audit, obj: Any) -> list[Cause]:
    """One chain of collections that lets it render is enough, and so is one that makes it a holdout."""
    chains = audit.branches.get(obj, ())
    causes = min((list(_closed_links(audit, chain)) for chain in chains), key=len, default=[])
    for chain in chains if obj.type != "LIGHT" else ():
        for name, effect in _OF_A_LAYER.items():
            if getattr(chain[-1], name) and not chain[-1].exclude:
                causes.append((f"Its collection {quote(chain[-1].name)} {effect}.", _off(audit, chain, name)))
    return causes


def _closed_links(audit: Audit, chain: tuple[Any, ...]) -> Iterator[Cause]:
    for link in chain[1:]:
        if link.collection.hide_render:
            mend = setting(link.collection, "collections", "hide_render", False)
            yield f"Its collection {quote(link.name)} is disabled in renders.", mend
    if chain[-1].exclude:
        # Excluding a collection excludes those within it, and including it brings them back.
        while chain[-2].exclude:
            chain = chain[:-1]
        detail = f"Its collection {quote(chain[-1].name)} is excluded from the view layer."
        yield detail, _off(audit, chain, "exclude")


def _off(audit: Audit, chain: tuple[Any, ...], name: str) -> JsonObject | None:
    path = f"view_layers{key(audit.view.view_layer.name)}.layer_collection"
    path += "".join(f".children{key(link.name)}" for link in chain[1:])
    return setting(audit.scene, "scenes", f"{path}.{name}", False)


def _own_causes(audit: Audit, obj: Any, is_wanted: bool) -> Iterator[Cause]:
    for name, needed, detail in _OF_AN_OBJECT[:1] if obj.type == "LIGHT" else _OF_AN_OBJECT:
        if getattr(obj, name) == needed:
            continue
        is_keyed = is_animated(obj, name)
        is_usual = (name == "visible_camera" and lights.glow_of(audit, obj)) or (
            name == "is_shadow_catcher" and audit.scene.render.film_transparent
        )
        if is_wanted or not (is_keyed or is_usual):
            mend = setting(obj, "objects", name, needed)
            if mend and name == "hide_render" and not obj.visible_get(view_layer=audit.view.view_layer):
                mend = {"action": "set_active", "targetName": obj.name}
            yield f"{detail} That is animated." if is_keyed else detail, mend
    flat = sum(abs(part) < 1e-9 for part in transforms.world_matrix(audit.view, obj).to_scale().to_tuple())
    if obj.type != "LIGHT" and flat > 1 and (is_wanted or not is_animated(obj, "scale")):
        is_own = not any(obj.scale)
        yield "Its scale is zero.", setting(obj, "objects", "scale", [1, 1, 1]) if is_own else None


def _instance_causes(audit: Audit, group: Any) -> Iterator[Cause]:
    """There is no mend for originals that are in the scene, since they would then render there too."""
    members = [obj for obj in group.all_objects if is_drawn(obj) or obj.type == "LIGHT"]
    is_apart = not any(obj in audit.branches for obj in members)
    if group.hide_render:
        mend = setting(group, "collections", "hide_render", False) if is_apart else None
        yield f"The collection {quote(group.name)}, which it instances, is disabled in renders.", mend
    if members and all(obj.hide_render for obj in members):
        mend = setting(members[0], "objects", "hide_render", False) if is_apart and not members[1:] else None
        yield (
            f"All that is in the collection {quote(group.name)}, which it instances, is disabled in renders.",
            mend,
        )


def _keyed_out(scene: Any, obj: Any) -> str | None:
    """Where the viewport is not animated along with renders, nothing shows the user that it vanishes."""
    paths = fcurves.animated_paths(obj)
    if "hide_render" not in paths or "hide_viewport" in paths:
        return None
    frames = [scene.frame_current] * obj.hide_render
    animation = obj.animation_data
    for curve in fcurves.curves(animation.action, getattr(animation, "action_slot", None)):
        if curve.data_path == "hide_render" and not curve.mute:
            keyed = [scene.frame_start, *(math.ceil(key.co[0]) for key in curve.keyframe_points)]
            frames += [
                at for at in keyed if scene.frame_start <= at <= scene.frame_end and curve.evaluate(at)
            ]
    if not frames:
        return None
    return (
        f"It is disabled in renders at frame {frames[0]}, by {paths['hide_render']} on hide_render, "
        "while the viewport shows it."
    )


def _unseen(audit: Audit, obj: Any, said: set[str], is_blank: bool) -> Finding | None:
    """A hidden collection is named once. The mend hides it from renders, unless they need it."""
    if bounds.is_pattern(obj) or is_animated(obj, "hide_render"):
        return None
    chains = audit.branches[obj]
    hidden = [link for link in chains[0][1:] if link.hide_viewport or link.collection.hide_viewport]
    if not hidden or len(chains) > 1:
        mend = setting(obj, "objects", "hide_render", True)
        if mend and (is_blank or obj.type == "LIGHT"):
            mend = None if hidden else {"action": "set_active", "targetName": obj.name}
        return Finding("only_in_render", obj.name, "It is hidden in the viewport, but renders.", mend)
    detail = f"Its collection {quote(hidden[0].name)} is hidden in the viewport, but renders."
    if detail in said:
        return None
    said.add(detail)
    group = hidden[0].collection
    if not (is_blank or any(member.type == "LIGHT" for member in group.all_objects)):
        mend = setting(group, "collections", "hide_render", True)
    elif group.hide_viewport:
        mend = setting(group, "collections", "hide_viewport", False)
    else:
        mend = _off(audit, chains[0][: chains[0].index(hidden[0]) + 1], "hide_viewport")
    return Finding("only_in_render", obj.name, detail, mend)


def _lack_of_faces(audit: Audit, obj: Any, is_bare: bool, is_asked: bool) -> str | None:
    if is_bare:
        return "It has only edges, or no thickness."
    if obj.type != "MESH" or obj.particle_systems or obj.data.is_editmode:
        return None
    if not obj.modifiers:
        return "Its mesh is empty." if is_asked and not obj.data.vertices else None
    is_timed = any(modifier.type in ("BUILD", "FLUID") for modifier in obj.modifiers)
    is_left = is_timed or obj.evaluated_get(audit.view.view_layer.depsgraph).data.vertices
    return None if is_left else "It has no faces after its modifiers."


def _instancers(audit: Audit) -> set[Any]:
    """Curves, points and volumes that nodes make are instances too."""
    graph: Any = audit.view.view_layer.depsgraph
    made = (item for item in graph.object_instances if item.is_instance)
    return {item.parent.original for item in made if item.parent.modifiers or item.parent.is_instancer}


def _in_other_layers(audit: Audit) -> set[Any]:
    """What the scene's other view layers render."""
    layers = (each for each in audit.scene.view_layers if each.use and each != audit.view.view_layer)
    return {obj for layer in layers for obj in layer.objects}
