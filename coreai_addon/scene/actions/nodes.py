"""Writing and patching node graphs."""

from contextlib import nullcontext
from functools import partial
from typing import Any

import bpy
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.jsondata import Json
from ...agent.steps import Steps
from ...tools.names import quote
from ..animation.warnings import noting_overrides
from ..assets import node_groups
from ..background import trial
from ..core import rna
from ..core.edit import Edit
from ..core.refs import Ref
from ..nodes import catalog, controls, files, interface, outcome, writing
from ..nodes.patch import Patch
from ..shading import materials, presets, slots
from . import graph_setup as setup
from .graph_target import TREES, GraphTarget, Home, locate, missing, node_modifiers
from .toolset import world_command


class Nodes(Patch, GraphTarget):
    values: rna.Properties = Field(default={}, description='For exposed inputs, as {"Count": 40}.')


@world_command.action(
    "nodes",
    group="nodes",
    hint="kind, targetName, nodes: [{name, type, inputs}]",
    lua={"nodes": ()},
    sample={
        "targetName": "Chair",
        "material": "Rust",
        "nodes": [
            {"name": "noise", "type": "Noise Texture", "inputs": {"Scale": 6}},
            {
                "name": "ramp",
                "type": "Color Ramp",
                "inputs": {"Fac": "noise.Fac"},
                "properties": {"stops": [[0.4, "#555555"], [0.6, "#993311"]]},
            },
            {"name": "bsdf", "type": "Principled BSDF", "inputs": {"Base Color": "ramp"}},
            {"name": "output", "inputs": {"Surface": "bsdf"}},
        ],
    },
)
def nodes(arguments: Nodes, edit: Edit) -> Steps[str]:
    """Write or patch a node graph: a procedural material, geometry nodes, the world, or the compositor.

    A graph that is not there is made, and put on targetName. Nodes that you do not list stay. "output" is
    the graph's end. "input" gives the exposed inputs, the object's Geometry, or the compositor's Image.
    An angle socket takes degrees, but links carry radians. read_nodes shows a graph, and the sockets of any
    type of node. For geometry:
    {"kind": "geometry", "targetName": "Box", "inputs": [{"name": "Level", "type": "int", "default": 2}],
    "nodes": [{"name": "cut", "type": "Subdivide Mesh", "inputs": {"Mesh": "input.Geometry", "Level":
    "input.Level"}}, {"name": "output", "inputs": {"Geometry": "cut"}}]}
    """
    if arguments.is_empty and not (
        arguments.values or (arguments.name and (arguments.group or arguments.material))
    ):
        raise ToolError("Give nodes, links, inputs, values or remove. scene_tool's read_nodes shows a graph.")
    if _is_plainly_geometry(arguments, edit):
        arguments = arguments.model_copy(update={"kind": "geometry"})
    yield from _approve(arguments, edit)
    home, changed = _find(arguments, edit), False
    if is_new := home is None:
        absence = missing(edit, arguments) if _may_be_misspelt(arguments) else ""
        if not arguments.nodes or arguments.remove:
            raise ToolError(absence or missing(edit, arguments))
        home = setup.make(edit, arguments, arguments)
    assert home is not None
    if home.kind == "shader" and arguments.name:
        home, changed = yield from setup.dress(edit, arguments, home)
    try:
        if home.kind == "geometry":
            return (yield from _write_geometry(arguments, edit, home))
        home, changed_now = _write(arguments, edit, home)
    except ToolError as error:
        raise ToolError(f"{error} {absence}".rstrip() if is_new else str(error)) from None
    return _said(edit, home, changed or changed_now)


def _is_plainly_geometry(arguments: Nodes, edit: Edit) -> bool:
    """Whether a call that names only an object, and so its material, can only mean its geometry nodes."""
    if not arguments.name or arguments.kind or arguments.material or arguments.group or arguments.modifier:
        return False
    if types := [spec.type for spec in arguments.nodes if spec.type]:
        is_native = catalog.is_native
        return any(
            is_native(catalog.GEOMETRY, each) and not is_native(catalog.SHADER, each) for each in types
        )
    names = [spec.key for spec in arguments.nodes if spec.key != "output"]
    groups = [each.node_group for each in node_modifiers(edit.find(arguments.name)) if each.node_group]
    return bool(names or arguments.values) and any(
        all(name in group.nodes for name in names)
        and all(interface.find(group, "INPUT", name) for name in arguments.values)
        for group in groups
    )


def _approve(arguments: Nodes, edit: Edit) -> Steps[None]:
    home = locate(edit, arguments, to_write=not arguments.is_empty)
    loses_nodes = (arguments.replace or arguments.remove) and home and home.tree and home.tree.nodes
    if home and loses_nodes and setup.is_users_data(edit, home.block):
        yield from edit.ask(f"{'Replace the nodes of' if arguments.replace else 'Remove nodes from'} {home}?")
    if arguments.name and arguments.material:
        worn = slots.of(presets.surfaces(edit, [edit.find(arguments.name)]))
        if not (home and any(slot.material == home.owner for slot in worn)):
            theirs = (slot.obj for slot in worn if slot.material and not materials.is_ours(slot.material))
            yield from edit.approve("Replace the material of", list(dict.fromkeys(theirs)))


def _find(arguments: Nodes, edit: Edit) -> Home | None:
    home = locate(edit, arguments, to_write=not arguments.is_empty)
    # With nodes, the name of a bundled group is for a new one.
    if home is None and arguments.group and not arguments.nodes:
        kind = arguments.resolved_kind()
        if group := node_groups.fetch(TREES[kind], arguments.group):
            return Home(kind, group)
    return home


def _may_be_misspelt(arguments: Nodes) -> bool:
    """Whether the call reads as a patch, which needs a graph that is there."""
    return not any(spec.type for spec in arguments.nodes)


def _write(arguments: Nodes, edit: Edit, home: Home) -> tuple[Home, bool]:
    sources, changed = setup.sources(edit), False
    defaults = _defaults(arguments, edit, home)
    if not arguments.is_empty:
        home = setup.open_for_writing(edit, home, arguments)
        changed = writing.apply(edit, sources, home.tree, home.ends, arguments)
        if home.wrapper:
            setup.link_wrapper(home)
    files.require_fixed_imports(home.outer_tree)
    if home.kind == "geometry" and arguments.name:
        _require_geometry_output(home)
        _require_no_feedback(home, edit.find(arguments.name))
        if home.modifier is None:
            home, changed = setup.attach(edit, arguments, home), True
    # A new default is meant to show. One that is only declared again leaves the user's value.
    again = {row[0] for row in _defaults(arguments, edit, home) if row in defaults}
    given = {
        spec.name: spec.default
        for spec in arguments.inputs
        if spec.default is not None and home.user and spec.name not in again
    }
    if arguments.values and not home.user:
        raise ToolError(
            f"values are for the exposed inputs of a material or a modifier, and {home} has none here. "
            "Give targetName, or set a node's inputs in nodes."
        )
    if (given or arguments.values) and home.wrapper:
        setup.require_local(home.owner)
        edit.journal.checkpoint(home.owner)
    obj = home.modifier and home.modifier.id_data
    with noting_overrides(edit, obj, obj) if obj else nullcontext():
        for name, value in (given | arguments.values).items():
            changed |= controls.write(edit, sources, home.user, name, value)
    edit.relations.pointers_changed()
    return home, changed


def _defaults(arguments: Nodes, edit: Edit, home: Home) -> list[tuple[str, Json]]:
    """What the graph has as defaults for the inputs that the call declares in full."""
    names = [spec.name for spec in arguments.inputs if spec.type and home.user]
    found = ((name, interface.find(home.tree, "INPUT", name)) for name in names)
    return [(name, interface.describe(edit, item).get("default")) for name, item in found if item]


def _write_geometry(arguments: Nodes, edit: Edit, home: Home) -> Steps[str]:
    obj = edit.target(arguments.name) if arguments.name else None
    users = [] if arguments.is_empty else trial.users_of(home.owner)
    if obj and (others := len(set(users) - {obj})):
        edit.note(f"{others:,} other objects run this group, and change with it.")
    attempt = trial.Trial(edit)
    with attempt.changing(list(dict.fromkeys([*users, *filter(None, [obj])]))):
        home, changed = _write(arguments, edit, home)
    said = _said(edit, home, changed)
    modifier = home.modifier and home.modifier.name
    is_shown = home.modifier and (home.modifier.show_viewport or attempt.holds(home.modifier))
    subject: Ref[Any] | None = Ref(obj) if obj else None
    yield from attempt.run()
    if not (subject and (obj := subject.get())):
        return said
    if not is_shown:
        edit.note(f"The modifier {quote(modifier)} is switched off, so this does not show.")
        return said
    return f"{said} {outcome.describe(edit, obj, modifier)}".rstrip()


def _require_geometry_output(home: Home) -> None:
    outputs = interface.exposed(home.tree, "OUTPUT")
    if not outputs or interface.type_of(outputs[0]) != "geometry":
        raise ToolError(
            f"The first output of {home} is no geometry, so it is only for use within another graph."
        )


def _require_no_feedback(home: Home, obj: Any) -> None:
    for node in home.tree.nodes:
        if node.type == "OBJECT_INFO" and node.outputs["Geometry"].is_linked:
            source = node.inputs["Object"]
            if not source.is_linked and source.default_value == obj:
                raise ToolError(
                    f"That makes a cycle: {quote(node.name)} reads the geometry of {quote(obj.name)}, which "
                    'this graph makes. The object\'s own geometry is "input.Geometry".'
                )


def _note_if_unused(edit: Edit, owner: Ref[Any], what: str) -> Steps[None]:
    """At the call's end, since a script may yet use it."""
    yield None
    if (block := owner.get()) and not block.users:
        edit.note(f"Blender saves {what} only once something uses it.")


def _said(edit: Edit, home: Home, changed: bool) -> str:
    if not changed:
        return f"Nothing changed: {home} was already so."
    if not isinstance(home.owner, bpy.types.Scene):
        edit.afterwards.append(partial(_note_if_unused, edit, Ref(home.owner), str(home)))
    if home.is_scene_compositor:
        edit.note('It shows only in a render with quality "file".')
    values = controls.read(edit, home.user) if home.user else {}
    shown = ", ".join(f"{name} = {value}" for name, value in values.items())[:600]
    count = len(home.tree.nodes) if home.tree else 0
    subject = f"{str(home)[:1].upper()}{str(home)[1:]}"
    return f"{subject} has {count} node{'s' * (count != 1)}{f', with {shown}' if shown else ''}."
