"""Photographing a room: finding it, finding a view within it, and lighting it."""
