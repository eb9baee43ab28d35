"""Meshes from numbers, and the modifiers that refine them."""
