"""How much light the lamps, the glowing surfaces and the world give, by their settings."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from mathutils import Matrix, Vector

from ...objects import transforms
from ...shading import appearance
from .findings import Audit
from .rays import FAR, Hit

_VOLUMES = ("PRINCIPLED_VOLUME", "VOLUME_SCATTER", "VOLUME_ABSORPTION")
_MOST_INSTANCES = 100_000


@dataclass(frozen=True)
class Source:
    obj: Any
    # A light's type, or "MESH" for a surface that glows.
    kind: str
    power: float
    place: Vector
    # Against the way that it shines.
    back: Vector
    # How far its light goes.
    reach: float

    def towards(self, hit: Hit) -> tuple[float, Vector, float]:
        """How bright it makes white at `hit` with no shadow, and the way and the distance to it."""
        offset = self.place - hit.point
        way, length = (self.back, FAR) if self.kind == "SUN" else (offset.normalized(), offset.length + 1e-6)
        facing = max(way.dot(self.back), 0)
        spread = {"SUN": length**2, "AREA": facing / math.pi}.get(self.kind, 1 / (4 * math.pi))
        if self.kind == "SPOT" and facing < math.cos(self.obj.data.spot_size / 2):
            spread = 0
        if length > self.reach:
            spread = 0
        # A glowing surface may be all around, as a sky dome is.
        slant = 1 if self.kind == "MESH" else max(way.dot(hit.normal), 0)
        return self.power * spread / length**2 * slant / math.pi, way, length


def sources(audit: Audit) -> Generator[None, None, list[Source]]:
    found, has_instanced = [], False
    for obj in audit.scene.objects[:]:
        if audit.is_rendered(obj) and (power := _power_of(audit, obj)):
            found.append(_source(audit, obj, power, transforms.world_matrix(audit.view, obj)))
        has_instanced |= obj.is_instancer or any(modifier.type == "NODES" for modifier in obj.modifiers)
        yield None
    graph: Any = audit.view.view_layer.depsgraph
    for item in islice(graph.object_instances, _MOST_INSTANCES) if has_instanced else ():
        if item.is_instance and (power := _power_of(audit, item.object)):
            found.append(_source(audit, item.object.original, power, item.matrix_world))
    return found


def switched_off(scene: Any, lamp: Any) -> tuple[str, Any, str, Any] | None:
    """Why a lamp lights no surface: the words, and the data-block, property and value that would mend it."""
    data, is_cycles = lamp.data, scene.render.engine == "CYCLES"
    if data.energy <= 0 or not max(data.color):
        name = "color" if data.energy > 0 else "energy"
        words = "Its colour is black." if data.energy > 0 else f"Its power is {data.energy:.3g}."
        return words, data, name, [1, 1, 1] if data.energy > 0 else -data.energy or None
    if is_cycles and not (lamp.visible_diffuse or lamp.visible_glossy):
        return "It is invisible to diffuse and glossy rays.", lamp, "visible_diffuse", True
    if not is_cycles and not (data.diffuse_factor or data.specular_factor):
        return "Its diffuse and specular influence are 0.", data, "diffuse_factor", 1
    return None


def glow_of(audit: Audit, obj: Any) -> float:
    """How bright its brightest material shines."""
    known = audit.glows
    worn = [slot.material for slot in obj.material_slots if slot.material]
    for material in worn:
        if material not in known:
            known[material] = _emission(appearance.node_tree(material))
    return max((known[material] for material in worn), default=0.0)


def sky(audit: Audit) -> float:
    """The light of the brightest background. What its nodes compute counts as white."""
    world = audit.world
    if world is None or (audit.scene.render.engine == "CYCLES" and not world.cycles_visibility.diffuse):
        return 0.0
    return _emission(tree) if (tree := tree_of(world)) else float(max(world.color))


def tree_of(block: Any) -> Any:
    """The nodes of a world or a light, if they are in use."""
    return block and appearance.node_tree(block)


def endless_fog(world: Any) -> Any:
    """The world's volume node. No light from the sun or the sky gets through all of it."""
    tree = tree_of(world)
    output = tree and tree.get_output_node("ALL")
    links = [link for link in output.inputs["Volume"].links if not link.is_muted] if output else []
    node = links[0].from_node if links else None
    density = node and node.type in _VOLUMES and not node.mute and node.inputs["Density"]
    return node if density and not density.is_linked and density.default_value > 0 else None


def reaches(source: Source, obj: Any) -> bool:
    """Whether light linking lets it. Collections within the linked one are taken to let it."""
    receivers = source.obj.light_linking.receiver_collection
    if not receivers or receivers.children:
        return True
    entries = zip(receivers.objects, receivers.collection_objects, strict=True)
    included = {member: entry.light_linking.link_state == "INCLUDE" for member, entry in entries}
    return bool(included.get(obj, not any(included.values())))


def _power_of(audit: Audit, obj: Any) -> float:
    """In watts, or for a sun in watts to the square metre."""
    scene = audit.scene
    if obj.type != "LIGHT":
        if not (glow := glow_of(audit, obj)):
            return 0.0
        x, y, z = obj.dimensions
        return float(glow * math.pi * 2 * (x * y + y * z + z * x))
    data = obj.data
    if switched_off(scene, obj) or (data.type == "SUN" and endless_fog(audit.world)):
        return 0.0
    has_nodes = scene.render.engine == "CYCLES" and tree_of(data)
    power = data.energy * max(data.color) * 2 ** getattr(data, "exposure", 0)
    return float(power * (_emission(data.node_tree) if has_nodes else 1))


def _source(audit: Audit, obj: Any, power: float, matrix: Matrix) -> Source:
    kind = obj.data.type if obj.type == "LIGHT" else "MESH"
    is_cut = (
        kind not in ("MESH", "SUN") and audit.scene.render.engine != "CYCLES" and obj.data.use_custom_distance
    )
    back = matrix.to_3x3().col[2].normalized()
    return Source(
        obj, kind, power, matrix.to_translation(), back, obj.data.cutoff_distance if is_cut else FAR
    )


def _emission(tree: Any) -> float:
    strength, color = appearance.glow(tree)
    return strength * max(color)
