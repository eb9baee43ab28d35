-- What the tasks' scenes and scripted solutions are made with.
local world = setmetatable({}, {__index = function(_, action) return _ENV["coreai_world_" .. action] end})
local add = coreai_component_add

-- A primitive of a given size, with the middle of its underside at x, y, z.
local function solid(prefab, name, width, depth, height, x, y, z, more)
  local fields = {prefab = prefab, name = name, scaleX = width, scaleY = depth, scaleZ = height,
    x = x or 0, y = y or 0, z = (z or 0) + height / 2}
  for key, value in pairs(more or {}) do fields[key] = value end
  world.spawn(fields)
end
local function box(...) solid("cube", ...) end
local function post(name, width, ...) solid("cylinder", name, width, width, ...) end
local function ball(name, width, ...) solid("sphere", name, width, width, width, ...) end
local function empty(name, x, y, z) world.spawn{prefab = "empty", name = name, x = x, y = y, z = z} end
local function floor() box("Floor", 30, 30, 0.2, 0, 0, -0.2, {color = "#a9a49b"}) end

local function legs(name, width, depth, height, color)
  for i = 0, 3 do
    box(name .. " leg " .. i + 1, 0.05, 0.05, height, (i % 2 - 0.5) * width, (i // 2 - 0.5) * depth, 0,
      {parent = name, color = color})
  end
end

-- Its top is at 0.75.
local function desk(name, x, y)
  empty(name, x, y, 0)
  box(name .. " top", 1.6, 0.9, 0.05, 0, 0, 0.7, {parent = name, color = "#9c6b3f"})
  legs(name, 1.45, 0.75, 0.7, "#9c6b3f")
end

-- Its seat is at 0.45, and it faces -Y.
local function chair(name, x, y)
  local part = {parent = name, color = "#d8c9a8"}
  empty(name, x, y, 0)
  box(name .. " seat", 0.46, 0.46, 0.05, 0, 0, 0.4, part)
  box(name .. " back", 0.46, 0.05, 0.5, 0, 0.205, 0.45, part)
  legs(name, 0.4, 0.4, 0.4, part.color)
end

-- Open at the top, 0.8 m across, with its inner floor at 0.06.
local function bin(name, x, y)
  local part = {parent = name, color = "#b98a54"}
  empty(name, x, y, 0)
  box(name .. " bottom", 0.8, 0.8, 0.06, 0, 0, 0, part)
  for i, side in ipairs{-0.38, 0.38} do
    box(name .. " side " .. i, 0.04, 0.8, 0.3, side, 0, 0.06, part)
    box(name .. " end " .. i, 0.72, 0.04, 0.3, 0, side, 0.06, part)
  end
end

local function statue(x, y)
  empty("Statue", x, y, 0)
  box("Plinth", 0.6, 0.6, 0.8, 0, 0, 0, {parent = "Statue", color = "#8f949c"})
  ball("Bust", 0.5, 0, 0, 0.8, {parent = "Statue", color = "#e8e2d4"})
end

local function lamp(name, x, y, z, properties)
  empty(name, x, y, z)
  add(name, "light", properties)
end

-- A camera that looks along +Y at a height of 1 m, in even white light.
local function stage()
  floor()
  world.set_sky{color = "white"}
  world.spawn{prefab = "empty", name = "Camera", y = -6, z = 1}
  add("Camera", "camera")
  world.look_at("Camera", {x = 0, y = 0, z = 1})
  world.set_camera{name = "Camera", active = true}
end

-- Square in section, with a ring of vertices every 10 cm, so that it can bend.
local function beam(name, width, height, x, y)
  local vertices, faces, rings = {}, {{3, 2, 1, 0}}, math.floor(height * 10 + 0.5)
  for ring = 0, rings do
    for i, corner in ipairs{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}} do
      vertices[#vertices + 1] = {corner[1] * width / 2, corner[2] * width / 2, height * ring / rings}
      local here, beside = ring * 4 + i - 1, ring * 4 + i % 4
      if ring < rings then faces[#faces + 1] = {here, beside, beside + 4, here + 4} end
    end
  end
  faces[#faces + 1] = {rings * 4, rings * 4 + 1, rings * 4 + 2, rings * 4 + 3}
  world.mesh(name, vertices, faces, {x = x or 0, y = y or 0, color = "#c9b79c"})
end

-- A mesh exactly as given: no UV map, and nothing mended.
local function raw(name, vertices, faces)
  local mesh = bpy.data.meshes.new(name)
  mesh.from_pydata(vertices, {}, faces)
  bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, mesh))
end
local CORNERS = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}}
local SIDES = {{3, 2, 1, 0}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}, {4, 5, 6, 7}}

-- A flat grid of squares, centred on the Z axis.
local function sheet(name, size, cuts, z)
  local vertices, faces = {}, {}
  for i = 0, (cuts + 1) * (cuts + 1) - 1 do
    local column, row = i % (cuts + 1), i // (cuts + 1)
    vertices[i + 1] = {(column / cuts - 0.5) * size, (row / cuts - 0.5) * size, 0}
    if column < cuts and row < cuts then faces[#faces + 1] = {i, i + 1, i + cuts + 2, i + cuts + 1} end
  end
  world.mesh(name, vertices, faces, {z = z or 0, color = "#8a9a6b"})
end
