"""Auditing a file before it is rendered or handed on."""

from collections import Counter
from typing import Annotated

from pydantic import BeforeValidator, Field

from ...agent import jsondata
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ...tools.paging import Paged, page
from ..checking import audit as auditing
from ..checking.audit.findings import Audit, Finding, Problem
from ..core.edit import Edit
from ..spatial.scene_index import SceneIndex
from .arguments import Targets
from .edit_mesh import one_or_more
from .toolset import scene_tool

_NOTE = "Leave what is meant. Mend the rest and audit again, as one fault can hide another."


class AuditFile(Paged, Targets):
    problems: Annotated[list[Problem], BeforeValidator(one_or_more)] = Field(
        default=[], description="Look only for these."
    )
    max_triangles: int | None = Field(
        default=None, ge=1, description="For each target, or each whole thing. Default: 1,000,000."
    )
    max_texture_size: int = Field(default=4096, ge=1, description="A texture's longer side in pixels.")


@scene_tool.action(
    "audit",
    group="query",
    reads=True,
    hint="targetNames?: why a render is wrong",
    lua={"audit": ("names",)},
    sample={},
)
def audit(arguments: AuditFile, edit: Edit) -> Steps[JsonObject]:
    """Find why a render is dark or lacks something or keys move nothing, and faults of meshes and files.

    It also checks scales and budgets. With no targets it audits the whole file.
    A finding has the call that mends it, where one is safe.
    """
    index = yield from SceneIndex.in_steps(edit)
    scope = Audit(
        view=edit,
        index=index,
        targets=arguments.found(edit),
        target_names=[arguments.name, *arguments.names] if arguments.name else arguments.names,
        problems=frozenset(arguments.problems),
        most_triangles=arguments.max_triangles,
        longest_texture=arguments.max_texture_size,
    )
    findings = yield from auditing.find(scope)
    counts = dict(Counter(found.problem for found in findings))
    if findings and not edit.in_script:
        edit.note(_NOTE)
    room = edit.settings.max_result_chars - len(jsondata.dumps([counts, _NOTE]))
    return {"counts": counts} | page(
        "findings", findings, Finding.row, arguments, 10**12 if edit.in_script else room
    )
