"""Reading node graphs, and looking up types of node."""

from typing import Any

import bpy
from pydantic import Field

from ...agent import jsondata
from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...tools import paging
from ...tools.arguments import Name
from ...tools.names import fold, nearest, quote_all
from ..assets import node_groups
from ..core import rna
from ..core.scratch import scratch_data
from ..core.view import SceneView
from ..nodes import catalog, controls, effects, reading
from .graph_target import TREES, GraphTarget, locate, missing
from .toolset import scene_tool

_MOST_MATCHES = 40


class ReadNodes(paging.Paged, GraphTarget):
    type: Name | None = Field(
        default=None,
        description='In place of a graph: a type of node to explain, words to search for, or "*".',
    )
    properties: rna.Properties = Field(default={}, description="For `type`: those that decide its sockets.")


@scene_tool.action(
    "read_nodes", group="nodes", reads=True, hint="", lua={"read_nodes": ()}, sample={"type": "Noise Texture"}
)
def read_nodes(arguments: ReadNodes, view: SceneView) -> JsonObject:
    """Read a node graph in the form that `nodes` takes, or look up a type of node's sockets and properties.

    What is as in a new node is left out, and so are frames and reroutes.
    """
    if arguments.type:
        return _look_up(arguments, view, arguments.type)
    home = locate(view, arguments)
    if home is None and arguments.name and not (arguments.kind or arguments.material):
        home = locate(view, arguments.model_copy(update={"kind": "geometry"}))
    if home is None and arguments.group and (bundled := _group(arguments, view, arguments.group)):
        return bundled
    if home is None:
        raise ToolError(missing(view, arguments))
    if home.tree is None:
        raise ToolError(f"There are no nodes in {home}.")
    if bpy.app.version < (5, 0) and not getattr(home.owner, "use_nodes", True):
        view.note("Its nodes are switched off.")
    head: JsonObject = {"graph": str(home), "kind": home.kind, **reading.exposed(view, home.tree)}
    head |= {"values": controls.read(view, home.user)} if home.user else {}
    if keyed := effects.animated_nodes(home.tree):
        view.note(f"These nodes have keyframes or drivers, which replace would drop: {quote_all(keyed)}.")
    reader = reading.Reader(view, home.tree)
    if view.in_script:
        return head | {"nodes": [reader.row(node) for node in paging.window(reader.nodes, arguments)]}
    room = view.settings.max_result_chars
    if len(jsondata.dumps(head)) > room // 2:
        head["inputs"] = [{key: row[key] for key in ("name", "type")} for row in head.get("inputs", ())]
    head = {} if arguments.offset else head
    return head | paging.page("nodes", reader.nodes, reader.row, arguments, room - len(jsondata.dumps(head)))


def _look_up(arguments: ReadNodes, view: SceneView, name: str) -> JsonObject:
    kinds = [TREES[arguments.kind]] if arguments.kind else list(catalog.WORDS)
    for kind in sorted(kinds, key=lambda kind: not catalog.is_native(kind, name)):
        if found := reading.describe_type(view, kind, name, arguments.properties):
            return found
    if found := _group(arguments, view, name):
        return found
    groups = [each for kind in kinds for each in node_groups.names(kind)]
    if name == "*":
        types = (
            {"types": catalog.labels(kinds[0])} if arguments.kind else {"next": "Give kind to list types."}
        )
        return {"groups": ", ".join(dict.fromkeys(groups)), **types}
    every = list(dict.fromkeys([*(label for kind in kinds for label in catalog.labels(kind)), *groups]))
    words = [fold(word) for word in name.split()]
    scores = {each: sum(word in fold(each) for word in words) for each in every}
    matches = sorted(filter(scores.get, every), key=lambda each: -scores[each])
    return {"matches": matches[:_MOST_MATCHES] or nearest(name, every)}


def _group(arguments: ReadNodes, view: SceneView, name: str) -> JsonObject | None:
    """The sockets of a group. One of Blender's is read without bringing it into the file."""
    for kind in [TREES[arguments.kind]] if arguments.kind else catalog.WORDS:
        if group := node_groups.in_file(kind, name):
            return _sockets(view, group)
        if found := node_groups.bundled_as(kind, name):
            with scratch_data() as scratch:
                with scratch.libraries.load(str(node_groups.bundled(kind)[found])) as (_, wanted):
                    wanted.node_groups = [found]
                return _sockets(view, wanted.node_groups[0])
    return None


def _sockets(view: SceneView, group: Any) -> JsonObject:
    found = {"group": group.name, "kind": catalog.WORDS[group.bl_idname], **reading.exposed(view, group)}
    if len(jsondata.dumps(found)) > view.settings.max_result_chars - 200:
        found["inputs"] = [{k: v for k, v in row.items() if k != "description"} for row in found["inputs"]]
    return found
