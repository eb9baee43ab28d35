"""Terrain, water, paths and whole landscapes.

`places` plans a landscape on a `site` as plain data, and `building` makes the objects. Plans are in metres
from the terrain's origin. A point on the map is the complex number x + yj, which turns by multiplying.
"""
