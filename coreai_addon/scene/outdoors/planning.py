"""Starts a site, on new land or on a terrain that is there."""

from functools import partial

import numpy as np
from bpy.types import Object

from ...agent.steps import Steps
from ..core.view import SceneView
from . import building, meshes, relief, stored, water
from .land import Grid, Land
from .noise import Noise
from .site import Site


def new_site(view: SceneView, kind: str, grid: Grid, height: float, seed: int) -> Steps[Site]:
    dice = _dice(seed)
    yield None
    noise = Noise(dice)
    yield None
    land = yield from relief.shape(relief.RELIEFS[kind], grid, noise, height)
    yield None
    site = _site(view, land, noise, dice)
    if relief.RELIEFS[kind].has_sea:
        site.waters.append((yield from water.flood(land, 0)))
    return site


def site_of(view: SceneView, terrain: Object, seed: int) -> Site:
    dice = _dice(seed)
    return _site(view, stored.read(view, terrain), Noise(dice), dice)


def viewpoint(site: Site) -> stored.View | None:
    if site.view is None:
        return None
    eye, focus, above, pitch, lens = site.view
    # Clear of the ground for the first metres, so that no rise fills the picture.
    way, land = (focus - eye) / abs(focus - eye), site.land
    steps = np.arange(0.0, 16)
    ahead = eye + way * steps
    ground = np.maximum(
        land.height_at(ahead), np.where(land.at("shore", ahead) < 0, land.at("level", ahead), -np.inf)
    )
    height = float((ground - steps * 0.07).max()) + above
    heights = height + np.array((0, np.tan(np.radians(pitch)) * abs(focus - eye)))
    start, target = meshes.spatial(np.array((eye, focus)), heights).round(3).tolist()
    return stored.View(eye=start, target=target, lens=lens)


def _dice(seed: int) -> np.random.Generator:
    return np.random.default_rng(seed % 2**64)


def _site(view: SceneView, land: Land, noise: Noise, dice: np.random.Generator) -> Site:
    site = Site(land, noise, dice, partial(building.size_of, view))
    site.has_kit = view.settings.allow_primitives
    return site
