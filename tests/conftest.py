import atexit
import os
import shutil
import signal
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, settings

_leaving = []


@atexit.register
def _leave():
    if _leaving:
        sys.stdout.flush()
        os._exit(_leaving[0])


# Before bpy is imported, or the user's own extensions and their wheels would be loaded.
_resources = tempfile.mkdtemp(prefix="coreai-tests-")
atexit.register(shutil.rmtree, _resources, ignore_errors=True)
os.environ["BLENDER_USER_RESOURCES"] = _resources

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test sees the developer's settings, keys or stored data."""
    for name in list(os.environ):
        ours = name.startswith("COREAI_") and not name.startswith(("COREAI_TEST_", "COREAI_CACHE"))
        if ours or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("COREAI_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("COREAI_LOCAL_SERVERS", "")


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_is_heard():
    """A shell has the jobs that it starts in the background ignore Ctrl+C."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def scene():
    """An empty scene in real Blender."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture
def tools(scene):
    """The scene's tools, on an empty scene."""
    from support.scenes import Tools

    return Tools()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The real parts are started once, and share a cache, so their tests stay in one process."""
    elsewhere = "posix" if sys.platform == "win32" else "windows"
    items[:] = [item for item in items if not item.get_closest_marker(elsewhere)]
    for item in items:
        if item.get_closest_marker("real_part"):
            item.add_marker(pytest.mark.xdist_group("real_part"))


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session):
    """bpy 4.2 crashes at exit while pytest holds on to it, so leave with the tests' own status."""
    if "bpy" in sys.modules and sys.modules["bpy"].app.version < (4, 5):
        _leaving.append(int(session.exitstatus))
