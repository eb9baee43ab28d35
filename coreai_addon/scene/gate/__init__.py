"""The gate to Blender's own data, for `bpy` in Lua and for the actions that take a path.

It is closed by default: `policy` and `methods` list what is let in. `handles` finds things afresh at each
access, `reading`, `writing` and `calling` carry an access out, `guard` records it and asks for approval, and
`weight` keeps it from hanging Blender.
"""
