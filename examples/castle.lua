-- A castle on a crag above a lake, at sunset.
--   coreai run examples/castle.lua --out castle.blend

local spawn, lathe, modifier = coreai_world_spawn, coreai_world_lathe, coreai_world_modifier
local STONE, SLATE = "#c9bda6", "#80493a"
-- The height of the crag in metres, and the side that the camera is on in degrees.
local PLATEAU, VIEW = 13, 52

-- Smooth noise from 0 to 1, and a sum of ever finer layers of it.
local function noise(x, y)
  local function corner(i, j) return (math.sin(i * 127.1 + j * 311.7) * 43758.5453) % 1 end
  local function blend(a, b, t) return a + (b - a) * t * t * (3 - 2 * t) end
  local i, j = math.floor(x), math.floor(y)
  return blend(blend(corner(i, j), corner(i + 1, j), x - i), blend(corner(i, j + 1), corner(i + 1, j + 1), x - i), y - j)
end

local function rugged(x, y)
  local sum = 0
  for layer = 1, 5 do sum = sum + noise(x * 2 ^ layer + layer, y * 2 ^ layer) / 2 ^ layer end
  return sum
end

local function ramp(value, from, to)
  local t = math.max(0, math.min(1, (value - from) / (to - from)))
  return t * t * (3 - 2 * t)
end

local function terrain(name, area, columns, rows, height, fields)
  local vertices, faces = {}, {}
  for row = 0, rows do
    for column = 0, columns do
      local x = area.left + (area.right - area.left) * column / columns
      local y = area.near + (area.far - area.near) * row / rows
      local n = #vertices + 1
      vertices[n] = { x, y, math.max(height(x, y), -1) }
      if row > 0 and column > 0 then faces[#faces + 1] = { n - columns - 2, n - columns - 1, n, n - 1 } end
    end
  end
  fields.parent, fields.collection = "Land", "Landscape"
  coreai_world_mesh(name, vertices, faces, fields)
end

spawn({ prefab = "empty", name = "Land", collection = "Landscape" })
spawn({ prefab = "plane", name = "Lake", scale = 5000, material = "water", parent = "Land", collection = "Landscape" })
-- Two crags with level tops: one for the castle, and one for the far end of its bridge.
terrain("Island", { left = -62, right = 62, near = -110, far = 70 }, 150, 210, function(x, y)
  local rough = rugged(x / 16, y / 16)
  local inland = math.min(math.sqrt(x ^ 2 + (y / 1.1 - 5) ^ 2), 18 + math.sqrt(x ^ 2 + (y / 1.3 + 56) ^ 2))
  local shore = (3 + 6 * rough) * ramp(inland + 22 * rugged(x / 50, y / 50), 60, 34) - 1.5
  local reach = math.min(math.sqrt((x / 1.3) ^ 2 + y ^ 2), 15 + math.sqrt(x ^ 2 + (y + 62) ^ 2))
  local climb = ramp(reach + 20 * (rough - 0.5), 32, 19)
  local crag = shore + (PLATEAU - shore) * (climb + 0.05 * math.sin(climb * 6 * math.pi))
  return crag + (PLATEAU - crag) * ramp(reach, 22, 19)
end, { material = "grass" })
terrain("Far Shore", { left = -330, right = 330, near = 170, far = 400 }, 110, 40, function(x, y)
  return 44 * rugged(x / 260, y / 260) * ramp(y + 70 * noise(x / 70, 0), 230, 400) - 1
end, { rz = VIEW, material = "plaster", color = "#2b3a38" })
terrain("Mountains", { left = -420, right = 420, near = 480, far = 760 }, 330, 90, function(x, y)
  local ridges = 0
  for layer = 0, 5 do
    local across = 230 / 2.1 ^ layer
    ridges = ridges + (1 - math.abs(2 * noise(x / across + 3.4, y / across + layer) - 1)) / 1.95 ^ layer
  end
  return 42 * ridges ^ 1.7 * (0.78 + 0.25 * ramp(x, 0, -160) + 0.7 * ramp(x, 90, 240)) * ramp(y, 480, 700) - 1
end, { rz = VIEW, material = "plaster", color = "#46495b" })
coreai_world_smooth("Mountains", { angle = 0 })
-- Distant air adds its own light.
coreai_world_set_material("Far Shore", { emission = 1 })
coreai_world_set_material("Mountains", { emission = 3.1 })

-- The castle's parts are measured from the top of the crag.
spawn({ prefab = "empty", name = "Castle", parent = "Land", z = PLATEAU, collection = "Castle" })
local function part(fields)
  fields.parent, fields.collection = fields.parent or "Castle", "Castle"
  if not fields.material then fields.material, fields.color = "masonry", STONE end
  return fields
end

local function block(name, size, fields)
  fields.prefab, fields.name, fields.z = "cube", name, (fields.z or 0) + size[3] / 2
  fields.scale_x, fields.scale_y, fields.scale_z = table.unpack(size)
  spawn(part(fields))
end

-- An arch that stands on (x, y, z) and faces `rz` degrees from the front.
local function arch(name, width, height, depth, fields)
  local half = width / 2
  fields.rx, fields.curved = 90, true
  coreai_world_extrude(name, { { -half, 0 }, { half, 0 }, { half, 0 }, { half, height - width }, { half * 0.7, height - half * 0.7 },
    { 0, height }, { -half * 0.7, height - half * 0.7 }, { -half, height - width }, { -half, 0 } }, depth, part(fields))
end

local windows = 0
local function window(x, y, z, rz)
  windows = windows + 1
  local lit = windows % 3 == 0
  arch("Window " .. windows, 0.7, 1.6, 0.25,
    { x = x, y = y, z = z, rz = rz, material = lit and "glow" or "rubber", color = lit and "#e8780a" or "#15130f" })
end

local function tower(name, x, y, radius, height, spire)
  local top = radius + 0.5
  lathe(name, { { 0, 0 }, { radius + 0.5, 0 }, { radius, 3 }, { radius, height - 2.4 }, { top, height - 1.7 }, { top, height },
    { 0, height } }, part({ x = x, y = y }))
  for z = 6, height - 4, 5 do
    for rz = z * 9 % 60, 130, 85 do
      window(x + (radius - 0.18) * math.sin(math.rad(rz)), y - (radius - 0.18) * math.cos(math.rad(rz)), z, rz)
    end
  end
  if not spire then
    block(name .. " Merlon", { 1, 0.5, 1 }, { x = x, y = y, z = height })
    return coreai_world_arrange(name .. " Merlon", "ring", 12, { radius = top - 0.3 })
  end
  lathe(name .. " Roof", { { 0, 0 }, { top + 0.5, 0 }, { top * 0.68, spire * 0.25 }, { 0.06, spire }, { 0.06, spire + 2.6 }, { 0, spire + 2.6 } },
    part({ x = x, y = y, z = height, material = "shingles", color = SLATE }))
  coreai_world_extrude(name .. " Pennant", { { 0, 0 }, { 1.3, 0.25 }, { 2.8, 0.2 }, { 1.4, 0.8 }, { 0, 1 } }, 0.04,
    part({ x = x, y = y, z = height + spire + 1.5, rx = 90, rz = 15, material = "fabric", color = "#c8301f" }))
end

local function wall(name, from, to)
  local dx, dy = to[1] - from[1], to[2] - from[2]
  local length, rz = math.sqrt(dx ^ 2 + dy ^ 2), math.deg(math.atan(dy, dx))
  block(name, { length, 1.6, 7 }, { x = from[1] + dx / 2, y = from[2] + dy / 2, rz = rz })
  block(name .. " Walk", { length, 2, 0.7 }, { x = from[1] + dx / 2, y = from[2] + dy / 2, z = 6.6, rz = rz })
  block(name .. " Merlons", { 1, 1.9, 1 }, { x = from[1], y = from[2], z = 7.3, rz = rz })
  modifier(name .. " Merlons", "array", { count = length // 1.8, x = 1.8 })
end

local function hall(name, x, y, width, depth, height)
  block(name, { width, depth, height }, { x = x, y = y })
  local function gable(over) return { { -depth / 2 - over, 0 }, { depth / 2 + over, 0 }, { 0, depth * 0.7 + over } } end
  coreai_world_extrude(name .. " Gables", gable(0), width, part({ x = x - width / 2, y = y, z = height, rx = 90, rz = 90 }))
  for side = -1, 1, 2 do
    block(name .. " Roof " .. side, { width + 0.8, depth * 0.86 + 0.9, 0.25 },
      { x = x, y = y + side * (depth / 4 + 0.25), z = height + depth * 0.35 - 0.25, rx = -54.5 * side, material = "shingles", color = SLATE })
  end
  for z = 9, height - 2.5, 3.6 do
    for along = 2.2, width - 1.5, 2.5 do window(x - width / 2 + along, y - depth / 2 + 0.2, z, 0) end
    window(x + width / 2 - 0.2, y, z, 90)
  end
end

local corners = { { -21, -3 }, { -12, -13 }, { 12, -13 }, { 21, -1 }, { 12, 12 }, { -12, 12 } }
for index, at in ipairs(corners) do
  wall("Wall " .. index, at, corners[index % #corners + 1])
  tower("Tower " .. index, at[1], at[2], 2.8, 11 + index * 5 % 4, index % 3 ~= 0 and 6.5 or nil)
end
hall("Keep", -2, 3, 15, 9, 19)
hall("Great Hall", 10, 1, 11, 7, 12.5)
tower("High Tower", -9.5, 0, 2.9, 27, 9)
tower("Stair Tower", 5.5, -1.5, 1.7, 23, 6)
block("Gatehouse", { 6, 4, 9.5 }, { y = -13.5 })
arch("Gateway", 3.2, 5, 2, { y = -14.5, z = -0.1 })
modifier("Gatehouse", "boolean", { reference = "Gateway" })
arch("Gate", 3.2, 4.9, 0.2, { y = -14.45, material = "planks", color = "#553620" })
tower("West Gate Tower", -3.7, -15, 1.5, 11, 4)
tower("East Gate Tower", 3.7, -15, 1.5, 11, 4)

block("Bridge", { 3.6, 46, 14.8 }, { y = -38, z = -14 })
block("Parapet", { 4, 44, 0.35 }, { y = -38.5, z = 0.8 })
arch("Spans", 5.6, 13, 6, { x = -3, y = -52, z = -14.5, rz = 90 })
modifier("Spans", "array", { count = 4, x = 7.4 })
modifier("Bridge", "boolean", { reference = "Spans" })
tower("Barbican", 0, -62, 2.8, 10, 6)

-- A fir is tiers of drooping boughs, each a star of points around the trunk.
local function fir(name, height, color)
  local vertices, faces = {}, {}
  local function star(base, tip, radius, points)
    vertices[#vertices + 1] = { 0, 0, tip }
    local centre = #vertices
    for point = 1, points do
      local angle, reach = 2 * math.pi * point / points + tip * 9, radius * (point % 2 == 0 and 0.8 + 0.4 * noise(point, tip * 7) or 0.5)
      vertices[centre + point] = { reach * math.cos(angle), reach * math.sin(angle), base + (base > 0 and (radius - reach) * 0.5 or 0) }
      faces[#faces + 1] = { centre, centre + point, centre + point % points + 1 }
    end
  end
  star(0, height / 2, height / 35, 6)
  for tier = 0, 9 do star(height * (0.12 + 0.08 * tier), height * (0.33 + 0.075 * tier), height * (0.24 - 0.021 * tier), 18) end
  coreai_world_mesh(name, vertices, faces, { material = "foliage", color = color, collection = "Forest" })
end

fir("Fir", 5.5)
coreai_world_scatter("Fir", "Island", 150, { seed = 5, variation = 0.45 })
fir("Far Fir", 9, "#263636")
coreai_world_set_material("Far Fir", { emission = 1 })
coreai_world_scatter("Far Fir", "Far Shore", 1500, { seed = 1, variation = 0.35 })

spawn({ prefab = "empty", name = "Camera", x = 142, y = -128, z = 13 })
coreai_component_add("Camera", "camera", { fieldOfView = 22.5 })
coreai_world_look_at("Camera", { x = 0, y = -20, z = 19 })
coreai_world_set_lighting("sunset", { name = "Castle", angle = 114, strength = 1.1 })
