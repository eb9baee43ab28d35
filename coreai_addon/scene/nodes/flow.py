"""What leads where in a node tree."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ...agent.errors import ToolError
from ...tools.names import quote


def feeders(tree: Any) -> dict[str, list[str]]:
    """By each node's name, the names of those that feed it."""
    found = defaultdict(list)
    for link in tree.links:
        found[link.to_node.name].append(link.from_node.name)
    return found


def in_order(tree: Any) -> list[str]:
    """The nodes' names, each after those that feed it. Raises for a cycle."""
    try:
        return list(TopologicalSorter(dict.fromkeys(tree.nodes.keys(), ()) | feeders(tree)).static_order())
    except CycleError as error:
        loop = " -> ".join(map(quote, error.args[1][:12]))
        raise ToolError(
            f"The links make a cycle: {loop}. No node can feed itself. Unplug one of these."
        ) from None


def in_use(tree: Any) -> set[str]:
    """The names of the nodes that lead to an output of any kind."""
    return leading_to(tree, [node.name for node in tree.nodes if not node.outputs])


def leading_to(tree: Any, names: list[str]) -> set[str]:
    """Those names, and those of all the nodes that lead to them."""
    sources, found, seen = feeders(tree), list(names), set(names)
    for name in found:
        found += (fresh := set(sources[name]) - seen)
        seen |= fresh
    return seen
