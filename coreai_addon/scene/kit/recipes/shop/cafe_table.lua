--[[
about = "A small table on one foot."
aliases = ["bistro_table"]
words = "restaurant bar terrace"
size = [0.7, 0.7, 0.75]
max = [1.4, 1.4, 1.2]
styles = ["round", "square"]
clearance = 0.6
]]
local foot, r = min(W, D) * 0.32, W / 2
if style == "square" then
  box({ W, D, 0.03 }, { 0, 0, H - 0.03 }, main(oak, walnut, marble), { round = 0.006 })
  box({ foot * 1.9, foot * 1.9, 0.015 }, { 0, 0, 0 }, iron)
  box({ 0.06, 0.06, H - 0.04 }, { 0, 0, 0.01 }, iron)
  return surface({ W - 0.02, D - 0.02 }, { 0, 0, H })
end
cylinder(r - 0.004, 0.025, { 0, 0, H - 0.025 }, main(marble, walnut, oak), { scale = { 1, D / W, 1 } })
cylinder(r, 0.022, { 0, 0, H - 0.027 }, brass, { scale = { 1, D / W, 1 } })
lathe({ { 0, 0 }, { foot, 0 }, { foot, 0.012 }, { 0.05, 0.05 }, { 0.025, 0.14 }, { 0.042, 0.19 }, { 0.022, 0.24 }, { 0.022, H - 0.09 }, { 0.09, H - 0.026 } },
  { 0, 0, 0 }, iron, { bend = 0.02 })
surface({ W * 0.7, D * 0.7 }, { 0, 0, H })
