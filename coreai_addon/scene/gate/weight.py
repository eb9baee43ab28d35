"""Keeps a write from hanging Blender, by finding the objects whose geometry it bears on.

`Trial` then charges what can be estimated, and holds the rest until it has been tried in the background.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

import bpy
from bpy.types import ID, Collection, NodeTree, Object

from ...agent.steps import Steps
from ..background import trial
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..core.refs import Ref
from . import custom

# The parts of an object that bear on how much it generates itself. A custom property may drive them.
CUSTOM = "[]"
_STACK = ("modifiers", "data", "animation_data", "soft_body", CUSTOM)
_Index = defaultdict[int, set[Ref[Object]]]


class Weight:
    def __init__(self, edit: Edit) -> None:
        self._edit = edit
        self.trial = trial.Trial(edit)
        # Objects, by the session_uid of their own data and node groups.
        self._users: _Index = defaultdict(set)
        # Those that would need a trial, by all that they read, however indirectly.
        self._readers: _Index = defaultdict(set)
        self._seen: int | None = None
        self._changed: set[Ref[Object]] = set()
        self._last: set[Ref[Object]] = set()
        # Objects that need no trial, as long as nothing is resized. Their estimates rest on counts alone.
        self._estimated: set[Ref[Object]] = set()

    def changing(self, block: Any, part: str, resizes: bool = True) -> AbstractContextManager[None]:
        """Around a change to `part` of `block`. One to a position or a width `resizes` nothing."""
        self._catch_up()
        found = set(self._readers.get(block.session_uid, ()))
        if resizes:
            self._estimated.clear()
        if isinstance(block, Object) and part in _STACK:
            if (ref := Ref(block)) not in self._estimated:
                found.add(ref)
                if not (resizes or any(map(trial.needs_trial, block.modifiers))):
                    self._estimated.add(ref)
        elif resizes and part != "materials":
            found |= self._users.get(block.session_uid, set())
        self._changed |= found
        self._last = found
        if not found:
            return nullcontext()
        is_simulation = isinstance(block, bpy.types.ParticleSettings)
        return self._trying(_alive(found), block if is_simulation else None)

    def particle_systems(self, settings: Any) -> list[Any]:
        self._catch_up()
        users = _alive(self._users.get(settings.session_uid, ()))
        return [system for obj in users for system in obj.particle_systems if system.settings == settings]

    @contextmanager
    def _trying(self, objects: list[Any], particles: Any) -> Iterator[None]:
        with self.trial.changing(objects):
            yield
        # Their count is estimated, but not what each of them shows.
        for modifier in (modifier for obj in objects for modifier in obj.modifiers) if particles else ():
            if modifier.type == "PARTICLE_SYSTEM" and modifier.particle_system.settings == particles:
                self.trial.hold(modifier)

    def pointers_changed(self) -> None:
        """The last change may have given its objects a node group, say, which the next one is to."""
        for obj in _alive(self._last):
            self._index(obj)

    def added(self, obj: Object) -> None:
        self._changed.add(Ref(obj))
        self._index(obj)

    def settle(self) -> Steps[None]:
        yield from self.trial.run()
        # Until now they were held, so that it did not matter what they read.
        for obj in _alive(self._changed):
            self._index(obj)
        self._changed, self._estimated = set(), set()

    def _catch_up(self) -> None:
        touched = self._edit.touched
        if self._seen == len(touched):
            return
        for obj in bpy.data.objects if self._seen is None else touched.since(self._seen):
            with suppress(ReferenceError):  # A failed command made it.
                self._index(obj)
        self._seen = len(touched)

    def _index(self, obj: Any) -> None:
        if not (obj.modifiers or obj.type in ("CURVE", "FONT", "SURFACE")):
            return
        groups = filter(None, (getattr(modifier, "node_group", None) for modifier in obj.modifiers))
        particles = (system.settings for system in obj.particle_systems)
        for source in filter(None, (obj.data, *particles, *trial.with_inner_groups(groups))):
            self._users[source.session_uid].add(Ref(obj))
        if any(modifier.show_viewport and trial.needs_trial(modifier) for modifier in obj.modifiers):
            reached = [obj]
            for block in reached:
                reached += {source for source in _sources(block) if isinstance(source, ID)} - {*reached}
            for block in reached[1:]:
                self._readers[block.session_uid].add(Ref(obj))


def _alive(refs: Iterable[Ref[Object]]) -> list[Object]:
    return [obj for ref in refs if (obj := ref.get()) and not (obj.library or has_freed_name(obj))]


def _sources(block: Any) -> Iterator[Any]:
    """Values, among which are the data-blocks that the geometry of `block` is made from."""
    if isinstance(block, Object):
        yield block.data
        for modifier in block.modifiers:
            yield from _pointers(modifier)
            yield from (custom.read(modifier, key) for key in custom.keys(modifier))
    elif isinstance(block, Collection):
        yield from block.all_objects
    elif isinstance(block, NodeTree):
        for node in block.nodes:
            yield getattr(node, "node_tree", None)
            yield from (getattr(socket, "default_value", None) for socket in node.inputs)
    elif isinstance(block, bpy.types.Curve):
        yield from (block.bevel_object, block.taper_object)
    if animation := getattr(block, "animation_data", None):
        yield animation.action
        variables = (variable for curve in animation.drivers for variable in curve.driver.variables)
        yield from (target.id for variable in variables for target in variable.targets)


def _pointers(struct: Any) -> Iterator[Any]:
    return (getattr(struct, prop.identifier) for prop in struct.bl_rna.properties if prop.type == "POINTER")
