"""Simulations that are not baked, which reach a frame only by way of all the frames before it."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Scene

from ...agent.steps import Steps
from ..core.bullet import cached_frames


def go_to(scene: Scene, frame: int, from_start: bool = False) -> Steps[None]:
    """Show `frame` as playback would. Unless `from_start`, the current frame is taken to be simulated."""
    start = first_frame(scene)
    if start is not None and frame >= start:
        if not from_start and start < scene.frame_current <= frame:
            start = scene.frame_current + 1
        else:
            _restart_early_particles(scene)
        for step in range(start, frame):
            scene.frame_set(step)
            yield f"simulating frame {step} of {frame}"
    scene.frame_set(frame)


def _restart_early_particles(scene: Any) -> None:
    """Blender plays what comes before a cache's first frame only on coming to that frame from another.

    In a file that is opened there, it may instead cache all the particles still on their emitter.
    """
    systems = (each.particle_system for each in _modifiers(scene) if each.type == "PARTICLE_SYSTEM")
    early = [
        each
        for each in systems
        if each.settings.frame_start < each.point_cache.frame_start and not each.point_cache.is_baked
    ]
    if early:
        first = min(each.point_cache.frame_start for each in early)
        scene.frame_set(first + 1)
        for system in early:
            system.seed = system.seed  # This empties its cache.
        # The step to the second frame caches the first.
        for frame in (first, first + 1):
            scene.frame_set(frame)


def first_frame(scene: Any) -> int | None:
    """Where the earliest unbaked simulation starts, or None if there is none."""
    starts = [cache.frame_start for cache in point_caches(scene) if not cache.is_baked]
    if any(_has_simulation_zone(modifier) for modifier in _modifiers(scene)):
        starts.append(scene.frame_start)
    return min(starts, default=None)


def is_unplayed(scene: Any, frame: int) -> bool:
    """Whether something that moves by simulation has not been played up to `frame`."""
    world = scene.rigidbody_world
    for cache in point_caches(scene):
        if world and cache == world.point_cache and not any(map(_falls, world.collection.all_objects)):
            continue
        needed = min(frame, cache.frame_end) - cache.frame_start + 1
        if needed > 1 and not cache.is_baked and (cache.is_outdated or cached_frames(cache) < needed):
            return True
    return frame > scene.frame_start and any(map(_has_simulation_zone, _modifiers(scene)))


def _falls(obj: Any) -> bool:
    return bool(obj.rigid_body and obj.rigid_body.type == "ACTIVE")


def point_caches(scene: Any) -> Iterator[Any]:
    world = scene.rigidbody_world
    if world and world.enabled and world.collection and world.collection.all_objects:
        yield world.point_cache
    for modifier in _modifiers(scene):
        if modifier.type in ("CLOTH", "SOFT_BODY"):
            yield modifier.point_cache
        elif modifier.type == "PARTICLE_SYSTEM":
            system = modifier.particle_system
            if system.settings.type == "EMITTER" or system.use_hair_dynamics:
                yield system.point_cache
        elif modifier.type == "DYNAMIC_PAINT" and modifier.canvas_settings:
            yield from (surface.point_cache for surface in modifier.canvas_settings.canvas_surfaces)


def replayed_fluids(scene: Any) -> list[str]:
    """The domains that are not baked, and hold only the frames that the user has played."""
    domains = (each for each in _modifiers(scene) if each.type == "FLUID" and each.fluid_type == "DOMAIN")
    return [each.id_data.name for each in domains if each.domain_settings.cache_type == "REPLAY"]


def _modifiers(scene: Any) -> Iterator[Any]:
    return (modifier for obj in scene.objects for modifier in obj.modifiers)


def _has_simulation_zone(modifier: Any) -> bool:
    if modifier.type != "NODES" or modifier.node_group is None:
        return False
    return any(bake.node and bake.node.bl_idname == "GeometryNodeSimulationOutput" for bake in modifier.bakes)
