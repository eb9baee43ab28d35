"""Rigid bodies."""

from ..verb import THING, THINGS, Calls, Step, Topic, world

topic = Topic()
TOPICS = (topic,)


@topic.verb({"things": THINGS}, note="List only what moves. All else becomes solid.")
def gravity(step: Step) -> Calls:
    """Give things physics, to make them fall, or roll down a slope."""
    yield world("add_physics", targetNames=step["things"])


@topic.verb({"thing": THING, "into": THING})
def drop_into(step: Step) -> Calls:
    """Let a thing fall into a container, with physics."""
    yield world("add_physics", targetName=step["thing"], over=step["into"])


@topic.verb({"things": THINGS})
def weightless(step: Step) -> Calls:
    """Give things physics without gravity, so that they do not fall."""
    yield world("add_physics", targetNames=step["things"], gravity=False)


@topic.verb({"thing": THING, "at": THING})
def throw(step: Step) -> Calls:
    """Throw or shoot a thing at another."""
    yield world("throw", targetName=step["thing"], reference=step["at"])


topic.example("The tyres should tumble down the hill", {"do": "gravity", "things": ["Tyre.*"]})
topic.example("Simulate the coin landing in the well", {"do": "drop_into", "thing": "Coin", "into": "Well"})
topic.example(
    "Simulate the anvil and the drone, but only the anvil comes down",
    {"do": "gravity", "things": ["Anvil"]},
    {"do": "weightless", "things": ["Drone"]},
)
topic.example("Fire the brick at the cans to scatter them", {"do": "throw", "thing": "Brick", "at": "Can.*"})
