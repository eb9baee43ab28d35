--[[
about = "A glass counter with cakes in it."
aliases = ["showcase"]
words = "cafe bakery pastry store"
size = [1.2, 0.65, 1.2]
min = [0.6, 0.45, 1]
max = [3.5, 1, 1.6]
clearance = 0.9
]]
local look, deck = main(oak, forest, white), H - 0.52
box({ W - 0.06, D - 0.1, 0.08 }, { 0, 0.02, 0 }, charcoal)
box({ W, D - 0.02, deck - 0.08 }, { 0, 0.01, 0.08 }, look)
for x, width in cells(fitting(W, 0.6), W) do front(width, deck - 0.08, { x, 0.02 - D / 2, 0.08 }, look, true) end
for side in sides() do
  frame({ W, 0.016, 0.52 }, 0.016, { 0, side * (D / 2 - 0.02), deck }, brass)
  box({ 0.005, D - 0.05, 0.5 }, { side * (W / 2 - 0.008), 0, deck + 0.002 }, glass, { round = 0 })
end
box({ W - 0.03, 0.005, 0.49 }, { 0, 0.02 - D / 2, deck + 0.014 }, glass, { round = 0 })
box({ W, D - 0.055, 0.006 }, { 0, 0, H - 0.006 }, glass, { round = 0 })
box({ W - 0.03, D * 0.5, 0.01 }, { 0, D * 0.15, deck + 0.25 }, white)
for _, shelf in ipairs({ { -D * 0.15, deck }, { D * 0.12, deck + 0.26 } }) do
  for x in cells(fitting(W, 0.3), W - 0.08) do
    local y, z, icing = shelf[1], shelf[2], pick({ paint("#4a2a1c"), paint("#e3a0a4"), cream, ochre })
    cylinder(0.11, 0.008, { x, y, z }, china, { round = 0 })
    cylinder(0.09, 0.08, { x, y, z + 0.008 }, icing, { round = 0.01 })
    for dx, dy in around(low and 0 or 6, 0.062) do cylinder(0.014, 0.02, { x + dx, y + dy, z + 0.087 }, icing == cream and rust or white, { top = 0 }) end
  end
end
surface({ W - 0.04, D - 0.1 }, { 0, 0, H })
