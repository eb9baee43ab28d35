"""Finds recipes, ours and the user's: by key, or by a few words."""

import functools
import math
from dataclasses import dataclass, field
from pathlib import Path

from ...agent.errors import CoreAIError, ToolError
from ...agent.jsondata import JsonObject
from ...agent.settings import Settings
from ...store import files
from ...store.home import home
from ...tools import folders
from ...tools.help import are_akin, words
from ...tools.names import fold, quote
from ..core.space import rounded
from ..core.view import SceneView
from .recipe import Recipe, read_header

LARGEST_FILE_MB = 16
_SHIPPED = Path(__file__).with_name("recipes")
_WORDS_SEARCHED = 12


@dataclass
class Catalog:
    # Both by folded key.
    recipes: dict[str, Recipe] = field(default_factory=dict)
    # Why a file of the user's cannot be used.
    problems: dict[str, str] = field(default_factory=dict)

    def find(self, key: str) -> Recipe | None:
        wanted = fold(key)
        if wanted in self.problems:
            raise ToolError(self.problems[wanted])
        if wanted in self.recipes:
            return self.recipes[wanted]
        alias = next(
            (each for each in self.recipes.values() if wanted in map(fold, each.header.aliases)), None
        )
        return alias and self.find(alias.key)

    def find_noun(self, noun: str) -> Recipe | None:
        """Also by its plural."""
        return self.find(noun) or self.find(noun.removesuffix("s")) or self.find(noun.removesuffix("es"))

    def search(self, query: str) -> list[Recipe]:
        """The best first. A word counts for more the rarer it is, and the nearer to the key."""
        recipes = list(self.recipes.values())
        known = [_weights(recipe) for recipe in recipes]
        scores = [100.0 * (fold(query) in map(fold, (each.key, *each.header.aliases))) for each in recipes]
        for word in list(dict.fromkeys(words(query[:400], shortest=2)))[:_WORDS_SEARCHED]:
            hits = [_hit(word, weights) for weights in known]
            if count := sum(map(bool, hits)):
                rarity = math.log(1 + len(recipes) / count)
                scores = [score + hit * rarity for score, hit in zip(scores, hits, strict=True)]
        floor = max((score % 100 for score in scores), default=0) / 4
        ranked = sorted(zip(scores, recipes, strict=True), key=lambda pair: -pair[0])
        return [recipe for score, recipe in ranked if score > floor]


def of(view: SceneView) -> Catalog:
    """Empty where only the user's prefabs may be spawned."""
    return view.cached(_read)


def own_folder() -> Path:
    return home() / "recipes"


def user_files(settings: Settings) -> list[Path]:
    """Of two with one key, the first counts."""
    shared = [folder.expanduser() / "recipes" for folder in settings.allowed_folders]
    inside = [
        folder for folder in shared if folder.is_dir() and folders.allows(folder, settings.allowed_folders)
    ]
    return [path for folder in (own_folder(), *inside) for path in folders.files([folder], {".lua"})]


def row(recipe: Recipe) -> JsonObject:
    """For a list of search results."""
    header = recipe.header
    if_any = {"styles": list(header.styles), "fields": list(header.own_fields)}
    listed = {
        "key": recipe.key,
        "source": source(recipe),
        "about": header.about,
        "size": rounded(header.size),
    }
    return listed | {name: value for name, value in if_any.items() if value}


def source(recipe: Recipe) -> str:
    return "kit" if recipe.shipped else "recipe"


def describe(recipe: Recipe) -> JsonObject:
    header = recipe.header
    least, most = header.limits(next(iter(header.styles), None))
    described = row(recipe) | {"minSize": rounded(least), "maxSize": rounded(most), "mount": header.mount}
    if_any = {
        "sizes": {style: rounded(size) for style, size in header.sizes.items()},
        "elevation": header.elevation,
        "clearance": header.clearance,
        "fields": {name: own.model_dump(exclude_unset=True) for name, own in header.own_fields.items()},
    }
    return described | {name: value for name, value in if_any.items() if value}


def _read(view: SceneView) -> Catalog:
    catalog = Catalog()
    if not view.settings.allow_primitives:
        return catalog
    catalog.recipes |= shipped()
    for path in reversed(user_files(view.settings)):
        key = fold(path.stem)
        if not view.settings.allow_lua:
            if key not in catalog.recipes:
                catalog.problems[key] = f"{quote(path.stem)} is a recipe of the user's, and allow_lua is off."
            continue
        try:
            status = path.stat()
            catalog.recipes[key] = _load(path, False, status.st_mtime_ns, status.st_size)
            catalog.problems.pop(key, None)
        except (CoreAIError, OSError) as error:
            catalog.problems[key] = str(error)
            catalog.recipes.pop(key, None)
    return catalog


@functools.cache
def shipped() -> dict[str, Recipe]:
    return {fold(path.stem): _load(path, True) for path in sorted(_SHIPPED.glob("*/*.lua"))}


@functools.lru_cache(maxsize=1024)
def _load(path: Path, shipped: bool, *stamp: int) -> Recipe:
    code, file = files.read_text(path, LARGEST_FILE_MB), path.name if shipped else str(path)
    return Recipe(path.stem, path.parent.name, file, shipped, read_header(code, file), code)


def _weights(recipe: Recipe) -> dict[str, int]:
    header = recipe.header
    # A short word of a sentence, such as "with", says nothing about the item.
    about = " ".join(word for word in words(header.about) if len(word) > 4)
    texts = (
        (about, 1),
        (f"{recipe.group} {header.words} {' '.join(header.styles)}", 3),
        (" ".join(header.aliases), 4),
    )
    known = {word: weight for text, weight in texts for word in words(text)}
    return known | dict.fromkeys(words(recipe.key, shortest=2), 6)


def _hit(word: str, weights: dict[str, int]) -> float:
    if word in weights:
        return weights[word]
    plurals = [weight for other, weight in weights.items() if word in (f"{other}s", f"{other}es")]
    akin = [
        weight / 2
        for other, weight in weights.items()
        if min(len(word), len(other)) > 3 and are_akin(word, other)
    ]
    return max([*plurals, *akin], default=0)
