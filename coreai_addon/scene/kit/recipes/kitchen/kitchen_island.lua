--[[
about = "A free-standing counter whose top overhangs at the back, for stools."
aliases = ["island"]
size = [1.8, 0.95, 0.92]
min = [0.8, 0.7, 0.75]
max = [5, 1.6, 1.15]
styles = ["shaker", "modern"]
clearance = 0.9
]]
local top, look = base_units(W - 0.1, D - 0.28, H, { 0, -0.14, 0 }, true)
for side in sides() do
  if style == "modern" then box({ 0.04, D, H - 0.04 }, { side * (W / 2 - 0.02), 0, 0 }, top)
  else
    group({ side * (W / 2 - 0.05), -0.12, 0 }, { rz = side * 90 }, function() front(D - 0.32, H - 0.04, { 0, 0, 0 }, look, true) end)
    box({ 0.07, 0.07, H - 0.04 }, { side * (W / 2 - 0.07), D / 2 - 0.07, 0 }, look)
  end
end
box({ W, D, 0.04 }, { 0, 0, H - 0.04 }, top)
surface({ W - 0.04, D - 0.04 }, { 0, 0, H })
