"""Copies of data-blocks as plain values, and the one routine that writes them back in place.

`fields` reads and writes any struct by its RNA description. `lists` says how items are added to Blender's
lists, and `meshes`, `bones` and `special` cover what RNA cannot write. `merge` keeps the user's later edits.
"""
