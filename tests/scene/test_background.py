import os
import subprocess
import sys
from pathlib import Path

import bpy
import psutil
import pytest

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import Cancelled, ToolError
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.background import client
from coreai_addon.scene.core.view import SceneView
from coreai_addon.tools import progress
from support.jobs import in_background
from support.scenes import near, position, reopen, state

PID = "import os; return os.getpid()"
CHATTER = "for step in range(200_000): yield f'step {step}'"
HEIGHT = "return bpy.data.objects['Box'].matrix_world.translation.z"


def has_ended(process):
    return all(each.status() == "zombie" for each in psutil.wait_procs([process], timeout=10)[1])


def test_a_job_works_on_a_copy_in_one_warm_process(tools, scene):
    tools.spawn("Box", z=3)
    before, view, lines = state(), SceneView(scene, Settings(api_key="secret", max_objects=7)), []
    body = """
        yield "half way"
        edit.note("Noted.")
        bpy.data.objects.remove(edit.find("Box"))
        return [edit.settings.max_objects, edit.settings.api_key]
    """
    with progress.watching(lines.append):
        assert in_background(body, view=view) == [7, None]
    assert (lines, list(view.notes)) == (["Trying", "Trying: half way", ""], ["Noted."])
    assert state() == before
    worker = in_background(PID)
    with pytest.raises(ToolError, match="Bx"):
        in_background("edit.find('Bx')")
    assert in_background(HEIGHT) == 3
    assert os.getpid() != in_background(PID) == worker


def test_the_job_is_in_the_callers_scene(scene):
    other = bpy.data.scenes.new("Other")
    assert in_background("return bpy.context.scene.name", view=SceneView(other, Settings())) == "Other"


def test_saving_the_copy_is_no_save_of_the_users(scene, tmp_path):
    image = bpy.data.images.new("Wood", 4, 4)
    image.filepath_raw, image.use_fake_user = str(tmp_path / "wood.png"), True
    image.save()
    reopen(tmp_path)
    bpy.data.images["Wood"].filepath = "//wood.png"
    bpy.data.use_autopack = True
    before, heard = state(), []
    bpy.app.handlers.save_pre.append(listener := lambda *_: heard.append(1))
    try:
        assert in_background("return bpy.data.images['Wood'].size[0]") == 4
        assert listener in bpy.app.handlers.save_pre
    finally:
        bpy.app.handlers.save_pre.remove(listener)
    assert (heard, bpy.data.use_autopack, bpy.data.filepath) == ([], True, str(tmp_path / "saved.blend"))
    assert state() == before


def test_edit_mode_changes_and_painted_pixels_go_along(tools):
    bpy.context.view_layer.objects.active = tools.spawn("Box")
    image = bpy.data.images.new("Paint", 2, 2)
    image.use_fake_user, image.pixels[:] = True, [0, 1, 0, 1] * 4
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    body = "return len(edit.find('Box').data.polygons), bpy.data.images['Paint'].pixels[:4], bpy.context.mode"
    assert in_background(body) == [24, [0, 1, 0, 1], "OBJECT"]
    assert (bpy.context.mode, image.is_dirty, image.packed_file) == ("EDIT_MESH", True, None)


def test_an_unkeyed_value_goes_along_and_holds_for_a_still(tools):
    box, twin = tools.spawn("Box"), tools.spawn("Twin")
    box.keyframe_insert("location", frame=1)
    twin.animation_data_create().action = box.animation_data.action
    bpy.context.view_layer.update()
    box.location.z = 5
    assert in_background(HEIGHT) == 5
    assert in_background(f"edit.scene.frame_set(1); {HEIGHT}") == 0
    assert in_background(f"edit.scene.frame_set(1); {HEIGHT}", still=True) == 5
    assert box.location.z == 5


@pytest.mark.parametrize("baked_to_disk", [False, True])
def test_cloth_is_where_the_user_sees_it(tools, tmp_path, baked_to_disk):
    tools.spawn("Box").modifiers.new("Cloth", "CLOTH")
    reopen(tmp_path)
    box = bpy.data.objects["Box"]
    cache = box.modifiers[0].point_cache
    cache.frame_end, cache.use_disk_cache = 12, baked_to_disk
    if baked_to_disk:
        bpy.ops.ptcache.bake_all()
    for frame in range(1, 11):
        bpy.context.scene.frame_set(frame)
    lowest = "edit.find('Box').evaluated_get(edit.view_layer.depsgraph).data.vertices[0].co.z"
    here = eval(lowest, {"edit": SceneView(bpy.context.scene, Settings())})  # noqa: S307
    assert here < -0.7
    assert (in_background(f"return {lowest}"),) == near(here)


def test_a_falling_body_is_where_the_user_sees_it(tools, scene):
    bpy.context.view_layer.objects.active = box = tools.spawn("Box")
    bpy.ops.rigidbody.object_add()
    for frame in range(1, 21):
        scene.frame_set(frame)
    assert (in_background(HEIGHT),) == near(position(box)[2])
    assert position(box)[2] < -2


def test_the_files_python_runs_only_if_the_user_lets_it(tools, tmp_path):
    tools.spawn("Box").driver_add("location", 2).driver.expression = "'aa'.count('a')"
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "driven.blend")))
    paths = bpy.context.preferences.filepaths
    try:
        for trusted, height in ((True, 2), (False, 0)):
            paths.use_scripts_auto_execute = trusted
            bpy.ops.wm.open_mainfile(filepath=path, use_scripts=trusted)
            bpy.data.objects["Box"].location.z = 0
            view = SceneView(bpy.context.scene, Settings())
            assert in_background(HEIGHT, view=view) == height
            assert any("Python was not run" in note for note in view.notes) != trusted
    finally:
        paths.use_scripts_auto_execute = False


@pytest.mark.any_bpy
@pytest.mark.parametrize(
    ("body", "caps", "cause"),
    [
        ("import os; os.write(2, b'no OpenGL'); os.abort()", {}, r"(?s)crashed .*no OpenGL"),
        ("while True: yield 'busy'", {"seconds": 0.2}, "after 0.2 s"),
        (CHATTER, {"seconds": 0.2}, "after 0.2 s"),
        ("import time; held = b'x' * 200_000_000; time.sleep(60)", {"memory_mb": 100}, "100 MB"),
        ("import time; time.sleep(60)", {"silence": 1 - client.SILENCE_SECONDS}, "hung for 1 s"),
    ],
)
def test_a_job_that_goes_wrong_is_one_failure_with_its_cause(scene, body, caps, cause):
    worker = psutil.Process(in_background(PID))
    folder = Path(worker.environ()["TMPDIR"])
    with pytest.raises(ToolError, match=cause):
        in_background(body, **caps)
    assert has_ended(worker)
    assert not folder.exists()


@pytest.mark.parametrize("then", ["import time; time.sleep(60)", CHATTER], ids=["silent", "talking"])
def test_stop_kills_the_job_and_the_next_one_runs(scene, then):
    worker, cancel = psutil.Process(in_background(PID)), Cancel()
    with progress.watching(lambda line: "begun" in line and cancel.stop()), pytest.raises(Cancelled):
        in_background(f"yield 'begun'\n{then}", cancel)
    assert has_ended(worker)
    assert in_background("return 1") == 1


@pytest.mark.any_bpy
def test_it_ends_with_a_parent_that_is_killed():
    script = (
        "from support.jobs import in_background, main_thread; from coreai_addon.tools import progress\n"
        "with progress.watching(lambda line: print(line, flush=True)):\n"
        "    in_background('yield \"begun\"; import time; time.sleep(600)')"
    )
    tests = Path(__file__).parent.parent
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tests), str(tests.parent)])}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE) as parent:
        assert any(b"begun" in line for line in parent.stdout)
        (worker,) = psutil.Process(parent.pid).children()
        folder = Path(worker.environ()["TMPDIR"])
        parent.kill()
    assert has_ended(worker)
    assert not folder.exists()


def test_a_crash_is_told_without_the_output_of_earlier_jobs(scene):
    in_background("import os; os.write(2, b'chatter' * 100)")
    with pytest.raises(ToolError, match="cause") as failure:
        in_background("import os; os.write(2, b'cause'); os.abort()")
    assert "\0" not in str(failure.value)
    assert "chatter" not in str(failure.value)
