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
