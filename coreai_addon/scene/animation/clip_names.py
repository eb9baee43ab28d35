"""What a clip is called on its own character.

An action's name is unique in the file, so the second character's "Run" is the action "Run.001". The NLA
strip or track that holds it has the name without the number.
"""

import re
from typing import Any

_NUMBER = re.compile(r"\.\d{3,}$")


def unnumbered(name: str) -> str:
    return _NUMBER.sub("", name)


def of(player: Any) -> dict[Any, str]:
    """The name of each action that an object, or its shape keys, plays or keeps in a track."""
    animation = player.animation_data
    if animation is None:
        return {}
    names = {animation.action: animation.action.name} if animation.action else {}
    strips = [(track, strip) for track in animation.nla_tracks for strip in track.strips if strip.action]
    names |= {strip.action: strip.action.name for _, strip in strips}
    taken = set(names.values())
    for track, strip in strips:
        plain = unnumbered(strip.action.name)
        if plain in (strip.name, track.name) and plain not in taken:
            names[strip.action] = plain
            taken.add(plain)
    return names
