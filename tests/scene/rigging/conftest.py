import pytest

from support import rigs


@pytest.fixture
def arm(tools):
    """A rig of two bones, with a tube that is bound to it."""
    rig = rigs.rig(tools)
    rigs.limb(tools)
    tools.world("bind", "Limb", reference="Rig")
    return rig
