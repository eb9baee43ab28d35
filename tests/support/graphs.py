"""Short ways to write and to look at node graphs."""

from itertools import combinations

from coreai_addon.scene.nodes import layout


def node(name, kind, inputs=None, **properties):
    row = {"name": name, "type": kind, "inputs": inputs, "properties": properties}
    return {key: value for key, value in row.items() if value}


def feeds(tree):
    """By each linked input's node and identifier, those of its output."""
    return {
        (link.to_node.name, link.to_socket.identifier): (link.from_node.name, link.from_socket.identifier)
        for link in tree.links
    }


def assert_tidy(tree):
    for link in tree.links:
        assert link.from_node.location.x + link.from_node.width < link.to_node.location.x
    assert_apart(tree)


def assert_apart(tree):
    for upper, lower in combinations(sorted(tree.nodes, key=lambda each: -each.location.y), 2):
        left, right = sorted((upper, lower), key=lambda each: each.location.x)
        is_beside = left.location.x + left.width <= right.location.x
        assert is_beside or upper.location.y - layout.height(upper) >= lower.location.y


RUST = [
    node("noise", "Noise Texture", {"Scale": 6}),
    node("ramp", "Color Ramp", {"Fac": "noise.Fac"}, stops=[[0.6, "#ff0000"], [0.4, "black"]]),
    node("bsdf", "Principled BSDF", {"Base Color": "ramp", "Roughness": 0.8}),
]
