"""Reads any struct into a State, and writes one back, by what RNA says of its type."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import bpy
from bpy.types import ID

from . import bones, lists, meshes, special, values
from .state import ACTIVE, CUSTOM, ORDER, Field, State

# What Blender refuses is found afterwards, by reading again.
REFUSALS = (AttributeError, IndexError, KeyError, ReferenceError, RuntimeError, TypeError, ValueError)

# Other views of what is read elsewhere, pointers back to an owner, caches, and the user interface.
_SKIPPED = {
    "": "rna_type select",
    "ID": "name original tag use_extra_user is_runtime_data library_weak_reference override_library preview",
    "Object": "matrix_world matrix_local matrix_basis dimensions active_material active_shape_key "
    "particle_systems motion_path use_mesh_mirror_x use_mesh_mirror_y use_mesh_mirror_z",
    "Scene": "objects keying_sets_all tool_settings cursor frame_float",
    "SequenceEditor": "strips_all sequences_all meta_stack",
    "Strip": "connections retiming_keys",
    "Sequence": "retiming_keys",
    "ViewLayer": "objects depsgraph active_aov active_lightgroup active_layer_collection",
    "RenderSettings": "stereo_views",
    "View3DShading": "selected_studio_light",
    "Collection": "objects all_objects collection_objects collection_children",
    "Modifier": "is_active bakes node_warnings solver_result",
    "Constraint": "active action_suitable_slots",
    "CurveProfile": "segments",
    "PointCache": "point_caches",
    "ParticleSystem": "particles child_particles active_particle_target",
    "ParticleSettings": "active_instanceweight active_texture",
    "PoseBone": "matrix matrix_basis bone parent child bbone_custom_handle_start bbone_custom_handle_end "
    "motion_path",
    "Armature": "edit_bones",
    "Bone": "parent children collections select_head select_tail",
    "BoneCollection": "bones children child_number",
    "AnimData": "action_suitable_slots action_slot_handle action_tweak_storage",
    "NlaStrip": "frame_start frame_end frame_start_ui frame_end_ui action_suitable_slots action_slot_handle",
    "FCurve": "sampled_points is_valid",
    "Driver": "is_valid",
    "Keyframe": "co_ui",
    "Action": "frame_range",
    "ActionGroup": "channels",
    "ActionSlot": "identifier",
    "ActionChannelbag": "slot",
    "Key": "reference_key",
    "ShapeKey": "points",
    "Camera": "angle angle_x angle_y",
    "Material": "texture_paint_images texture_paint_slots",
    "Mesh": "vertices edges loops polygons vertex_normals polygon_normals corner_normals loop_triangles "
    "loop_triangle_polygons uv_layers uv_layer_clone uv_layer_stencil vertex_colors skin_vertices attributes "
    "color_attributes",
    "TextCurve": "edit_format",
    "Image": "pixels packed_file packed_files render_slots filepath_raw resolution",
    "Text": "lines current_line select_end_line",
    "Node": "internal_links paired_output location_absolute",
    "NodeSocket": "node name type link_limit display_shape description",
    "NodeTreeInterface": "root_panel active",
    "NodeTreeInterfaceItem": "parent interface_items",
}
# Blender prints a warning when one of these is read before it was first set.
UNREAD = ("ffmpeg_preset", "studio_light", "wireframe_color_type")
# Since Blender 5.3, a scene's `compositing_node_group` is only a view of this list.
COMPOSITOR = "compositor_effects"
# They cannot be written. They are read so that a loss of what they stand for is noticed.
_WITNESSES = ("is_baked", "is_bound", "is_bind", "is_edited")
_SPECIAL: dict[str, dict[str, Field]] = {
    "Mesh": {meshes.GEOMETRY: meshes.Geometry()},
    "Image": {"pixels": special.Pixels()},
    "Text": {"lines": special.Lines()},
    "NodeTree": {"links": special.Links()},
    "FCurve": {"group": special.Group()},
    "Armature": {"collections": bones.ActiveCollection()},
    "Bone": {bones.REST: bones.Rest()},
}
# Other add-ons hang their own settings on these.
_EXTENDED = (ID, bpy.types.Bone, bpy.types.PoseBone, bpy.types.ViewLayer)


@dataclass(frozen=True)
class Plan:
    """A type's properties, sorted by how they are read."""

    plain: tuple[str, ...]
    get_plain: Callable[[Any], tuple[Any, ...]]
    vectors: tuple[str, ...]
    # Matrices and pointers, which `values` converts.
    converted: tuple[str, ...]
    has_custom: bool
    fields: dict[str, Field]


_plans: dict[type, Plan] = {}


def plan_of(struct: Any) -> Plan:
    if (plan := _plans.get(type(struct))) is None:
        plan = _plan(struct)
        # The inputs of a node modifier have a type that changes along with the node group.
        if hasattr(bpy.types, struct.bl_rna.identifier) or isinstance(struct, bpy.types.PropertyGroup):
            _plans[type(struct)] = plan
    return plan


def read(struct: Any) -> State:
    state = read_values(struct)
    for name, field in plan_of(struct).fields.items():
        state[name] = field.read(struct)
    return state


def read_values(struct: Any) -> State:
    """Its own values, without the structs and lists within it."""
    plan = plan_of(struct)
    state = dict(zip(plan.plain, plan.get_plain(struct), strict=False))
    for name in plan.vectors:
        state[name] = getattr(struct, name)[:]
    for name in plan.converted:
        value = getattr(struct, name)
        state[name] = None if value is None else values.frozen(value, struct)
    if state.get("use_auto_texspace"):
        # Blender works these out whenever it evaluates.
        del state["texspace_location"], state["texspace_size"]
    if plan.has_custom:
        state[CUSTOM] = values.read_custom(struct)
    return state


def write(struct: Any, wanted: State, now: State) -> None:
    """One pass. An assignment may reset other values, so the caller reads again and repeats."""
    fields = plan_of(struct).fields
    for name, value in wanted.items():
        if name in now and value == now[name]:
            continue
        with suppress(*REFUSALS):
            if name in fields:
                fields[name].write(struct, value, fields[name].read(struct))
            elif name == CUSTOM:
                values.write_custom(struct, value)
            elif value is None and struct.bl_rna.properties[name].is_never_none:
                _empty(struct, name)
            elif values.frozen(getattr(struct, name), struct) != value:
                setattr(struct, name, values.thawed(value, struct))


def _empty(struct: Any, name: str) -> None:
    """For a pointer that refuses None and may hold it all the same, as a line set's style."""
    stand_in = getattr(struct, name).copy()
    setattr(struct, name, stand_in)
    bpy.data.batch_remove([stand_in])


def _plan(struct: Any) -> Plan:
    lineage = ["", *(cls.__name__ for cls in type(struct).__mro__)]
    skipped = {name for kind in lineage for name in _SKIPPED.get(kind, "").split()}
    own = {name: field for kind in lineage for name, field in _SPECIAL.get(kind, {}).items()}
    plain, vectors, converted, fields = list[str](), list[str](), list[str](), dict[str, Field]()
    for prop in struct.bl_rna.properties:
        name = prop.identifier
        if name in skipped or name in UNREAD or name in own or _is_foreign(struct, prop):
            continue
        if field := _field(prop):
            fields[name] = field
        elif prop.type == "COLLECTION" or (prop.is_readonly and name not in _WITNESSES):
            continue
        elif prop.type == "POINTER" or (getattr(prop, "is_array", False) and prop.array_dimensions[1]):
            converted.append(name)
        else:
            (vectors if getattr(prop, "is_array", False) else plain).append(name)
    # With the two extra names, it gives a tuple however few the others are.
    get_plain = attrgetter(*plain, "__class__", "__class__")
    # Geometry comes before the shape keys that it must fit, and nodes before their links.
    ordered = own | fields if meshes.GEOMETRY in own else fields | own
    return Plan(
        tuple(plain), get_plain, tuple(vectors), tuple(converted), values.takes_custom(struct), ordered
    )


def _is_foreign(struct: Any, prop: Any) -> bool:
    name = prop.identifier
    if name.startswith("bl_") or getattr(prop, "is_deprecated", False):
        return True
    return bool(prop.is_runtime and isinstance(struct, _EXTENDED) and not name.startswith("cycles"))


def _field(prop: Any) -> Field | None:
    name = prop.identifier
    if prop.type == "POINTER":
        if name in special.OPTIONAL or (prop.is_readonly and not values.is_block_type(prop.fixed_type)):
            return Nested(name)
        return Nested(name) if prop.is_readonly and name in ("node_tree", "collection") else None
    if prop.type != "COLLECTION":
        return None
    kind = prop.fixed_type.identifier
    if values.is_block_type(prop.fixed_type):
        return special.BLOCK_LISTS.get(name)
    if kind in special.TABLES:
        return special.Rows(name)
    return Listed(name, bones.BONES if kind == "Bone" else lists.KINDS.get(kind, lists.FIXED))


@dataclass(frozen=True)
class Nested:
    """A struct that belongs to its owner, and may be missing."""

    name: str

    def structs(self, struct: Any) -> list[Any]:
        if self.name == "linear_colorspace_settings" and not struct.has_linear_colorspace:
            return []  # It means nothing for this format, and reading it prints a warning.
        inner = getattr(struct, self.name)
        is_apart = isinstance(inner, ID) and not inner.is_embedded_data and self.name != "shape_keys"
        # A Menu Switch is its own `enum_definition`.
        return [] if inner is None or is_apart or type(inner) is type(struct) else [inner]

    def read(self, struct: Any) -> State | None:
        for inner in self.structs(struct):
            return read(inner) | ({"name": inner.name} if self.name == "shape_keys" else {})
        return None

    def write(self, struct: Any, wanted: State | None, now: State | None) -> None:
        if (wanted is None) != (now is None) and self.name in special.OPTIONAL:
            special.OPTIONAL[self.name](struct, wanted is not None)
            now = self.read(struct)
        if wanted is not None and now is not None:
            write(getattr(struct, self.name), wanted, now)


@dataclass(frozen=True)
class Listed:
    """A list of structs."""

    name: str
    kind: lists.Kind

    def structs(self, struct: Any) -> list[Any]:
        return [item for item in getattr(struct, self.name) if item is not None]

    def read(self, struct: Any) -> State:
        items = getattr(struct, self.name)
        if not items:
            return {ORDER: (), ACTIVE: None} if self.kind.ordered else {ACTIVE: None}
        keyed = self.kind.keyed(items)
        state: State = {key: read(item) for key, item in keyed.items() if item is not None}
        if self.kind.ordered:
            state[ORDER] = tuple(keyed)
        active = getattr(items, "active", None)
        state[ACTIVE] = next((key for key, item in keyed.items() if item == active), None) if active else None
        return state

    def write(self, struct: Any, wanted: State, now: State) -> None:
        states = {key: wanted[key] for key in wanted.get(ORDER, wanted) if key != ACTIVE}
        self.kind.fit(struct, self.name, states, now)
        now = self.read(struct)
        for key in states:
            # Looked up afresh, since writing one item can move the others in memory.
            if key in now and states[key] != now[key]:
                write(self.kind.keyed(getattr(struct, self.name))[key], states[key], now[key])
        if wanted[ACTIVE] != now[ACTIVE]:
            items = getattr(struct, self.name)
            items.active = self.kind.keyed(items).get(wanted[ACTIVE])
