"""Language models build and edit Blender scenes through typed tools."""
