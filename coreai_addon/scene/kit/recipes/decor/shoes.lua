--[[
about = "A pair of shoes."
aliases = ["shoe", "sneakers"]
words = "hallway footwear trainers"
size = [0.22, 0.28, 0.1]
proportional = true
]]
local upper = main(tan, textiles[4], finish("leather", "#2a2623", { name = "Black Leather" }))
for side in sides() do
  group({ side * 0.058, 0, 0 }, { rz = side * 3 }, function()
    loft({ { 0.094, 0.275, 0, 0.045 }, { 0.096, 0.278, 0.02, 0.046 } }, { 0, 0, 0 }, cream)
    loft({ { 0.09, 0.268, 0.02, 0.044 }, { 0.088, 0.255, 0.046, 0.043, 0.005 }, { 0.076, 0.17, 0.068, 0.037, 0.045 },
      { 0.068, 0.115, 0.1, 0.033, 0.068 }, { 0.058, 0.1, 0.098, 0.028, 0.068 }, { 0.056, 0.1, 0.04, 0.027, 0.068 } }, { 0, 0, 0 }, upper)
    for n = 0, low and -1 or 2 do box({ 0.04, 0.005, 0.004 }, { 0, -0.036 + n * 0.015, 0.07 + n * 0.0095 }, white, { round = 0 }) end
  end)
end
