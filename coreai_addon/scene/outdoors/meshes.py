"""Meshes from arrays, and the values on their points."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Material

from ...agent.steps import Steps
from ..core.edit import Edit
from ..spatial.shapes import Array

PREFIX = "coreai_"


def make(edit: Edit, name: str, points: Array, quads: Array, materials: Sequence[Material]) -> Steps[Any]:
    """A smooth mesh from points in metres. Its UVs are its x and y."""
    edit.budget.spend_faces(len(quads), name, 'Make it smaller, or give detail "low".')
    mesh: Any = bpy.data.meshes.new(name)
    for material in materials:
        mesh.materials.append(material)
    mesh.vertices.add(len(points))
    move(mesh, points * edit.space.metre)
    if len(quads):
        yield None
        mesh.loops.add(quads.size)
        mesh.polygons.add(len(quads))
        mesh.attributes[".corner_vert"].data.foreach_set("value", quads.astype(np.int32).ravel())
        mesh.polygons.foreach_set("loop_start", np.arange(0, quads.size, 4, dtype=np.int32))
        mesh.update(calc_edges=True)
        yield None
        mesh.uv_layers.new(name="UVMap", do_init=False)
        uvs = points[:, :2].astype(np.float32).take(quads.ravel(), axis=0)
        mesh.attributes["UVMap"].data.foreach_set("vector", uvs.ravel())
        yield None
    return mesh


def compact(quads: Array) -> tuple[Array, Array]:
    """The points that `quads` use, in order, and the quads as numbered among those."""
    is_used = np.bincount(quads.ravel()) > 0
    return np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[quads]


def positions(mesh: Any) -> Array:
    points = np.empty((len(mesh.vertices), 3), np.float32)
    if len(points):
        mesh.attributes["position"].data.foreach_get("vector", points.ravel())
    return points.astype(float)


def move(mesh: Any, points: Array) -> None:
    if len(points):
        mesh.attributes["position"].data.foreach_set("vector", points.astype(np.float32).ravel())
        mesh.update()


def write(mesh: Any, name: str, values: Array) -> None:
    """A number or a vector for each point."""
    kind, field = ("FLOAT_VECTOR", "vector") if values.ndim > 1 else ("FLOAT", "value")
    attribute = mesh.attributes.get(PREFIX + name) or mesh.attributes.new(PREFIX + name, kind, "POINT")
    attribute.data.foreach_set(field, values.astype(np.float32).ravel())


def read(mesh: Any, name: str, otherwise: float) -> Array:
    values = np.full(len(mesh.vertices), otherwise, np.float32)
    attribute = mesh.attributes.get(PREFIX + name)
    if attribute and (attribute.data_type, attribute.domain) == ("FLOAT", "POINT"):
        attribute.data.foreach_get("value", values)
    return values.astype(float)


def spatial(points: Array, heights: Array | float) -> Array:
    """Points of the map as x, y and z."""
    return np.stack(np.broadcast_arrays(points.real, points.imag, heights), axis=-1)
