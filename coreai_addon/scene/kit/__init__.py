"""The kit: finished things, each built to size by a Lua recipe.

`catalog` finds a recipe, `blueprint` runs it without touching the scene, and `items` makes the object.
"""
