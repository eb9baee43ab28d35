"""What cannot be estimated is evaluated in the background Blender before the open file evaluates it."""

import bpy
import pytest

from coreai_addon.scene.background import trial
from coreai_addon.scene.transaction import Transaction
from support.scenes import refused


@pytest.fixture
def line(tools):
    """The count of a line of points, each with a cube on it, which a hidden object makes through a group."""
    group = bpy.data.node_groups.new("Row", "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = (
        "GeometryNodeMeshLine",
        "GeometryNodeMeshCube",
        "GeometryNodeInstanceOnPoints",
        "NodeGroupOutput",
    )
    points, cube, instance, output = map(group.nodes.new, kinds)
    group.links.new(points.outputs[0], instance.inputs["Points"])
    group.links.new(cube.outputs[0], instance.inputs["Instance"])
    group.links.new(instance.outputs[0], output.inputs[0])
    box = tools.spawn("Box")
    box.modifiers.new("Row", "NODES").node_group = group
    box.hide_set(True)
    return points.inputs["Count"]


def change(tools, socket, value, seen=None):
    """`seen` gets the value, at each pause at which a window would evaluate it."""
    modifier = bpy.data.objects["Box"].modifiers[0]

    def work(edit):
        attempt = trial.Trial(edit)
        with attempt.changing(trial.users_of(socket.id_data)):
            edit.journal.set(socket, "default_value", value)
        yield from attempt.run()

    def watched(edit):
        for step in edit.all_or_nothing(work(edit)):
            if seen is not None and modifier.show_viewport:
                seen.add(socket.default_value)
            yield step

    with Transaction(tools.settings) as transaction:
        transaction._run(watched, None, reads=False)


def test_a_light_graph_is_switched_on_again(tools, line):
    change(tools, line, 25)
    assert (line.default_value, bpy.data.objects["Box"].modifiers[0].show_viewport) == (25, True)


def test_too_many_instances_are_refused_and_never_shown(tools, line):
    tools.settings, seen = tools.settings.model_copy(update={"max_faces": 1000}), set()
    refused('"Box".*max_faces.*An instance counts as 10', change, tools, line, 500, seen)
    assert seen == {10}


@pytest.mark.any_bpy
@pytest.mark.parametrize(("cap", "value", "words"), [("MEMORY_MB", 20, "20 MB"), ("SECONDS", 0.05, "0.05 s")])
def test_a_trial_is_stopped_at_its_cap(tools, line, monkeypatch, cap, value, words):
    monkeypatch.setattr(trial, cap, value)
    refused(f'Trying the modifiers of "Box" was stopped .* {words}', change, tools, line, 20_000_000)


def test_only_what_cannot_be_estimated_needs_a_trial(tools):
    box = tools.spawn("Box")
    for kind in ("BEVEL", "ARRAY", "BOOLEAN", "SMOOTH", "CLOTH", "NODES", "REMESH", "OCEAN"):
        box.modifiers.new(kind, kind).show_viewport = False
    assert [m.name for m in box.modifiers if trial.needs_trial(m)] == ["REMESH", "OCEAN"]
    box.modifiers["ARRAY"].fit_type, box.modifiers["SMOOTH"].iterations = "FIT_LENGTH", 30_000
    box.modifiers["BEVEL"].segments = 50
    assert [m.name for m in box.modifiers if trial.needs_trial(m)][:3] == ["ARRAY", "BOOLEAN", "SMOOTH"]
