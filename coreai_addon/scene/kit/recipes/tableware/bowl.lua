--[[
about = "A bowl, empty or full of fruit."
aliases = ["fruit_bowl"]
words = "dining kitchen apples oranges food"
size = [0.28, 0.28, 0.17]
styles = ["fruit", "empty"]
sizes.empty = [0.2, 0.2, 0.068]
proportional = true
mount = "surface"
]]
lathe({ { 0, 0 }, { 0.055, 0 }, { 0.06, 0.01 }, { 0.115, 0.045 }, { 0.14, 0.095 }, { 0.133, 0.094 }, { 0.105, 0.046 }, { 0, 0.016 } }, { 0, 0, 0 },
  main(glaze("#3a5d78"), walnut, china), { curved = true, scale = style == "empty" and 0.714 or 1 })
if style == "empty" then return end
local skins = { paint("#e07b1a"), paint("#a82a1e"), paint("#93a832") }
local function fruit(x, y, z, n)
  group({ x, y, z }, { rx = random(-25, 25), ry = random(-25, 25) }, function()
    lathe({ { 0, -0.03 }, { 0.018, -0.035 }, { 0.038, -0.005 }, { 0.034, 0.024 }, { 0.016, 0.035 }, { 0, 0.027 } }, { 0, 0, 0 }, skins[n % 3 + 1], { curved = true, sides = 14 })
    tube({ { 0, 0, 0.026 }, { 0.003, 0, 0.044 } }, 0.0015, walnut)
  end)
end
for x, y, _, n in around(6, 0.076) do fruit(x, y, 0.078, n + seed) end
fruit(0, 0, 0.055, 0)
for x, y, _, n in around(2, 0.038, 20) do fruit(x, y, 0.128, n + seed) end
