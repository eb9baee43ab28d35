"""Finds the room or the landscape that a camera or a lighting rig is meant for."""

from bpy.types import Object

from ...agent.steps import Steps
from ..core.edit import Edit
from ..outdoors import stored, views
from ..spatial import framing
from ..spatial.scene_index import SceneIndex
from ..spatial.viewpoint import Viewpoint


def viewpoint(edit: Edit, objects: list[Object]) -> Steps[Viewpoint | None]:
    """The view from within the place that `objects` are, or with none that the scene is."""
    yield None
    terrains = stored.terrains(edit)
    named = [obj for obj in objects if obj in terrains]
    if named and set(objects) <= set(edit.relations.family(named[0])):
        return views.best(edit, named[0])
    if objects or not terrains:
        return None
    found = views.best(edit, terrains[-1])
    return found if _shows_the_rest(edit, found, terrains) else None


def _shows_the_rest(edit: Edit, found: Viewpoint, terrains: list[Object]) -> bool:
    """Whether the middle of everything that is no part of a terrain is in the picture."""
    index, own = SceneIndex(edit), {part for each in terrains for part in edit.relations.family(each)}
    rest = [number for number, obj in enumerate(index.objects) if obj not in own and index.is_solid(obj)]
    seen = framing.View.through(found.lens, framing.aspect(edit.scene)).project(found.matrix, (index.low + index.high)[rest] / 2)
    return bool((seen > 0).all() and (seen[:, :2] < 1).all())
