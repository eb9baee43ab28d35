"""Which of Blender's types and properties the gate lets in. What is not listed here is closed."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar, cast

import bpy

from ...agent.errors import ToolError
from ..core.checkpoints.fields import plan_of

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _cached(function: _Function) -> _Function:
    """Keeps the signature. With that of `functools.cache`, mypy takes a type for unhashable."""
    return cast(_Function, functools.cache(function))


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _members(**families: str) -> frozenset[str]:
    return frozenset(f"{family}.{name}" for family, names in families.items() for name in names.split())


# The lists of `bpy.data`.
DATA = words(
    "objects meshes curves materials lights cameras worlds collections scenes actions node_groups images "
    "textures armatures shape_keys"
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
    "ColorManagedDisplaySettings"
)
_ATTRIBUTE_VALUES = {
    **dict.fromkeys(("FloatAttributeValue", "IntAttributeValue", "BoolAttributeValue"), "value"),
    **dict.fromkeys(("FloatVectorAttributeValue", "Float2AttributeValue"), "vector"),
    **dict.fromkeys(("FloatColorAttributeValue", "ByteColorAttributeValue"), "color"),
}
# These may be read. Of their properties, only those in ALSO_WRITABLE may be written.
READABLE = frozenset(_ATTRIBUTE_VALUES) | words(
    "Image Pose NodeTree NodeTreeInterface AnimData ActionSlot ActionLayer ActionStrip "
    "ActionChannelbag ActionGroup NlaTrack NlaStrip MeshVertex MeshEdge MeshLoop MeshPolygon MeshUVLoop "
    "MeshUVLoopLayer Attribute VertexGroupElement ColorManagedInputColorspaceSettings "
    "RigidBodyWorld RigidBodyConstraint ClothSettings "
    "FieldSettings View3DCursor"
)
# Other views of what a checkpoint holds, and the exceptions among what is READABLE.
ALSO_WRITABLE = _members(
    ID="name",
    Object="matrix_world matrix_local matrix_basis dimensions active_material",
    PoseBone="matrix matrix_basis",
    Camera="angle",
    Keyframe="co_ui",
    AnimData="action",
    Image="alpha_mode",
    ColorManagedInputColorspaceSettings="name",
    MeshVertex="co",
    MeshEdge="use_seam use_edge_sharp",
    MeshPolygon="use_smooth material_index",
    MeshUVLoop="uv",
    **_ATTRIBUTE_VALUES,
)
# They run code, name files that Blender then writes, or lead to the user interface.
HIDDEN = _members(
    ID="original library override_library preview library_weak_reference asset_data",
    Camera="custom_bytecode custom_bytecode_hash custom_filepath custom_shader custom_mode",
    Image="pixels",
    MeshUVLoopLayer="vertex_selection edge_selection",
    Armature="edit_bones",
)
# A write to these runs code, touches files, or has effects that no checkpoint holds.
READ_ONLY = _members(
    RenderSettings="use_freestyle use_render_cache use_multiview",
    ViewLayer="use_freestyle",
    CyclesRenderSettings="shading_system",
    Driver="use_self",
    Scene="background_set",
    Object="use_shape_key_edit_mode",
    Mesh="texture_mesh texco_mesh",
    Spline="type order_v use_bezier_v use_endpoint_v use_cyclic_v",
    NodeLink="is_valid",
    # Blender crashes when it evaluates a node whose output has been disabled.
    NodeSocket="enabled",
    ColorManagedViewSettings="use_curve_mapping",
    Texture="type use_nodes use_color_ramp",
    FCurve="array_index group",
    NodeTreeInterfaceItem="socket_type",
    Action="id_root",
    Bone="use_connect",
)
# The text that may be written. It is a name, or words to show, and never a file or code.
TEXT = _members(
    ID="name",
    Object="parent_bone",
    Curve="body",
    CameraDOFSettings="focus_subtarget",
    Modifier="name vertex_group vertex_group_a vertex_group_b mask_vertex_group rim_vertex_group "
    "shell_vertex_group uv_layer subtarget bone_from bone_to texture_coords_bone",
    Constraint="name subtarget pole_subtarget space_subtarget",
    ShapeKey="name vertex_group",
    Node="name label attribute_name layer_name uv_map string",
    NodeSocketString="default_value",
    NodeTreeInterfaceItem="name description",
    NodeTreeInterfaceSocketString="default_value",
    TimelineMarker="name",
    DriverVariable="name",
    DriverTarget="bone_target",
)
# Text that may be written, and is checked first: see `checks`.
CHECKED_TEXT = _members(RenderSettings="filepath", Driver="expression", DriverTarget="data_path")
# The others hold a cache, a binding or data on the mesh, which could not be put back.
MODIFIERS = words(
    "ARRAY BEVEL MIRROR SOLIDIFY SUBSURF TRIANGULATE WIREFRAME SCREW ARMATURE CAST CURVE DISPLACE LATTICE "
    "SHRINKWRAP SIMPLE_DEFORM SMOOTH WARP WAVE EDGE_SPLIT MASK BUILD DECIMATE WEIGHTED_NORMAL NODES BOOLEAN "
    "REMESH WELD LAPLACIANSMOOTH CORRECTIVE_SMOOTH NORMAL_EDIT UV_WARP VERTEX_WEIGHT_EDIT VERTEX_WEIGHT_MIX "
    "VERTEX_WEIGHT_PROXIMITY"
)
CLOSED_CONSTRAINTS = words("TRANSFORM_CACHE CAMERA_SOLVER OBJECT_SOLVER FOLLOW_TRACK")
# By the start of their types' names. They run code, or read or write files.
CLOSED_NODES = (
    *("ShaderNodeScript", "ShaderNodeTexIES", "GeometryNodeImport", "GeometryNodeBake"),
    *("CompositorNodeOutputFile", "TextureNode"),
)
_CYCLES = ("cycles", "cycles_visibility")
_BLENDERS_MODULES = ("bpy.types", "bpy_types", "_bpy_types", "cycles.properties")


@_cached
def lineage(kind: type) -> tuple[str, ...]:
    return tuple(base.__name__ for base in kind.__mro__)


@_cached
def listed(table: frozenset[str], kind: type, name: str) -> bool:
    return any(f"{family}.{name}" in table for family in lineage(kind))


@_cached
def is_open(kind: type) -> bool:
    if kind.__module__ not in _BLENDERS_MODULES or kind.__name__.startswith(CLOSED_NODES):
        return False
    return not (WRITABLE | READABLE).isdisjoint(lineage(kind))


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
        self._names = {prop.identifier: None for prop in kind.bl_rna.properties if _is_shown(kind, prop)}

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Any:
        if name not in self._names:
            raise KeyError(name)
        return self._kind.bl_rna.properties[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@_cached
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
    key = type(struct), prop.identifier
    if key not in _writable:
        plan = plan_of(struct)
        held = prop.identifier in (*plan.plain, *plan.vectors, *plan.converted, "use_nodes")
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
