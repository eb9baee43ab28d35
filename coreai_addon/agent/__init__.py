"""The turn loop and its vocabulary. Knows no model server, no storage and no Blender."""
