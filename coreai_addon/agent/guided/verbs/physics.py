"""Rigid bodies."""

from ..verb import THING, THINGS, Calls, Step, Topic, world

topic = Topic()


@topic.verb(
    {"things": THINGS}, note="List only what moves. All else becomes solid.", kin=("weightless", "drop_into")
)
def fall_or_roll(step: Step) -> Calls:
    """Physics: things fall, land or roll downhill when the scene plays."""
    yield world("add_physics", targetNames=step["things"])


@topic.verb({"thing": THING, "into": THING}, kin=("fall_or_roll",))
def drop_into(step: Step) -> Calls:
    """Physics: let a thing fall into a container."""
    yield world("add_physics", targetName=step["thing"], over=step["into"])


@topic.verb({"things": THINGS}, listed=False)
def weightless(step: Step) -> Calls:
    """Give things physics without gravity, so that they do not fall."""
    yield world("add_physics", targetNames=step["things"], gravity=False)


@topic.verb({"thing": THING, "at": THING})
def throw(step: Step) -> Calls:
    """Physics: throw or shoot a thing at another."""
    yield world("throw", targetName=step["thing"], reference=step["at"])


topic.example("The tyres should tumble down the hill", {"do": "fall_or_roll", "things": ["Tyre.*"]})
topic.example("Simulate the coin landing in the well", {"do": "drop_into", "thing": "Coin", "into": "Well"})
topic.example(
    "Simulate the anvil and the drone, but only the anvil comes down",
    {"do": "fall_or_roll", "things": ["Anvil"]},
    {"do": "weightless", "things": ["Drone"]},
)
topic.example("Fire the brick at the cans to scatter them", {"do": "throw", "thing": "Brick", "at": "Can.*"})
