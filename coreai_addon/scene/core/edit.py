"""What a handler that changes the scene is given: the journal, and the checks that every action shares."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from types import GeneratorType
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene, ViewLayer

from ...agent.errors import ToolError
from ...agent.settings import Settings
from ...agent.steps import Steps
from ...tools.names import quote, quote_all
from . import authorship, bake, modes, name_index, refs
from .approval import DENIAL, Approver, Question, is_approved
from .budget import Budget
from .checkpoints.checkpoint import VALUES
from .journal import Journal
from .relations import Relations
from .view import SceneView

# What a handler is likely to write to. The other parts would double the cost of each touch.
_USUAL_PARTS = (
    VALUES,
    "modifiers",
    "constraints",
    "material_slots",
    "vertex_groups",
    "animation_data",
    "pose",
    "rigid_body",
)


class Edit(SceneView):
    """The context of one call, or of one script with all its commands. Main thread only.

    A handler validates first, then changes the scene through `journal` and the methods here. If it
    raises, all that it did is taken back. One that may take over 10 ms is a generator of Steps.
    """

    def __init__(self, scene: Scene, settings: Settings, journal: Journal, approver: Approver | None) -> None:
        super().__init__(scene, settings)
        self.journal = journal
        self._approver = approver
        # While this is set, new objects wait outside the scene until `show_held`. With a window, Blender
        # goes over the whole scene after each slice, which would make a large build quadratic.
        self.holding_back = False
        self._held: dict[str, tuple[Object, Collection]] = {}
        self.begin_call()

    def begin_call(self) -> None:
        self.notes, self.touched.names = {}, {}
        # What a rollback in this call could not put back.
        self.not_restored: list[str] = []
        self.budget = Budget(self.settings)
        # Whether the call set out to change the scene, and so is to say if it has not.
        self.means_to_change = False
        # Run when the call, or the whole script, has succeeded.
        self.afterwards: list[Callable[[], Steps[None]]] = []

    def all_or_nothing(self, steps: Steps[Any]) -> Steps[Any]:
        """Run `steps`. If they fail, take back what they did, and raise."""
        planned = len(self.afterwards)
        with self.journal.savepoint() as start:
            try:
                return (yield from steps)
            except GeneratorExit:
                raise  # The file is closing.
            except BaseException:
                del self.afterwards[planned:]
                if self.journal.recorded_since(start):
                    self.not_restored += yield from self.journal.roll_back(start)
                    self._held = {name: held for name, held in self._held.items() if refs.alive(held[0])}
                    self.forget()
                raise

    @property
    def view_layer(self) -> ViewLayer:
        for _ in self.show_held():
            pass
        return super().view_layer

    def find(self, name: str, what: str = "object") -> Object:
        return self.held(name) or super().find(name, what)

    def target(self, name: str) -> Object:
        """The object of that name, to change."""
        return self.touch(self.find(name))

    def touch(self, obj: Object) -> Object:
        """Take a checkpoint of `obj`, which is about to change, or refuse if it cannot."""
        if obj.library or (obj.override_library and obj.override_library.is_system_override):
            raise ToolError(
                f"{quote(obj.name)} is linked from a library file and cannot be changed here. "
                "The user can make it local, or give it an editable library override."
            )
        if obj.rigid_body:
            bake.watch(self)
        self.journal.checkpoint(obj, *_USUAL_PARTS)
        self.touched.add(obj)
        return obj

    def new_object(
        self, name: str, data: bpy.types.ID | None, collection: Collection | None = None
    ) -> Object:
        """An object of exactly this name, in the active collection unless another is given."""
        self.budget.spend_objects(1)
        obj = bpy.data.objects.new(name, data)
        self.require_name(obj, name)
        return self._adopt(obj, collection, self.holding_back)

    def held(self, name: str) -> Object | None:
        return self._held[name][0] if name in self._held else None

    def show_held(self) -> Steps[None]:
        held, self._held = self._held, {}
        for number, (obj, collection) in enumerate(held.values(), 1):
            self._put_in_scene(obj, collection)
            if number % 100 == 0:
                yield None

    def copy_object(
        self, source: Object, name: str, collection: Collection | None = None, exact: bool = True
    ) -> Object:
        """A copy that shares its data with `source`. Unless `exact`, a name in use gets a number."""
        self.budget.spend_copy(source)
        obj: Object = bake.copy_of(self, source)
        obj.name = name
        if exact:
            self.require_name(obj, name)
        return self._adopt(obj, collection, self.holding_back)

    def require_name(self, obj: Object, name: str) -> None:
        """Refuse unless Blender gave `obj` the name that it was asked to: it alters one in silence."""
        if obj.name == name:
            return
        if name not in bpy.data.objects:
            longest = len(obj.name.encode())
            raise ToolError(f"The name {quote(name)} is too long: keep it within about {longest} bytes.")
        where = "" if self.held(name) or name_index.find(self.scene, name) else " elsewhere in this file"
        raise ToolError(f"The name {quote(name)} is in use{where}. Choose another, or change that object.")

    def link(self, obj: Object, collection: Collection) -> None:
        self.journal.link(collection, obj, self.scene)
        self.relations.linked(obj, collection, self.scene)

    def unlink(self, obj: Object, collection: Collection) -> None:
        self.journal.unlink(collection, obj, self.scene)
        self.relations.unlinked(obj, collection)

    def own_data(self, obj: Object) -> Any:
        """The data of `obj`, to change: copied if others or a library share it, and else checkpointed."""
        self.leave_edit_mode([obj])
        data = obj.data
        assert data is not None
        if refs.is_shared(data):
            self.journal.set(obj, "data", data.copy())
        self.journal.checkpoint(obj.data)
        return obj.data

    def leave_edit_mode(self, objects: Iterable[Object], for_good: bool = False) -> None:
        """If one of `objects` is in another mode than Object Mode. It comes back when the call ends."""
        if busy := next((obj for obj in objects if obj.mode != "OBJECT"), None):
            layer = self.view_layer
            self.journal.keep_mode(layer.objects.active)
            sharing = [layer.objects.active or busy, *(obj for obj in layer.objects if obj.mode != "OBJECT")]
            held = [] if for_good else list(map(refs.Ref, sharing))
            self.afterwards.append(partial(self._return_to, sharing[0].mode, held))
            modes.leave_edit_mode([busy])

    def _return_to(self, mode: str, sharing: list[refs.Ref[Object]]) -> Steps[None]:
        """`sharing` were in `mode`, and the first of them was active."""
        active, *others = [ref.get() for ref in sharing] or [None]
        # Data in Edit Mode does not show what it holds.
        self.journal.seal()
        if not (active and modes.return_together(active, mode, others)):
            self.note("Blender went back to Object Mode. The user's edits are kept.")
        elif not all(obj and obj.mode == mode for obj in others):
            # A rollback then enters the mode anew, with those that it has brought back.
            self.journal.on_undo(active, _leave_mode)
        yield from ()

    def approve(self, verb: str, objects: Sequence[Object]) -> Steps[None]:
        """Ask before `verb` ("Delete") is done to those of `objects` that the user made or worked on."""
        if self._approver and (theirs := [obj.name for obj in objects if authorship.is_users_work(obj)]):
            yield from self.ask(f"{verb} {quote_all(theirs, 3)}?", objects=theirs)

    def ask(self, question: str, always_ask: bool = False, objects: Sequence[str] = ()) -> Steps[None]:
        """Go on only if the user agrees. Where there is no one to ask, go on."""
        asked = Question(question, always_ask, tuple(objects))
        if not (yield from is_approved(self._approver, asked, self._forget_relations)):
            raise ToolError(DENIAL.format(question))

    def _forget_relations(self) -> None:
        self.relations = Relations()

    def _names(self) -> list[str]:
        return [*super()._names(), *self._held]

    def _put_in_scene(self, obj: Object, collection: Collection) -> None:
        self.link(obj, collection)
        name_index.add(self.scene, obj)

    def _adopt(self, obj: Object, collection: Collection | None, hold: bool = False) -> Object:
        collection = collection or self.cached(_active_collection)
        if hold:
            self._held[obj.name] = obj, collection
        else:
            self._put_in_scene(obj, collection)
        refs.ours.add(obj.session_uid)
        self.touched.add(obj)
        return obj


def outcome(value: Any) -> Steps[Any]:
    """What a handler gave back, after running it to its end if it is a generator."""
    return (yield from value) if isinstance(value, GeneratorType) else value


def as_tool_error(error: Exception) -> ToolError:
    """What the model is told of an exception from a handler."""
    if isinstance(error, ToolError):
        return error
    if isinstance(error, ReferenceError):
        return ToolError("Something that this call worked on was deleted meanwhile. Look at the scene again.")
    logging.getLogger("coreai").debug("A call failed inside Blender", exc_info=error)
    return ToolError(f"Blender could not do this ({type(error).__name__}: {error}).")


def _leave_mode(obj: Object) -> None:
    modes.leave_edit_mode([obj])


def _active_collection(edit: Edit) -> Collection:
    layer = edit.view_layer.active_layer_collection
    if layer and (collection := layer.collection):
        hidden = layer.exclude or layer.hide_viewport or collection.hide_viewport
        if not (hidden or collection.library or collection.override_library):
            return collection
    edit.note("The active collection is hidden or linked, so new objects are in the scene's own collection.")
    assert edit.scene.collection is not None
    return edit.scene.collection
