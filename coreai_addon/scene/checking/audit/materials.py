"""Materials that render as black, or as nothing."""

from collections.abc import Iterator
from typing import Any

from ....tools.names import quote
from ...nodes.graph import socket
from ...shading import appearance
from .findings import Audit, Finding, Problem, is_animated, setting

PROBLEMS: tuple[Problem, ...] = ("blank_material", "not_rendered", "black_glass")
_SHOWING_NOTHING = {"BSDF_TRANSPARENT", "HOLDOUT"}


def find(audit: Audit) -> Iterator[Finding | None]:
    for material, wearer in audit.materials.items():
        yield _of_material(material, wearer.name) if audit.is_rendered(wearer) else None
    yield from _bounces(audit)


def _bounces(audit: Audit) -> Iterator[Finding | None]:
    """Light needs one to enter glass and one to leave it."""
    scene = audit.scene
    few = [name for name in ("max_bounces", "transmission_bounces") if getattr(scene.cycles, name) < 2]
    for material, wearer in audit.materials.items() if few and scene.render.engine == "CYCLES" else ():
        yield None
        if audit.is_rendered(wearer) and any(
            map(_refracts, appearance.all_nodes(appearance.node_tree(material)))
        ):
            for name in few:
                detail = f"With {name} at {getattr(scene.cycles, name)}, no light gets through glass."
                yield Finding(
                    "black_glass", wearer.name, detail, setting(scene, "scenes", f"cycles.{name}", 12)
                )
            return


def _refracts(node: Any) -> bool:
    if node.type == "BSDF_PRINCIPLED":
        return bool(socket(node, "Transmission Weight").default_value > 0.5 and node.outputs[0].is_linked)
    return node.type in ("BSDF_GLASS", "BSDF_REFRACTION") and node.outputs[0].is_linked


def _mixed_away(material: Any) -> Any:
    """The Mix Shader at the material's end, if its factor is fixed at the side that shows nothing."""
    tree = appearance.node_tree(material)
    output = tree and (tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE"))
    mix = output and not output.inputs[1].is_linked and _feeder(output.inputs[0])
    if not mix or mix.type != "MIX_SHADER" or (factor := mix.inputs[0]).is_linked:
        return None
    side = _feeder(mix.inputs[2 if factor.default_value > 0.5 else 1])
    is_fixed = not is_animated(material, f"node_tree.{factor.path_from_id('default_value')}")
    is_gone = side and side.type in _SHOWING_NOTHING and not 0.01 <= factor.default_value <= 0.99
    # A tinted one shows as coloured glass does.
    tint = side and socket(side, "Color")
    is_tinted = tint and (tint.is_linked or min(tint.default_value[:3]) < 0.99)
    return mix if is_gone and is_fixed and not is_tinted else None


def _feeder(target: Any) -> Any:
    links = (link for link in (target.links if target.is_linked else ()) if not link.is_muted)
    return next((link.from_node for link in links if not link.from_node.mute), None)


def _of_material(material: Any, wearer: str) -> Finding | None:
    name = quote(material.name)
    if appearance.is_blank(material):
        detail = f"No shader reaches the output of the material {name}, so it renders black."
        return Finding("blank_material", wearer, detail)
    if mix := _mixed_away(material):
        detail = f"The factor of {quote(mix.name)} leaves only a transparent shader, or a holdout, in {name}."
        return Finding("not_rendered", wearer, detail)
    shader = appearance.of(material).shader
    if shader is None:
        nodes = appearance.all_nodes(appearance.node_tree(material))
        used = {node.type for node in nodes if any(o.type == "SHADER" and o.is_linked for o in node.outputs)}
        if used & _SHOWING_NOTHING and used <= _SHOWING_NOTHING | {"MIX_SHADER", "ADD_SHADER", "REROUTE"}:
            detail = f"The only shader of the material {name} is transparent, or a holdout."
            return Finding("not_rendered", wearer, detail)
    elif (alpha := socket(shader, "Alpha")) and not alpha.is_linked and alpha.default_value < 0.01:
        path, is_own = (
            f"node_tree.{alpha.path_from_id('default_value')}",
            shader.id_data == material.node_tree,
        )
        if not is_animated(material, path):
            mend = setting(material, "materials", path, 1) if is_own else None
            return Finding("not_rendered", wearer, f"The material {name} has an alpha of 0.", mend)
    return None
