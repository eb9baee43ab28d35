--[[
about = "A rail with folded towels."
aliases = ["towel", "towel_rack"]
size = [0.7, 0.1, 0.55]
mount = "wall"
elevation = 0.7
]]
local cloth, x, y, z = main(textiles[3], textiles[5], textiles[4]), W / 2 - 0.025, 0.028 - D / 2, H - 0.028
tube({ { -x, D / 2, z }, { -x, y, z }, { x, y, z }, { x, D / 2, z } }, 0.009, chrome, { bend = 0.02 })
for side in sides() do disc(0.025, 0.008, { side * x, D / 2, z }, chrome) end
for at, width, n in cells(fitting(W, 0.35), W - 0.12) do
  local drop = n % 2 == 1 and 0 or H * 0.25
  extrude({ { -0.028, drop }, { -0.028, H }, { 0.028, H }, { 0.028, drop + H * 0.2 }, { 0.008, drop + H * 0.2 }, { 0.008, z + 0.01 },
    { -0.008, z + 0.01 }, { -0.008, drop } }, width - 0.02, { at, y, 0 }, n % 2 == 1 and cloth or cotton, { plane = "side", bend = 0.025, round = 0.004 })
  box({ width - 0.024, 0.004, 0.025 }, { at, y - 0.027, drop + 0.05 }, linen)
end
