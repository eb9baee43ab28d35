"""The MCP server.

All but `headless.py` imports only the standard library, because `mcp_relay.py` runs it on Blender's bare
Python. The MCP SDK would add a web server and several compiled wheels to the zip.
"""
