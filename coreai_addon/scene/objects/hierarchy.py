"""Parents and children."""

from bpy.types import Object


def ancestors(obj: Object) -> list[Object]:
    """From the parent up."""
    line = []
    while obj.parent is not None:
        obj = obj.parent
        line.append(obj)
    return line


def topmost(objects: list[Object]) -> list[Object]:
    among = set(objects)
    return [obj for obj in objects if among.isdisjoint(ancestors(obj))]
