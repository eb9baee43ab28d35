"""The few lines about the scene that open each turn. Their length does not grow with the scene."""

from ...agent import jsondata
from ...agent.jsondata import JsonObject
from ...agent.overview import Overview, Thing
from ...agent.steps import Steps
from ...tools.names import quote, quote_all
from ..core.view import SceneView
from .overview import overview

_SELECTED = 8
_PARTS = 3


def summarise(view: SceneView) -> Steps[str]:
    scene = yield from overview(view)
    yield None
    if not scene.types:
        return f"Scene {quote(scene.scene)} is empty."
    counts = ", ".join(f"{count:,} {kind}" for kind, count in scene.types.items())
    rows = [jsondata.dumps(_row(view, scene, thing)) for thing in scene.things]
    shown = sum(
        len(scene.series.get(thing.stands_for or "", [thing])) for thing in scene.things if not thing.parent
    )
    which = "Things" if shown >= len(scene.solid) else f"The nearest of {len(scene.solid):,} things"
    lines = [
        f"Scene {quote(scene.scene)}, frame {scene.frame} of {scene.frames[0]} to {scene.frames[1]}: "
        f"{sum(scene.types.values()):,} objects ({counts}). Camera: {_name(scene.camera)}.",
        f"Active: {_name(scene.active)}. Selected: {quote_all(scene.selected, _SELECTED) or 'none'}. "
        + (scene.mode or "Object Mode."),
        f"{which}, each with its parts, from left to right, in world space:",
    ]
    return "\n".join([*lines, *rows])


def _name(name: str | None) -> str:
    return quote(name) if name else "none"


def _row(view: SceneView, scene: Overview, thing: Thing) -> JsonObject:
    row: JsonObject = {
        "name": thing.name,
        "type": thing.type,
        "position": thing.position,
        "size": thing.size and view.space.swap(*thing.size),
        "color": thing.color,
        "parent": thing.parent,
        "parts": [*thing.parts[:_PARTS], *["..."] * (len(thing.parts) > _PARTS)],
        "hidden": thing.hidden,
    }
    if support := thing.support:
        row[support.relation] = support.other or "height 0"
        row["by"] = support.metres
    if thing.stands_for:
        row["one of"] = f"{len(scene.series[thing.stands_for]):,} named {thing.stands_for}"
    return {key: value for key, value in row.items() if value}
