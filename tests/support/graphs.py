"""Short ways to write and to look at node graphs."""


def node(name, kind, inputs=None, **properties):
    row = {"name": name, "type": kind, "inputs": inputs, "properties": properties}
    return {key: value for key, value in row.items() if value}


def feeds(tree):
    """By each linked input's node and identifier, those of its output."""
    return {
        (link.to_node.name, link.to_socket.identifier): (link.from_node.name, link.from_socket.identifier)
        for link in tree.links
    }
