"""Modifiers, curves, text, geometry nodes and cloth. The artist's next step tries what is live."""

import numpy as np

from ..measures import Scene, Thing, near, only, over
from ..task import Category, Verdicts

category = Category("procedural", since=2)


@category.task(
    "I've only modelled the right wing. Mirror it across X so that edits to this side show on the other.",
    setup='world.mesh("Wing", {{0.2, 0, 1}, {2, 0.4, 1.3}, {2, 0.8, 1.3}, {0.2, 1, 1}}, {{0, 1, 2, 3}})',
    reference='world.modifier("Wing", "mirror")',
    wrong='world.mesh("Left", {{-0.2, 0, 1}, {-2, 0.4, 1.3}, {-2, 0.8, 1.3}, {-0.2, 1, 1}}, {{3, 2, 1, 0}})',
    changes=("Wing",),
    then='bpy.data.objects["Wing"].data.vertices[1].co.x = 3',
)
def live_mirror(scene: Scene) -> Verdicts:
    both = scene.new("Wing")
    yield "There is a wing on each side", near((both.low[0], both.high[0]), (-2, 2))
    edited = scene.later.new(*{piece.names[0] for piece in both.pieces})
    yield "An edit shows on both", near((edited.low[0], edited.high[0]), (-3, 3))


@category.task(
    "Give the column a quarter-turn twist from bottom to top. Non-destructive, please.",
    setup='floor(); beam("Column", 0.4, 2)',
    reference='world.modifier("Column", "simple_deform", '
    '{properties = {deform_method = "TWIST", deform_axis = "Z", angle = 90}})',
    wrong='world.modifier("Column", "simple_deform", {properties = {deform_axis = "Z", angle = 45}})',
    changes=("Column",),
)
def twist(scene: Scene) -> Verdicts:
    points, turns = scene["Column"].points, []
    for height in np.linspace(0, 2, 5):
        ring = points[np.abs(points[:, 2] - height) < 0.02]
        # A square looks the same every quarter turn, which the fourth power takes out.
        turns.append(np.angle(((ring[:, 0] + 1j * ring[:, 1]) ** 4).sum()))
    yield "It twists evenly through 90°", near(np.abs(np.degrees(np.diff(np.unwrap(turns)))) / 4, 22.5, 3)
    centers = scene.makeup("Column").centers, scene.before.objects["Column"].centers
    yield "The mesh itself is untouched", scene.keeps_mesh("Column") and near(*centers, 0.001)


@category.task(
    "Put the word OPEN on the front of the board in 2 cm thick letters. I may want to retype it later.",
    setup='floor(); box("Board", 1.2, 0.04, 0.5, 0, 0, 1, {color = "navy"})',
    reference='world.text("Sign", "OPEN", {width = 0.9, depth = 0.02, y = -0.03, z = 1.25})',
    wrong='world.text("Sign", "OPEN", {width = 0.9, depth = 0.02, y = 0.03, z = 1.25})',
)
def shop_sign(scene: Scene) -> Verdicts:
    sign = only([made for made in scene.after[1].objects.values() if made.kind == "font"], "text object")
    letters, board = scene.new(), scene["Board"]
    yield "It says OPEN", sign.text.strip() == "OPEN"
    yield "The letters are 2 cm thick", near(letters.size[1], 0.02, 0.006)
    yield "They are on the front", near(letters.high[1], board.low[1], 0.012)
    fits = (letters.low[::2] > board.low[::2]).all() and (letters.high[::2] < board.high[::2]).all()
    yield "They fit the board, and are not tiny", fits and letters.size[0] > 0.3


_POLES = 'floor(); post("Left pole", 0.15, 3, -2, 0); post("Right pole", 0.15, 3, 2, 0)'


@category.task(
    "String a 3 cm thick cable between the tops of the poles, sagging half a metre. Keep it a curve.",
    setup=_POLES,
    reference='world.curve("Cable", {{-2, 0, 3}, {0, 0, 2.5}, {2, 0, 3}}, {radius = 0.015})',
    wrong='world.curve("Cable", {{-2, 0, 3}, {0, 0, 2.5}, {2, 0, 3}}, {radius = 0.03})',
)
def sagging_cable(scene: Scene) -> Verdicts:
    cable = scene.new()
    yield "It is a curve", all(scene.makeup(piece.names[0]).kind == "curve" for piece in cable.pieces)
    ends = [cable.points[pick(cable.points[:, 0])] for pick in (np.argmin, np.argmax)]
    yield "It runs from top to top", near(ends, ((-2, 0, 3), (2, 0, 3)), 0.15)
    yield "It sags half a metre", near(cable.height(0.01, 0), 2.5, 0.1)
    yield "It is 3 cm thick", near(cable.size[1], 0.03, 0.006)


@category.task(
    "Line the path with copies of the bollard, about 1 m apart. They should follow when I reshape the path.",
    setup='floor(); post("Bollard", 0.15, 0.8, -4, 3); '
    'world.curve("Path", {{0, 0, 0}, {4, 1, 0}, {8, 0, 0}})',
    reference='world.along_curve("Bollard", {reference = "Path", spacing = 1})',
    wrong='for i = 0, 8 do post("B" .. i, 0.15, 0.8, i, 1 - (i - 4) ^ 2 / 16) end',
    changes=("Bollard",),
    then="""for _, point in ipairs(bpy.data.objects["Path"].data.splines[0].bezier_points) do
      for _, part in ipairs{"co", "handle_left", "handle_right"} do point[part].y = -point[part].y end
    end""",
)
def along_a_path(scene: Scene) -> Verdicts:
    def row(of: Scene) -> Thing:
        pieces = [
            piece for piece in of.after[1].pieces if piece.shape.span < 2 and piece.shape.center[0] > -1
        ]
        return Thing(pieces, "a row of bollards")

    spots = np.array(sorted(part.center.tolist() for part in row(scene).parts))
    gaps = np.linalg.norm(np.diff(spots, axis=0), axis=1)
    yield "They are about 1 m apart all along it", len(spots) >= 8 and near(gaps, 1, 0.2)
    yield "They follow its bend", near(spots[:, 1].max(), 1, 0.15)
    yield "They follow when it is reshaped", near(row(scene.later).low[1], -1.07, 0.15)


_SCATTER = """world.nodes{kind = "geometry", name = "Ground",
  inputs = {{name = "Count", type = "int", default = 50}},
  nodes = {
    {name = "where", type = "Random Value", properties = {data_type = "FLOAT_VECTOR"},
     inputs = {Min = {-1.9, -1.9, 0}, Max = {1.9, 1.9, 0}}},
    {name = "points", type = "Points", inputs = {Count = %s, Position = "where"}},
    {name = "pebble", type = "Ico Sphere", inputs = {Radius = 0.05}},
    {name = "copies", type = "Instance on Points", inputs = {Points = "points", Instance = "pebble"}},
    {name = "all", type = "Join Geometry", inputs = {Geometry = {"input.Geometry", "copies"}}}}}"""


@category.task(
    "With geometry nodes, scatter exactly 50 pebbles over the ground. Give the modifier a Count input.",
    setup='sheet("Ground", 4, 1)',
    reference=_SCATTER % '"input.Count"',
    wrong=_SCATTER % 50,
    changes=("Ground",),
    then="""for _, object in ipairs(bpy.data.objects) do
      for _, modifier in ipairs(object.modifiers) do pcall(function() modifier["Count"] = 12 end) end
    end""",
)
def pebbles(scene: Scene) -> Verdicts:
    def stones(of: Scene) -> Thing:
        return Thing([piece for piece in of.after[1].pieces if piece.shape.span < 2], "a pebble")

    strewn = stones(scene)
    yield "There are 50", len(strewn.pieces) == 50
    yield "They are spread over the ground", near(strewn.size[:2], 3.6, 1) and near(strewn.center[2], 0, 0.2)
    yield "The ground is still there", any(piece.shape.span > 5 for piece in scene["Ground"].pieces)
    yield "Count sets their number", len(stones(scene.later).pieces) == 12


@category.task(
    "Turn the flat field into rolling hills, 1 to 2 m from dip to crest. Keep the flat mesh underneath.",
    setup='sheet("Field", 20, 30)',
    reference='world.modifier("Field", "displace", {amount = 2, size = 6})',
    wrong='world.modifier("Field", "displace", {amount = 2, size = 0.2})',
    changes=("Field",),
)
def rolling_hills(scene: Scene) -> Verdicts:
    field = scene["Field"]
    normals = np.cross(*np.moveaxis(field.corners[:, 1:] - field.corners[:, :1], 1, 0))
    upright = np.abs(normals[:, 2]) / np.linalg.norm(normals, axis=1)
    yield "They are 1 to 2 m high", 0.9 <= field.size[2] <= 2.2
    yield "They are gentle", np.percentile(upright, 10) > np.cos(np.radians(35))
    yield "The field is as large", near(field.size[:2], 20, 0.5)
    yield "The mesh underneath is flat", near(scene.makeup("Field").centers[:, 2], 0, 0.001)


@category.task(
    "Drape the sheet over the table like a tablecloth.",
    setup='floor(); box("Table", 1, 1, 0.75); sheet("Sheet", 1.6, 16, 0.8)',
    reference='world.cloth("Sheet", {over = "Table"})',
    wrong='world.drop("Sheet")',
    changes=("Sheet",),
    frames=(1, 40),
)
def tablecloth(scene: Scene) -> Verdicts:
    cloth, table = scene.at(40, "Sheet"), scene["Table"]
    yield "It lies on the table", near(cloth.height(0, 0), 0.765, 0.025) and over(table, cloth)
    yield "Its edges hang down", cloth.low[2] < 0.55
    yield (
        "It does not pass through the table",
        not (np.abs(cloth.points - table.center) < table.size / 2 - 0.02).all(axis=1).any(),
    )
