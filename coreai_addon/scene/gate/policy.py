"""Which of Blender's types and properties the gate lets in. What is not listed here is closed."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar, cast

import bpy

from ...agent.errors import ToolError
from ..core.checkpoints.fields import plan_of

_Function = TypeVar("_Function", bound=Callable[..., Any])


def cached(function: _Function) -> _Function:
    """Keeps the signature. With that of `functools.cache`, mypy takes a type for unhashable."""
    return cast(_Function, functools.cache(function))


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _members(**families: str) -> frozenset[str]:
    return frozenset(f"{family}.{name}" for family, names in families.items() for name in names.split())


# The lists of `bpy.data`.
DATA = words(
    "objects meshes curves materials lights cameras worlds collections scenes actions node_groups images "
    "textures armatures shape_keys particles lattices lightprobes fonts sounds linestyles"
)
# A family is a type with all its subtypes. In these, whatever a checkpoint holds may be written.
WRITABLE = words(
    "Object Mesh Curve Material Light Camera World Collection Scene Action Key Texture ShaderNodeTree "
    "GeometryNodeTree Modifier Constraint MaterialSlot VertexGroup ObjectDisplay PoseBone ShapeKey "
    "ShapeKeyPoint Spline SplinePoint BezierSplinePoint TextCharacterFormat CameraDOFSettings "
    "WorldMistSettings Node NodeSocket NodeLink NodeTreeInterfaceItem ColorRamp ColorRampElement "
    "CurveMapping CurveMap CurveMapPoint TexMapping FCurve Keyframe FModifier Driver DriverVariable "
    "DriverTarget RenderSettings ImageFormatSettings FFmpegSettings ColorManagedViewSettings SceneEEVEE "
    "RaytraceEEVEE UnitSettings TimelineMarker ViewLayer LayerCollection CyclesRenderSettings "
    "CyclesObjectSettings CyclesLightSettings CyclesMaterialSettings CyclesWorldSettings "
    "CyclesVisibilitySettings CyclesRenderLayerSettings Armature Bone RigidBodyObject ColorMapping "
    "ColorManagedDisplaySettings CompositorNodeTree NlaTrack NlaStrip Lattice LatticePoint LightProbe "
    "ParticleSystem ParticleSettings ParticleSettingsTextureSlot EffectorWeights FieldSettings "
    "ClothSettings ClothCollisionSettings SoftBodySettings CollisionSettings RigidBodyWorld ImageUser AOV "
    "Lightgroup ObjectLightLinking SceneDisplay ConstraintTargetBone AssetMetaData CurveProfile "
    "CyclesCurveRenderSettings SceneCompositorEffect NodeItem Strip StripTransform StripCrop Sequence "
    "SequenceTransform SequenceCrop RigidBodyConstraint FreestyleSettings FreestyleLineSet "
    "FreestyleLineStyle BoneCollection BoneColor ThemeBoneColorSet"
)
_ATTRIBUTE_VALUES = {
    **dict.fromkeys(("FloatAttributeValue", "IntAttributeValue", "BoolAttributeValue"), "value"),
    **dict.fromkeys(("FloatVectorAttributeValue", "Float2AttributeValue"), "vector"),
    **dict.fromkeys(("FloatColorAttributeValue", "ByteColorAttributeValue"), "color"),
}
# These may be read. Of their properties, only those in ALSO_WRITABLE may be written.
READABLE = frozenset(_ATTRIBUTE_VALUES) | words(
    "Image Pose NodeTree NodeTreeInterface AnimData ActionSlot ActionLayer ActionStrip ActionChannelbag "
    "ActionGroup MeshVertex MeshEdge MeshLoop MeshPolygon MeshUVLoop MeshUVLoopLayer Attribute "
    "VertexGroupElement ColorManagedInputColorspaceSettings View3DCursor PointCache "
    "SequenceEditor VectorFont Sound MeshLoopTriangle MeshSkinVertexLayer MeshSkinVertex AssetTag "
    "View3DShading CollectionObject CollectionChild CollectionLightLinking Particle"
)
# Other views of what a checkpoint holds, and the exceptions among what is READABLE.
ALSO_WRITABLE = _members(
    ID="name use_fake_user",
    Object="matrix_world matrix_local matrix_basis dimensions active_material",
    PoseBone="matrix matrix_basis",
    Camera="angle",
    Keyframe="co_ui",
    Action="frame_range",
    AnimData="action action_slot action_blend_type action_extrapolation action_influence use_nla",
    NlaStrip="frame_start frame_end frame_start_ui frame_end_ui",
    Strip="frame_start frame_final_start frame_final_end frame_final_duration frame_offset_start "
    "frame_offset_end",
    PointCache="frame_start frame_end",
    View3DShading="light color_type single_color show_cavity show_shadows show_object_outline",
    Image="alpha_mode generated_type generated_color",
    Node="select",
    CollectionLightLinking="link_state",
    Scene="compositing_node_group",
    MeshUVLoopLayer="active_render",
    MeshSkinVertex="radius use_root use_loose",
    ColorManagedInputColorspaceSettings="name",
    MeshVertex="co select",
    MeshEdge="use_seam use_edge_sharp select",
    MeshPolygon="use_smooth material_index select",
    MeshUVLoop="uv",
    **_ATTRIBUTE_VALUES,
)
# They run code, name files that Blender then writes, or lead to the user interface.
HIDDEN = _members(
    ID="original library override_library preview library_weak_reference",
    Camera="custom_bytecode custom_bytecode_hash custom_filepath custom_shader custom_mode",
    Image="pixels",
    # Reading these makes the attributes that they show.
    MeshUVLoopLayer="pin vertex_selection edge_selection",
    Armature="edit_bones",
    PointCache="point_caches",
    SequenceEditor="meta_stack",
)
# A write to these runs code, touches files, or has effects that no checkpoint holds.
READ_ONLY = _members(
    RenderSettings="use_render_cache use_multiview",
    FreestyleSettings="mode",
    FreestyleLineStyle="use_nodes",
    CyclesRenderSettings="shading_system preview_pause",
    Driver="use_self",
    # While the preview range is off, a write to one of its ends resets the other.
    Scene="background_set use_preview_range frame_preview_start frame_preview_end",
    Object="use_shape_key_edit_mode",
    Mesh="texture_mesh texco_mesh",
    Spline="type order_v use_bezier_v use_endpoint_v use_cyclic_v",
    NodeLink="is_valid",
    # Blender crashes when it evaluates a node whose output has been disabled, or a Group Input whose
    # socket hides its value.
    NodeSocket="enabled hide_value",
    ColorManagedViewSettings="use_curve_mapping white_balance_whitepoint",
    Texture="type use_nodes use_color_ramp",
    FCurve="array_index group",
    NodeTreeInterfaceItem="socket_type",
    Action="id_root",
    Bone="use_connect hide hide_select select_head select_tail",
    BoneCollection="parent child_number",
    # It is for fluids, whose caches are files.
    FieldSettings="source_object",
    TextCurve="active_textbox",
    RigidBodyWorld="collection constraints",
    # Blender would write into Bullet's record of the old kind, or leave a body pointing at a freed one.
    RigidBodyConstraint="object1 object2 type spring_type disable_collisions",
    Strip="use_proxy use_multiview clip mask sound input_1 input_2",
    Sequence="use_proxy use_multiview clip mask sound input_1 input_2",
    # It would give the object a modifier, which holds a cache.
    CollisionSettings="use",
    ParticleSettings="physics_type use_clump_curve use_roughness_curve use_twist_curve",
    NodesModifier="bake_target",
    OceanModifier="use_foam use_spray",
)
# The text that may be written. It is a name, or words to show, and never a file or code.
TEXT = _members(
    ID="name",
    Object="parent_bone lightgroup",
    **dict.fromkeys(("Bone", "PoseBone", "BoneCollection"), "name"),
    World="lightgroup",
    RenderSettings="stamp_note_text",
    AssetMetaData="author copyright description license",
    **dict.fromkeys(
        words("VertexGroup MeshUVLoopLayer NlaTrack NlaStrip ViewLayer AOV Strip Sequence FreestyleLineSet"),
        "name",
    ),
    TextStrip="text",
    TextSequence="text",
    ParticleSystem="name vertex_group_density vertex_group_length vertex_group_size vertex_group_velocity "
    "vertex_group_clump vertex_group_kink vertex_group_rotation",
    ClothSettings="vertex_group_mass vertex_group_pressure vertex_group_bending vertex_group_shrink "
    "vertex_group_structural_stiffness vertex_group_shear_stiffness",
    NodeTree="description",
    NodeTreeInterfaceSocket="default_attribute_name",
    SoftBodySettings="vertex_group_goal vertex_group_mass vertex_group_spring",
    ConstraintTargetBone="subtarget",
    Curve="body",
    CameraDOFSettings="focus_subtarget",
    Modifier="name vertex_group vertex_group_a vertex_group_b mask_vertex_group rim_vertex_group "
    "shell_vertex_group uv_layer subtarget bone_from bone_to texture_coords_bone",
    Constraint="name subtarget pole_subtarget space_subtarget",
    ShapeKey="name vertex_group",
    Node="name label attribute_name layer_name uv_map string aov_name",
    NodeItem="name",
    NodeSocketString="default_value",
    NodeTreeInterfaceItem="name description",
    NodeTreeInterfaceSocketString="default_value",
    TimelineMarker="name",
    DriverVariable="name",
    DriverTarget="bone_target",
)
# Text that may be written, and is checked first: see `checks`.
CHECKED_TEXT = _members(RenderSettings="filepath", Driver="expression", DriverTarget="data_path")
# These can be put back once they are removed.
PLAIN_MODIFIERS = words(
    "ARRAY BEVEL MIRROR SOLIDIFY SUBSURF TRIANGULATE WIREFRAME SCREW ARMATURE CAST CURVE DISPLACE LATTICE "
    "SHRINKWRAP SIMPLE_DEFORM SMOOTH WARP WAVE EDGE_SPLIT MASK BUILD DECIMATE WEIGHTED_NORMAL NODES BOOLEAN "
    "REMESH WELD LAPLACIANSMOOTH CORRECTIVE_SMOOTH NORMAL_EDIT UV_WARP VERTEX_WEIGHT_EDIT VERTEX_WEIGHT_MIX "
    "VERTEX_WEIGHT_PROXIMITY UV_PROJECT DATA_TRANSFER PARTICLE_INSTANCE"
)
# These hold a cache or a binding, and so only one that the script has added may be removed.
MODIFIERS = PLAIN_MODIFIERS | words("CLOTH COLLISION SOFT_BODY PARTICLE_SYSTEM HOOK OCEAN SKIN EXPLODE")
# One step of these may take any time, so their counts stay within the range of Blender's sliders.
SIMULATIONS = words(
    "ParticleSettings ClothSettings ClothCollisionSettings SoftBodySettings RigidBodyWorld OceanModifier "
    "RigidBodyConstraint"
)
CLOSED_CONSTRAINTS = words("TRANSFORM_CACHE CAMERA_SOLVER OBJECT_SOLVER FOLLOW_TRACK")
# By the start of their types' names. They run code, or read or write files.
CLOSED_NODES = (
    *("ShaderNodeScript", "ShaderNodeTexIES", "GeometryNodeImport", "GeometryNodeBake"),
    *("CompositorNodeOutputFile", "TextureNode"),
)
_CYCLES = ("cycles", "cycles_visibility")
_BLENDERS_MODULES = ("bpy.types", "bpy_types", "_bpy_types", "cycles.properties")


@cached
def lineage(kind: type) -> tuple[str, ...]:
    """The families of `kind`, its own first. The items that give nodes their sockets have no common base."""
    names = tuple(base.__name__ for base in kind.__mro__)
    return (*names, "NodeItem") if kind.__name__ in _node_items() else names


@cached
def _node_items() -> frozenset[str]:
    kinds = (getattr(bpy.types, name) for name in dir(bpy.types) if not name.startswith(CLOSED_NODES))
    nodes: Any = (kind for kind in kinds if isinstance(kind, type) and issubclass(kind, bpy.types.Node))
    lists = (prop for kind in nodes for prop in kind.bl_rna.properties if prop.type == "COLLECTION")
    return frozenset(prop.fixed_type.identifier for prop in lists if prop.identifier.endswith("_items"))


@cached
def listed(table: frozenset[str], kind: type, name: str) -> bool:
    return any(f"{family}.{name}" in table for family in lineage(kind))


@cached
def is_open(kind: type) -> bool:
    if kind.__module__ not in _BLENDERS_MODULES or kind.__name__.startswith(CLOSED_NODES):
        return False
    return not (WRITABLE | READABLE).isdisjoint(lineage(kind))


def is_simulation(kind: type) -> bool:
    return not SIMULATIONS.isdisjoint(lineage(kind))


def require_open(struct: Any) -> None:
    if not is_open(type(struct)):
        raise ToolError(f"{type(struct).__name__} data is closed to scripts.")
    if isinstance(struct, bpy.types.Attribute) and struct.name.startswith("."):
        raise ToolError("A mesh's internal attributes are closed. Use its vertices, edges and polygons.")
    if isinstance(struct, bpy.types.Driver) and runs_python(struct):
        raise ToolError("This driver runs Python, and so is closed to scripts.")


def runs_python(driver: Any) -> bool:
    return bool(driver.type == "SCRIPTED" and driver.expression and not driver.is_simple_expression)


class Properties(Mapping[str, Any]):
    """RNA's description of each property that may be read. Cycles' own are freed if it is disabled."""

    def __init__(self, kind: Any) -> None:
        self._kind = kind
        shown = (prop for prop in kind.bl_rna.properties if _is_shown(kind, prop))
        self._names = {prop.identifier: None if prop.is_runtime else prop for prop in shown}

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Any:
        if name not in self._names:
            raise KeyError(name)
        return self._names[name] or self._kind.bl_rna.properties[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@cached
def properties(kind: type) -> Properties:
    return Properties(kind)


def _is_shown(kind: type, prop: Any) -> bool:
    name = prop.identifier
    if name == "rna_type" or name.startswith("debug_") or listed(HIDDEN, kind, name):
        return False
    if not prop.is_runtime or name in _CYCLES or kind.__module__ == "cycles.properties":
        return True
    # What an add-on has registered may run its code when it is read. Blender's own nodes register some too.
    return issubclass(kind, bpy.types.Node) and not any(name in vars(base) for base in kind.__mro__)


_writable: dict[tuple[type, str], bool] = {}


def is_writable(struct: Any, prop: Any) -> bool:
    """Whether it may be written, and can be taken back."""
    key = type(struct), prop.identifier
    if key not in _writable:
        plan = plan_of(struct)
        held = prop.identifier in (*plan.plain, *plan.vectors, *plan.converted, "use_nodes")
        held |= prop.type == "STRING" and listed(TEXT, *key)
        _writable[key] = may_write(type(struct), prop) and (held or listed(ALSO_WRITABLE, *key))
    return _writable[key]


def may_write(kind: type, prop: Any) -> bool:
    """As far as the type tells. A checkpoint must hold the property too."""
    name = prop.identifier
    if prop.is_readonly or prop.type == "COLLECTION" or listed(READ_ONLY, kind, name):
        return False
    if prop.type == "STRING":
        return listed(TEXT, kind, name) or listed(CHECKED_TEXT, kind, name)
    return listed(ALSO_WRITABLE, kind, name) or not WRITABLE.isdisjoint(lineage(kind))
