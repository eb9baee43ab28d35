"""The verbs for a scene, one file for each topic."""

from . import (
    animating,
    building,
    copying,
    lighting,
    looks,
    organising,
    physics,
    placing,
    shooting,
    transforming,
)

TOPICS = tuple(
    topic
    for module in (
        building,
        placing,
        transforming,
        copying,
        looks,
        organising,
        lighting,
        shooting,
        physics,
        animating,
    )
    for topic in module.TOPICS
)
