"""How each role is introduced: its icon, what it is for, and prompts to start with."""

from dataclasses import dataclass

FOR_ARTISTS = ("Designer", "Analyzer", "Programmer", "SmartChat", "PlainChat")


@dataclass(frozen=True)
class Introduction:
    icon: str
    purpose: str
    # Each is a short label, and the prompt that it sends.
    starters: tuple[tuple[str, str], ...] = ()


_INTRODUCTIONS = {
    "Designer": Introduction(
        "SCENE_DATA",
        "Builds and edits your scene. One Ctrl+Z takes a turn back.",
        (
            ("Furnish a living room", "Build a living room with a door and two windows, and furnish it."),
            ("Lay a dining table", "From the kit, add an oak dining table with four chairs, and lay it."),
            ("Make a forest clearing", "Make a forest clearing on gentle hills, with a path and some rocks."),
            (
                "Make this rusty",
                "Give the selected object a procedural rusty metal material, built with nodes.",
            ),
            ("Rig this to bend", "Rig the selected object with a chain of four bones, and bend it a little."),
            ("Light my scene", "Light my scene like a product shot, and frame it with a camera."),
            (
                "Audit my file",
                "Audit my file, and check for anything that floats or overlaps. Change nothing.",
            ),
        ),
    ),
    "Creator": Introduction(
        "WORLD",
        "Lays out a game level and tunes its rules.",
        (
            (
                "Block out an arena",
                "Block out a small arena with four walls, some cover and two spawn points.",
            ),
        ),
    ),
    "Programmer": Introduction(
        "SCRIPT",
        "Makes every change with a sandboxed Lua script.",
        (("Make a wave of cubes", "Make a 20 by 20 grid of cubes whose heights form a wave."),),
    ),
    "Analyzer": Introduction(
        "VIEWZOOM",
        "Reviews your scene and changes nothing.",
        (("Review my scene", "Review my scene, and list what I should mend first."),),
    ),
    "CoreMechanicAI": Introduction(
        "SETTINGS",
        "Rules on crafting, loot and combat, within the file's config.",
        (("Craft something", "I combine iron ore with a fire crystal. What do I get?"),),
    ),
    "AINpc": Introduction("USER", "Speaks as a game character.", (("Say hello", "Hello. Who are you?"),)),
    "PlainChat": Introduction(
        "INFO",
        "Answers questions, and does not see your scene.",
        (("Explain UV seams", "Where should I put UV seams on a character?"),),
    ),
    "SmartChat": Introduction(
        "BOOKMARKS",
        "Answers questions, and remembers what you tell it.",
        (("What do you remember?", "What do you remember about this project?"),),
    ),
    "Merchant": Introduction(
        "TAG", "Sells from the file's inventory.", (("What is for sale?", "What do you have for sale?"),)
    ),
}
_CUSTOM = Introduction("COMMUNITY", "An agent that is kept in this file.")


def introduction(role: str) -> Introduction:
    return _INTRODUCTIONS.get(role, _CUSTOM)
