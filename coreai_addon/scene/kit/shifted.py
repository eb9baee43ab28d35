"""Remembers a new origin or an applied transform on a kit item's mesh, so that a rebuild stays in place."""

from typing import Any

import numpy as np
from mathutils import Matrix
from pydantic import BaseModel, Field, ValidationError

from ..modelling.editing import origins
from . import meshes

KEY = "coreai_kit_shift"
VERSION = 1


class _Shift(BaseModel):
    version: int
    # From the recipe's space to the mesh's, row by row.
    matrix: list[float] = Field(min_length=16, max_length=16)
    # Of the mesh after the shift, if nothing else had been done to it.
    fingerprint: int | None


def _read(mesh: Any) -> _Shift | None:
    try:
        found = _Shift.model_validate_json(mesh.get(KEY, ""))
    except ValidationError:
        return None
    return found if found.version <= VERSION else None


def of(mesh: Any) -> Matrix | None:
    found = _read(mesh)
    return Matrix(np.reshape(found.matrix, (4, 4)).tolist()) if found else None


def is_unedited(mesh: Any) -> bool:
    """Whether it is as its recipe made it, but for any shift."""
    if found := _read(mesh):
        return not mesh.is_editmode and found.fingerprint == meshes.fingerprint(mesh)
    return meshes.is_as_made(mesh)


def after(mesh: Any, shift: Matrix, was_unedited: bool) -> str:
    """What `KEY` must hold, now that `shift` has gone into `mesh`."""
    whole = shift @ (of(mesh) or Matrix.Identity(4))
    return _Shift(
        version=VERSION,
        matrix=np.array(whole).ravel().tolist(),
        fingerprint=meshes.fingerprint(mesh) if was_unedited else None,
    ).model_dump_json()


def like(old: Any, made: Any) -> Any:
    """The mesh `made`, or one like it with the shift of `old`. Equal items go on sharing `made` itself."""
    if (shift := of(old)) is None:
        return made
    if (
        meshes.record(old) == meshes.record(made)
        and is_unedited(old)
        and old.materials[:] == made.materials[:]
    ):
        return old
    mesh = made.copy()
    origins.transform_mesh(mesh, shift)
    mesh[KEY] = after(mesh, shift, was_unedited=True)
    return mesh
