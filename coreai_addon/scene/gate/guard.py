"""What every change through the gate passes: refusals, the user's approval, and the journal."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import bpy
from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core import authorship, modes, refs
from ..core.checkpoints.checkpoint import VALUES
from ..core.checkpoints.fields import COMPOSITOR, plan_of
from ..core.edit import Edit
from ..core.new_blocks import counter
from ..core.refs import Ref
from . import policy
from .handles import GEOMETRY, Handle, Handles
from .paths import Step
from .weight import Weight

_SHAPES = (bpy.types.Mesh, bpy.types.Curve, bpy.types.Lattice)
_RESOLUTIONS = ("resolution_u", "resolution_v", "bevel_resolution")
_CHECKED_SWITCHES = (
    *("use_auto_texspace", "use_freestyle", "use_hair_dynamics"),
    *("use_animated_influence", "use_animated_time"),
)
# In place of a property's name, for a change that adds a driver.
DRIVER = "<driver>"
_TIMING = ("frame_current", "frame_subframe", "frame_map_old", "frame_map_new", DRIVER)
_SLOW_CHECKPOINT_SECONDS = 0.003
_WORK_PER_CHECKPOINT = 6


def require_animatable(path: str) -> None:
    name = path.rpartition(".")[2]
    # These would get round the trial: there is no modifier to switch off, or it would come on by itself.
    if name == "show_viewport" or name in _RESOLUTIONS:
        raise ToolError(f"A script may not animate {name}, which governs how much geometry is made.")
    if name in ("matrix", "matrix_basis"):
        raise ToolError(f"Blender works {name} out. Animate location, a rotation and scale instead.")
    if name in _CHECKED_SWITCHES:
        raise ToolError(f"A script may not animate {name}, which is checked whenever it is set.")


def needs_python(expression: str) -> ToolError:
    return ToolError(
        f"The driver expression {quote(expression)} would need Python. Use numbers, operators, frame, "
        "math functions such as sin and min, and the names of the driver's variables."
    )


def _require_unbaked(struct: Any) -> None:
    cache = getattr(struct, "point_cache", None)
    if cache and (cache.is_baked or cache.use_disk_cache or cache.use_external):
        raise ToolError("This simulation is baked, or cached in files. Ask the user to free that first.")
    if getattr(struct, "is_edited", False):
        raise ToolError("The user has combed this hair, which a change could undo. It may only be read.")


def _is_animation(handle: Handle, block: Any) -> bool:
    return isinstance(block, bpy.types.Action) or "animation_data" in handle.route


def _is_overridable(block: Any, handle: Handle) -> bool:
    """An object's own values, and its pose. Blender would drop most else when it next reads the library."""
    is_pose = handle.part == "pose" and "constraints" not in handle.route
    return isinstance(block, Object) and (is_pose or not handle.part)


def _back_to_negative(frame: int, scene: Any) -> Steps[list[str]]:
    """Blender takes 0 for a negative frame that is assigned."""
    yield None
    if scene.frame_current == 0:
        scene.frame_set(frame)
    return []


class Gate:
    """One call's, or one script's, access to Blender's data."""

    def __init__(self, edit: Edit, follow: Callable[["Gate", Any, list[Step]], Any]) -> None:
        self.edit = edit
        # Reads along a path. It is handed in, since reading knows the methods, and some of those take paths.
        self.follow = partial(follow, self)
        self.handles = Handles()
        self.weight = Weight(edit)
        # Objects that were taken out of a collection, and may be left in none.
        self.unlinked: set[Ref[Object]] = set()
        # By driver: an expression that waits for its variables.
        self.expressions: dict[Handle, str] = {}
        # The lists of `bpy.data` without what is removed, until something may have changed them.
        self.listed: dict[Handle, list[Ref[Any]]] = {}
        # A pause ends a checkpoint. After a slow one, as of a large mesh, the next pause is put off.
        self.busy_until = 0.0
        # An action has run, and the scene has not been evaluated since.
        self.is_behind = False
        self._start = counter()
        self._ready: set[object] = set()
        self._generation = edit.journal.generation
        self._approved: set[tuple[str, int]] = set()
        self._has_reshaped = self._has_retimed = self._shows_edits = False
        # The mode that the user is to be put back in.
        self._mode: tuple[Ref[Object], str] | None = None
        # What `bpy.context.mode` was then, and the session_uid of each object that was in it.
        self._left: tuple[str, set[int]] = "", set()

    def made_here(self, block: Any) -> bool:
        return bool(block.session_uid > self._start)

    def is_own(self, handle: Handle) -> bool:
        """Whether the script has made it, so that a rollback removes it whatever has been done to it."""
        return handle.is_within_new or self.made_here(handle.block)

    def require_own(self, handle: Handle, what: str, otherwise: str = "Make a new one instead.") -> None:
        if not self.is_own(handle):
            raise ToolError(
                f"{what} could not be taken back on {quote(handle.block.name)}, "
                f"so it is only for what the same script has made. {otherwise}"
            )

    def approve(self, verb: str, block: Any) -> Steps[None]:
        """Ask once before `verb` is done to the user's work. Look everything up again afterwards."""
        if self.made_here(block) or (key := (verb, block.session_uid)) in self._approved:
            return
        if isinstance(block, Object):
            yield from self.edit.approve(verb, [block])
        elif Ref(block) not in self.edit.journal.edited_again and (
            authorship.is_reworked(block) or block.session_uid not in refs.fingerprints
        ):
            yield from self.edit.ask(f"{verb} {quote(block.name)}?")
        self._approved.add(key)

    def prepare(self, handle: Handle) -> Steps[None]:
        """Refuse a change within `handle`, or get ready for it. Look everything up again afterwards."""
        if not self.is_prepared(handle):
            yield from self._prepare(handle)
            self._done().add(handle.kin)

    def is_prepared(self, handle: Handle) -> bool:
        return handle.kin in self._done()

    def _done(self) -> set[object]:
        """What has been checked and checkpointed since the last pause, and need not be again."""
        if self._generation != self.edit.journal.generation:
            self._generation, self._ready = self.edit.journal.generation, set()
        return self._ready

    def pointers_changed(self) -> None:
        """After a change to what uses what."""
        self._ready = set()
        self.edit.relations.pointers_changed()
        self.weight.pointers_changed()

    def _prepare(self, handle: Handle) -> Steps[None]:
        block = handle.block
        if block.library or (block.override_library and not _is_overridable(block, handle)):
            raise ToolError(f"{handle} is linked from a library file. The user can make it local.")
        if not handle.is_kept:
            raise ToolError(f"{handle} may be read, but a change there could not be taken back.")
        for outer in handle.outward() if handle.part not in GEOMETRY else ():
            self._require_changeable(outer.get(), block)
        if isinstance(block, bpy.types.ParticleSettings):
            for system in self.weight.particle_systems(block):
                _require_unbaked(system)
        is_shaped = handle.part in (*GEOMETRY, "splines", "points") or handle.is_element
        if isinstance(block, _SHAPES) and is_shaped and not handle.is_within_new:
            yield from self.approve("Change the shape of", block)
        if getattr(handle.block, "is_editmode", False):
            self.leave_mode()

    def show_edits(self) -> None:
        """Before data in Edit Mode is read, which shows nothing of what the user has done there."""
        if not self._shows_edits:
            self._shows_edits = True
            for obj in self.edit.view_layer.objects:
                if obj.mode == "EDIT":
                    obj.update_from_editmode()

    @property
    def users_mode(self) -> str:
        """As `bpy.context.mode` has it, also while a write has left that mode for the moment."""
        return self._left[0] if self._mode else str(bpy.context.mode)

    def is_in_a_mode(self, obj: Object) -> bool:
        return obj.session_uid in self._left[1] if self._mode else obj.mode != "OBJECT"

    def leave_mode(self) -> None:
        """Edit Mode has a copy of the data, which it would write over ours. `settle` goes back into it."""
        if (active := self.edit.view_layer.objects.active) and active.mode != "OBJECT":
            self.edit.journal.keep_mode(active)
            sharing = {obj.session_uid for obj in self.edit.view_layer.objects if obj.mode != "OBJECT"}
            self._mode, self._left = (Ref(active), active.mode), (bpy.context.mode, sharing)
            modes.leave_edit_mode([active])

    @contextmanager
    def changing(
        self, handle: Handle, name: str = "", whole: bool = False, resizes: bool = True
    ) -> Iterator[None]:
        """Around a change within `handle`, with no `yield`. `whole` is for one that reaches other parts."""
        block = handle.block
        is_first = (key := (handle.ref, handle.part)) not in self._done() or whole
        if is_first and isinstance(block, Object):
            self.edit.touch(block)
        elif is_first:
            self._has_reshaped |= isinstance(block, (*_SHAPES, bpy.types.Collection, bpy.types.Scene))
        self._has_retimed = self._has_retimed or name in _TIMING or _is_animation(handle, block)
        with self.weight.changing(block, handle.part or name, resizes and not handle.is_element):
            if is_first:
                self._checkpoint(block, handle.part, whole)
                self._ready.add(key)
            yield

    def _checkpoint(self, block: Any, part: str, whole: bool) -> None:
        started = time.perf_counter()
        is_shape = isinstance(block, _SHAPES) and part != "materials"
        if is_shape or (whole and not isinstance(block, bpy.types.Image | bpy.types.Scene)):
            self.edit.journal.checkpoint(block)
        else:
            wanted = {part or COMPOSITOR, *(("animation_data", "asset_data") if whole else ())}
            parts = wanted & plan_of(block).fields.keys()
            self.edit.journal.checkpoint(block, VALUES, *sorted(parts))
        if isinstance(block, bpy.types.Scene) and block.frame_current < 0:
            self.edit.journal.on_undo_last(
                block, partial(_back_to_negative, block.frame_current), tidies=True
            )
        if is_shape and (seconds := time.perf_counter() - started) > _SLOW_CHECKPOINT_SECONDS:
            self.busy_until = started + seconds * _WORK_PER_CHECKPOINT

    def settle(self) -> Steps[None]:
        """Before anything evaluates the scene, and before an action works on it."""
        yield from self.weight.settle()
        if mode := self._mode:
            self._mode = None
            modes.return_to(mode[0].get(), mode[1])
        self.listed.clear()
        self._shows_edits, self._ready = False, set()
        self.__dict__.pop("_imports_files", None)
        if self._has_reshaped:
            self._has_reshaped = False
            self.edit.forget()

    def finish(self) -> Steps[None]:
        for driver, expression in self.expressions.items():
            if driver.exists:
                raise needs_python(expression)
        yield from self.settle()
        if self._has_retimed:
            # Now, or a rollback would take what the keyframes then do for the user's own posing.
            self.edit.view_layer.update()
        # Blender does not save an object that nothing holds.
        loose = [
            obj for ref in self.unlinked if (obj := ref.get()) and not self.edit.relations.collections(obj)
        ]
        yield from self.edit.approve("Take out of every collection", loose)

    def _require_changeable(self, struct: Any, block: Any) -> None:
        types = bpy.types
        if isinstance(struct, types.Modifier) and struct.type not in policy.MODIFIERS:
            raise ToolError(f"A {struct.type} modifier may only be read here.")
        if isinstance(struct, types.Constraint) and struct.type in policy.CLOSED_CONSTRAINTS:
            raise ToolError(f"A {struct.type} constraint may only be read.")
        if isinstance(struct, types.NodeTree) and struct.bl_idname not in policy.WRITABLE:
            raise ToolError(f"A {struct.bl_idname} may only be read here.")
        group: Any = getattr(struct, "node_group", struct)
        if "NodeTree" in policy.lineage(type(group)) and "coreai_group" in group:
            raise ToolError(f"{quote(group.name)} is CoreAI's own. Change it with the action that made it.")
        if isinstance(struct, types.GeometryNodeTree | types.NodesModifier) and self._imports_files:
            raise ToolError("Geometry nodes in this file read other files, so they may only be read.")
        if isinstance(struct, types.AnimData) and struct.use_tweak_mode:
            raise ToolError("The user is tweaking an NLA strip. Ask them to finish first.")
        if isinstance(struct, types.FCurve):
            require_animatable(struct.data_path)
        if isinstance(struct, types.SequenceEditor) and struct.meta_stack:
            raise ToolError("The user is working within a meta strip. Ask them to leave it first.")
        if isinstance(struct, types.bpy_struct):
            _require_unbaked(struct)

    @cached_property
    def _imports_files(self) -> bool:
        """Any text in any graph might find its way into such a node's path."""
        nodes = (node for tree in bpy.data.node_groups for node in tree.nodes)
        return any(node.bl_idname.startswith("GeometryNodeImport") for node in nodes)
