-- What every recipe starts with. The shapes themselves are in shapes.py.
-- This file is joined into one line, so a comment must have a line to itself.

local given = inputs()
W, D, H = table.unpack(given.size)
style, seed, low, fields = given.style, given.seed, given.low, given.fields
inputs, job = nil, nil

local function with(base, more)
  local merged = {}
  for key, value in pairs(base) do merged[key] = value end
  for key, value in pairs(more or {}) do merged[key] = value end
  return merged
end

-- Numbers and chance.

min, max, abs, floor, sqrt = math.min, math.max, math.abs, math.floor, math.sqrt
function sin(degrees) return math.sin(math.rad(degrees)) end
function cos(degrees) return math.cos(math.rad(degrees)) end
function random(from, to) return from + (to - from) * math.random() end
function pick(list) return list[math.random(#list)] end
-- How many pieces of about this size fill a length: at least one.
function fitting(length, piece) return max(1, floor(length / piece + 0.5)) end

-- Loops.

local function each(list)
  local place = 0
  return function()
    place = place + 1
    if list[place] then return table.unpack(list[place]) end
  end
end

function sides() return each({ { -1 }, { 1 } }) end
function corners(x, y) return each({ { -x, -y, -1, -1 }, { x, -y, 1, -1 }, { -x, y, -1, 1 }, { x, y, 1, 1 } }) end

-- The middle, width and number of each of `count` equal cells in a length about 0.
function cells(count, length)
  local list = {}
  for n = 1, count do list[n] = { length * ((n - 0.5) / count - 0.5), length / count, n } end
  return each(list)
end

-- x, y, angle and number of `count` points on a circle.
function around(count, radius, start)
  local list = {}
  for n = 1, count do
    local angle = (start or 90) + 360 * (n - 1) / count
    list[n] = { radius * cos(angle), radius * sin(angle), angle, n }
  end
  return each(list)
end

-- Points of a circle about x, y, added to `points`.
function arc(x, y, radius, from, to, points)
  points = points or {}
  local steps = fitting(abs(to - from), low and 30 or 10)
  for n = 0, steps do
    local angle = from + (to - from) * n / steps
    points[#points + 1] = { x + radius * cos(angle), y + radius * sin(angle) }
  end
  return points
end

-- Finishes.

function finish(material, color, more) return with({ material = material, color = color }, more) end
function paint(color, name) return finish("plastic", color, { roughness = 0.45, name = name }) end
function fabric(color, name) return finish("fabric", color, { name = name }) end
function glaze(color, name) return finish("ceramic", color, { name = name }) end
function shade(color)
  local lit = min(fields.brightness or 1, 2)
  return finish("shade", lit > 0 and (color or "#ffcf96") or "#efe4d0", { glow = lit * 1.3, name = "Lampshade" })
end

-- The finish that a call's colour and material replace. The seed takes those that are given in turn.
function main(...) return with((select(seed % select("#", ...) + 1, ...)), { main = true }) end

local function named(material, color, name, roughness)
  return finish(material, color, { name = name, roughness = roughness })
end

oak, walnut = named("wood", "#c39a6b", "Oak"), named("wood", "#7b5234", "Walnut")
birch, weathered = named("wood", "#dcc39c", "Birch"), named("wood", "#94795c", "Weathered Wood", 0.75)
steel, chrome = named("metal", "#c4c6c9", "Steel"), named("chrome", nil, "Chrome")
brass, iron = named("gold", "#dcb56e", "Brass", 0.3), named("plastic", "#232325", "Black Iron", 0.42)
glass, screen = named("glass", nil, "Glass"), named("plastic", "#0b0d11", "Dark Glass", 0.08)
china, marble = glaze("#f2f0ea", "China"), named("marble", nil, "Marble")
terracotta, soil = named("plaster", "#b8653f", "Terracotta"), named("sand", "#33261c", "Soil")
bark, greenery = named("bark", nil, "Bark"), named("leaf", nil, "Leaves")
tan, rubber = named("leather", "#9a582c", "Tan Leather"), named("rubber", nil, "Rubber")
white, cream, charcoal = paint("#eeece6", "White"), paint("#e6dcc6", "Cream"), paint("#36383b", "Charcoal")
sage, navy, forest = paint("#8b9c86", "Sage"), paint("#2f4058", "Navy"), paint("#34503f", "Forest")
rust, ochre = paint("#a8502c", "Rust"), paint("#cf9c43", "Ochre")
linen, wool = fabric("#d9cfc0", "Linen"), fabric("#8d9094", "Grey Wool")
cotton = fabric("#f0ede6", "White Cotton")
accents = { rust, ochre, forest, navy, cream, sage, charcoal }
textiles = {
  fabric("#a8502c", "Rust Cloth"), fabric("#cf9c43", "Ochre Cloth"), fabric("#3f574b", "Green Cloth"),
  fabric("#3a4d68", "Blue Cloth"), fabric("#c4958a", "Rose Cloth"),
}

-- Shapes made of others.

local begin, finish_group, rows_sheet, plain_light = begin_group, end_group, sheet, light
begin_group, end_group = nil, nil

-- What `make` makes is measured from `at`, and turned and scaled with it.
function group(at, turn, make)
  begin(at, turn)
  make()
  finish_group()
end

-- point(u, v) gives each point, for u and v from 0 to 1.
function sheet(columns, rows, point, look, more)
  if low then columns, rows = max(min(columns, 2), columns // 3), max(min(rows, 2), rows // 3) end
  local grid = {}
  for row = 0, rows do
    grid[row + 1] = {}
    for column = 0, columns do grid[row + 1][column + 1] = point(column / columns, row / rows) end
  end
  rows_sheet(grid, look, more)
end

function light(at, watts, more) plain_light(at, watts * (fields.brightness or 1), more) end

function ball(size, middle, look)
  blob({ size, size, size }, { middle[1], middle[2], middle[3] - size / 2 }, look)
end

-- A disc that faces the front, from its back at `at`.
function disc(radius, thickness, at, look, more) cylinder(radius, thickness, at, look, with({ rx = 90 }, more)) end

-- A hoop about `at`, lying flat.
function ring(radius, thickness, at, look, more)
  local profile = {}
  for x, z in around(low and 4 or 8, thickness / 2) do profile[#profile + 1] = { radius + x, z } end
  profile[#profile + 1] = profile[1]
  lathe(profile, at, look, more)
end

-- Four tapered legs, whose tops are at plus and minus x and y.
function legs(x, y, height, radius, look, splay)
  for at_x, at_y, sx, sy in corners(x, y) do
    local out = splay or 0
    tube({ { at_x + sx * out, at_y + sy * out, 0 }, { at_x, at_y, height } }, radius * 0.58, look, { tip = radius })
  end
end

-- Four bars round an upright opening. `size` is the outside.
function frame(size, bar, at, look, turn)
  group(at, turn, function()
    for side in sides() do box({ bar, size[2], size[3] }, { side * (size[1] - bar) / 2, 0, 0 }, look) end
    for _, z in ipairs({ 0, size[3] - bar }) do box({ size[1] - 2 * bar, size[2], bar }, { 0, 0, z }, look) end
  end)
end

-- A door or drawer front, 2 cm thick, whose back is at `at`. A panelled one has a raised border.
function front(width, height, at, look, panelled)
  local x, y, z = table.unpack(at)
  width, height, z = width - 0.005, height - 0.005, z + 0.0025
  if not panelled or low then return box({ width, 0.02, height }, { x, y - 0.01, z }, look) end
  box({ width - 0.01, 0.01, height - 0.01 }, { x, y - 0.005, z + 0.005 }, look)
  frame({ width, 0.02, height }, min(0.06, height / 4.5, width / 4.5), { x, y - 0.01, z }, look)
end

-- Both stand 2.5 cm out of the front at `at`.
function knob(at, look)
  lathe({ { 0, 0 }, { 0.006, 0 }, { 0.006, 0.012 }, { 0.015, 0.017 }, { 0.012, 0.024 }, { 0, 0.025 } }, at, look, { rx = 90 })
end

function handle(length, at, look, upright)
  local half = length / 2
  tube({ { -half, 0, 0 }, { -half, -0.02, 0 }, { half, -0.02, 0 }, { half, 0, 0 } }, 0.005, look,
    { at = at, bend = 0.01, ry = upright and 90 or 0 })
end

-- A swan-necked tap whose spout points to the front.
function tap(height, reach, at, look)
  group(at, {}, function()
    cylinder(0.022, 0.05, { 0, 0, 0 }, look)
    local top = height - 0.011
    tube({ { 0, 0, 0 }, { 0, 0, top }, { 0, -reach, top }, { 0, -reach, height * 0.62 } }, 0.011, look, { bend = reach / 2 })
    tube({ { 0, 0, 0.03 }, { 0.04, 0, 0.035 }, { 0.065, 0, 0.07 } }, 0.007, look, { bend = 0.01 })
  end)
end

-- A leaf that grows from `at` along y, and droops. Turn it with rx to raise it, and rz.
function leaf(length, width, at, look, turn, droop)
  sheet(2, 6, function(u, v)
    local half = width / 2 * (0.03 + sin(180 * v ^ 0.8) ^ 0.7)
    return { (2 * u - 1) * half, v * length, abs(2 * u - 1) * half * 0.3 - (droop or 0.3) * length * v ^ 2 }
  end, look, with({ at = at }, turn))
end

-- A flower pot, filled with soil to 2 cm under its rim.
function pot(radius, height, at, look)
  local inner, fill = radius * 0.9, height - min(0.02, height / 8)
  lathe({ { 0, 0 }, { radius * 0.74, 0 }, { radius, height }, { inner, height }, { inner * 0.97, fill - 0.005 }, { 0, fill - 0.005 } },
    at, look, { bend = radius / 25 })
  cylinder(inner * 0.99, 0.01, { at[1], at[2], at[3] + fill - 0.01 }, soil, { round = 0 })
end

-- A book that stands with its spine to the front.
function book(size, at, look, turn)
  local thick, deep, tall = table.unpack(size)
  if low then return box(size, at, look, turn) end
  local x, y = thick / 2, deep / 2
  group(at, turn, function()
    extrude({ { -x, y }, { -x, 0.003 - y }, { 0, -y }, { x, 0.003 - y }, { x, y }, { x - 0.002, y }, { x - 0.002, 0.006 - y },
      { 0.002 - x, 0.006 - y }, { 0.002 - x, y } }, tall, { 0, 0, 0 }, look, { round = 0 })
    box({ thick - 0.004, deep - 0.009, tall - 0.006 }, { 0, 0.0015, 0.003 }, cream, { round = 0 })
  end)
end

-- Books side by side from x = `from` to `to`, with their spines at y.
function book_row(from, to, y, z, depth, height)
  local x, look, tall = from, nil, nil
  while to - x > 0.012 do
    local thick = min(random(0.022, 0.05), to - x)
    if not look or random(0, 1) < 0.7 then look, tall = pick({ pick(accents), pick(accents), pick(accents), pick(accents), tan, cream }), height * random(0.72, 1) end
    box({ thick - 0.001, depth, tall }, { x + thick / 2, y + depth / 2, z }, look, { round = 0 })
    if not low and random(0, 1) < 0.45 then
      box({ thick * 0.6, 0.01, tall * 0.14 }, { x + thick / 2, y + 0.004, z + tall * 0.68 }, look == cream and charcoal or cream, { round = 0 })
    end
    x = x + thick
  end
end
