# bmesh and mathutils can be imported only after bpy, and bmesh sorts before it.
import bpy  # noqa: F401
