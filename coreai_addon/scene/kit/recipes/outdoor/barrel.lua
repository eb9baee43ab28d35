--[[
about = "A wooden cask, or a steel drum."
aliases = ["cask", "drum"]
words = "storage tavern dungeon warehouse"
size = [0.64, 0.64, 0.9]
styles = ["wooden", "steel"]
sizes.steel = [0.59, 0.59, 0.88]
proportional = true
]]
if style == "steel" then
  local look = main(paint("#2f5d8c"), rust, forest)
  cylinder(0.28, 0.87, { 0, 0, 0 }, look)
  for _, z in ipairs({ 0.012, 0.3, 0.58, 0.868 }) do ring(0.282, 0.024, { 0, 0, z }, look) end
  return cylinder(0.03, 0.008, { 0.17, 0, 0.87 }, steel)
end
local function radius(z) return 0.255 + 0.06 * sin(z * 200) end
local wood, profile = main(weathered, oak), { { 0, 0 } }
for n = 0, 6 do profile[n + 2] = { radius(n * 0.15), n * 0.15 } end
for _, point in ipairs({ { 0.23, 0.9 }, { 0.23, 0.86 }, { 0, 0.86 } }) do profile[#profile + 1] = point end
lathe(profile, { 0, 0, 0 }, wood, { ribs = 18, rib_depth = 0.02 })
for _, z in ipairs({ 0.04, 0.24, 0.61, 0.81 }) do
  lathe({ { radius(z) - 0.01, z }, { radius(z) + 0.005, z }, { radius(z + 0.05) + 0.005, z + 0.05 }, { radius(z + 0.05) - 0.01, z + 0.05 } }, { 0, 0, 0 }, iron)
end
surface({ 0.32, 0.32 }, { 0, 0, 0.86 })
