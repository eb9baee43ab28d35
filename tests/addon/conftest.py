import pytest

from support.server import ModelServer


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def sidebar(scene, server):
    """The checkout, enabled as an extension in the bpy module, and pointed at the scripted server."""
    from support.sidebar import Sidebar

    with Sidebar() as sidebar:
        sidebar.preferences.provider = "openai-compatible"
        sidebar.preferences.server.base_url = server.url
        sidebar.preferences.auto_check = False
        sidebar.fields.show_connection = False
        yield sidebar
