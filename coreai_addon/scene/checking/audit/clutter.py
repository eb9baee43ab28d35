"""Data that is there twice, or for nothing."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import bpy

from ....agent.steps import map_in_steps
from ....tools.names import quote, quote_all
from ...animation.clip_names import unnumbered
from ...io.importing.sharing import LIKENESS
from ...modelling.editing import access
from ...shading import appearance
from .. import leftovers
from .findings import Audit, Finding, Problem
from .geometry import fingerprint

PROBLEMS: tuple[Problem, ...] = ("duplicate_data", "unused_data")
# Copies of a mesh that add fewer triangles than this cost nothing to speak of.
_LEAST_WASTE = 10_000


def find(audit: Audit) -> Iterator[Finding | None]:
    if audit.wants("duplicate_data"):
        yield from _of_materials(audit)
        yield from _of_meshes(audit)
    unused = defaultdict(list)
    for block in () if audit.targets else (yield from leftovers.unused()):
        unused[block.bl_rna.name.lower()].append(block.name)
    for kind, names in unused.items():
        detail = f"Nothing uses the {kind} data {quote_all(names, 4)}."
        yield Finding("unused_data", None, detail, {"action": "purge_unused"})


def _of_materials(audit: Audit) -> Iterator[Finding | None]:
    wearers: dict[Any, Any] = dict(audit.materials)
    for material, obj in audit.materials.items():
        for node in appearance.all_nodes(appearance.node_tree(material)):
            wearers.setdefault(getattr(node, "image", None) or getattr(node, "node_tree", None), obj)
        yield None
    for kind in LIKENESS:
        blocks = [block for block in getattr(bpy.data, kind) if block in wearers or not audit.targets]
        for kept, *others in (yield from leftovers.duplicates(kind, blocks)):
            names, wearer = quote_all([each.name for each in others], 4), wearers.get(others[0])
            detail = f"The {kept.bl_rna.name.lower()} {quote(kept.name)} is there again as {names}."
            yield Finding("duplicate_data", wearer and wearer.name, detail, {"action": "merge_duplicates"})


def _of_meshes(audit: Audit) -> Iterator[Finding | None]:
    """Objects that share a mesh are edited together. That is the user's choice, so there is no mend."""
    namesakes = defaultdict(list)
    meshes = yield from map_in_steps(audit.objects, lambda obj: obj.data if obj.type == "MESH" else None)
    for mesh, obj in dict(zip(meshes, audit.objects, strict=True)).items():
        if (
            mesh
            and mesh.polygons
            and not (mesh.is_editmode or mesh.shape_keys or mesh.library or obj.vertex_groups)
        ):
            namesakes[unnumbered(mesh.name), *mesh.materials].append(obj)
        yield None
    for group in (group for group in namesakes.values() if len(group) > 1):
        equal = defaultdict(list)
        for obj in group:
            equal[fingerprint(obj.data)].append(obj)
            yield None
        for first, *others in equal.values():
            if len(others) * access.triangles(first.data) >= _LEAST_WASTE:
                names = quote_all([obj.name for obj in others], 4)
                detail = f"Meshes of the same shape are on {names}. They could share one."
                yield Finding("duplicate_data", first.name, detail)
