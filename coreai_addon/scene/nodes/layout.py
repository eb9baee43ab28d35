"""Places nodes in columns that flow to the right, with none on top of another."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

from ...agent.steps import Steps, at_once

_COLUMN = 300
_GAP = 40
_ROW = 24
# The panels of a long node start closed.
_TALLEST = 720
_TALL_PARTS = {"color_ramp": 130, "mapping": 300, "curve": 260, "image": 60}


class _Box(NamedTuple):
    top: float
    bottom: float
    left: float
    right: float


def arrange(tree: Any, only: Collection[str] | None = None) -> None:
    """Place all the nodes, or `only` those of these names, around the rest. The tree has no cycle."""
    at_once(arrange_in_steps(tree, only))


def arrange_in_steps(tree: Any, only: Collection[str] | None = None) -> Steps[None]:
    """For a tree that nobody else can be editing."""
    nodes = {node.name: node for node in tree.nodes if node.type != "FRAME"}
    # For each node, those that it feeds, with how far down their inputs.
    feeds = defaultdict[str, list[tuple[str, int]]](list)
    for link in tree.links:
        target = link.to_node
        feeds[link.from_node.name].append((target.name, target.inputs.find(link.to_socket.name)))
    boxes = {name: _box(node, *_place(node)) for name, node in nodes.items() if only and name not in only}
    start = max(boxes.values(), key=lambda box: box.left, default=_Box(300, 0, 300, 0))

    def wish(name: str) -> tuple[float, float, int]:
        """Its left, its top, and its turn among those that wish the same."""
        fed = [(boxes[target], place) for target, place in feeds[name]]
        if not fed:
            return start.left, start.top, len(nodes[name].outputs)
        left = min(box.left for box, _ in fed)
        top, place = max((box.top, -place) for box, place in fed if box.left == left)
        return left - _COLUMN, top, -place

    order = TopologicalSorter({name: [target for target, _ in feeds[name]] for name in nodes})
    order.prepare()
    places: dict[str, tuple[float, float]] = {}
    while ready := order.get_ready():
        wishes = {name: wish(name) for name in ready if name not in boxes}
        for name, (left, top, _) in sorted(wishes.items(), key=lambda each: (-each[1][1], each[1][2])):
            box = boxes[name] = _below_others(_box(nodes[name], left, top), boxes.values())
            places[name] = box.left, box.top
            yield None
        order.done(*ready)
    if len(nodes) == len(tree.nodes):
        # Blender goes over the whole tree after each single write. Within frames, places would be rounded.
        flat = [part for name, node in nodes.items() for part in places.get(name) or node.location]
        tree.nodes.foreach_set("location", flat)
        return
    for name, place in places.items():
        nodes[name].location = place
        yield None


def height(node: Any) -> float:
    """An estimate: Blender knows it only once a window has drawn the node."""
    if node.hide or node.type == "REROUTE":
        return 2 * _ROW
    rows, extra = _settings(node.__class__)
    rows += sum(socket.enabled for socket in node.outputs)
    for socket in node.inputs:
        if socket.enabled:
            rows += (
                4
                if socket.type in ("VECTOR", "ROTATION") and not (socket.is_linked or socket.hide_value)
                else 1
            )
    return float(min(_ROW * (2 + rows) + extra, _TALLEST))


@cache
def _settings(kind: Any) -> tuple[int, int]:
    """The rows that they take, and the height of the large ones."""
    known = kind.bl_rna.properties
    extra = sum(tall for name, tall in _TALL_PARTS.items() if name in known)
    return min(len(known) - len(kind.bl_rna.base.properties), 5), extra


def _place(node: Any) -> tuple[float, float]:
    """A location is measured from the frame around the node."""
    x, y = _place(node.parent) if node.parent else (0, 0)
    return x + node.location.x, y + node.location.y


def _box(node: Any, left: float, top: float) -> _Box:
    return _Box(top, top - height(node), left, left + node.width)


def _below_others(box: _Box, others: Collection[_Box]) -> _Box:
    top, tall = box.top, box.top - box.bottom
    for other in sorted((o for o in others if o.left < box.right and box.left < o.right), reverse=True):
        if other.bottom - _GAP < top and top - tall - _GAP < other.top:
            top = other.bottom - _GAP
    return box._replace(top=top, bottom=top - tall)
