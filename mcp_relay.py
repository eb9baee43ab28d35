"""What an MCP client starts, on Blender's own Python, to work in the open Blender.

Clients' configurations name this file, so it stays where it is. It loads none of the add-on's wheels: Windows
could not replace them in an upgrade while a client runs.
"""

import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent))
    sys.exit(import_module("coreai_addon.cli.mcp.attached").relay())
