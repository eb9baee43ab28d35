"""Editing and cleaning up meshes."""

import numpy as np

from ..measures import Absent, Scene, has_hue, is_ball, is_solid, near, same_box
from ..task import Category, Verdicts

category = Category("meshes", since=2)


@category.task(
    "Hollow the block out from the top into a planter: 5 cm walls, 30 cm deep inside.",
    setup='floor(); box("Block", 1.2, 0.5, 0.4, 1, 0, 0, {color = "peru"})',
    reference='world.edit_mesh("Block", {{op = "inset", amount = 0.05}, {op = "extrude", amount = -0.3}}, '
    '{select = {side = "top"}})',
    wrong='world.edit_mesh("Block", {{op = "extrude", amount = -0.3}}, {select = {side = "top"}})',
    changes=("Block",),
)
def planter(scene: Scene) -> Verdicts:
    block = scene["Block"]
    yield "Its outside is the same size", same_box(block, scene.was("Block"))
    yield "It is 30 cm deep inside", near(block.height(1, 0), 0.1, 0.005)
    for axis, sides in ((0, (0.4, 0.45, 1.55, 1.6)), (1, (-0.25, -0.2, 0.2, 0.25))):
        met = block.crossings((1, 0, 0.3), axis)
        yield f"The walls along {'XY'[axis]} are 5 cm thick", len(met) == 4 and near(met, sides, 0.005)


@category.task(
    "This scanned crate won't 3D-print: the slicer says it isn't watertight. Clean it up.",
    setup="""local vertices, faces = {}, {}
    for side = 1, 5 do
      local n = #vertices
      for _, corner in ipairs(SIDES[side]) do vertices[#vertices + 1] = CORNERS[corner + 1] end
      faces[side] = side == 3 and {n + 3, n + 2, n + 1, n} or {n, n + 1, n + 2, n + 3}
    end
    raw("Scan", vertices, faces)""",
    reference='world.repair_mesh("Scan", {fixes = {"doubles", "normals", "holes"}})',
    wrong='world.repair_mesh("Scan", {fixes = {"doubles", "normals"}})',
    changes=("Scan",),
)
def watertight(scene: Scene) -> Verdicts:
    scan = scene["Scan"]
    yield "It is one closed surface that faces outwards", len(scan.pieces) == 1 and is_solid(scan)
    yield "It is the same size", same_box(scan, scene.was("Scan"))


@category.task(
    "The boulder is too heavy for mobile. Get it under 300 triangles without losing its shape.",
    setup='floor(); ball("Boulder", 2, 0, 0, 0, {color = "gray"})',
    reference='world.decimate("Boulder", 280)',
    wrong='world.decimate("Boulder", 8)',
    changes=("Boulder",),
)
def triangle_budget(scene: Scene) -> Verdicts:
    boulder = scene["Boulder"]
    yield "It has under 300 triangles", len(boulder.corners) < 300
    yield "It is as round and as large", is_ball(boulder) and same_box(boulder, scene.was("Boulder"), 0.1)


@category.task(
    "Prep the crate for the engine: scale 1, pivot in the middle of its base. It mustn't move.",
    setup='floor(); box("Crate", 0.8, 0.6, 0.5, 2, 1, 0, {color = "peru"})',
    reference='world.apply_transform("Crate"); world.set_origin("Crate", "bottom")',
    wrong='world.change("Crate", {scale = 1}); world.set_origin("Crate", "bottom")',
)
def pivot_and_scale(scene: Scene) -> Verdicts:
    crate = scene.makeup("Crate")
    yield "Its scale is 1", near(crate.scale, 1, 0.001)
    yield "Its origin is in the middle of its base", near(crate.origin, (2, 1, 0), 0.005)


@category.task(
    "The die has no UVs. Unwrap it so that I can paint each side on its own.",
    setup='raw("Die", CORNERS, SIDES)',
    reference='world.unwrap("Die")',
    wrong='bpy.data.meshes["Die"].uv_layers.new()',
)
def unwrap(scene: Scene) -> Verdicts:
    if (uvs := scene.makeup("Die").uvs) is None:
        raise Absent("a UV map")
    areas = np.abs(np.linalg.det(uvs[:, 1:] - uvs[:, :1])) / 2
    yield "The map lies within the image", near(uvs, 0.5, 0.501)
    yield "The sides get like shares, and a fair part of it", areas.min() > max(0.7 * areas.max(), 0.015)
    # From each triangle's centre to each triangle's corners: a point is inside if they all turn one way.
    arms = uvs[None] - uvs.mean(axis=1)[:, None, None]
    turns = np.linalg.det(np.stack([arms, np.roll(arms, 1, axis=2)], axis=-1))
    yield "No side lies on another", ((turns > 0).all(axis=2) | (turns < 0).all(axis=2)).sum() == len(uvs)


@category.task(
    "These three bollards came in as one mesh. Split them into separate objects.",
    setup='floor(); for i = 1, 3 do post("B" .. i, 0.2, 0.9, i, 0) end; '
    'world.join("Bollards", {"B1", "B2", "B3"})',
    reference='world.separate("Bollards", "loose")',
    wrong='world.duplicate("Bollards"); world.duplicate("Bollards")',
    changes=("Bollards",),
)
def split_apart(scene: Scene) -> Verdicts:
    posts = scene.new("Bollards")
    yield (
        "There are three, where they were",
        len(posts.pieces) == 3 and same_box(posts, scene.was("Bollards")),
    )
    yield "Each is an object", len({piece.names[0] for piece in posts.pieces}) == 3


@category.task(
    "Make just the top face of the dirt block grass green. Keep it one mesh.",
    setup='floor(); box("Dirt", 1, 1, 1, 0, 0, 0, {color = "sienna"})',
    reference='world.edit_mesh("Dirt", {{op = "material", color = "green"}}, {select = {side = "top"}})',
    wrong='world.set_color("Dirt", "green")',
    changes=("Dirt",),
)
def green_top(scene: Scene) -> Verdicts:
    dirt, brown = scene.makeup("Dirt"), scene.was("Dirt").color
    on_top = dirt.centers[:, 2] > 0.999
    yield "The top is green", on_top.any() and all(has_hue(color, 110, 40) for color in dirt.colors[on_top])
    yield "The sides are as they were", near(dirt.colors[~on_top], brown)
    yield "It is the same block", same_box(scene["Dirt"], scene.was("Dirt"))
