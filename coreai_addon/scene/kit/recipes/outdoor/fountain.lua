--[[
about = "A stone fountain with two bowls."
words = "park square plaza garden water"
size = [3, 3, 2.1]
proportional = true
]]
local stone, water = main(finish("concrete", "#b9b1a0"), marble), finish("water", "#3d7f8c")
lathe({ { 0, 0 }, { 1.48, 0 }, { 1.48, 0.08 }, { 1.4, 0.12 }, { 1.4, 0.38 }, { 1.5, 0.42 }, { 1.5, 0.5 }, { 1.25, 0.5 }, { 1.25, 0.1 }, { 0, 0.1 } }, { 0, 0, 0 }, stone, { bend = 0.02 })
cylinder(1.26, 0.02, { 0, 0, 0.36 }, water, { round = 0 })
lathe({ { 0.32, 0.1 }, { 0.3, 0.45 }, { 0.14, 0.55 }, { 0.21, 0.75 }, { 0.11, 1 }, { 0.09, 1.25 }, { 0.13, 1.4 }, { 0.06, 1.6 }, { 0.05, 1.85 }, { 0.1, 1.95 }, { 0, 2.1 } }, { 0, 0, 0 }, stone, { curved = true })
for _, bowl in ipairs({ { 0.75, 1.2, 0.38 }, { 0.4, 1.76, 1.18 } }) do
  local r, z, below = table.unpack(bowl)
  lathe({ { 0.05, -r * 0.32 }, { r * 0.7, -r * 0.2 }, { r, 0 }, { r * 0.92, 0 }, { 0.05, -r * 0.15 } }, { 0, 0, z }, stone, { ribs = 16, bend = 0.05 })
  cylinder(r * 0.84, 0.01, { 0, 0, z - 0.025 }, water, { round = 0 })
  for x, y in around(8, r) do
    tube({ { x * 0.92, y * 0.92, z }, { x * 1.15, y * 1.15, z - 0.06 }, { x * 1.3, y * 1.3, (z + below) / 2 }, { x * 1.36, y * 1.36, below } }, 0.009, glaze("#cfe6ec"), { curved = true, sides = 4 })
  end
end
