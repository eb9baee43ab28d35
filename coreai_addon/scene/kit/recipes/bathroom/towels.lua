--[[
about = "A stack of folded towels or clothes."
aliases = ["folded_clothes"]
words = "linen laundry shirts"
size = [0.3, 0.24, 0.165]
proportional = true
mount = "surface"
]]
local cloth = main(textiles[3], textiles[5], textiles[4])
for n = 0, 2 do
  local half, z = 0.116 - n * 0.004, n * 0.055
  extrude({ { half, 0 }, { -half, 0 }, { -half, 0.055 }, { half, 0.055 }, { half, 0.029 }, { 0.03 - half, 0.0275 }, { half, 0.026 } },
    0.295 - n * 0.012, { random(-0.004, 0.004), random(-0.004, 0.004), z }, n == 1 and cotton or cloth, { plane = "side", bend = 0.024, round = 0.006 })
end
