"""Measures kit items from their meshes alone, and writes a user's recipes."""

import os
from pathlib import Path

import numpy as np
from mathutils.bvhtree import BVHTree


def extent(obj):
    points = np.array([vertex.co for vertex in obj.data.vertices])
    return points.min(axis=0), points.max(axis=0)


def top_at(obj, x, y):
    mesh = obj.data
    tree = BVHTree.FromPolygons(
        [vertex.co for vertex in mesh.vertices], [face.vertices for face in mesh.polygons]
    )
    return tree.ray_cast((x, y, 100), (0, 0, -1))[0].z


def parts(obj):
    """The box of each connected part."""
    edges = np.array([edge.vertices for edge in obj.data.edges])
    points = np.array([vertex.co for vertex in obj.data.vertices])
    labels = np.arange(len(points))
    while (labels[edges[:, 0]] != labels[edges[:, 1]]).any():
        np.minimum.at(labels, edges, labels[edges[:, ::-1]])
    return [(points[labels == each].min(axis=0), points[labels == each].max(axis=0)) for each in set(labels)]


def write_recipe(key, text, folder=None):
    path = (folder or Path(os.environ["COREAI_HOME"])) / "recipes" / f"{key}.lua"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
