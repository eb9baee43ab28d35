--[[
about = "A swivel chair on castors."
aliases = ["desk_chair", "swivel_chair"]
words = "seat seating work"
size = [0.64, 0.62, 1.02]
styles = ["task", "executive"]
sizes.executive = [0.64, 0.64, 1.16]
proportional = true
clearance = 0.3
]]
local grand = style == "executive"
local cover, metal = grand and main(tan, finish("leather", "#232020")) or main(textiles[4], wool, textiles[3]), grand and chrome or iron
for x, y, angle in around(5, 0.3) do
  tube({ { 0, 0, 0.14 }, { x, y, 0.075 } }, 0.024, metal, { tip = 0.014 })
  group({ x, y, 0.028 }, { rz = angle + 40 }, function() disc(0.028, 0.045, { 0, 0.022, 0 }, rubber, { round = 0.008 }) end)
  cylinder(0.008, 0.03, { x, y, 0.05 }, metal, { round = 0 })
end
cylinder(0.032, 0.17, { 0, 0, 0.1 }, iron)
cylinder(0.018, 0.16, { 0, 0, 0.26 }, chrome)
box({ 0.24, 0.26, 0.04 }, { 0, 0, 0.39 }, iron, { round = 0.012 })
cushion({ 0.5, 0.5, 0.1 }, { 0, -0.03, 0.41 }, cover, { puff = 0.012 })
tube({ { 0, 0.1, 0.41 }, { 0, 0.27, 0.41 }, { 0, 0.31, 0.78 } }, 0.02, metal, { bend = 0.08 })
group({ 0, 0.23, grand and 0.52 or 0.57 }, { rx = -8 }, function()
  if not grand then return cushion({ 0.46, 0.08, 0.45 }, { 0, 0, 0 }, cover, { puff = 0.01 }) end
  for z, height in cells(5, 0.64) do cushion({ 0.49, 0.085, height + 0.025 }, { 0, 0, z + 0.31 - height / 2 }, cover, { puff = 0.008 }) end
end)
for s in sides() do
  tube({ { s * 0.1, 0.03, 0.4 }, { s * 0.29, 0.03, 0.4 }, { s * 0.29, 0.03, 0.66 } }, 0.013, metal, { bend = 0.06 })
  box({ 0.06, 0.26, 0.028 }, { s * 0.29, -0.01, 0.65 }, grand and cover or rubber, { round = 0.012 })
end
