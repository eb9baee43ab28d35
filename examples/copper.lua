-- Hammered copper that ages: one procedural graph, and three vessels with different values of its Age.
--   coreai run examples/copper.lua --out copper.blend

local nodes, spawn = coreai_world_nodes, coreai_world_spawn

local function node(name, type, inputs, properties)
  return { name = name, type = type, inputs = inputs, properties = properties }
end

local function range(name, value, from, to)
  return node(name, "Map Range",
    { Value = value, ["From Min"] = from[1], ["From Max"] = from[2], ["To Min"] = to[1], ["To Max"] = to[2] })
end

nodes({
  kind = "shader", group = "Aged Copper",
  inputs = {
    { name = "Age", type = "factor", default = 0.5, description = "From polished to covered in verdigris" },
    { name = "Copper", default = "#f2a47c" },
    { name = "Verdigris", default = "#79b8a5" },
    { name = "Dents", default = 60, min = 1, description = "Hammer marks to the metre" },
  },
  outputs = { { name = "Shader", type = "shader" } },
  nodes = {
    node("place", "Texture Coordinate"),

    -- Verdigris starts in blotches, runs down in streaks, and gathers where parts meet.
    node("blotches", "Noise Texture", { Vector = "place.Object", Scale = 13, Detail = 10, Roughness = 0.72 }),
    node("stretch", "Mapping", { Vector = "place.Object", Scale = { 1, 1, 0.09 } }),
    node("streaks", "Noise Texture", { Vector = "stretch", Scale = 70, Detail = 5, Roughness = 0.65 }),
    node("weather", "Mix", { Factor = 0.35, A = "blotches.Fac", B = "streaks.Fac" }),
    node("corners", "Ambient Occlusion", { Distance = 0.025 }, { only_local = true, samples = 4 }),
    node("damp", "Math", { "corners.AO", -0.2, "weather" }, { operation = "MULTIPLY_ADD" }),
    node("wear", "Math", { "input.Age", 0.36, "damp" }, { operation = "MULTIPLY_ADD" }),

    -- The metal darkens before the crust forms on it.
    range("tarnish", "wear", { 0.34, 0.53 }, { 0, 1 }),
    range("crust", "wear", { 0.5, 0.575 }, { 0, 1 }),
    node("bare", "Mix Color", { Factor = "tarnish", A = "input.Copper", B = "#6b412c" }),
    range("dullness", "tarnish", { 0, 1 }, { 0.2, 0.5 }),
    node("hammer", "Voronoi Texture", { Vector = "place.Object", Scale = "input.Dents", Smoothness = 0.15 },
      { feature = "SMOOTH_F1" }),
    node("hollows", "Math", { "hammer.Distance", 2 }, { operation = "POWER" }),
    node("dented", "Bump", { Height = "hollows", Strength = 1, Distance = 0.002 }),
    node("metal", "Principled BSDF", { ["Base Color"] = "bare", Metallic = 1, Roughness = "dullness", Normal = "dented" }),

    node("grain", "Noise Texture", { Vector = "place.Object", Scale = 160, Detail = 6, Roughness = 0.7 }),
    node("depth", "Color Ramp", { Fac = "wear" }, { stops = { { 0.52, "#4a4a40" }, { 0.6, "#808080" }, { 0.72, "#c9c4bd" } } }),
    node("green", "Mix Color", { Factor = 1, A = "input.Verdigris", B = "depth" }, { blend_type = "OVERLAY" }),
    node("chalky", "Bump", { Height = "grain.Fac", Strength = 0.5, Distance = 0.001, Normal = "dented" }),
    node("patina", "Principled BSDF", { ["Base Color"] = "green", Roughness = 0.85, Normal = "chalky" }),

    node("both", "Mix Shader", { "crust", "metal", "patina" }),
    node("output", "Group Output", { Shader = "both" }),
  },
})

local function vessel(name, age, x, y, profile)
  coreai_world_lathe(name, profile, { x = x, y = y, curved = true, segments = 64 })
  nodes({ name = name, material = name .. " Copper", nodes = { node("copper", "Aged Copper", { Age = age }) } })
end

vessel("Bowl", 0.05, -0.2, -0.06, { { 0, 0 }, { 0.04, 0 }, { 0.04, 0 }, { 0.04, 0.008 }, { 0.04, 0.008 }, { 0.08, 0.035 },
  { 0.096, 0.085 }, { 0.1, 0.09 }, { 0.096, 0.094 }, { 0.092, 0.085 }, { 0.074, 0.038 }, { 0, 0.014 } })
vessel("Vase", 0.55, -0.01, 0.07, { { 0, 0 }, { 0.052, 0 }, { 0.052, 0 }, { 0.05, 0.01 }, { 0.042, 0.018 }, { 0.042, 0.018 },
  { 0.075, 0.07 }, { 0.092, 0.14 }, { 0.07, 0.195 }, { 0.034, 0.22 }, { 0.034, 0.22 }, { 0.028, 0.25 }, { 0.046, 0.29 },
  { 0.043, 0.293 }, { 0.024, 0.25 }, { 0.026, 0.22 }, { 0, 0.21 } })
vessel("Pot", 0.8, 0.18, -0.04, { { 0, 0 }, { 0.048, 0 }, { 0.048, 0 }, { 0.08, 0.04 }, { 0.085, 0.085 }, { 0.058, 0.125 },
  { 0.058, 0.125 }, { 0.066, 0.143 }, { 0.063, 0.147 }, { 0.054, 0.125 }, { 0.076, 0.08 }, { 0, 0.01 } })

spawn({ prefab = "cube", name = "Table", z = -0.02, scale = 3, scale_z = 0.04, material = "plaster", color = "#a1978a" })
spawn({ prefab = "cube", name = "Wall", y = 0.4, z = 0.6, scale_x = 3, scale_y = 0.04, scale_z = 1.2,
  material = "plaster", color = "#8a857e" })
spawn({ prefab = "empty", name = "Camera", y = -1.25, z = 0.38 })
coreai_component_add("Camera", "camera", { fieldOfView = 16.8 })
coreai_world_look_at("Camera", { x = -0.015, y = 0, z = 0.13 })
coreai_world_set_lighting("studio", { name = "Vase", strength = 1.5 })
