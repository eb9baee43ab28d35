"""A mesh's values as numpy arrays."""

from typing import Any

import numpy as np


def vectors(items: Any, name: str, width: int = 3) -> Any:
    numbers = np.empty(len(items) * width, np.float32)
    items.foreach_get(name, numbers)
    return numbers.reshape(-1, width)


def scalars(items: Any, name: str, kind: Any = np.int32) -> Any:
    numbers = np.empty(len(items), kind)
    items.foreach_get(name, numbers)
    return numbers


def builtin(mesh: Any, name: str, width: int = 1) -> Any:
    """One of the arrays of numbers that make up a mesh. As an attribute it is copied in one go."""
    items: Any = mesh.attributes[name].data if name in mesh.attributes else None
    numbers = np.empty(len(items or ()) * width, np.int32)
    if len(numbers):
        items.foreach_get("value", numbers)
    return numbers


def write(items: Any, name: str, numbers: Any) -> None:
    items.foreach_set(name, np.ascontiguousarray(numbers, np.float32).ravel())


def write_uvs(layer: Any, numbers: Any) -> None:
    """Not through `layer.uv`, which in Blender 4.2 writes into the mesh's copies too."""
    write(layer.data, "uv", numbers)


def face_of_corners(mesh: Any) -> Any:
    return np.repeat(np.arange(len(mesh.polygons)), scalars(mesh.polygons, "loop_total"))


def normalised(rows: Any) -> Any:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-20)


def components(count: int, first: Any, second: Any) -> Any:
    """For each of `count` nodes, the lowest node that the links `first`-`second` connect it to."""
    labels = np.arange(count)
    while len(first):
        low, high = np.minimum(first, second), np.maximum(first, second)
        labels[high] = low
        while not np.array_equal(jumped := labels[labels], labels):
            labels = jumped
        first, second = labels[low], labels[high]
        apart = first != second
        first, second = first[apart], second[apart]
    return labels
