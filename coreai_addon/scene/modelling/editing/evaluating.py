"""Has Blender evaluate some of an object's modifiers, and gives the result as a mesh."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ....agent.errors import ToolError
from ....tools.names import quote
from ...background.trial import with_inner_groups
from ...core import animated, bake, cost
from ...core.edit import Edit
from ...core.relations import object_pointers
from ...nodes.graph import Graph
from .. import true_scale
from ..modifiers import MOST_FACES
from . import access, arrays

_MOST_VERTICES = 4 * MOST_FACES
# What these show comes from a cache, which a copy of the object does not have.
_SIMULATED = ("CLOTH", "SOFT_BODY", "EXPLODE")
_CACHING = (*_SIMULATED, "PARTICLE_SYSTEM", "DYNAMIC_PAINT", "FLUID")
_SHAPELESS = ("COLLISION", "PARTICLE_SYSTEM")
# An instance of one of these shows nothing itself, or comes with a second instance that is its mesh.
_HOLLOW = ("EMPTY", "CURVE", "SURFACE", "FONT", "META", "ARMATURE", "LATTICE")
_REALISABLE = ("MESH", *_HOLLOW)
_LOST = {"POINTCLOUD": "points", "CURVE": "curves", "GREASEPENCIL": "drawings", "VOLUME": "volumes"}


class Evaluation:
    """`obj` shows only the modifiers that are wanted. It lasts for a block with no `yield`."""

    def __init__(self, name: str, obj: Any, layer: Any) -> None:
        self.obj, self._name, self._layer = obj, name, layer
        self._realiser: Any = None

    def shown(self) -> Any:
        """The evaluated object."""
        self._layer.update()
        return self.obj.evaluated_get(self._layer.depsgraph)

    def shape(self, points: Any) -> Any:
        """Where the result's vertices are, if those of a stand-in's mesh are at `points`."""
        arrays.write(self.obj.data.vertices, "co", points)
        self.obj.data.update()
        return arrays.vectors(self.shown().data.vertices, "co")

    def realise(self) -> None:
        """Have the mesh include the instances. They are counted first, while they take no memory."""
        mesh = self.shown().data
        faces, vertices, has_instances = len(mesh.polygons), len(mesh.vertices), False
        for instance in self._instances():
            has_instances = True
            if instance.type not in _REALISABLE:
                self._refuse(instance)
            if instance.type == "MESH":
                faces += len(instance.data.polygons)
                vertices += len(instance.data.vertices)
            if faces > MOST_FACES or vertices > _MOST_VERTICES:
                raise ToolError(
                    f"With its instances, {quote(self._name)} would pass the limit of {MOST_FACES:,} faces "
                    f"or {_MOST_VERTICES:,} vertices. Use fewer instances, or leave the modifier on."
                )
        if has_instances:
            self._add_realiser()
            self.shown()
            for instance in self._instances():
                self._refuse(instance)

    def _add_realiser(self) -> None:
        graph = Graph(bpy.data.node_groups.new("Realize", "GeometryNodeTree"))  # type: ignore[arg-type]
        self._realiser = graph.tree
        realised = graph.add("GeometryNodeRealizeInstances", {0: graph.input("Geometry", "Geometry")})
        graph.output("Geometry", "Geometry", realised.outputs[0])
        modifier = self.obj.modifiers.new("Realize", "NODES")
        # A new modifier would go before those that are pinned.
        modifier.node_group, modifier.use_pin_to_last = graph.tree, True
        self.obj.modifiers.move(self.obj.modifiers.find(modifier.name), len(self.obj.modifiers) - 1)

    @contextmanager
    def result(self) -> Iterator[Any]:
        evaluated = self.shown()
        if not evaluated.data.vertices:
            raise ToolError(
                f"That would leave {quote(self._name)} with no mesh at all. Look at its modifiers."
            )
        if (count := len(evaluated.data.polygons)) > MOST_FACES:
            raise ToolError(
                f"{quote(self._name)} would have {count:,} faces, and the limit is {MOST_FACES:,}."
            )
        depsgraph = self._layer.depsgraph
        mesh = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph)
        try:
            yield mesh
        finally:
            bpy.data.meshes.remove(mesh)

    def close(self) -> None:
        if self._realiser:
            realiser = next(
                each for each in self.obj.modifiers if getattr(each, "node_group", 0) == self._realiser
            )
            self.obj.modifiers.remove(realiser)
            bpy.data.node_groups.remove(self._realiser)

    def _instances(self) -> Iterator[Any]:
        """Blender lists the object's own curves, points and volumes among them."""
        for item in self._layer.depsgraph.object_instances:
            if item.is_instance and item.parent.original == self.obj:
                yield item.object

    def _refuse(self, instance: Any) -> None:
        what = _LOST.get(instance.type, instance.type.lower().removesuffix("s") + "s")
        raise ToolError(
            f"The nodes of {quote(self._name)} make {what}, which a mesh cannot hold. Leave the modifier on, "
            "or end its graph with a node such as Curve to Mesh, Points to Vertices or Volume to Mesh."
        )


@contextmanager
def of_modifiers(edit: Edit, obj: Any, names: Collection[str]) -> Iterator[Evaluation]:
    """On `obj` itself where a stand-in would show something else."""
    chosen = [each for each in obj.modifiers if each.name in names]
    if simulation := next(filter(_has_cache, chosen), None):
        _require_readable(edit, obj, names, simulation)
    in_place = simulation or (any(map(_follows_scene, chosen)) and _is_harmless_in_place(edit, obj, chosen))
    with (_in_place if in_place else stand_in)(edit, obj, names) as evaluation:
        if any(each.type == "NODES" for each in chosen):
            evaluation.realise()
        yield evaluation


@contextmanager
def stand_in(edit: Edit, obj: Any, names: Collection[str]) -> Iterator[Evaluation]:
    """On a visible copy with no shape keys."""
    copy, mesh = bake.copy_of(edit, obj), access.copy_without_keys(obj.data)
    chosen = [obj.modifiers[name] for name in names]
    follows = any(map(_follows_scene, chosen))
    is_apart = not follows or _would_take_part(obj) or _is_simplified(edit, chosen)
    if follows and is_apart:
        edit.note(
            f"The modifiers of {quote(obj.name)} were applied with their targets where keyframes put them, "
            "without simulation or unkeyed moves."
        )
    scene: Any = _bare_scene(edit, chosen) if is_apart else edit.scene
    evaluation = Evaluation(obj.name, copy, scene.view_layers[0] if is_apart else edit.view_layer)
    try:
        copy.data, copy.hide_viewport, copy.instance_type = mesh, False, "NONE"
        copy.animation_data_clear()
        if obj.data.shape_keys:
            arrays.write(mesh.vertices, "co", arrays.vectors(obj.data.shape_keys.key_blocks[0].data, "co"))
            mesh.update()
        for modifier in copy.modifiers:
            modifier.show_viewport = _is_wanted(modifier, names)
        scene.collection.objects.link(copy)
        yield evaluation
    finally:
        evaluation.close()
        bpy.data.batch_remove([copy, mesh, scene] if is_apart else [copy, mesh])


def _bare_scene(edit: Edit, chosen: list[Any]) -> Any:
    """So that Blender does not go over the whole of the user's scene for each object."""
    scene: Any = bpy.data.scenes.new("Apply")
    for name in ("fps", "fps_base", "frame_map_old", "frame_map_new"):
        setattr(scene.render, name, getattr(edit.scene.render, name))
    scene.frame_current, scene.frame_subframe = edit.scene.frame_current, edit.scene.frame_subframe
    if edit.scene.frame_current < 0:  # Blender takes 0 for a negative frame that is assigned.
        scene.frame_set(edit.scene.frame_current, subframe=edit.scene.frame_subframe)
    if any(map(cost.is_unpredictable, chosen)):
        scene.camera = edit.scene.camera
    return scene


def _would_take_part(obj: Any) -> bool:
    """Whether a copy of it in the user's scene would disturb a simulation there."""
    has_field = obj.field and obj.field.type != "NONE"
    simulated = (each.type in (*_CACHING, "COLLISION") or _has_cache(each) for each in obj.modifiers)
    return bool(obj.rigid_body or has_field or any(simulated))


@contextmanager
def _in_place(edit: Edit, obj: Any, names: Collection[str]) -> Iterator[Evaluation]:
    edit.journal.checkpoint(obj, "modifiers")
    others = [each.name for each in _others(obj.modifiers, names)]
    active = obj.modifiers.active and obj.modifiers.active.name
    evaluation = Evaluation(obj.name, obj, edit.view_layer)
    if _is_simplified(edit, [obj.modifiers[name] for name in names]):
        edit.note("The scene's Simplify is on, so subdivision is applied at the level that it shows.")
    try:
        for name in others:
            obj.modifiers[name].show_viewport = False
        yield evaluation
    finally:
        evaluation.close()
        obj.modifiers.active = obj.modifiers[active] if active else None
        for name in others:
            obj.modifiers[name].show_viewport = True


def _is_wanted(modifier: Any, names: Collection[str]) -> bool:
    return modifier.name in names or bool(names and true_scale.role(modifier))


def _others(modifiers: Any, names: Collection[str]) -> list[Any]:
    """Those that shape what is shown, and are not wanted."""
    shaping = (each for each in modifiers if each.show_viewport and each.type not in _SHAPELESS)
    return [each for each in shaping if not _is_wanted(each, names)]


def _held_on(obj: Any, names: Collection[str]) -> list[Any]:
    """Those of the others that keyframes or a driver would switch on again."""
    animation = obj.animation_data
    curves = [*animation.drivers, *animated.playing_curves(animation)] if animation else []
    paths = {curve.data_path for curve in curves}
    return [each for each in _others(obj.modifiers, names) if each.path_from_id("show_viewport") in paths]


def _has_cache(modifier: Any) -> bool:
    return modifier.type in _SIMULATED or bool(getattr(modifier, "bakes", None))


def _require_readable(edit: Edit, obj: Any, names: Collection[str], simulation: Any) -> None:
    """A cache holds one shape, with all that came before it in the stack."""
    earlier = obj.modifiers[: obj.modifiers.find(simulation.name)]
    if left := _others(earlier, names):
        why = f"that includes {quote(left[0].name)}, which would then act twice. Name both in modifiers"
    elif left := _held_on(obj, names):
        why = f"that includes {quote(left[0].name)}, whose show_viewport is animated. Name both in modifiers"
    elif obj.data.shape_keys:
        why = "that has no shape keys, so they would be lost. Leave it on"
    elif not _is_evaluated(edit, obj):
        why = "Blender keeps none for a hidden object. Show it first"
    else:
        return
    raise ToolError(
        f"{quote(simulation.name)} on {quote(obj.name)} shows a simulated or baked shape, and {why}."
    )


def _is_evaluated(edit: Edit, obj: Any) -> bool:
    layer = edit.view_layer
    layer.update()
    return bool(obj.visible_get(view_layer=layer))


def _follows_scene(modifier: Any) -> bool:
    """Whether it reads objects that may be elsewhere in a bare scene, as a falling or a posed one is."""
    if modifier.type == "NODES":
        groups = with_inner_groups([modifier.node_group]) if cost.is_unpredictable(modifier) else ()
        sockets = (socket for group in groups for node in group.nodes for socket in node.inputs)
        return any(socket.type in ("OBJECT", "COLLECTION") for socket in sockets)
    targets = [target for _, target in object_pointers(modifier)]
    targets += collection.all_objects if (collection := getattr(modifier, "collection", None)) else ()
    return bool(targets) and any(map(_may_move, [modifier.id_data, *targets]))


def _may_move(obj: Any) -> bool:
    moves = obj.animation_data or obj.rigid_body or obj.constraints or any(map(_has_cache, obj.modifiers))
    return bool(moves or (obj.parent and _may_move(obj.parent)))


def _is_harmless_in_place(edit: Edit, obj: Any, chosen: list[Any]) -> bool:
    has_caches = any(each.type in _CACHING or _has_cache(each) for each in obj.modifiers)
    is_plain = not (has_caches or obj.data.shape_keys or obj.instance_type != "NONE")
    if not is_plain or _is_simplified(edit, chosen) or _held_on(obj, [each.name for each in chosen]):
        return False
    return _is_evaluated(edit, obj)


def _is_simplified(edit: Edit, chosen: list[Any]) -> bool:
    render = edit.scene.render
    levels = (each.levels for each in chosen if each.type == "SUBSURF")
    return bool(render.use_simplify and max(levels, default=0) > render.simplify_subdivision)
