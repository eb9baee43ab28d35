"""Text may name a file or hold code, and a method may do anything. So none of either is open by accident.

closed.txt lists what has been looked at and left closed. What a new version of Blender adds fails here until
it is in that file, or in the gate's tables.
"""

import re
from pathlib import Path

import bpy
import pytest

from coreai_addon.agent.errors import ToolError
from coreai_addon.scene.gate import checks, describing, guard, methods, policy, preconditions

CLOSED = {
    f"{line.split()[0]}.{name}"
    for line in Path(__file__).with_name("closed.txt").read_text().splitlines()
    if line and not line.startswith("#")
    for name in line.split()[1:]
}
PATH_OR_CODE = re.compile("path|file|director|script|code|expression")


def declared(rna, members):
    """Each member, by the name of the base that it comes from."""
    for member in getattr(rna, members):
        owner = rna
        while owner.base and member.identifier in getattr(owner.base, members):
            owner = owner.base
        yield owner.identifier, member


@pytest.fixture(scope="module")
def kinds():
    return list(describing.open_types().values())


def texts(kinds):
    """Each property that Blender would let one write text to, and whether the gate does."""
    for kind in kinds:
        for family, prop in declared(kind.bl_rna, "properties"):
            if prop.type == "STRING" and not prop.is_readonly:
                family = "NodeItem" if "NodeItem" in policy.lineage(kind) else family
                is_open = prop.identifier in policy.properties(kind) and policy.may_write(kind, prop)
                yield f"{family}.{prop.identifier}", prop, is_open


def functions(kinds):
    """Each of RNA's functions on a struct or on a list of it, and the gate's entry for that."""
    for kind in kinds:
        holders = [(kind.bl_rna, policy.lineage(kind))]
        for name, prop in policy.properties(kind).items():
            if prop.type == "COLLECTION" and prop.srna:
                is_items = issubclass(kind, bpy.types.Node) and name.endswith("_items")
                holders.append((prop.srna, ["NodeItems" if is_items else prop.srna.identifier]))
        yield from _functions(holders)
    lists = (bpy.data.bl_rna.properties[name].srna for name in policy.DATA)
    yield from _functions((rna, [rna.identifier]) for rna in lists if rna)


def _functions(holders):
    for rna, families in holders:
        for family, function in declared(rna, "functions"):
            entries = (methods.METHODS.get(each, {}).get(function.identifier) for each in families)
            family = "NodeItems" if families == ["NodeItems"] else family
            yield f"{family}.{function.identifier}", function, next(filter(None, entries), None)


def unclassified(kinds):
    closed = {name for name, _, is_open in (*texts(kinds), *functions(kinds)) if not is_open}
    return sorted(name for name in closed - CLOSED if f"*.{name.partition('.')[2]}" not in CLOSED)


def test_every_string_property_and_method_is_classified(kinds):
    assert len(kinds) > 700
    assert unclassified(kinds) == []


def test_text_that_is_a_path_or_code_is_checked(kinds):
    risky = {
        name
        for name, prop, is_open in texts(kinds)
        if is_open
        and (PATH_OR_CODE.search(prop.identifier.replace("description", "")) or "PATH" in prop.subtype)
    }
    assert risky == policy.CHECKED_TEXT


def test_a_method_that_takes_a_path_is_checked(kinds):
    unchecked = {
        name.partition(".")[2]
        for name, function, method in functions(kinds)
        if method and not (method.run or method.check)
        for parameter in function.parameters
        if parameter.type == "STRING" and PATH_OR_CODE.search(parameter.identifier.replace("description", ""))
    }
    # It only compares a data path.
    assert unchecked == {"find"}


def test_no_node_that_may_be_added_has_a_path_in_a_socket(scene):
    trees = [bpy.data.node_groups.new("", f"{kind}NodeTree") for kind in ("Geometry", "Shader", "Compositor")]
    added, risky = 0, set()
    for name in preconditions.node_types():
        for tree in trees:
            try:
                node = tree.nodes.new(name)
            except RuntimeError:
                continue
            added += 1
            risky |= {name for socket in node.inputs if "FilePath" in socket.bl_idname}
            tree.nodes.remove(node)
            break
    assert (added > 300, risky) == (True, set())


def test_no_keyframe_gets_round_a_check(kinds):
    checked = {
        name
        for kind in kinds
        for name, prop in policy.properties(kind).items()
        if checks.before(kind, name) and prop.is_animatable and prop.type in ("BOOLEAN", "INT", "FLOAT")
    }
    # `animating` refuses a mesh's elements, and keeps the selection of what is hidden.
    for name in checked - {"co", "select", "hide_viewport"}:
        with pytest.raises(ToolError):
            guard.require_animatable(name)
