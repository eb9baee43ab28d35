--[[
about = "A bed of garden flowers with a stone edge."
aliases = ["flower_border"]
words = "garden park roses tulips outdoor"
size = [3, 1.2, 0.65]
min = [0.8, 0.6, 0.4]
max = [10, 4, 1.2]
]]
local tints = { "#d9415a", "#f2efe6", "#8577d6", "#f0b92a", "#e58aa6" }
box({ W, D, 0.09 }, { 0, 0, 0 }, main(finish("masonry", nil, { size = 0.4 })), { round = 0.015 })
box({ W - 0.2, D - 0.2, 0.11 }, { 0, 0, 0 }, soil, { round = 0 })
for y, deep, row in cells(fitting(D - 0.2, low and 1 or 0.55), D - 0.2) do
  for x, wide, n in cells(fitting(W - 0.2, low and 1 or 0.6), W - 0.2) do
    local tall = (H - 0.08) * (n == 1 and 1 or random(0.7, 1))
    leaves({ wide * 1.15, deep * 1.15, tall * 0.85 }, { x, y, 0.08 }, greenery, { count = 200, length = 0.1 })
    leaves({ wide * 1.1, deep * 1.1, tall * 0.6 }, { x, y, 0.08 + tall * 0.4 }, paint(tints[(seed + row * 2 + n // 2) % #tints + 1]),
      { count = 110, length = 0.06, width = 1 })
  end
end
