"""Writes what the scene shows as glTF, OBJ, FBX, STL or USD.

Blender's exporters each understand a different part of a scene. So the background Blender records what
is drawn, frame by frame, and builds from that a plain scene that they all understand. `job` has the steps.
"""
