import pytest

from support.blender import Blender, Window
from support.server import ModelServer


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    return Blender(tmp_path_factory.mktemp("application"))


@pytest.fixture(scope="session")
def window_server():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="session")
def launched(blender, window_server):
    """The one window of all tests. The last of test_window.py quits it."""
    # Nothing is configured: the add-on finds the server as it would find LM Studio.
    with Window(blender, COREAI_LOCAL_SERVERS=f"lmstudio={window_server.url}") as window:
        window("add_on('preferences').current().auto_check = False")
        # These are slow to draw without a graphics card.
        window("overlay = area_of().spaces.active.overlay")
        window("overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = False")
        window("overlay.show_outline_selected = area_of().spaces.active.show_gizmo = False")
        window("area_of().spaces.active.show_region_toolbar = False")
        window.open_tab()
        window(
            "with inside(): bpy.ops.wm.save_as_mainfile(filepath=bpy.app.tempdir + 'start.blend', copy=True)"
        )
        yield window
        assert "Traceback" not in window.log


@pytest.fixture
def server(window_server):
    return window_server


@pytest.fixture
def window(launched, server):
    """The default scene, with a Cube that counts as the user's, and an empty chat."""
    launched("bpy.ops.wm.open_mainfile(filepath=bpy.app.tempdir + 'start.blend', load_ui=False)")
    launched("mark(''); scroll(10**6); fields().role, fields().show_connection = 'Designer', False")
    launched("bpy.ops.coreai.new_chat(); bpy.ops.coreai.clear_draft()")
    # Or each turn would draw a before and an after, which is slow without a graphics card.
    launched("add_on('preferences').current().restore_megabytes = 0")
    launched.until(
        "add_on('operators.connection').diagnosis and not add_on('operators.connection').testing()"
    )
    server.replies.clear()
    server.stalled.clear()
    return launched
