"""Styles and colours that go together. A seed picks one scheme for a whole room."""

from dataclasses import dataclass

# For each item, its style in a modern room and in a classic one.
_STYLES = {
    **dict.fromkeys(
        ("armchair", "sofa", "sideboard", "dresser", "nightstand", "wardrobe", "desk", "toilet"),
        ("modern", "classic"),
    ),
    **dict.fromkeys(
        ("kitchen_counter", "kitchen_island", "kitchen_sink", "wall_cabinet"), ("modern", "shaker")
    ),
    **dict.fromkeys(("fridge", "stove"), ("steel", "retro")),
    "bathtub": ("freestanding", "clawfoot"),
    "bed": ("upholstered", "wooden"),
    "chair": ("upholstered", "spindle"),
    "chandelier": ("globes", "candles"),
    "coffee_table": ("modern", "round"),
    "dining_table": ("modern", "farmhouse"),
    "floor_lamp": ("tripod", "classic"),
    "mirror": ("round", "arched"),
    "office_chair": ("task", "executive"),
    "pendant_lamp": ("dome", "drum"),
    "picture": ("abstract", "landscape"),
    "rug": ("striped", "diamond"),
    "shop_counter": ("slatted", "panelled"),
    "shower": ("frameless", "framed"),
    "side_table": ("tripod", "pedestal"),
    "tv_stand": ("slatted", "plain"),
    "wall_lamp": ("globe", "shade"),
}
# The scheme's colour for the main surface of these. Of the rest, all that are wooden get its wood.
_TONES = {
    **dict.fromkeys(("sofa", "bed", "chair", "office_chair"), "cloth"),
    **dict.fromkeys(("armchair", "ottoman", "throw_pillow", "bench", "towel_rail", "towels"), "accent"),
    **dict.fromkeys(("kitchen_counter", "kitchen_island", "kitchen_sink", "wall_cabinet"), "paint"),
    **dict.fromkeys(("washbasin", "shop_counter", "lockers", "wardrobe", "dresser", "sideboard"), "paint"),
    "curtains": "curtain",
    "rug": "rug",
}


@dataclass(frozen=True)
class Scheme:
    is_classic: bool
    wall: str
    floor: str
    wood: str
    paint: str
    cloth: str
    accent: str
    curtain: str
    rug: str

    def style(self, key: str) -> str | None:
        return _STYLES[key][self.is_classic] if key in _STYLES else None

    def color(self, key: str, preset: str) -> str | None:
        """For an item whose main surface is of this material preset. None leaves it its own."""
        if preset == "wood":
            return self.wood
        return getattr(self, _TONES[key]) if key in _TONES and preset in ("fabric", "plastic") else None


SCHEMES = (
    Scheme(False, "#dcd0ba", "#b48b5f", "#8a5e3c", "#7f937c", "#4f6a5c", "#b8693a", "#8c9a88", "#cfc2aa"),
    Scheme(True, "#aebba6", "#94673f", "#6f4a2e", "#e6dcc6", "#d5c8b2", "#8f4630", "#e8dfcd", "#a8674a"),
    Scheme(False, "#c3ced3", "#c8a77c", "#c39a6b", "#33465f", "#3d526f", "#cf9c43", "#efebe2", "#c9c3b6"),
    Scheme(True, "#e5d3b8", "#a4764a", "#7b5234", "#3c5647", "#8a4a36", "#4a6353", "#5d7263", "#c9b99c"),
    Scheme(False, "#dcc0ab", "#bf9d74", "#b98f60", "#e9e4d8", "#cfc5b6", "#3f5c63", "#f4efe6", "#8a8f8c"),
    Scheme(True, "#9fb0bd", "#8c6240", "#7b5234", "#eeece6", "#cdbfa8", "#34496a", "#e6ddcb", "#55657a"),
)
