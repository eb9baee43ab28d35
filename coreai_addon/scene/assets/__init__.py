"""Prefabs and copies."""
