"""Brings models into the scene, ready to use, in a way that can be taken back."""
