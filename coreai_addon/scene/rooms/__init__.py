"""Rooms: building them, reading them, and furnishing them.

`shell` builds a room, and `survey` reads any room into plain data. `relations` finds places for things on a
`plan` of it, as one of the `kinds` or the caller's list asks. Only then does `furnishing` make objects.
"""
