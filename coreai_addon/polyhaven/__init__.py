"""A client for Poly Haven's public API, with a cache on disk. It knows nothing of Blender.

Its functions block, so they are called off the main thread. They raise ToolError, or Cancelled after Stop.
"""
