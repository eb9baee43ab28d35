"""Finds the node graph that a call means."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import bpy
from pydantic import BeforeValidator, Field

from ...agent.errors import ToolError
from ...tools.arguments import Arguments, Name
from ...tools.names import fold, quote, quote_all, unknown
from ..assets import node_groups
from ..core.view import SceneView
from ..nodes import catalog
from ..nodes.graph import group_name
from ..nodes.lookup import GROUP_ENDS, Ends
from ..shading import presets, slots

Kind = Literal["shader", "geometry", "world", "compositor"]
TREES = {"world": catalog.SHADER} | {word: tree for tree, word in catalog.WORDS.items()}
# On the group that holds the graph of a material or a world, whose inputs the Properties editor shows.
CONTROLS_TAG = "coreai_controls"
_SYNONYMS = {"material": "shader", "geometrynodes": "geometry", "compositing": "compositor"}


class GraphTarget(Arguments):
    kind: Annotated[Kind | None, BeforeValidator(lambda given: _SYNONYMS.get(fold(str(given)), given))] = (
        Field(default=None, description="Without it, that of `group`, or else a material's shader.")
    )
    name: Name | None = Field(
        default=None,
        alias="targetName",
        description="The object that has the material or the geometry nodes.",
    )
    material: Name | None = Field(default=None, description="By name. A change reaches all that wear it.")
    group: Name | None = Field(default=None, description="A node group of the file, or one of Blender's.")
    modifier: Name | None = Field(default=None, description="Where the object has several node modifiers.")

    def resolved_kind(self) -> str:
        if self.kind or self.modifier or not self.group:
            return self.kind or ("geometry" if self.modifier else "shader")
        group = node_groups.in_file(None, self.group)
        return catalog.WORDS.get(group.bl_idname, "shader") if group and not self.name else "geometry"


@dataclass(frozen=True)
class Home:
    """Where a graph is. Look it up again after a `yield`."""

    kind: str
    # A material, a world, a node group, or before Blender 5 a scene.
    owner: Any
    modifier: Any = None

    @property
    def outer_tree(self) -> Any:
        return self.owner if isinstance(self.owner, bpy.types.NodeTree) else self.owner.node_tree

    @property
    def wrapper(self) -> Any:
        """The one group node of a material or a world whose graph has exposed inputs."""
        tree = self.outer_tree
        nodes = tree.nodes if tree and tree != self.owner and len(tree.nodes) == 2 else ()
        return next(
            (node for node in nodes if CONTROLS_TAG in (getattr(node, "node_tree", None) or ())), None
        )

    @property
    def tree(self) -> Any:
        return wrapper.node_tree if (wrapper := self.wrapper) else self.outer_tree

    @property
    def block(self) -> Any:
        """The data-block that holds `tree`."""
        return self.tree if self.wrapper else self.owner

    @property
    def user(self) -> Any:
        """What holds the values of the exposed inputs."""
        return self.modifier or self.wrapper

    @property
    def is_scene_compositor(self) -> bool:
        if isinstance(self.owner, bpy.types.Scene):
            return True
        return self.kind == "compositor" and any(
            compositor_of(scene) == self.owner for scene in bpy.data.scenes
        )

    @property
    def ends(self) -> Ends:
        if self.is_scene_compositor:
            return Ends(
                "CompositorNodeRLayers", "NodeGroupOutput" if self.tree == self.owner else catalog.ENDS[2]
            )
        if isinstance(self.block, bpy.types.NodeTree):
            return GROUP_ENDS
        return Ends(None, "ShaderNodeOutputWorld" if self.kind == "world" else "ShaderNodeOutputMaterial")

    def __str__(self) -> str:
        if self.is_scene_compositor:
            return "the compositor"
        what = (
            "node group" if isinstance(self.owner, bpy.types.NodeTree) else type(self.owner).__name__.lower()
        )
        return f"the {what} {quote(self.owner.name)}"


def locate(view: SceneView, target: GraphTarget, to_write: bool = False) -> Home | None:
    """None where there is no such graph yet."""
    kind = target.resolved_kind()
    _require_fitting(target, kind)
    if kind == "geometry" and target.name:
        modifier = _modifier(view.find(target.name), target, to_write)
        if modifier and modifier.node_group:
            return Home(kind, modifier.node_group, modifier)
    if target.group:
        owner = node_groups.in_file(TREES[kind], target.group)
        if owner is None and (other := bpy.data.node_groups.get(target.group)):
            raise ToolError(f"{quote(other.name)} is a {other.bl_rna.name}, and not of kind {quote(kind)}.")
    elif kind == "shader":
        owner = _named_material(target.material) if target.material else _worn(view, str(target.name))
    else:
        owner = {"world": view.scene.world, "compositor": compositor_of(view.scene)}.get(kind)
    return owner and Home(kind, owner)


def missing(view: SceneView, target: GraphTarget) -> str:
    """Why `locate` found nothing."""
    kind = target.resolved_kind()
    if target.group:
        return unknown("node group", target.group, node_groups.names(TREES[kind]))
    if target.material:
        return unknown("material", target.material, bpy.data.materials.keys())
    if target.name:
        return f"{quote(target.name)} has no {'geometry nodes' if kind == 'geometry' else 'material'}."
    return f"The scene has no {kind} nodes."


def compositor_of(scene: Any) -> Any:
    if hasattr(scene, "compositor_effects"):
        return (effect := scene.compositor_effects.active) and effect.node_group
    if hasattr(scene, "compositing_node_group"):
        return scene.compositing_node_group
    return scene if scene.node_tree and (scene.use_nodes or scene.node_tree.nodes) else None


def node_modifiers(obj: Any) -> list[Any]:
    """Without those that only serve other modifiers."""
    return [each for each in obj.modifiers if each.type == "NODES" and not group_name(each.node_group)]


def _require_fitting(target: GraphTarget, kind: str) -> None:
    given = {"targetName": target.name, "material": target.material, "modifier": target.modifier}
    takes = {
        "shader": () if target.group else ("targetName", "material"),
        "geometry": ("targetName", "modifier"),
    }
    if extra := [field for field, value in given.items() if value and field not in takes.get(kind, ())]:
        raise ToolError(f"A {kind} {'group' if target.group else 'graph'} takes no {' or '.join(extra)}.")
    if kind in takes and not (target.name or target.material or target.group):
        raise ToolError(
            'Name the graph by targetName, material or group, or give kind "world" or "compositor".'
        )
    if target.modifier and not target.name:
        raise ToolError("Give the targetName of the object that has the modifier.")


def _modifier(obj: Any, target: GraphTarget, to_write: bool) -> Any:
    found = node_modifiers(obj)
    if target.modifier:
        named = next((each for each in found if fold(each.name) == fold(target.modifier)), None)
        if named is None and not target.group:
            raise ToolError(unknown("node modifier", target.modifier, [each.name for each in found]))
        if named and named.node_group and target.group and fold(named.node_group.name) != fold(target.group):
            raise ToolError(
                f"{quote(named.name)} runs the group {quote(named.node_group.name)}. Leave group out."
            )
        return named
    found = [each for each in found if each.node_group]
    if target.group:
        found = [each for each in found if fold(each.node_group.name) == fold(target.group)]
    elif to_write:
        # Such as Smooth by Angle, which importers and Shade Auto Smooth put on.
        found = [each for each in found if not _is_asset(each.node_group)]
    if len(found) > 1:
        names = quote_all([each.name for each in found])
        raise ToolError(
            f"{quote(obj.name)} has the node modifiers {names}. Name one as modifier, or a new group."
        )
    return next(iter(found), None)


def _is_asset(group: Any) -> bool:
    return bool(group.library or node_groups.bundled_as(catalog.GEOMETRY, group.name.partition(".")[0]))


def _named_material(name: str) -> Any:
    alike = (material for material in bpy.data.materials if fold(material.name) == fold(name))
    return bpy.data.materials.get(name) or next(alike, None)


def _worn(view: SceneView, name: str) -> Any:
    worn = [each for each in slots.by_material(slots.of(presets.surfaces(view, [view.find(name)]))) if each]
    if len(worn) > 1:
        names = quote_all([material.name for material in worn])
        raise ToolError(f"{quote(name)} has the materials {names}. Name one, or a new one, as material.")
    return next(iter(worn), None)
