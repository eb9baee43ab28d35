"""Applying modifiers."""

from typing import Any

from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import choose, quote, quote_all
from ..core import node_bakes
from ..core.edit import Edit
from ..modelling import converting, modifier_kinds, modifiers, true_scale
from ..modelling.editing import access, applying
from .arguments import Names, mention
from .mesh_cleanup import Meshes, members
from .toolset import world_command

# To apply one of these would end a rig or a simulation, so that is done only by name.
_LIVE = (
    "ARMATURE",
    "CLOTH",
    "SOFT_BODY",
    "HOOK",
    "MESH_DEFORM",
    "SURFACE_DEFORM",
    "MULTIRES",
    "MESH_SEQUENCE_CACHE",
)
_WITHOUT_RESULT = ("COLLISION", "PARTICLE_SYSTEM", "FLUID", "DYNAMIC_PAINT", "SURFACE")


class ApplyModifiers(Meshes):
    modifiers: Names = Field(default=[], description="By default all that show, but rigs and simulations.")

    def meshes(self, edit: Edit) -> list[Object]:
        """With the named texts and curves that have modifiers. If there is no mesh, with all of those."""
        roots = self.found(edit)
        found = [obj for obj in members(edit, roots) if obj.type == "MESH"]
        others = [obj for obj in roots if obj.type in converting.TYPES and (obj.modifiers or not found)]
        # The modifiers that are named are its own, and not its children's.
        if self.modifiers and others == roots:
            found = []
        return [*found, *others] or super().meshes(edit)


@world_command.action(
    "apply_modifiers",
    group="mesh",
    hint="",
    lua={"apply_modifiers": ("names",)},
    sample={"targetName": "Chair"},
)
def apply_modifiers(arguments: ApplyModifiers, edit: Edit) -> Steps[str]:
    """Make what modifiers show part of the mesh, and take them off. Shape keys and weights are kept.

    A text or a curve becomes a mesh.
    """
    objects = yield from arguments.approved(edit, "Apply the modifiers of")
    changed, converted, applied, cutters = [], [], dict[str, None](), dict[Object, None]()
    for obj in objects:
        names = _to_apply(arguments, edit, obj)
        if obj.type != "MESH":
            converted.append(obj := (yield from converting.to_mesh(edit, obj, names)))
        elif names:
            shapes = yield from applying.key_shapes(edit, edit.touch(obj), names)
            cutters |= dict.fromkeys(_apply(edit, obj, names, shapes))
        if names:
            changed.append(obj)
            applied |= dict.fromkeys(names)
        yield None
    edit.relations.pointers_changed()
    if idle := [each.name for each in cutters if each.hide_render and not modifiers.is_cutter(edit, each)]:
        edit.note(f"These cutters now cut nothing, and destroy removes them: {quote_all(idle)}.")
    said = [f"Applied {quote_all(applied)} to {mention(changed)}."] if changed else []
    said += [f"Converted {mention(converted)} to mesh."] if converted else []
    nothing = (
        "Nothing changed: there is no modifier to apply. A rig or a simulation must be named in modifiers."
    )
    return " ".join(said) or nothing


def _apply(edit: Edit, obj: Any, names: list[str], shapes: list[Any]) -> list[Object]:
    """Gives the cutters of the booleans among them."""
    with access.object_mode(edit, [edit.touch(obj)]):
        applying.apply(edit, obj, names, shapes)
        booleans = [each for each in obj.modifiers if each.type == "BOOLEAN" and each.name in names]
        cutters = [each.object for each in booleans if each.object]
        for name in names:
            if name in obj.modifiers:
                modifiers.remove(edit, obj, obj.modifiers[name])
    return cutters


def _to_apply(arguments: ApplyModifiers, edit: Edit, obj: Object) -> list[str]:
    stack = {each.name: each for each in obj.modifiers if not true_scale.role(each)}
    wanted = {choose(f"modifier on {quote(obj.name)} named", name, stack) for name in arguments.modifiers}
    if not wanted:
        wanted = {name for name, each in stack.items() if _is_applied_unasked(each)}
    elif idle := [name for name in wanted if stack[name].type in _WITHOUT_RESULT]:
        raise ToolError(f"{quote_all(idle)} makes no mesh, and so cannot be applied.")
    for name in wanted:
        modifier_kinds.require_restorable(stack[name])
        if not stack[name].show_viewport:
            raise ToolError(f"{quote(name)} is switched off. Set its show_viewport with modifier first.")
    if modifiers.NORMALS in stack and any(stack[name].type == "BEVEL" for name in wanted):
        modifier_kinds.require_restorable(stack[modifiers.NORMALS])
        wanted.add(modifiers.NORMALS)
    names = [name for name in stack if name in wanted]
    if names != list(stack)[: len(names)]:
        edit.note(f"Modifiers that came earlier stay on {quote(obj.name)}, so its shape may differ a little.")
    return names


def _is_applied_unasked(modifier: Any) -> bool:
    is_live = modifier.type in _LIVE + _WITHOUT_RESULT or node_bakes.simulates(modifier)
    return bool(modifier.show_viewport and not is_live)
