--[[
about = "A glazed window with a sill."
words = "glass opening"
size = [1.2, 0.18, 1.4]
min = [0.35, 0.1, 0.35]
max = [6, 0.6, 4]
styles = ["casement", "steel", "arched"]
sizes.arched = [1, 0.18, 1.7]
mount = "wall"
elevation = 0.85
]]
local look, bar = main(style == "steel" and iron or white, oak, forest), style == "steel" and 0.03 or 0.055
local wide, y = W - 0.04, 0.02
local rise = style == "arched" and min(wide / 2, H / 2) or 0
local tall = H - 0.035 - rise
box({ W, D, 0.035 }, { 0, 0, 0 }, style == "steel" and oak or look, { round = 0.008 })
frame({ wide, D - 0.04, tall }, bar, { 0, y, 0.035 }, look)
box({ wide - bar, 0.005, tall - bar }, { 0, y, 0.035 + bar / 2 }, glass, { round = 0 })
for x, sash in cells(fitting(wide, style == "steel" and 0.4 or 0.58), wide - 2 * bar) do
  frame({ sash, 0.04, tall - 2 * bar }, style == "steel" and 0.012 or 0.038, { x, y, 0.035 + bar }, look)
  local rows = fitting(tall, 0.45)
  for row = 1, rows - 1 do box({ sash - 0.02, 0.028, 0.02 }, { x, y, 0.025 + tall * row / rows }, look) end
end
if rise > 0 then
  local r = wide / 2
  group({ 0, y, H - rise }, { scale = { 1, 1, rise / r } }, function()
    extrude(arc(0, 0, r - bar, 180, 0, arc(0, 0, r, 0, 180)), D - 0.04, { 0, 0, 0 }, look, { plane = "front" })
    extrude(arc(0, 0, r - bar / 2, 0, 180), 0.005, { 0, 0, 0 }, glass, { plane = "front", round = 0 })
    for angle = -45, 45, 45 do box({ 0.02, 0.028, r - bar / 2 }, { 0, 0, 0 }, look, { ry = angle }) end
  end)
end
