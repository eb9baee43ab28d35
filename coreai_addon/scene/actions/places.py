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
    if not terrains or (objects and not named):
        return None
    terrain, index = (named or terrains)[-1], SceneIndex(edit)
    own = {part for each in terrains for part in edit.relations.family(each)}
    wanted = {part for obj in objects for part in edit.relations.family(obj)} or set(index.objects)
    rest = [
        n for n, obj in enumerate(index.objects) if obj in wanted and obj not in own and index.is_solid(obj)
    ]
    found, low, high = views.best(edit, terrain), index.low[rest], index.high[rest]
    seen = framing.View.through(found.lens, framing.aspect(edit.scene)).project(
        found.matrix, (low + high) / 2
    )
    is_planned = getattr(stored.record(terrain), "view", None) is not None
    if not rest or (is_planned and (seen > 0).all() and (seen[:, :2] < 1).all()):
        return found
    return views.taking_in(edit, terrain, framing.corners(low, high).reshape(-1, 3))
