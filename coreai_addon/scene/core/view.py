"""What code that only reads the scene is given."""

from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar, cast

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...agent.settings import Settings
from ...agent.steps import Steps
from ...tools import paging
from ...tools.names import quote, unknown
from . import name_index
from .relations import Relations
from .space import Space
from .touched import Touched

T = TypeVar("T")

_MOST_NOTES = 8


class SceneView:
    """One call's look at a scene: quick look-ups, and notes for the result. Main thread only."""

    def __init__(self, scene: Scene, settings: Settings) -> None:
        self.settings = settings
        self.in_script = False
        self.notes: dict[str, None] = {}
        self.touched = Touched()
        self.enter(scene)

    def enter(self, scene: Scene) -> None:
        """Work in `scene` from here on."""
        self.scene = scene
        self.space = Space.of(scene, self.settings.axes)
        self.remember_ends()
        self.forget()

    def remember_ends(self) -> None:
        """Where the timeline and the rigid bodies end as a call begins, so that it can keep them together."""
        world = self.scene.rigidbody_world
        self.timeline_end = self.scene.frame_end
        # With those that we give them since. Any other end was chosen by a script.
        self.physics_ends = {world.point_cache.frame_end} if world else set()

    def forget(self) -> None:
        """Drop what is remembered of the scene, after it has changed in ways that were not recorded here."""
        self.relations = Relations()
        self._cache: dict[Callable[..., Any], Any] = {}

    def cached(self, build: Callable[[Self], T]) -> T:
        """`build(self)`, computed once for the call."""
        if build not in self._cache:
            self._cache[build] = build(self)
        return cast(T, self._cache[build])

    @property
    def view_layer(self) -> ViewLayer:
        shown = bpy.context.view_layer
        return shown if shown and shown.id_data == self.scene else self.scene.view_layers[0]

    def find(self, name: str, what: str = "object") -> Object:
        """The object of that name in the scene, to read."""
        if obj := name_index.find(self.scene, name):
            return obj
        if name in bpy.data.objects:
            raise ToolError(f"{quote(name)} is in the file but not in the scene {quote(self.scene.name)}.")
        raise ToolError(unknown(what, name, self._names(), "list_objects shows the names."))

    def update_if_driven(self, obj: Object) -> None:
        """Call before reading its values: what a driver sets is stale until the scene is updated."""
        animations = (getattr(block, "animation_data", None) for block in (obj, obj.data))
        if any(animation and animation.drivers for animation in animations):
            self.view_layer.update()

    def family(self, obj: Object) -> Steps[list[Object]]:
        """`obj` and all that is under it, with a pause after each, since there may be thousands."""
        members = []
        for member in self.relations.walk(obj):
            members.append(member)
            yield None
        return members

    def note(self, text: str) -> None:
        """Add to the result something that the model should know."""
        if len(self.notes) < _MOST_NOTES:
            self.notes[text] = None

    def listing(
        self, key: str, items: Sequence[T], row: Callable[[T], Json], asked: paging.Paged
    ) -> Steps[Json]:
        """A page of rows for a model. A script gets them all, as a plain list."""
        if not self.in_script:
            return paging.page(key, items, row, asked, self.settings.max_result_chars)
        rows = []
        for item in paging.window(items, asked):
            rows.append(row(item))
            yield None
        return rows

    def _names(self) -> list[str]:
        return self.scene.objects.keys()
