"""Whether light reaches what the camera sees, by an estimate with shadows and one bounce.

It errs towards light, since a false alarm would have a model relight a good scene.
"""

import heapq
import math
from collections import Counter
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np
from mathutils import Vector

from ....tools.names import quote
from ...objects import transforms
from ...spatial import framing
from . import lights, rays
from .findings import Audit, Finding, Problem, is_animated, is_drawn, key, setting
from .lights import Source
from .rays import Eye, Hit
from .visibility import Cause, collection_causes

PROBLEMS: tuple[Problem, ...] = ("dark", "light_off")
# How bright white comes out, below which a picture is dark. Blender's default world alone gives 0.05.
_DARK = 0.06
_LIT = 0.6
# Blender tries each ray against every object, so their number is fixed.
_MOST_SOURCES, _MOST_AIMED, _MOST_BOUNCED = 4, 6, 6
_BOUNCE = 0.3
# Spread over the half of all directions that is around +Z.
_AROUND = [
    Vector((math.cos(2.4 * n) * math.sqrt(share), math.sin(2.4 * n) * math.sqrt(share), math.sqrt(1 - share)))
    for n, share in enumerate(np.linspace(0, 0.9, 12).tolist())
]


def find(audit: Audit) -> Iterator[Finding | None]:
    scene = audit.scene
    for obj in audit.objects:
        yield _light_off(scene, obj) if obj.type == "LIGHT" and audit.is_rendered(obj) else None
    if not audit.wants("dark") or not any(map(is_drawn, audit.objects)):
        return
    brightest, causes = _LIT, list[Cause]()
    if scene.render.engine != "BLENDER_WORKBENCH":
        estimate = _Estimate(audit, (yield from lights.sources(audit)))
        brightest = yield from estimate.brightest()
        if brightest * max(_gain(scene), 1) < _DARK:
            brightest, causes = _LIT, [_explain(audit, estimate)]
    for detail, mend in (*causes, *_darkening(scene, brightest)):
        yield Finding("dark", None, f"The render is dark. {detail}", mend)


def _light_off(scene: Any, lamp: Any) -> Finding | None:
    if not (off := lights.switched_off(scene, lamp)):
        return None
    detail, block, path, value = off
    mend = value and setting(block, "objects" if block == lamp else "lights", path, value)
    return None if is_animated(block, path) else Finding("light_off", lamp.name, detail, mend)


def _gain(scene: Any) -> float:
    film = scene.cycles.film_exposure if scene.render.engine == "CYCLES" else 1
    return float(2**scene.view_settings.exposure * film)


class _Estimate:
    def __init__(self, audit: Audit, sources: list[Source]) -> None:
        scene = audit.scene
        self._audit, self.sources = audit, sources
        self.sky = 0.0 if lights.endless_fog(audit.world) else lights.sky(audit)
        # Beyond this much light there is no more to find out.
        self._enough = _DARK / min(max(_gain(scene), 1e-12), 1e6)
        # The most that the lamps give directly to a spot.
        self.of_lamps = 0.0
        self.hindrances: Counter[str] = Counter()

    def brightest(self) -> Generator[None, None, float]:
        """Of white at some spots in the picture. Where nothing is seen, it counts as lit."""
        if (eye := Eye.of(self._audit)) is None:
            return _LIT if self.sources or self._audit.targets else self.sky
        best, hits = 0.0, []
        for spot in (yield from self._spots(eye)):
            yield None
            if hit := eye.look(*spot):
                hits.append(hit)
                self.of_lamps = max(self.of_lamps, (yield from self._direct(hit, self.hindrances)))
                best = max(best, self.of_lamps, lights.glow_of(self._audit, hit.obj) * (spot in rays.GRID))
                best = max(best, self.sky if self._leaving(hit, hit.normal) is None else 0)
            if best >= self._enough:
                return best
        if all(hit.is_back and hit.obj == hits[0].obj for hit in hits):
            return _LIT  # It sees nothing, or only the inside of a mesh, which are faults of their own.
        for hit in hits[:: len(hits) // _MOST_BOUNCED + 1] if self.sources or self.sky > best else ():
            best = max(best, (yield from self._indirect(hit)))
            if best >= self._enough:
                break
        return best

    def _spots(self, eye: Eye) -> Generator[None, None, list[Any]]:
        """At some of the things in the picture, and all over it."""
        audit, index = self._audit, self._audit.index
        yield None
        numbers = framing.subjects(index)
        if audit.targets:
            wanted = set(audit.objects)
            numbers = np.flatnonzero([obj in wanted and index.is_solid(obj) for obj in index.objects])
        yield None
        boxes = framing.corners(index.low[numbers], index.high[numbers])
        yield None
        aimed = eye.spots(boxes, _MOST_AIMED)
        if len(aimed) < _MOST_AIMED:
            # Few things, so each is also looked at towards its corners, where other sides of it show.
            yield None
            low, high = index.low[numbers], index.high[numbers]
            corners = framing.corners(0.9 * low + 0.1 * high, 0.1 * low + 0.9 * high).reshape(-1, 1, 3)
            yield None
            aimed |= {-1 - place: spot for place, spot in eye.spots(corners, 9).items()}
        return [*aimed.values(), *(rays.GRID if aimed or not audit.targets else ())]

    def _leaving(self, hit: Hit, way: Vector, length: float = rays.FAR) -> Hit | None:
        start = hit.point + hit.normal * rays.clearance(self._audit, hit.point) * 10
        return rays.cast(self._audit, start, way, length, "visible_shadow")

    def _direct(self, hit: Hit, hindrances: Counter[str]) -> Generator[None, None, float]:
        shares = [(*source.towards(hit), source) for source in self.sources]
        total = sum(share[0] for share in shares)
        for amount, way, length, source in heapq.nlargest(_MOST_SOURCES, shares, key=lambda share: share[0]):
            yield None
            name, casts = quote(source.obj.name), source.kind == "MESH" or source.obj.data.use_shadow
            if length > source.reach:
                hindrances[f"The custom distance of {name} is too short."] += 1
            elif not amount:
                hindrances[f"{name} shines elsewhere, or from behind."] += 1
            elif not lights.reaches(source, hit.obj):
                hindrances[f"{name} is linked to other objects."] += 1
                total -= amount
            elif casts and (blocker := self._leaving(hit, way, length)) and blocker.obj != source.obj:
                hindrances[f"{quote(blocker.obj.name)} is in the way of {name}."] += 1
                total -= amount
        return float(total)

    def _indirect(self, hit: Hit) -> Generator[None, None, float]:
        """The brightest thing that `hit` faces stands for all that it does."""
        best, turn = 0.0, hit.normal.to_track_quat("Z", "Y")
        for way in _AROUND:
            yield None
            if (other := self._leaving(hit, turn @ way)) is None:
                best = max(best, self.sky)
            else:
                lit = yield from self._direct(other, Counter())
                best = max(best, lit * _BOUNCE, lights.glow_of(self._audit, other.obj) * _BOUNCE)
        if self.sky > best:
            self.hindrances["The world's light does not get in."] += 1
        return best


def _darkening(scene: Any, brightest: float) -> Iterator[Cause]:
    """Settings that darken a scene which is lit."""
    view, cycles, is_cycles = scene.view_settings, scene.cycles, scene.render.engine == "CYCLES"
    is_dark, film = brightest * _gain(scene) < _DARK, cycles.film_exposure if is_cycles else 1
    clamp = cycles.sample_clamp_direct if is_cycles else 0
    for applies, words, path, value in (
        (is_dark and view.exposure < 0, f"The exposure is {view.exposure:.3g}", "view_settings.exposure", 0),
        (is_dark and film < 1, f"The film's exposure is {film:.3g}", "cycles.film_exposure", 1),
        (view.gamma < 0.3, f"The gamma is {view.gamma:.3g}", "view_settings.gamma", 1),
        (0 < clamp < _DARK, f"Direct light is clamped at {clamp:.3g}", "cycles.sample_clamp_direct", 0),
    ):
        if applies:
            yield f"{words}.", setting(scene, "scenes", path, value)
    if (
        view.use_curve_mapping
        and max(each.location.y for each in view.curve_mapping.curves[3].points) < _DARK
    ):
        mend = {"action": "set_render", "properties": {"view_settings.use_curve_mapping": False}}
        yield "The colour management's curve is all but flat.", mend


def _explain(audit: Audit, estimate: _Estimate) -> Cause:
    scene = audit.scene
    lamps = [obj for obj in scene.objects if obj.type == "LIGHT" and not lights.switched_off(scene, obj)]
    has_distant = lights.sky(audit) >= _DARK or any(lamp.data.type == "SUN" for lamp in lamps)
    if has_distant and (fog := lights.endless_fog(audit.world)):
        mend = setting(audit.world, "worlds", f"node_tree.nodes{key(fog.name)}.mute", True)
        return "The world's volume has no end, so the sun and the sky do not get through it.", mend
    shining = [source for source in estimate.sources if source.kind != "MESH"]
    if lamps and not shining and (lamp := next((obj for obj in lamps if not audit.is_rendered(obj)), None)):
        detail, mend = (
            ("It is disabled in renders.", setting(lamp, "objects", "hide_render", False))
            if lamp.hide_render
            else collection_causes(audit, lamp)[0]
        )
        return f"No light shines, though there is {quote(lamp.name)}. {detail}", mend
    if shining and estimate.of_lamps > 1e-9:
        factor = float(f"{min(_LIT / estimate.of_lamps / max(_gain(scene), 1), 1e6):.2g}")
        is_safe = all(setting(source.obj.data, "lights", "energy", 0) for source in shining)
        mend = {"action": "scale_light", "factor": factor} if is_safe else None
        return "The lights are too weak, or too far away.", mend
    if shining or estimate.sky >= _DARK:
        return " ".join(text for text, _ in estimate.hindrances.most_common(3)), None
    # A sun would be one light too many once the scene's own is mended.
    for lamp in (obj for obj in scene.objects if obj.type == "LIGHT" and audit.is_rendered(obj)):
        if (off := _light_off(scene, lamp)) and off.mend:
            return f"No light shines, though there is {quote(lamp.name)}. {off.detail}", off.mend
    x, y, _ = transforms.world_matrix(audit.view, audit.camera).col[2][:3] if audit.camera else (0, -1, 0)
    side = "behind" if y > abs(x) / 2 else "above_right" if x > 0 else "above_left"
    mend = {"action": "add_light", "type": "sun", "side": side}
    return "No light shines, and the world gives next to none.", mend
