"""Reading and editing a mesh's faces, edges and vertices."""

from typing import Annotated, Any

from bpy.types import Object
from pydantic import BeforeValidator, Field

from ...agent.errors import ToolError
from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Name
from ...tools.names import quote, quote_all
from ...tools.paging import Paged, page
from ..background.trial import Trial
from ..core.edit import Edit
from ..core.space import rounded
from ..modelling import modifiers
from ..modelling.editing import access, selection, steps, working
from ..modelling.editing.selection import Selection
from ..modelling.editing.step import Step
from .outside_material import takes_material
from .toolset import scene_tool, world_command

SELECT = (
    "All that is given must hold, in world metres. type: faces|edges|vertices. facing, or side for the "
    "outermost: one or a list of up|down|left|right|front|back|+x|-x|... min, max, near: {x,y,z}. For edges: "
    "along (an axis), angle (the least bend), boundary. within: degrees. corners: 3, 4, or 5 for n-gons. "
    "selected: the user's selection. previous: among what the last step left. "
    "linked: with all that is connected."
)
_LISTED = 30
_FEW_FACES = 500


def one_or_more(given: Any) -> Any:
    """One item means the same as a list of it."""
    return [given] if isinstance(given, str | dict) else given


class OneMesh(Arguments):
    name: Name | None = Field(
        default=None, alias="targetName", description="By default, what is in Edit Mode."
    )
    select: Selection | None = Field(default=None, description=SELECT)

    def mesh_object(self, edit: Edit) -> Object:
        if self.name:
            return access.require_mesh(edit.find(self.name))
        active = edit.view_layer.objects.active
        if active is None or active.mode != "EDIT":
            raise ToolError("Name the mesh in targetName: none is in Edit Mode.")
        return access.require_mesh(active)

    def mesh_objects(self, edit: Edit, wanted: Selection | None) -> list[Object]:
        """The user's selection may lie in several meshes, and need not be in the active one."""
        obj = self.mesh_object(edit)
        if self.name or (wanted and not wanted.selected):
            return [obj]
        editing: Any = (each for each in (obj, *edit.view_layer.objects) if each.mode == "EDIT")
        chosen = [each for each in editing if each.type == "MESH" and each.data.total_vert_sel]
        return [sharers[0] for sharers in access.by_mesh(chosen)] or [obj]

    def selection(self, obj: Object) -> Selection:
        return self.select or Selection(selected=obj.mode == "EDIT")


class EditMesh(OneMesh):
    steps: Annotated[list[Step], BeforeValidator(one_or_more)] = Field(
        min_length=1,
        max_length=100,
        description="Each has an op, and may have a select: "
        + ", ".join(f"{op}({','.join(fields)})" for op, fields in steps.FIELDS.items()),
    )
    shared: bool = Field(default=False, description="Change all objects that share the mesh.")


@world_command.action(
    "edit_mesh",
    group="mesh",
    returns=True,
    hint="select,steps",
    lua={"edit_mesh": ("name", "steps")},
    sample={
        "targetName": "Chair",
        "select": {"side": "top"},
        "steps": [{"op": "inset", "amount": 0.02}, {"op": "extrude", "amount": -0.01}],
    },
)
@takes_material
def edit_mesh(arguments: EditMesh, edit: Edit) -> Steps[JsonObject]:
    """Inset, extrude, bevel, cut, bridge, move, delete or colour chosen faces, edges or vertices.

    A step without a select works on what the one before left, such as an inset's inner face. With no
    select at all it is the whole mesh, or in Edit Mode the user's selection. amount is metres, along the
    normal for extrude and move; for scale it is a factor. x, y and z are a world offset, degrees or factors.
    cut makes edges across an axis, at a world coordinate or count times. keep, above or below, removes
    the other side, and fill closes the cut.
    spin sweeps amount degrees about an axis through x, y, z. bridge joins two holes or patches of faces.
    With a count, patches are joined in an arc such as a handle; an amount above 1 bulges it more.
    dissolve's amount is degrees. That of a mark, such as crease, runs from 0 to 1.
    """

    def targets() -> list[list[Object]]:
        found = arguments.mesh_objects(edit, arguments.steps[0].select or arguments.select)
        # In Edit Mode the user sees linked duplicates change together.
        is_shared = arguments.shared or found[0].mode == "EDIT"
        return [access.users_of(edit, [obj]) if is_shared else [obj] for obj in map(edit.touch, found)]

    yield from edit.approve("Change the mesh of", [obj for sharers in targets() for obj in sharers])
    trial = Trial(edit)
    first, *others = [_run_steps(arguments, edit, sharers, trial) for sharers in targets()]
    yield from trial.run()
    if not others:
        return first
    edit.note("The selection is in several meshes. The steps ran on each by itself, about its own centre.")
    return first | {"changed": any(each["changed"] for each in (first, *others)), "others": [*others]}


def _run_steps(arguments: EditMesh, edit: Edit, sharers: list[Object], trial: Trial) -> JsonObject:
    obj, first = sharers[0], arguments.selection(sharers[0])
    key, is_editing = _edited_key(arguments, edit, obj), obj.mode == "EDIT"
    # They are worked out again after each step.
    needs_normals = arguments.steps[0].op not in steps.MOVING
    with access.object_mode(edit, sharers), working.opened(edit, obj, True, key, needs_normals) as mesh:
        mesh.spares_hidden = is_editing
        mesh.keep_normals()
        lines, changed = steps.run(edit, mesh, arguments.steps, first)
        if changed:
            _write(edit, mesh, sharers, trial)
        return {"name": obj.name, "changed": changed, "steps": lines, **access.counts(obj.data)}


def _write(edit: Edit, mesh: working.WorkingMesh, sharers: list[Object], trial: Trial) -> None:
    """The modifiers multiply what the mesh has gained."""
    data: Any = sharers[0].data
    faces, before = len(mesh.bm.faces), len(data.polygons)
    has_grown = faces > max(1.1 * before, before + _FEW_FACES)
    with trial.changing([obj for obj in sharers if obj.modifiers and has_grown]):
        mesh.write(edit, sharers)
        for obj in sharers if faces > 1.1 * before else ():
            modifiers.require_light(edit, obj)


def _edited_key(arguments: EditMesh, edit: Edit, obj: Any) -> int:
    """The shape key that the user sees in Edit Mode takes their moves, as in Blender."""
    if obj.mode != "EDIT" or not (obj.active_shape_key and obj.active_shape_key_index):
        return 0
    name = quote(obj.active_shape_key.name)
    if all(step.op in steps.MOVING for step in arguments.steps):
        edit.note(f"Only the shape key {name} is changed, since the user is editing that.")
        return int(obj.active_shape_key_index)
    edit.note(
        f"The user is editing the shape key {name}. These steps went to the basis, and all keys follow."
    )
    return 0


class ReadMesh(Paged, OneMesh):
    pass


@scene_tool.action(
    "read_mesh",
    group="query",
    reads=True,
    hint="",
    lua={"read_mesh": ("name",)},
    sample={"targetName": "Chair", "select": {"side": "top"}},
)
def read_mesh(arguments: ReadMesh, edit: Edit) -> JsonObject:
    """A mesh's counts, UV maps, shape keys and groups, and the faces, edges or vertices that select chooses.

    It is the mesh before its modifiers, in world metres. In Edit Mode it lists the user's selection.
    """
    obj, *others = arguments.mesh_objects(edit, arguments.select)
    if others:
        edit.note(f"The user's selection is also in {quote_all([each.name for each in others])}.")
    data: Any = obj.data
    with working.opened(edit, obj) as mesh:
        bm = mesh.bm
        names = {
            "materials": [material and material.name for material in mesh.materials],
            "uvMaps": data.uv_layers.keys(),
            "shapeKeys": data.shape_keys.key_blocks.keys() if data.shape_keys else [],
            "vertexGroups": mesh.groups,
        }
        described: JsonObject = {
            "name": obj.name,
            "vertices": len(bm.verts),
            "edges": len(bm.edges),
            "faces": len(bm.faces),
            "triangles": sum(len(face.loops) - 2 for face in bm.faces),
            "openEdges": sum(edge.is_boundary for edge in bm.edges),
            "nonManifoldEdges": sum(edge.is_wire or len(edge.link_faces) > 2 for edge in bm.edges),
            **{key: listed[:_LISTED] for key, listed in names.items() if listed},
        }
        if data.has_custom_normals:
            described["customNormals"] = True
        if not (arguments.select or (obj.mode == "EDIT" and data.total_vert_sel)):
            return described
        chosen = selection.select(mesh, arguments.selection(obj))
        for sequence in (bm.verts, bm.edges, bm.faces):
            sequence.index_update()
        room = 10**9 if edit.in_script else edit.settings.max_result_chars - 200 - len(str(described))
        listed = page("items", chosen.items, lambda item: _row(mesh, chosen.kind, item), arguments, room)
        return described | {"type": chosen.kind} | listed


def _row(mesh: working.WorkingMesh, kind: str, item: Any) -> JsonObject:
    space = mesh.view.space
    row: JsonObject = {
        "index": item.index,
        "position": space.point_out(mesh.to_world @ selection.centre(item)),
    }
    if kind != "vertices":
        row["vertices"] = [vertex.index for vertex in item.verts[:_LISTED]]
    if kind == "edges":
        row["length"] = rounded([item.calc_length() / space.metre])[0]
    if kind == "faces":
        normal = (mesh.from_world.to_3x3().transposed() @ item.normal).normalized()
        area = rounded([item.calc_area() / space.metre**2], 6)[0]
        row |= {"normal": space.scale_out(normal), "area": area, "slot": item.material_index}
    return row
