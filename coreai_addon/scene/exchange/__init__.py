"""Files that leave Blender or come into it."""
