"""Changing a mesh itself, while what hangs on it stays right: shape keys, weights, UVs and normals."""
