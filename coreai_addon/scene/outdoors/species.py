"""The kit's plants and stones, in the few variants that a landscape repeats."""

from .site import item

OAKS = [item("tree", "oak", seed=seed) for seed in (0, 1)]
BIRCHES = [item("tree", "birch", seed=0)]
BLOSSOMS = [item("tree", "blossom", seed=0)]
FIRS = [item("pine_tree", "fir", seed=0, height=10), item("pine_tree", "fir", seed=1)]
WOODS = [
    item("pine_tree", "fir", seed=0, width=5, height=14, color="#3f6635"),
    item("pine_tree", "fir", seed=1, width=4.2, height=11, color="#4a7038"),
    item("tree", "birch", seed=0, width=4.6, height=11),
    item("tree", "oak", seed=1, width=7, height=10.5, color="#587f30"),
]
CYPRESS = item("pine_tree", "cypress", height=5.5)
PALMS = [item("palm_tree", seed=0), item("palm_tree", seed=1, height=8.5)]
BUSHES = [item("bush", "leafy", seed=0)]
SHRUBS = [*BUSHES, *(item("bush", "flowering", seed=seed) for seed in (0, 1))]
ROCKS = [item("rock", "angular", seed=0), item("rock", "angular", seed=1), item("rock", "cluster", seed=2)]
BOULDERS = [item("rock", "angular", seed=seed, width=3.2) for seed in (3, 4)]
RED_ROCKS = [item("rock", style, seed=5, width=2.2, color="#a8734a") for style in ("angular", "cluster")]
LOGS = [item("log", "fallen"), item("log", "stump")]
CACTI = [item("cactus", seed=seed) for seed in (0, 1, 2)]
FERNS = [item("fern")]
GRASS = [item("grass_patch", "green")]
LAWN = [item("grass_patch", "green", width=1.3, height=0.11)]
FLOWERS = [item("grass_patch", "flowers", seed=seed) for seed in range(4)]
DRY_GRASS = [item("grass_patch", "dry")]
REEDS = [item("grass_patch", "reeds")]
