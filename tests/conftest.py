import atexit
import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture
def scene():
    """An empty scene in real Blender."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene
