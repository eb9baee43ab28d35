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
  local look, wide, deep, x = n == 1 and cotton or cloth, 0.296 - n * 0.012, 0.236 - n * 0.008, random(-0.004, 0.004)
  for fold = 0, 1 do box({ wide, deep - 0.02, 0.028 }, { x, 0.01, n * 0.055 + fold * 0.027 }, look, { round = 0.012 }) end
  box({ wide + 0.002, 0.07, 0.056 }, { x, 0.035 - deep / 2, n * 0.055 }, look, { round = 0.025 })
end
