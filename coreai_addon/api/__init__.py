"""Wires a model, the scene and the store into the public Python interface."""
