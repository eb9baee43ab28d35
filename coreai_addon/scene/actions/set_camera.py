"""A camera's lens and focus."""

from typing import Any

from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import at_once
from ...tools.arguments import Arguments, Name
from ...tools.names import quote
from ..core import animated, rna
from ..core.edit import Edit
from ..objects import transforms
from ..spatial import framing
from .toolset import world_command


class SetCamera(Arguments):
    name: Name | None = Field(default=None, alias="targetName", description="Without it, the active camera.")
    focal_length: float | None = Field(default=None, ge=1, le=5000, description="In millimetres.")
    focus: Name | None = Field(default=None, description="An object to keep sharp, wherever it moves.")
    focus_distance: float | None = Field(default=None, gt=0, description="Metres, in place of an object.")
    f_stop: float | None = Field(default=None, ge=0.1, le=128, description="Lower blurs more.")
    depth_of_field: bool | None = Field(default=None, description="A focus or an fStop turns it on.")
    active: bool = Field(default=False, description="Make it the camera that the scene renders through.")
    properties: rna.Properties = Field(default={}, description="Any others, such as clip_end or shift_y.")


@world_command.action(
    "set_camera",
    group="shot",
    hint="focalLength?, focus?, fStop?",
    lua={"set_camera": ()},
    sample={"focalLength": 85, "focus": "Chair", "fStop": 2},
)
def set_camera(arguments: SetCamera, edit: Edit) -> str:
    """Set a camera's focal length, and its depth of field: what is in focus, and the f-stop.

    The camera does not move. To fit the subject into the new lens, use `frame` afterwards.
    """
    given = _properties(arguments)
    if not (given or arguments.active):
        raise ToolError("Give focalLength, focus, focusDistance, fStop, depthOfField, active or properties.")
    camera: Any = edit.touch(_camera(arguments, edit))
    if arguments.focus and edit.find(arguments.focus) == camera:
        raise ToolError("A camera cannot focus on itself. Name its subject as focus.")
    changed = arguments.active and edit.scene.camera != camera
    if changed:
        edit.journal.set(edit.scene, "camera", camera)
    if given:
        changed |= rna.assign(edit, edit.own_data(camera), given, "the camera", without=("name",))
    _note_surprises(arguments, edit, camera)
    return f"{quote(camera.name)} {'has' if changed else 'already had'} {_described(edit, camera.data)}."


def _properties(arguments: SetCamera) -> dict[str, Any]:
    if arguments.focus and arguments.focus_distance:
        raise ToolError("Give either focus or focusDistance.")
    blurs = bool(arguments.focus or arguments.focus_distance or arguments.f_stop) or None
    given = {
        "lens": arguments.focal_length,
        "dof.use_dof": blurs if arguments.depth_of_field is None else arguments.depth_of_field,
        # An object would override the distance.
        "dof.focus_object": "" if arguments.focus_distance else arguments.focus,
        "dof.focus_distance": arguments.focus_distance,
        "dof.aperture_fstop": arguments.f_stop,
    }
    return {key: value for key, value in given.items() if value is not None} | arguments.properties


def _camera(arguments: SetCamera, edit: Edit) -> Any:
    named = edit.find(arguments.name, "camera") if arguments.name else edit.scene.camera
    if named is None:
        raise ToolError("The scene has no camera. Use frame to make one that shows the subject.")
    # A camera component is a child of the object that has it.
    if found := next((obj for obj in edit.relations.family(named) if obj.type == "CAMERA"), None):
        return found
    raise ToolError(f"{quote(named.name)} is no camera. Name one, or give this object as focus.")


def _described(edit: Edit, lens: Any) -> str:
    words = "an orthographic view" if lens.type == "ORTHO" else f"a lens of {lens.lens:.4g} mm"
    if not (dof := lens.dof).use_dof:
        return f"{words}, with everything sharp"
    subject = dof.focus_object
    focus = f"on {quote(subject.name)}" if subject else f"at {dof.focus_distance / edit.space.metre:.4g} m"
    return f"{words} at f/{dof.aperture_fstop:.3g}, focused {focus}"


def _note_surprises(arguments: SetCamera, edit: Edit, camera: Any) -> None:
    lens = camera.data
    if arguments.focal_length and lens.type == "ORTHO":
        edit.note("The focal length has no effect on an orthographic camera. Its zoom is ortho_scale.")
    if camera != edit.scene.camera:
        edit.note("The scene renders through another camera. To use this one, set active.")
    if lens.animation_data and (paths := {c.data_path for c in animated.playing_curves(lens.animation_data)}):
        for path in paths.intersection(_properties(arguments)):
            edit.note(f"{path} has keyframes, which override this value when the frame changes.")
    if arguments.focus:
        _note_focus(edit, camera, lens.dof.focus_object)


def _note_focus(edit: Edit, camera: Any, subject: Any) -> None:
    """Blender focuses on an object's origin, which may lie far from what is seen of it."""
    into_view = transforms.world_matrix(edit, camera).normalized().inverted_safe()
    depth = -(into_view @ transforms.world_matrix(edit, subject).translation).z
    if depth <= 0:
        edit.note(f"The origin of {quote(subject.name)} is not in front of the camera. Use frame.")
    elif subject.type == "MESH" and len(points := at_once(framing.points_of(edit, [subject]))):
        depths = -(points @ into_view[2][:3] + into_view[2][3]) / edit.space.metre
        if not 0.95 * depths.min() <= depth / edit.space.metre <= 1.05 * depths.max():
            middle = (depths.min() + depths.max()) / 2
            edit.note(f"Focus is on its origin, which lies outside it. Give focusDistance {middle:.3g}.")
