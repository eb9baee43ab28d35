"""Modifiers, left for the artist to edit."""

from contextlib import AbstractContextManager
from typing import Any

from bpy.types import Object

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import fold, quote, quote_all, unknown
from ..animation.warnings import noting_overrides
from ..background.trial import Trial
from ..core import cost, rna
from ..core.checkpoints import checkpoint
from ..core.edit import Edit
from ..modelling import bevel, hooks, lattices, modifier_effect, modifier_kinds, modifiers
from ..objects import transforms
from .modifier_fields import SHORTHANDS, Modify, find_or_add, require_no_cycle
from .toolset import world_command

_MODIFIABLE = (*modifier_effect.SURFACES, "LATTICE", "CURVES", "POINTCLOUD", "VOLUME", "GREASEPENCIL")
_COMMON = {"name", "kind", "remove", "properties", "modifier_name", "index"}


@world_command.action(
    "modifier",
    group="mesh",
    hint="kind: bevel|subdivision|array|mirror|solidify|boolean|displace|...",
    lua={"modifier": ("name", "kind")},
    sample={"targetName": "Chair", "kind": "boolean", "reference": "Table"},
)
def modifier(arguments: Modify, edit: Edit) -> Steps[str]:
    """Add a modifier of any kind to an object, or change the one of that kind that it has.

    properties takes Blender's own, such as {"deform_method": "BEND", "angle": 90} for simple_deform.
    A new one goes last. A new modifierName adds one more of the same kind. Grease Pencil's kinds go by
    Blender's names, as do a volume's.
    Lengths are metres, whatever the object's scale is or becomes. Each cutter, and each direction of
    an array, has a modifier of its own. A cutter becomes a wireframe child that is not rendered.
    A hook takes the property vertex_indices, and then goes before what adds vertices. Bezier point n is
    3n, 3n+1 and 3n+2, with its handles. A lattice without a reference gets a cage that fits.
    """
    if arguments.remove:
        return (yield from _remove(arguments, edit))
    if _replaces_graph(arguments, edit):
        yield from edit.approve("Replace a node graph of", [edit.find(arguments.name)])
    obj = _target(arguments, edit)
    kind = _kind(arguments, obj)
    is_plain = kind in SHORTHANDS and not arguments.properties and arguments.index is None
    look = modifier_effect.look(edit, obj, only_if_quick=is_plain)
    before, had, trial = _stack(obj), obj.modifiers.keys(), Trial(edit)
    # What the short fields make can be estimated, unless it feeds a modifier whose result cannot.
    with _weighed(
        edit, obj, None if is_plain and not any(map(cost.is_unpredictable, obj.modifiers)) else trial
    ):
        with noting_overrides(edit, obj, obj):
            name = _change(arguments, edit, obj, kind).name
        modifiers.require_light(edit, obj)
        changed = _stack(obj) != before
    yield from trial.run()
    if not changed:
        return f"Nothing changed: {quote(obj.name)} has the {kind} modifier so already."
    modifier_effect.note(edit, obj.modifiers[name], look, only_if_quick=is_plain)
    if not is_plain:
        _note_scale(edit, obj, obj.modifiers[name])
    if kind in ("subdivision", "displace") and _looks_faceted(obj):
        edit.note("It is shaded flat. For a soft look, use smooth with an angle of 180.")
    names = [each.name for each in modifiers.own(obj)]
    if helpers := [each.name for each in obj.modifiers if each.name not in (*names, *had)]:
        _note_helpers(edit, obj, helpers)
    order = f" In order: {quote_all(names, 12)}." if len(names) > 1 else ""
    return f"{quote(obj.name)} has the {kind} modifier.{order}"


def _replaces_graph(arguments: Modify, edit: Edit) -> bool:
    """Whether a node modifier that runs a group is to run another, and so lose its inputs' values."""
    given = [value for key, value in arguments.properties.items() if fold(key) == "nodegroup"]
    stack = modifiers.own(edit.find(arguments.name)) if given else []
    found = [each for each in stack if each.type == "NODES" and arguments.modifier_name in (None, each.name)]
    return bool(found and found[-1].node_group and fold(found[-1].node_group.name) != fold(str(given[0])))


def _note_helpers(edit: Edit, obj: Object, helpers: list[str]) -> None:
    """A script, which may add thousands, is told once."""
    purpose = "for true lengths and shading at any scale"
    if not edit.in_script:
        edit.note(f"The stack also has {quote_all(helpers)}, {purpose}.")
    elif not any(purpose in note for note in edit.notes):
        edit.note(f"Stacks such as that of {quote(obj.name)} also have {quote_all(helpers)}, {purpose}.")


def _target(arguments: Modify, edit: Edit) -> Object:
    obj = edit.target(arguments.name)
    if obj.type not in _MODIFIABLE:
        raise ToolError(f"{quote(obj.name)} is no mesh. Name a mesh, or join a group's parts into one.")
    return obj


def _stack(obj: Object) -> Any:
    return checkpoint.read(obj, "modifiers"), [hooks.indices(each) for each in obj.modifiers]


def _weighed(edit: Edit, obj: Object, trial: Trial | None) -> AbstractContextManager[None]:
    return trial.changing([obj]) if trial else edit.budget.changing(obj)


def _kind(arguments: Modify, obj: Object) -> str:
    """The kind that is given, or that of the modifier that is named."""
    stack = {each.name: each.type for each in modifiers.own(obj)}
    kinds = {blender_type: kind for kind, blender_type in modifier_kinds.TYPES.items()}
    name, kind = arguments.modifier_name or "", str(arguments.kind or "")
    if name in stack:
        if (kind := kinds.get(stack[name], "")) != (arguments.kind or kind) or not kind:
            raise ToolError(
                f"{quote(name)} is a {stack[name].lower()} modifier. Choose another modifierName."
            )
    elif name and name in obj.modifiers:
        raise ToolError(f"{quote(name)} only serves the other modifiers. Choose another modifierName.")
    elif name and (arguments.remove or not kind):
        raise ToolError(unknown(f"modifier on {quote(obj.name)} named", name, stack))
    if not kind:
        raise ToolError("Give kind, or the modifierName of one that is there.")
    takes = SHORTHANDS[kind][1] if kind in SHORTHANDS else ("reference",)
    foreign = arguments.model_fields_set - {*_COMMON, *takes}
    if extra := sorted(field for field in foreign if getattr(arguments, field)):
        raise ToolError(f"{kind} takes {', '.join((*takes, 'properties'))}, and not {', '.join(extra)}.")
    return kind


def _change(arguments: Modify, edit: Edit, obj: Any, kind: str) -> Any:
    blender_type = modifier_kinds.TYPES[kind]
    if kind in SHORTHANDS:
        found = SHORTHANDS[kind][0](arguments, edit, obj)
    else:
        found = find_or_add(arguments, edit, obj, blender_type, modifier_kinds.label(blender_type))
        if arguments.reference:
            _refer(arguments.reference, edit, found)
    given = dict(arguments.properties)
    indices = hooks.take_indices(given) if kind == "hook" else None
    if given:
        edit.journal.checkpoint(obj, "modifiers")
        rna.assign(edit, found, given, f"the {kind} modifier", without=("name",))
        require_no_cycle(found)
    if kind == "lattice" and found.object is None:
        name, cage = found.name, lattices.around(edit, obj)
        edit.journal.set(found := obj.modifiers[name], "object", cage)
        edit.note(f"Its cage is the new child {quote(cage.name)}, which shape_key or a hook deforms.")
    if indices is not None:
        hooks.attach(edit, found, indices, given)
    if arguments.index is not None:
        modifiers.reorder(edit, obj, found, arguments.index)
    return found


def _refer(name: str, edit: Edit, found: Any) -> None:
    """Set the first of its properties that takes an object, such as a shrinkwrap's target."""
    pointers = (prop for prop in rna.settable(found).values() if _takes_object(prop))
    what = f"the {found.type.lower()} modifier"
    if (prop := next(pointers, None)) is None:
        raise ToolError(f"There is no object to name in {what}. Leave reference out.")
    edit.journal.checkpoint(found.id_data, "modifiers")
    rna.assign(edit, found, {prop.identifier: name}, what)


def _takes_object(prop: Any) -> bool:
    return bool(prop.type == "POINTER" and prop.fixed_type.identifier == "Object")


def _note_scale(edit: Edit, obj: Object, found: Any) -> None:
    """Where a scale is not allowed for: in lengths outside the pair, and towards other objects within it."""
    if all(abs(abs(size) - 1) < 1e-3 for size in transforms.world_matrix(edit, obj).to_scale().to_tuple()):
        return
    changed = [rna.settable(found)[name] for name in rna.read(edit, found)]
    if found.name in modifiers.at_true_size(obj):
        # Of its curve, an array takes only the length.
        is_off = any(_takes_object(prop) and prop.identifier != "curve" for prop in changed)
    else:
        is_off = any(prop.unit == "LENGTH" for prop in changed)
    if is_off:
        edit.note(f"{quote(obj.name)} is scaled, which scales this too. apply_transform makes it true.")


def _looks_faceted(obj: Any) -> bool:
    faces = obj.data.polygons if obj.type == "MESH" else []
    return bool(faces) and not faces[0].use_smooth and bevel.find(obj) is None


def _remove(arguments: Modify, edit: Edit) -> Steps[str]:
    names = quote_all([each.name for each in _to_remove(arguments, edit)], 3)
    yield from edit.approve(f"Remove the modifier {names} from", [edit.find(arguments.name)])
    # Looked up again, as the user may have changed them while they thought.
    obj = _target(arguments, edit)
    kind = _kind(arguments, obj)
    for each in _to_remove(arguments, edit):
        modifiers.remove(edit, obj, each)
    return f"Removed the {kind} modifier of {quote(obj.name)}."


def _to_remove(arguments: Modify, edit: Edit) -> list[Any]:
    obj = _target(arguments, edit)
    kind, stack = _kind(arguments, obj), modifiers.own(obj)
    if arguments.modifier_name:
        found: list[Any] = [obj.modifiers[arguments.modifier_name]]
    else:
        # A displacement takes the subdivision along that was added for it.
        meant = {modifiers.DETAIL: "DISPLACE"}
        found = [each for each in stack if meant.get(each.name, each.type) == modifier_kinds.TYPES[kind]]
    if kind == "boolean" and arguments.reference:
        found = [each for each in found if each.object == edit.find(arguments.reference, "cutter")]
    if not found:
        names = [each.name for each in stack]
        raise ToolError(unknown(f"modifier on {quote(obj.name)} named", kind.title(), names))
    for each in found:
        modifier_kinds.require_restorable(each)
    return found
