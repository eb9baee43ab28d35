"""Prefabs and copies, and what comes from asset libraries, folders of models and Poly Haven."""
