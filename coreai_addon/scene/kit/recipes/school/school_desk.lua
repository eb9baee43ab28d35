--[[
about = "A pupil's desk with a shelf under its top."
aliases = ["student_desk"]
words = "classroom table"
size = [0.7, 0.5, 0.74]
min = [0.5, 0.35, 0.45]
max = [2.4, 0.9, 1]
clearance = 0.55
]]
local metal, x, y, top = main(navy, charcoal, rust, forest), W / 2 - 0.05, D / 2 - 0.04, H - 0.034
loft({ { W, D, H - 0.022, 0.04 }, { W, D, H, 0.04 } }, { 0, 0, 0 }, birch)
for s in sides() do
  tube({ { s * x, -y, 0 }, { s * x, -y, top }, { s * x, y, top }, { s * x, y, 0 } }, 0.013, metal, { bend = 0.06 })
  tube({ { s * x, -y, H * 0.25 }, { s * x, y, H * 0.25 } }, 0.009, metal)
  box({ 0.004, 2 * y, 0.11 }, { s * (x - 0.012), 0, H - 0.135 }, metal, { round = 0 })
end
tube({ { -x, y, H * 0.25 }, { x, y, H * 0.25 } }, 0.009, metal)
box({ 2 * x - 0.02, 2 * y, 0.006 }, { 0, 0, H - 0.138 }, metal)
box({ 2 * x - 0.02, 0.004, 0.11 }, { 0, y, H - 0.135 }, metal, { round = 0 })
for foot_x, foot_y in corners(x, y) do cylinder(0.016, 0.025, { foot_x, foot_y, 0 }, rubber) end
surface({ W - 0.04, D - 0.04 }, { 0, 0, H })
