"""Vectors, matrices and lists in Lua."""

import bpy
import pytest
from mathutils import Euler, Matrix, Quaternion, Vector, noise

from coreai_addon.agent.errors import ToolError


def numbers(report):
    return [float(word) for word in report.split()]


def test_arithmetic_agrees_with_pythons(lua):
    v, turn = Vector((1, 2, 3)), Euler((0.1, 0.2, 0.3))
    matrix = Matrix.Translation(v) @ turn.to_matrix().to_4x4()
    expected = {
        "v + v * 2 - v / 4": v + v * 2 - v / 4,
        "-v + {1, 0, 0}": -v + Vector((1, 0, 0)),
        "v.cross(Vector{0, 0, 1}).normalized()": v.cross((0, 0, 1)).normalized(),
        "m.inverted() * v": matrix.inverted() @ v,
        "Quaternion({0, 0, 1}, 1) * v": Quaternion((0, 0, 1), 1) @ v,
        "select(2, m.decompose())": matrix.decompose()[1],
        "{v:dot(v), v.dot(v), v.length}": (14, 14, v.length),
        "{mathutils.noise.fractal(v / 7, 1, 2, 4)}": [noise.fractal(v / 7, 1, 2, 4)],
    }
    start = "v = Vector{1, 2, 3}; m = Matrix.Translation(v) * Euler{0.1, 0.2, 0.3}.to_matrix().to_4x4(); "
    for code, value in expected.items():
        assert numbers(lua(f"{start} report(table.unpack(({code})))")) == pytest.approx(value[:], abs=1e-5)


def test_a_vector_stays_its_owners_until_it_is_copied(lua):
    report = lua("""
        local cube = bpy.data.objects.Cube
        local live, copy = cube.location, cube.location.copy()
        coreai_world_change(cube, {x = 5})
        live.z, copy.y = 2, 9
        report(live, copy)
    """)
    assert (report, bpy.data.objects["Cube"].location[:]) == ("Vector(5, 0, 2) Vector(0, 9, 0)", (5, 0, 2))


def test_an_actions_work_shows_in_the_world_matrix(lua):
    spawn = "coreai_world_spawn{prefab = 'cube', name = 'B', x = 3}"
    assert lua(f"{spawn} report(bpy.data.objects.B.matrix_world[0][3])") == "3.0"


def test_luas_functions_on_lists_take_blenders(lua):
    assert (
        lua("""
        local objects = bpy.data.objects.values()
        table.sort(objects, function(a, b) return a.name > b.name end)
        report(objects[0].name, objects[-1].name, table.concat(bpy.data.objects.keys(), '+'))
    """)
        == "Light Camera Camera+Cube+Light"
    )
    with pytest.raises(ToolError, match="cannot change Blender's own list"):
        lua("table.insert(bpy.data.objects.Cube.data.materials, bpy.data.materials[0])")


def test_a_loop_covers_a_list_of_several_pages(lua):
    mesh = bpy.data.meshes.new("Cloud")
    mesh.vertices.add(1000)
    count = "local n = 0; for i, v in ipairs(bpy.data.meshes.Cloud.vertices) do n = n + 1 + i - v.index end"
    assert lua(f"{count} report(n)") == "1000"


def test_a_custom_property_is_a_float_if_lua_s_number_is(lua):
    lua("local cube = bpy.data.objects.Cube; cube['Blink'], cube['Count'], cube.pass_index = 0.0, 2, 8 / 2")
    cube = bpy.data.objects["Cube"]
    assert (type(cube["Blink"]), type(cube["Count"]), cube.pass_index) == (float, int, 4)


def test_particles_are_read_from_the_evaluated_object(lua):
    height = lua("""local cube = bpy.data.objects.Cube
        cube.modifiers.new('Rain', 'PARTICLE_SYSTEM').particle_system.settings.count = 200
        for frame = 1, 24 do bpy.context.scene.frame_set(frame) end
        local shown = cube.evaluated_get(bpy.context.evaluated_depsgraph_get())
        report(shown.particle_systems[0].particles[0].location.z)""")
    shown = bpy.data.objects["Cube"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert float(height) == pytest.approx(shown.particle_systems[0].particles[0].location.z)
    assert float(height) < -1.5
