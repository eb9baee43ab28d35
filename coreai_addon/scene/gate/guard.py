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
from ..core import authorship, refs
from ..core.checkpoints.checkpoint import VALUES
from ..core.checkpoints.fields import plan_of
from ..core.edit import Edit
from ..core.new_blocks import counter
from ..core.refs import Ref
from . import policy
from .handles import GEOMETRY, Handle, Handles
from .paths import Step
from .weight import Weight

_SHAPES = (bpy.types.Mesh, bpy.types.Curve)
_RESOLUTIONS = ("resolution_u", "resolution_v", "bevel_resolution")
_TIMING = ("frame_current", "frame_subframe", "frame_map_old", "frame_map_new")
_SLOW_CHECKPOINT_SECONDS = 0.003
_WORK_PER_CHECKPOINT = 6


def require_animatable(path: str) -> None:
    """These would get round the trial: there is no modifier to switch off, or it would come on by itself."""
    name = path.rpartition(".")[2]
    if name == "show_viewport" or name in _RESOLUTIONS:
        raise ToolError(f"A script may not animate {name}, which governs how much geometry is made.")


def _is_overridable(block: Any, handle: Handle) -> bool:
    """An object's own values, and its pose. Blender would drop most else when it next reads the library."""
    is_pose = handle.part == "pose" and not any(outer.step == "constraints" for outer in handle.outward())
    return isinstance(block, Object) and (is_pose or not handle.part)


def _forget_overrides(kept: set[str], block: Any) -> None:
    """At a save or an undo step, Blender lists what differs from the library."""
    listed = block.override_library.properties if block.override_library else ()
    for prop in [prop for prop in listed if prop.rna_path not in kept]:
        listed.remove(prop)  # type: ignore[union-attr]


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
        # What `new` has added to lists.
        self.new_items: set[Handle] = set()
        # The lists of `bpy.data` without what is removed, until something may have changed them.
        self.listed: dict[Handle, list[Ref[Any]]] = {}
        # A pause ends a checkpoint. After a slow one, as of a large mesh, the next pause is put off.
        self.busy_until = 0.0
        self._start = counter()
        self._approved: set[tuple[str, int]] = set()
        self._has_reshaped = self._has_retimed = False

    def made_here(self, block: Any) -> bool:
        return bool(block.session_uid > self._start)

    def require_made_here(self, block: Any, what: str, otherwise: str = "Make a new one instead.") -> None:
        if not self.made_here(block):
            raise ToolError(
                f"{what} could not be taken back on {quote(block.name)}, "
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
        block = handle.block
        if block.library or (block.override_library and not _is_overridable(block, handle)):
            raise ToolError(f"{handle} is linked from a library file. The user can make it local.")
        if override := block.override_library:
            kept = {prop.rna_path for prop in override.properties}
            self.edit.journal.on_undo(block, partial(_forget_overrides, kept))
        if not handle.is_kept:
            raise ToolError(f"{handle} may be read, but a change there could not be taken back.")
        for outer in handle.outward() if handle.part not in GEOMETRY else ():
            self._require_changeable(outer.get(), block)
        if isinstance(block, _SHAPES) and handle.part in (*GEOMETRY, "splines"):
            yield from self.approve("Change the shape of", block)
        if getattr(handle.block, "is_editmode", False):
            self.edit.leave_edit_mode(bpy.data.objects)

    @contextmanager
    def changing(self, handle: Handle, name: str = "", whole: bool = False) -> Iterator[None]:
        """Around a change within `handle`, with no `yield`. `whole` is for one that reaches other parts."""
        block = handle.block
        if isinstance(block, Object):
            self.edit.touch(block)
        else:
            self._has_reshaped |= isinstance(block, (*_SHAPES, bpy.types.Collection, bpy.types.Scene))
        self._has_retimed |= isinstance(block, bpy.types.Action) or name in _TIMING
        self._has_retimed |= any(outer.step == "animation_data" for outer in handle.outward())
        with self.weight.changing(block, handle.part or name, resizes=not handle.is_element):
            self._checkpoint(block, handle.part, whole)
            yield

    def _checkpoint(self, block: Any, part: str, whole: bool) -> None:
        started = time.perf_counter()
        is_shape = isinstance(block, _SHAPES) and part != "materials"
        if is_shape or (whole and not isinstance(block, bpy.types.Image | bpy.types.Scene)):
            self.edit.journal.checkpoint(block)
        else:
            parts = {part, "animation_data" if whole else ""} & plan_of(block).fields.keys()
            self.edit.journal.checkpoint(block, VALUES, *sorted(parts))
        if is_shape and (seconds := time.perf_counter() - started) > _SLOW_CHECKPOINT_SECONDS:
            self.busy_until = started + seconds * _WORK_PER_CHECKPOINT

    def settle(self) -> Steps[None]:
        """Before anything evaluates the scene, and before an action works on it."""
        yield from self.weight.settle()
        self.listed.clear()
        self.__dict__.pop("_imports_files", None)
        if self._has_reshaped:
            self._has_reshaped = False
            self.edit.forget()

    def finish(self) -> Steps[None]:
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

    @cached_property
    def _imports_files(self) -> bool:
        """Any text in any graph might find its way into such a node's path."""
        nodes = (node for tree in bpy.data.node_groups for node in tree.nodes)
        return any(node.bl_idname.startswith("GeometryNodeImport") for node in nodes)
