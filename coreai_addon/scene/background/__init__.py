"""The background Blender: a second, warm process that does long or destructive work on a copy of the file."""

from .client import run, shut_down
from .server import report
from .simulations import go_to
from .unkeyed import has_unkeyed_values

__all__ = ["go_to", "has_unkeyed_values", "report", "run", "shut_down"]
