"""What an object holds: its modifiers, constraints, bones and data."""

from typing import Any

import numpy as np

from ....agent.jsondata import JsonObject
from ...animation import fcurves
from ...core import rna
from ...core.space import rounded
from ...core.view import SceneView
from ...nodes import controls
from ...objects import transforms
from ...rigging import tips
from ...rigging.bones import at_rest

MOST_LISTED = 20
_MOST_SPLINES = 5
# What starts so is a name, the state of the interface, or another view of a value.
_OMITTED = ("name", "show_", "open_", "use_apply_on_spline", "width_pct")
_OF_A_CURVE = ("dimensions", "bevel_depth", "bevel_object", "taper_object", "extrude", "fill_mode")
_OF_A_TEXT = ("body", "font", "size", "align_x", "align_y", "extrude", "bevel_depth")
_OF_A_LIGHT = ("type", "energy", "color", "shadow_soft_size", "size", "spot_size", "angle", "use_shadow")
_OF_A_CAMERA = ("type", "lens", "sensor_width", "clip_start", "clip_end", "shift_x", "shift_y")


def present(values: dict[str, Any]) -> JsonObject:
    """Without those that are empty or false."""
    return {key: value for key, value in values.items() if value}


def some(key: str, items: list[Any]) -> JsonObject:
    """The first few, and how many more there are."""
    return present({key: items[:MOST_LISTED], f"more{key[0].upper()}{key[1:]}": len(items[MOST_LISTED:])})


def values(view: SceneView, struct: Any, names: tuple[str, ...]) -> JsonObject:
    """Those of `names` that it has, as `properties` takes them."""
    known = rna.settable(struct)
    found = {name: rna.plain(view, struct, known[name]) for name in names if name in known}
    return {name: value for name, value in found.items() if value is not None}


def settings(view: SceneView, struct: Any, everything: bool = False) -> JsonObject:
    """Of a modifier or a constraint. Unless `everything`, only what differs from Blender's defaults."""
    found = rna.read(
        view, struct, [name for name in rna.settable(struct) if name.startswith(_OMITTED)], everything
    )
    found |= {
        name: False
        for name in ("show_viewport", "show_render", "is_valid")
        if not getattr(struct, name, True)
    }
    # A limit that is switched on counts, even at its default of 0.
    limits = [name.removeprefix("use_") for name in found if name.startswith(("use_min_", "use_max_"))]
    found |= {name: 0 for name in limits if name not in found and getattr(struct, name, None) == 0}
    found |= some("vertex_indices", list(getattr(struct, "vertex_indices", ())))
    if getattr(struct, "node_group", None):
        found["inputs"] = controls.read(view, struct)
    return found


def bone_names(rig: Any) -> list[str]:
    return list(at_rest(rig).keys())


def bone(view: SceneView, rig: Any, name: str, in_full: bool = False) -> JsonObject:
    """Where it is in the world: as it is posed, or in Edit Mode as it is being edited."""
    is_edited, world = rig.mode == "EDIT", transforms.world_matrix(view, rig)
    rest, posed = at_rest(rig)[name], rig.pose.bones.get(name)
    placed = rest if is_edited else posed
    found: JsonObject = {
        "name": name,
        "head": view.space.point_out(world @ placed.head),
        "tail": view.space.point_out(world @ placed.tail),
    }
    held = posed.constraints[:] if posed else []
    is_posed = posed and not np.allclose(posed.matrix_basis, np.eye(4), atol=1e-5)
    found |= present({"parent": rest.parent and rest.parent.name, "posed": is_posed})
    found |= present({"constraints": [each.type.lower() for each in held]})
    if not in_full:
        return found
    found |= {"connected": rest.use_connect, "deforms": rest.use_deform}
    found |= some("children", [child.name for child in rest.children])
    if not is_edited and tips.point_across(rig):
        found["runsTo"] = view.space.point_out(world @ posed.matrix @ tips.of(posed))
    found |= some("collections", [each.name for each in rest.collections])
    found |= present({"constraintSettings": {each.name: settings(view, each) for each in held}})
    if posed:
        own, prefix = posed.matrix_basis, f"{posed.path_from_id()}."
        paths = [path.removeprefix(prefix) for path in fcurves.animated_paths(rig) if path.startswith(prefix)]
        found["pose"] = {
            "location": rounded(own.to_translation() / view.space.metre),
            "rotation": rounded(np.degrees(own.to_euler()).tolist(), 3),
            "scale": rounded(own.to_scale()),
        }
        found |= some("animated", paths)
    return found


def slots(obj: Any) -> JsonObject:
    """The material in each, where the list of materials does not tell that."""
    names = [slot.material and slot.material.name for slot in obj.material_slots]
    return some("materialSlots", names) if len(names) > 1 else {}


def data(view: SceneView, obj: Any) -> JsonObject:
    """By the type of the object."""
    held = obj.data
    match obj.type:
        case "MESH":
            groups = some("vertexGroups", obj.vertex_groups.keys())
            return {"uvMaps": held.uv_layers.keys()} | _shape_keys(held) | groups
        case "LATTICE":
            return {"points": [held.points_u, held.points_v, held.points_w]} | _shape_keys(held)
        case "CURVE":
            # In Edit Mode the splines are those that are being edited.
            rows = [_spline(view, obj, each) for each in held.splines[:_MOST_SPLINES]]
            rest = present({"moreSplines": len(held.splines) - len(rows)})
            return {"curve": values(view, held, _OF_A_CURVE), "splines": rows} | rest | _shape_keys(held)
        case "FONT":
            text = values(view, held, _OF_A_TEXT) | {"body": held.body[:1000], "font": held.font.name}
            return {"text": text}
        case "LIGHT":
            return {"light": values(view, held, _OF_A_LIGHT)}
        case "CAMERA":
            focus = ("use_dof", "focus_object", "focus_distance", "aperture_fstop")
            lens = values(view, held, _OF_A_CAMERA + ("ortho_scale",) * (held.type == "ORTHO"))
            return {
                "camera": lens | {"dof": values(view, held.dof, focus if held.dof.use_dof else focus[:1])}
            }
    return present({"instanceOf": obj.instance_collection and obj.instance_collection.name})


def _shape_keys(held: Any) -> JsonObject:
    keys = held.shape_keys.key_blocks[1:] if held.shape_keys else []
    return present({"shapeKeys": {key.name: rounded([key.value])[0] for key in keys[: 3 * MOST_LISTED]}})


def _spline(view: SceneView, obj: Any, spline: Any) -> JsonObject:
    world, points = transforms.world_matrix(view, obj), spline.bezier_points or spline.points
    found: JsonObject = {"type": spline.type.lower(), "closed": spline.use_cyclic_u}
    found["points"] = [view.space.point_out(world @ point.co.xyz) for point in points[:MOST_LISTED]]
    return found | present({"morePoints": max(len(points) - MOST_LISTED, 0)})
