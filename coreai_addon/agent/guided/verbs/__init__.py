"""The verbs for a scene, one file for each topic."""

from . import (
    animating,
    building,
    copying,
    files,
    items,
    lighting,
    looks,
    organising,
    physics,
    places,
    placing,
    shooting,
    transforming,
)

_MODULES = (
    building,
    items,
    places,
    placing,
    transforming,
    copying,
    looks,
    organising,
    lighting,
    shooting,
    physics,
    animating,
    files,
)
VERBS = [verb for module in _MODULES for verb in module.topic.verbs]
EXAMPLES = [example for module in _MODULES for example in module.topic.examples]
