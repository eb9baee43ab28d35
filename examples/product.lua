-- A perfume and two companions, on plinths in a studio.
--   coreai run examples/product.lua --out product.blend

local spawn, lathe, extrude = coreai_world_spawn, coreai_world_lathe, coreai_world_extrude
local place, modifier = coreai_world_place, coreai_world_modifier
local CLAY, BLUSH = "#b06e55", "#e3b9a0"

-- The outline of a fluted column.
local function fluted(radius, flutes, depth)
  local outline = {}
  for step = 1, flutes * 6 do
    local angle = 2 * math.pi * step / (flutes * 6)
    local reach = radius + depth * math.abs(math.sin(angle * flutes / 2))
    outline[step] = { reach * math.cos(angle), reach * math.sin(angle) }
  end
  return outline
end

local function disc(name, radius, from, to, fields)
  fields.segments, fields.bevel = 96, fields.bevel or 0.001
  lathe(name, { { 0, from }, { radius, from }, { radius, to }, { 0, to } }, fields)
end

local function label(name, text, size, fields)
  fields.prefab, fields.name = "empty", name
  spawn(fields)
  coreai_component_add(name, "textmesh", { text = text, characterSize = size, color = "#0d0806" })
end

-- The set: a floor, and a wall with an arch that opens on another.
spawn({ prefab = "empty", name = "Set" })
spawn({ prefab = "cube", name = "Floor", parent = "Set", z = -0.01, scale = 2, scale_z = 0.02, material = "plaster", color = BLUSH })
spawn({ prefab = "cube", name = "Wall", parent = "Set", y = 0.17, z = 0.25, scale_x = 2, scale_y = 0.02, scale_z = 0.5,
  material = "plaster", color = CLAY })
spawn({ prefab = "cube", name = "Far Wall", parent = "Set", y = 0.42, z = 0.25, scale_x = 2, scale_y = 0.02, scale_z = 0.5,
  material = "plaster", color = "#f0d9c2" })
local arch = { { -0.1, -0.16 }, { 0.1, -0.16 } }
for degrees = 0, 180, 4 do arch[#arch + 1] = { 0.1 * math.cos(math.rad(degrees)), 0.1 * math.sin(math.rad(degrees)) } end
extrude("Arch", arch, 0.1, { y = 0.22, z = 0.125, rx = 90 })
modifier("Wall", "boolean", { reference = "Arch" })

disc("Marble Plinth", 0.075, 0, 0.05, { material = "marble", bevel = 0.002 })
coreai_world_set_material("Marble Plinth", { size = 0.2 })
extrude("Fluted Plinth", fluted(0.046, 28, 0.003), 0.075, { x = -0.135, y = 0.05, material = "plaster", color = "#ead9c6" })
disc("Low Plinth", 0.055, 0, 0.018, { x = 0.137, y = -0.015, material = "concrete", color = "#e3cdb6" })

spawn({ prefab = "empty", name = "Perfume", rz = -18 })
spawn({ prefab = "cube", name = "Flask", parent = "Perfume", z = 0.045, scale_x = 0.074, scale_y = 0.034, scale_z = 0.09,
  bevel = 0.006, material = "glass" })
spawn({ prefab = "cube", name = "Scent", parent = "Perfume", z = 0.047, scale_x = 0.062, scale_y = 0.023, scale_z = 0.068,
  bevel = 0.008, material = "glass", color = "#ffcf70" })
disc("Collar", 0.0105, 0.09, 0.098, { parent = "Perfume", material = "gold" })
extrude("Cap", fluted(0.0155, 24, 0.001), 0.028, { parent = "Perfume", z = 0.098, material = "gold" })
spawn({ prefab = "cube", name = "Label Edge", parent = "Perfume", y = -0.017, z = 0.046, scale_x = 0.044, scale_y = 0.0004,
  scale_z = 0.032, material = "gold" })
spawn({ prefab = "cube", name = "Label", parent = "Perfume", y = -0.0172, z = 0.046, scale_x = 0.042, scale_y = 0.0004,
  scale_z = 0.03, color = "#f6eee0" })
label("Brand", "AMBRE", 0.0095, { parent = "Perfume", y = -0.0175, z = 0.049 })
label("Kind", "eau de parfum", 0.005, { parent = "Perfume", y = -0.0175, z = 0.0395 })
place("Perfume", "on", "Marble Plinth")

spawn({ prefab = "empty", name = "Serum" })
lathe("Serum Bottle", { { 0, 0 }, { 0.017, 0 }, { 0.017, 0 }, { 0.019, 0.003 }, { 0.019, 0.003 }, { 0.019, 0.042 },
  { 0.0165, 0.051 }, { 0.008, 0.056 }, { 0.008, 0.056 }, { 0, 0.056 } },
  { parent = "Serum", curved = true, material = "ceramic", color = "#1f3d33" })
disc("Serum Collar", 0.0098, 0.055, 0.069, { parent = "Serum", material = "gold" })
lathe("Serum Bulb", { { 0.0065, 0.069 }, { 0.0055, 0.078 }, { 0.0064, 0.089 }, { 0.004, 0.0945 }, { 0, 0.0955 } },
  { parent = "Serum", curved = true, material = "rubber" })
place("Serum", "on", "Fluted Plinth")

spawn({ prefab = "empty", name = "Cream" })
disc("Jar", 0.032, 0, 0.032, { parent = "Cream", bevel = 0.005, material = "ceramic", color = "#1f3d33" })
disc("Lid", 0.0325, 0.032, 0.046, { parent = "Cream", bevel = 0.0015, material = "gold" })
place("Cream", "on", "Low Plinth")

spawn({ prefab = "sphere", name = "Gold Bead", x = -0.095, y = -0.06, z = 0.011, scale = 0.022, material = "gold" })
spawn({ prefab = "sphere", name = "Small Bead", x = -0.122, y = -0.078, z = 0.006, scale = 0.012, material = "gold" })

spawn({ prefab = "empty", name = "Camera", y = -0.8, z = 0.16 })
coreai_component_add("Camera", "camera", { fieldOfView = 19 })
coreai_world_look_at("Camera", { x = 0, y = 0, z = 0.1 })
coreai_world_set_lighting("studio", { name = "Marble Plinth", strength = 0.5 })

-- A hard light for shadows, and one behind the wall that makes the arch and the scent glow.
spawn({ prefab = "empty", name = "Accent", x = -0.9, y = -0.62, z = 0.72, collection = "Lighting" })
coreai_component_add("Accent", "light", { type = "spot", spotAngle = 27, intensity = 0.55, size = 0.07, color = "#fff0dc" })
coreai_world_look_at("Accent", { x = -0.02, y = 0.03, z = 0.08 })
spawn({ prefab = "empty", name = "Backlight", x = 0.24, y = 0.26, z = 0.12, collection = "Lighting" })
coreai_component_add("Backlight", "light", { type = "area", intensity = 0.035, size = 0.12 })
coreai_world_look_at("Backlight", { x = 0, y = 0.41, z = 0.08 })
