"""The scene as plain geometry, for graders that know nothing of Blender or of how it was made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...agent.settings import Settings
from ..core.edit import Edit
from ..core.journal import Journal
from ..core.view import SceneView
from ..objects.hierarchy import ancestors
from ..shading import materials
from ..spatial import framing
from ..spatial.reader import Reader, is_scenery, is_shown
from ..spatial.shapes import Array, Shape
from . import eval_details
from .eval_details import Makeup, Output

BLENDER = bpy.app.version_string


@dataclass(frozen=True, eq=False)
class Piece:
    """One connected surface. A joined mesh or an array gives the same pieces as separate objects do."""

    # Its object's name, then those of the parents.
    names: tuple[str, ...]
    collections: tuple[str, ...]
    shape: Shape
    # Linear red, green and blue.
    color: Array
    metallic: float
    clearness: float


@dataclass(frozen=True, eq=False)
class Light:
    kind: str
    position: Array
    direction: Array
    power: float
    color: Array
    # Half the angle of a spot's cone, in radians.
    spread: float


@dataclass(frozen=True, eq=False)
class Camera:
    position: Array
    direction: Array
    view: framing.View
    reach: tuple[float, float]
    focal_length: float
    # None where depth of field is off.
    f_stop: float | None
    focus_distance: float
    _matrix: Any

    def project(self, points: Array) -> Array:
        """Across and up the picture from 0 to 1, and the distance ahead."""
        return self.view.project(self._matrix, points)


@dataclass(frozen=True)
class FrameCapture:
    """What a render of one frame would be made from."""

    pieces: list[Piece]
    lights: list[Light]
    camera: Camera | None
    objects: dict[str, Makeup]
    output: Output
    # A small render, where one was asked for and there is a camera.
    picture: Array | None


def record(frames: Sequence[int], rendered: bool = False, whole: bool = False) -> dict[int, FrameCapture]:
    """The current scene at these frames. All frames between are played, so that physics runs.

    With `whole`, each object is one piece.
    """
    scene = bpy.context.scene
    assert scene is not None
    edit, stills = Edit(scene, Settings(), Journal(), None), {}
    for frame in range(1, max(frames) + 1):
        scene.frame_set(frame)
        if frame in frames:
            shown = [obj for obj in edit.view_layer.objects if is_shown(edit, obj)]
            reader, scenery = Reader(edit), filter(is_scenery, shown)
            camera = _camera(scene.camera, scene) if scene.camera and scene.camera.type == "CAMERA" else None
            stills[frame] = FrameCapture(
                whole_objects()
                if whole
                else [piece for obj in scenery for piece in _pieces(edit, reader, obj)],
                [_light(obj) for obj in shown if obj.type == "LIGHT"],
                camera,
                {obj.name: eval_details.makeup(obj, _color) for obj in edit.view_layer.objects},
                eval_details.output(scene),
                eval_details.picture(edit) if rendered and camera else None,
            )
    return stills


def whole_objects() -> list[Piece]:
    """The current scene with one piece for each object, which is far quicker where there are many parts."""
    assert bpy.context.scene is not None
    view = SceneView(bpy.context.scene, Settings())
    view.view_layer.update()
    reader, shown = Reader(view), (obj for obj in view.view_layer.objects if is_shown(view, obj))
    return [
        Piece(tuple(link.name for link in (obj, *ancestors(obj))), (), shape, *_look(obj.active_material))
        for obj in shown
        if is_scenery(obj) and (shape := reader.own(obj))
    ]


def _pieces(view: SceneView, reader: Reader, obj: Any) -> Iterator[Piece]:
    shape = reader.whole(obj, without=set(view.relations.family(obj)) - {obj}, dressed=True)
    if not len(shape.triangles):
        return
    names = tuple(link.name for link in (obj, *ancestors(obj)))
    collections = tuple(collection.name for collection, _ in view.relations.collections(obj))
    islands, look = _islands(shape)[shape.triangles[:, 0]], _look(obj.active_material)
    for island in np.unique(islands):
        used, triangles = np.unique(shape.triangles[islands == island], return_inverse=True)
        yield Piece(names, collections, Shape(shape.points[used], triangles.reshape(-1, 3)), *look)


def _islands(shape: Shape) -> Array:
    """For each point, the lowest number among the points that it is connected to."""
    labels = np.arange(len(shape.points))
    while True:
        lowest = labels.copy()
        np.minimum.at(lowest, labels[shape.triangles], labels[shape.triangles].min(axis=1)[:, None])
        if ((lowest := lowest[lowest[labels]]) == labels).all():
            return labels
        labels = lowest


def _look(material: Any) -> tuple[Array, float, float]:
    color = np.array(material.diffuse_color[:3] if material else (0.8, 0.8, 0.8))
    for node in materials.shaders(material) if material else ():
        if node.bl_idname == materials.PRINCIPLED:
            base, metallic, passing, alpha = (
                materials.socket(node, name)
                for name in ("Base Color", "Metallic", "Transmission Weight", "Alpha")
            )
            clearness = max(passing.default_value, 1 - alpha.default_value)
            return (
                color if base.is_linked else np.array(base.default_value[:3]),
                metallic.default_value,
                clearness,
            )
    return color, 0, 0


def _color(material: Any) -> Array:
    return _look(material)[0]


def _pose(obj: Any) -> tuple[Array, Array]:
    position, rotation = framing.pose(obj.matrix_world)
    return np.array(position), -np.array(rotation.to_matrix())[:, 2]


def _light(obj: Any) -> Light:
    data = obj.data
    spread = data.spot_size / 2 if data.type == "SPOT" else np.pi if data.type == "POINT" else np.pi / 2
    return Light(data.type.lower(), *_pose(obj), data.energy, np.array(data.color), spread)


def _camera(obj: Any, scene: bpy.types.Scene) -> Camera:
    data, (position, direction) = obj.data, _pose(obj)
    subject = data.dof.focus_object
    return Camera(
        position,
        direction,
        framing.View.of(data, scene),
        (data.clip_start, data.clip_end),
        data.lens,
        data.dof.aperture_fstop if data.dof.use_dof else None,
        float((_pose(subject)[0] - position) @ direction) if subject else data.dof.focus_distance,
        obj.matrix_world.copy(),
    )
