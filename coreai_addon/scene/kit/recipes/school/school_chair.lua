--[[
about = "A stacking chair of steel tube and plywood."
aliases = ["stacking_chair"]
words = "classroom seat seating canteen"
size = [0.42, 0.47, 0.8]
proportional = true
clearance = 0.2
]]
local metal = main(navy, charcoal, rust, forest)
for s in sides() do
  tube({ { s * 0.195, -0.22, 0 }, { s * 0.17, -0.18, 0.42 }, { s * 0.17, 0.17, 0.42 }, { s * 0.17, 0.225, 0.76 } }, 0.011, metal, { bend = 0.06 })
  tube({ { s * 0.195, 0.225, 0 }, { s * 0.17, 0.1, 0.42 } }, 0.011, metal)
  for _, y in ipairs({ -0.22, 0.225 }) do cylinder(0.014, 0.02, { s * 0.195, y, 0 }, rubber) end
end
tube({ { -0.17, 0.1, 0.415 }, { 0.17, 0.1, 0.415 } }, 0.009, metal)
loft({ { 0.4, 0.38, 0.432, 0.06 }, { 0.4, 0.38, 0.445, 0.06 } }, { 0, -0.03, 0 }, birch)
extrude({ { -0.2, 0 }, { 0.2, 0 }, { 0.2, 0.18 }, { -0.2, 0.18 } }, 0.012, { 0, 0.186, 0.62 }, birch, { plane = "front", bend = 0.05, rx = -9 })
