"""Declaring, validating and dispatching tools, without Blender."""
