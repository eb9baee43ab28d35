-- Succulents from one geometry node group. Each plant has its own values on its modifier.
--   coreai run examples/succulents.lua --out succulents.blend

local nodes, spawn = coreai_world_nodes, coreai_world_spawn

local function node(name, type, inputs, properties)
  return { name = name, type = type, inputs = inputs, properties = properties }
end

local function sum(name, operation, ...) return node(name, "Math", { ... }, { operation = operation }) end

local function range(name, value, from, to)
  return node(name, "Map Range", { Value = value, ["To Min"] = from, ["To Max"] = to })
end

-- The colour comes from the geometry, so that one material serves every plant.
nodes({ material = "Leaf", nodes = {
  node("tint", "Attribute", nil, { attribute_name = "tint" }),
  node("bsdf", "Principled BSDF", { ["Base Color"] = "tint.Color", Roughness = 0.45, ["Sheen Weight"] = 0.08 }),
} })

nodes({
  kind = "geometry", group = "Rosette",
  inputs = {
    { name = "Leaves", type = "int", default = 55, min = 2, max = 300 },
    { name = "Radius", type = "distance", default = 0.085, min = 0 },
    { name = "Width", default = 0.3, min = 0.05, max = 1, description = "Half a leaf's width, over its length" },
    { name = "Spread", type = "angle", default = 6, description = "The tilt of the outer leaves" },
    { name = "Green", default = "#629c8a" },
    { name = "Blush", default = "#c9486a" },
  },
  nodes = {
    -- One leaf: a sphere drawn out along Y, widest near its pointed tip, and cupped.
    node("ball", "UV Sphere", { Segments = 16, Rings = 24 }),
    node("position", "Position"),
    node("round", "Separate XYZ", { "position" }),
    sum("along", "MULTIPLY_ADD", "round.Z", 0.5, 0.5),
    node("outline", "Float Curve", { Value = "along" },
      { points = { { 0, 0.45 }, { 0.35, 0.6 }, { 0.7, 1 }, { 0.9, 0.7 }, { 1, 0.12 } } }),
    sum("width", "MULTIPLY", "outline", "input.Width"),
    sum("x", "MULTIPLY", "round.X", "width"),
    sum("cup", "MULTIPLY", "x", "x"),
    sum("curl", "POWER", "along", 3),
    sum("rise", "MULTIPLY_ADD", "curl", 0.2, "cup"),
    sum("thickness", "MULTIPLY", "outline", -0.075),
    sum("z", "MULTIPLY_ADD", "round.Y", "thickness", "rise"),
    node("shape", "Combine XYZ", { "x", "along", "z" }),
    sum("tip", "POWER", "along", 7),
    node("colour", "Mix Color", { Factor = "tip", A = "input.Green", B = "input.Blush" }),
    node("tinted", "Store Named Attribute", { Geometry = "ball", Name = "tint", Value = "colour" }),
    node("leaf", "Set Position", { Geometry = "tinted", Position = "shape" }),
    node("smooth", "Set Shade Smooth", { "leaf" }),
    node("dressed", "Set Material", { Geometry = "smooth", Material = "Leaf" }),

    -- Each leaf is older, larger and flatter than the last, and turned from it by the golden angle.
    node("stem", "Points", { Count = "input.Leaves" }),
    node("index", "Index"),
    sum("age", "DIVIDE", "index", "input.Leaves"),
    sum("opened", "POWER", "age", 0.8),
    range("tilt", "opened", 1.55, "input.Spread"),
    sum("turn", "MULTIPLY", "index", 2.39996),
    node("rotation", "Combine XYZ", { X = "tilt", Z = "turn" }),
    range("growth", "opened", 0.4, 1),
    sum("length", "MULTIPLY", "growth", "input.Radius"),
    node("rosette", "Instance on Points", { Points = "stem", Instance = "dressed", Rotation = "rotation", Scale = "length" }),
    node("output", "Group Output", { Geometry = "rosette" }),
  },
})

local function plant(name, x, y, radius, height, clay, values)
  local rim, inner = radius * 1.04, radius * 0.92
  coreai_world_lathe(name .. " Pot", { { 0, 0 }, { radius * 0.72, 0 }, { radius, height * 0.8 }, { rim, height * 0.8 },
    { rim, height }, { inner, height }, { inner, height - 0.01 }, { 0, height - 0.01 } },
    { x = x, y = y, segments = 64, bevel = 0.0015, material = "plaster", color = clay })
  spawn({ prefab = "cylinder", name = name .. " Soil", parent = name .. " Pot", z = height - 0.007,
    scale = inner * 1.99, scale_z = 0.006, color = "#2b211b" })
  spawn({ prefab = "plane", name = name, parent = name .. " Pot", z = height - 0.003 })
  nodes({ name = name, group = "Rosette", values = values })
end

plant("Echeveria", 0, 0, 0.07, 0.075, "#a96f52", { Leaves = 70, Radius = 0.1 })
plant("Agave", -0.175, 0.09, 0.052, 0.09, "#ddd3c4",
  { Leaves = 44, Radius = 0.115, Width = 0.13, Spread = 20, Green = "#4f7f45", Blush = "#8a2f25" })
plant("Pearl", 0.165, -0.035, 0.045, 0.05, "#ddd3c4",
  { Leaves = 40, Radius = 0.066, Width = 0.38, Green = "#756787", Blush = "#e08a9a" })

spawn({ prefab = "cube", name = "Table", z = -0.02, scale = 3, scale_z = 0.04, material = "plaster", color = "#a89c8e" })
spawn({ prefab = "empty", name = "Camera", y = -0.72, z = 0.62 })
coreai_component_add("Camera", "camera", { fieldOfView = 19 })
coreai_world_look_at("Camera", { x = -0.012, y = 0.02, z = 0.082 })
coreai_world_set_lighting("studio", { name = "Echeveria Pot" })
