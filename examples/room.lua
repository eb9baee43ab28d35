-- A living room in late sun.
--   coreai run examples/room.lua --out room.blend

local spawn, lathe, tube, extrude = coreai_world_spawn, coreai_world_lathe, coreai_world_tube, coreai_world_extrude
local place, modifier = coreai_world_place, coreai_world_modifier
local OAK, WALNUT, CHALK, INK = "#c39a6b", "#7b5234", "#efe9df", "#1f1d1b"
math.randomseed(4)

-- Parts go into the group that was begun last, and are measured from it.
local current
local function group(name, fields)
  fields.prefab, fields.name, fields.collection = "empty", name, fields.collection or "Furniture"
  spawn(fields)
  current = fields
end

local function part(fields)
  fields.parent, fields.collection = current.name, current.collection
  return fields
end

local function box(name, size, at, fields)
  fields.prefab, fields.name, fields.bevel = "cube", name, fields.bevel or 0.004
  fields.scale_x, fields.scale_y, fields.scale_z = table.unpack(size)
  fields.x, fields.y, fields.z = table.unpack(at)
  spawn(part(fields))
end

local function arc(radius, from, to, points)
  points = points or {}
  for degrees = from, to, 10 do
    points[#points + 1] = { radius * math.cos(math.rad(degrees)), radius * math.sin(math.rad(degrees)) }
  end
  return points
end

-- A sheet of quads, where point(u, v) gives each vertex for u and v from -1 to 1.
local function sheet(name, steps, point, fields)
  local vertices, faces = {}, {}
  for row = 0, steps do
    for column = 0, steps do
      vertices[#vertices + 1] = point(2 * column / steps - 1, 2 * row / steps - 1)
      local n = #vertices
      if row > 0 and column > 0 then faces[#faces + 1] = { n - steps - 2, n - steps - 1, n, n - 1 } end
    end
  end
  coreai_world_mesh(name, vertices, faces, part(fields))
end

-- The shell, with a window cut out of the left wall.
group("Room", { collection = "Architecture" })
box("Floor", { 6.4, 7, 0.1 }, { 0, -1.1, -0.05 }, { material = "planks" })
box("Ceiling", { 6.4, 7, 0.1 }, { 0, -1.1, 3.25 }, { material = "plaster", color = CHALK })
box("Back Wall", { 6.4, 0.2, 3.2 }, { 0, 2.3, 1.6 }, { material = "plaster", color = "#5f7468" })
box("Right Wall", { 0.2, 6.8, 3.2 }, { 3.1, -1.2, 1.6 }, { material = "plaster", color = CHALK })
box("Left Wall", { 0.2, 6.8, 3.2 }, { -2.7, -1.2, 1.6 }, { material = "plaster", color = CHALK, bevel = 0 })
box("Front Wall", { 6, 0.2, 3.2 }, { 0.2, -4.5, 1.6 }, { material = "plaster", color = CHALK })
box("Opening", { 0.6, 2.2, 2 }, { -2.7, 0.45, 1.6 }, { bevel = 0 })
modifier("Left Wall", "boolean", { reference = "Opening" })
box("Sill", { 0.3, 2.3, 0.04 }, { -2.66, 0.45, 0.61 }, { material = "wood", color = OAK })
box("Mullions", { 0.05, 0.045, 2 }, { -2.74, -0.63, 1.6 }, { color = INK })
modifier("Mullions", "array", { count = 4, y = 0.72 })
box("Transoms", { 0.04, 2.2, 0.035 }, { -2.74, 0.45, 0.65 }, { color = INK })
modifier("Transoms", "array", { count = 4, z = 0.645 })
box("Back Skirting", { 5.6, 0.03, 0.14 }, { 0.2, 2.185, 0.07 }, { color = "#5f7468" })
box("Left Skirting", { 0.02, 6.7, 0.14 }, { -2.59, -1.2, 0.07 }, { color = CHALK })
box("Battens", { 0.05, 0.016, 1 }, { -2.4, 2.192, 0.6 }, { color = "#5f7468" })
modifier("Battens", "array", { count = 14, x = 0.4 })
box("Dado", { 5.6, 0.035, 0.05 }, { 0.2, 2.183, 1.12 }, { color = "#5f7468" })
tube("Curtain Rail", { { -2.6, -1.1, 2.74 }, { -2.5, -1.1, 2.74 }, { -2.5, 2.05, 2.74 }, { -2.6, 2.05, 2.74 } },
  part({ radius = 0.012, color = INK }))
sheet("Curtain", 60, function(u, v)
  local fold = math.sin(u * 19 + math.sin(u * 5 + v)) * (0.04 - 0.012 * v)
  return { -2.5 + fold, 1.72 + u * (0.3 - 0.03 * v), 1.38 + 1.36 * v }
end, { material = "fabric", color = "#eee6d8" })
coreai_world_smooth("Curtain", { angle = 180 })

group("Rug", { x = -0.3, y = 0.15 })
box("Rug Border", { 3.3, 2.1, 0.012 }, { 0, 0, 0.006 }, { material = "fabric", color = "#a89478" })
box("Rug Field", { 3.1, 1.9, 0.012 }, { 0, 0, 0.008 }, { material = "fabric", color = "#cfc2aa" })
box("Rug Stripes", { 3.1, 0.012, 0.012 }, { 0, -0.8, 0.0085 }, { material = "fabric", color = "#7d6c58", bevel = 0 })
modifier("Rug Stripes", "array", { count = 9, y = 0.2 })

local function pillow(name, size, fields)
  fields.material = "fabric"
  sheet(name, 14, function(u, v)
    local puff = ((1 - u ^ 2) * (1 - v ^ 2)) ^ 0.45
    return { u * size * (0.46 + 0.04 * v ^ 2), -0.001 - 0.085 * puff, v * size * (0.46 + 0.04 * u ^ 2) }
  end, fields)
  coreai_world_smooth(name, { angle = 180 })
  modifier(name, "mirror", { axis = "y" })
end

-- A sofa, or with one seat an armchair.
local function seating(name, seats, material, color, where)
  group(name, where)
  local half = seats * 0.36
  local function soft(bevel, rx) return { material = material, color = color, bevel = bevel, rx = rx } end
  box(name .. " Base", { 2 * half + 0.1, 0.86, 0.14 }, { 0, 0, 0.23 }, soft(0.03))
  box(name .. " Back", { 2 * half + 0.1, 0.14, 0.56 }, { 0, 0.37, 0.48 }, soft(0.05))
  box(name .. " Arms", { 0.16, 0.9, 0.46 }, { half + 0.08, 0, 0.39 }, soft(0.065))
  modifier(name .. " Arms", "mirror", { reference = name })
  box(name .. " Seats", { 0.715, 0.76, 0.17 }, { 0.36 - half, -0.08, 0.38 }, soft(0.06))
  box(name .. " Cushions", { 0.71, 0.2, 0.46 }, { 0.36 - half, 0.23, 0.66 }, soft(0.09, -12))
  for _, row in ipairs({ " Seats", " Cushions" }) do
    modifier(name .. row, "array", { count = seats, x = 0.72 })
    modifier(name .. row, "subdivision")
    modifier(name .. row, "displace", { amount = 0.018, size = 0.25 })
  end
  lathe(name .. " Legs", { { 0, 0 }, { 0.014, 0 }, { 0.026, 0.17 }, { 0, 0.17 } },
    part({ x = half + 0.04, y = 0.35, material = "wood", color = WALNUT }))
  modifier(name .. " Legs", "mirror", { reference = name })
  modifier(name .. " Legs", "mirror", { reference = name, axis = "y" })
end

seating("Sofa", 3, "fabric", "#d9cfc0", { x = -0.2, y = 1.68 })
pillow("Rust Pillow", 0.48, { x = -0.82, y = 0.02, z = 0.68, rx = -20, rz = 22, color = "#a8502c" })
pillow("Ochre Pillow", 0.38, { x = -0.5, y = -0.04, z = 0.63, rx = -26, rz = 6, color = "#cf9c43" })
pillow("Green Pillow", 0.48, { x = 0.82, y = 0.02, z = 0.68, rx = -20, rz = -20, color = "#3f574b" })
seating("Armchair", 1, "leather", "#9a582c", { x = -1.6, y = -0.1, rz = 68, scale = 0.88 })
coreai_world_drop("Armchair")

group("Coffee Table", { x = -0.05, y = 0.25 })
lathe("Table Top", { { 0, 0.36 }, { 0.5, 0.36 }, { 0.53, 0.385 }, { 0.53, 0.4 }, { 0, 0.4 } },
  part({ material = "wood", color = WALNUT, segments = 96, bevel = 0.004 }))
for leg = 1, 3 do
  tube("Table Leg " .. leg, { { 0.42, 0, 0 }, { 0.3, 0, 0.37 } },
    part({ radius = 0.015, end_radius = 0.028, rz = 120 * leg, material = "wood", color = WALNUT }))
end
place("Coffee Table", "on", "Rug")

group("Books", { x = 0.15, y = 0.12, z = 1, rz = 20 })
box("Lower Book", { 0.3, 0.22, 0.03 }, { 0, 0, 0.015 }, { color = "#e8e0d0" })
box("Upper Book", { 0.26, 0.19, 0.025 }, { 0, 0, 0.0425 }, { color = "#a8502c", rz = -14 })
lathe("Bowl", { { 0, 0 }, { 0.03, 0 }, { 0.062, 0.025 }, { 0.07, 0.05 }, { 0.055, 0.025 }, { 0, 0.008 } },
  part({ z = 0.055, curved = true, material = "gold" }))
coreai_world_drop("Books")

-- A stem from the pot, with leaves all the way up.
local function branch(name, tip, leaves, size)
  local function along(t) return { tip[1] * t ^ 2, tip[2] * t ^ 2, tip[3] * t } end
  tube(name, { along(0.02), along(0.4), along(0.7), along(1) },
    part({ radius = size / 28, end_radius = size / 70, curved = true, color = "#4b3a26" }))
  for leaf = 1, leaves do
    local x, y, z = table.unpack(along(0.45 + 0.55 * leaf / leaves))
    sheet(name .. " Leaf " .. leaf, 6, function(u, v)
      local t, width = (v + 1) / 2, 0.02 + 0.3 * math.sqrt(1 - v ^ 2)
      return { u * width, t, 0.25 * u ^ 2 * width - 0.3 * t ^ 2 }
    end, { x = x, y = y, z = z, rx = math.random(15, 60), rz = 137 * leaf + 500 * tip[1],
      scale = size * (0.75 + 0.4 * math.random()), material = "plastic", color = leaf % 2 == 0 and "#35602c" or "#4d7532" })
  end
end

group("Vase", { x = -0.22, y = 0.36, z = 1 })
lathe("Vase Body", { { 0, 0 }, { 0.045, 0 }, { 0.045, 0 }, { 0.085, 0.08 }, { 0.05, 0.16 }, { 0.022, 0.2 }, { 0.028, 0.23 } },
  part({ curved = true, material = "ceramic" }))
branch("Left Sprig", { -0.16, 0.02, 0.5 }, 11, 0.065)
branch("Right Sprig", { 0.13, -0.04, 0.44 }, 9, 0.065)
coreai_world_drop("Vase")

group("Fig Tree", { x = -1.92, y = 1.55 })
lathe("Pot", { { 0, 0 }, { 0.15, 0 }, { 0.21, 0.4 }, { 0.19, 0.4 }, { 0.19, 0.35 }, { 0, 0.35 } },
  part({ material = "concrete", color = "#b9714c", bevel = 0.006 }))
branch("Tall Stem", { 0.08, 0.1, 1.95 }, 20, 0.29)
branch("Left Stem", { -0.14, -0.25, 1.5 }, 13, 0.27)
branch("Right Stem", { 0.24, -0.12, 1.3 }, 10, 0.25)

group("Garden", { x = -5.6, y = 4, z = -0.1, collection = "Architecture" })
box("Lawn", { 8, 8, 0.1 }, { -2, 0, -0.05 }, { material = "grass", bevel = 0 })
box("Garden Wall", { 8, 0.2, 1.7 }, { -2, 3.5, 0.85 }, { material = "brick", color = "#c9a58c" })
for stem = 1, 9 do
  branch("Shrub " .. stem, { 0.7 * math.cos(stem * 2.4), 2 * math.sin(stem * 2.4), 1.1 + 1.3 * math.random() }, 22, 0.3)
end

group("Floor Lamp", { x = 1.25, y = 1.88 })
lathe("Lamp Stand", { { 0, 0 }, { 0.15, 0 }, { 0.15, 0.02 }, { 0.011, 0.03 }, { 0.011, 1.6 }, { 0, 1.6 } },
  part({ material = "gold" }))
lathe("Lamp Shade", { { 0.22, 1.38 }, { 0.15, 1.68 } }, part({ material = "glow", color = "#ffb05e" }))
coreai_world_set_material("Lamp Shade", { emission = 1.1 })
tube("Lamp Spoke", { { -0.175, 0, 1.59 }, { 0.175, 0, 1.59 } }, part({ radius = 0.003, material = "gold" }))
spawn(part({ prefab = "empty", name = "Bulb", y = -0.05, z = 1.5 }))
coreai_component_add("Bulb", "light", { intensity = 0.15, color = "#ffb870", size = 0.05 })

group("Bookcase", { x = 2.1, y = 2 })
box("Bookcase Sides", { 0.03, 0.32, 1.9 }, { -0.45, 0, 0.95 }, { material = "wood", color = WALNUT })
modifier("Bookcase Sides", "mirror", { reference = "Bookcase" })
box("Shelves", { 0.9, 0.31, 0.03 }, { 0, 0, 0.1 }, { material = "wood", color = WALNUT })
modifier("Shelves", "array", { count = 6, z = 0.356 })
local SPINES = { "#e8e0d0", "#a8502c", "#d9cfc0", "#27352f", "#cf9c43", "#8a8f86", "#e8e0d0" }
for shelf = 0, 4 do
  local x = shelf % 2 == 0 and -0.43 or -0.12
  for book = 1, math.random(10, 14) do
    local width, height = 0.022 + 0.02 * math.random(), 0.2 + 0.08 * math.random()
    box(("Book %d.%d"):format(shelf, book), { width, 0.2, height }, { x + width / 2, -0.03, 0.115 + 0.356 * shelf + height / 2 },
      { color = SPINES[math.random(#SPINES)], bevel = 0.002 })
    x = x + width + 0.001
  end
  if shelf % 2 == 1 then
    lathe("Jar " .. shelf, { { 0, 0 }, { 0.04, 0 }, { 0.04, 0 }, { 0.08, 0.05 + 0.02 * shelf }, { 0.035, 0.17 }, { 0.04, 0.2 } },
      part({ x = -0.28, y = -0.04, z = 0.115 + 0.356 * shelf, curved = true, material = "ceramic" }))
  end
end

-- A print stands upright, so its shapes are extruded and then tipped towards the room.
local function print_(name, x, shapes)
  group(name, { x = x, y = 2.185, z = 1.85 })
  box(name .. " Frame", { 0.74, 0.03, 0.98 }, { 0, 0, 0 }, { material = "wood", color = OAK })
  box(name .. " Paper", { 0.69, 0.004, 0.93 }, { 0, -0.015, 0 }, { color = "#f1e9da", bevel = 0 })
  for layer, shape in ipairs(shapes) do
    extrude(name .. " Shape " .. layer, shape.outline, 0.002 + 0.0005 * layer,
      part({ x = shape.x, y = -0.016, z = shape.z, rx = 90, color = shape.color }))
  end
end

print_("Left Print", -0.63, {
  { outline = arc(0.24, 0, 180, { { -0.24, -0.36 }, { 0.24, -0.36 } }), z = 0.02, color = "#b4562f" },
  { outline = arc(0.12, 0, 180, { { -0.12, -0.3 }, { 0.12, -0.3 } }), z = -0.04, color = "#e6c9a5" },
})
print_("Right Print", 0.23, {
  { outline = arc(0.14, 0, 350), x = 0.06, z = 0.2, color = "#d19c3f" },
  { outline = arc(0.25, 180, 360), z = 0.03, color = "#27352f" },
  { outline = arc(0.16, 0, 180), z = -0.36, color = "#b4562f" },
})

spawn({ prefab = "empty", name = "Camera", x = 1.35, y = -3.75, z = 1.3 })
coreai_component_add("Camera", "camera", { fieldOfView = 33 })
coreai_world_look_at("Camera", { x = -0.55, y = 1.6, z = 0.97 })

coreai_world_set_lighting("daylight", { angle = -57, elevation = 17, strength = 2.9 })
coreai_world_set_color("Sun Light", "#ffdcb0")
spawn({ prefab = "empty", name = "Window Light", x = -2.95, y = 0.45, z = 1.6, collection = "Lighting" })
coreai_component_add("Window Light", "light", { type = "area", size = 2, intensity = 3.2, color = "#eaf1ff" })
coreai_world_look_at("Window Light", { x = 0, y = 0.45, z = 1.2 })
spawn({ prefab = "empty", name = "Fill Light", x = 0.5, y = -3.5, z = 2, collection = "Lighting" })
coreai_component_add("Fill Light", "light", { type = "area", size = 1.6, intensity = 1.7, color = "#fff1e0" })
coreai_world_look_at("Fill Light", "Sofa")
