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
            ("Build a table and chairs", "Build a wooden dining table with four chairs around it."),
            ("Make a spiral staircase", "Make a spiral staircase of 24 steps around a central column."),
            ("Make a 3D title", 'Make the word "Hello" as bevelled gold 3D text that stands upright.'),
            (
                "Make this rusty",
                "Give the selected object a procedural rusty metal material, built with nodes.",
            ),
            ("Light my scene", "Light my scene like a product shot, and frame it with a camera."),
            ("Check my scene", "Check my scene for anything that floats or overlaps. Change nothing."),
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
