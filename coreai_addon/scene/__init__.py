"""The only code in the package that touches Blender."""
