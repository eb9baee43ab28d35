"""Every type of component."""

from ...tools.names import choose
from .audio_source import AUDIO_SOURCE
from .camera import CAMERA
from .colliders import COLLIDERS
from .declaration import Component
from .light import LIGHT
from .line_renderer import LINE_RENDERER
from .mesh_renderer import MESH_RENDERER
from .particle_system import PARTICLE_SYSTEM
from .rigidbody import RIGIDBODY, RIGIDBODY_2D
from .text_mesh import TEXT_MESH
from .trail_renderer import TRAIL_RENDERER

COMPONENTS = {
    component.name: component
    for component in (
        RIGIDBODY,
        RIGIDBODY_2D,
        *COLLIDERS,
        LIGHT,
        AUDIO_SOURCE,
        CAMERA,
        LINE_RENDERER,
        TRAIL_RENDERER,
        TEXT_MESH,
        MESH_RENDERER,
        PARTICLE_SYSTEM,
    )
}


def named(name: str) -> Component:
    return COMPONENTS[choose("componentType", name, COMPONENTS)]
