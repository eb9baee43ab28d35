--[[
about = "An upright piano."
words = "music instrument keyboard"
size = [1.5, 0.6, 1.22]
min = [1.1, 0.5, 1]
max = [1.7, 0.75, 1.45]
clearance = 0.9
]]
local case, deep = main(finish("ceramic", "#0e0e10", { name = "Lacquer" }), walnut, white), D - 0.24
box({ W - 0.03, deep, H - 0.03 }, { 0, D / 2 - deep / 2 - 0.01, 0 }, case, { round = 0.008 })
box({ W, deep + 0.03, 0.03 }, { 0, D / 2 - deep / 2 - 0.015, H - 0.03 }, case, { round = 0.008 })
box({ W - 0.04, 0.26, 0.07 }, { 0, 0.13 - D / 2, 0.63 }, case)
box({ W - 0.14, 0.08, 0.1 }, { 0, 0.21 - D / 2, 0.7 }, case, { round = 0.02 })
for side in sides() do
  local x = side * (W / 2 - 0.045)
  box({ 0.065, 0.27, 0.14 }, { x, 0.135 - D / 2, 0.625 }, case, { round = 0.02 })
  box({ 0.055, 0.055, 0.58 }, { x, 0.06 - D / 2, 0.05 }, case, { taper = 0.7 })
  box({ 0.06, 0.27, 0.06 }, { x, 0.135 - D / 2, 0 }, case, { round = 0.01 })
  box({ 0.2, 0.004, 0.25 }, { side * 0.101, 0.185 - D / 2, 0.8 }, cream, { rx = -8 })
end
for x in cells(3, 0.3) do box({ 0.03, 0.11, 0.012 }, { x, 0.19 - D / 2, 0.04 }, brass, { round = 0.005 }) end
for x, width, n in cells(low and 1 or fitting(W - 0.16, 0.0245), W - 0.16) do
  box({ width - 0.0015, 0.15, 0.02 }, { x, 0.09 - D / 2, 0.7 }, white, { round = 0 })
  if not low and n % 7 ~= 2 and n % 7 ~= 5 then box({ 0.012, 0.09, 0.012 }, { x + width / 2, 0.125 - D / 2, 0.72 }, iron, { round = 0 }) end
end
surface({ W - 0.04, deep }, { 0, D / 2 - deep / 2 - 0.015, H })
