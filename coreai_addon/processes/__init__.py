"""Worker processes that can be killed: the batch's, and the background Blender."""
