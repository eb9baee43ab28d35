--[[
about = "A writing desk with drawers."
words = "work study table"
size = [1.4, 0.7, 0.75]
min = [0.8, 0.45, 0.55]
max = [3.2, 1.2, 1.2]
styles = ["modern", "office", "classic"]
clearance = 0.9
]]
local top, y = H - 0.028, 0.05 - D / 2
local function drawers(x, from, look, classic)
  box({ 0.36, D - 0.07, top - from }, { x, 0.015, from }, look)
  for z, height in cells(fitting(top - from, 0.2), top - from - 0.02) do
    local middle = (top + from) / 2 + z
    front(0.34, height, { x, y, middle - height / 2 }, look, classic)
    if classic then knob({ x, y - 0.015, middle }, brass) else handle(0.12, { x, y - 0.02, middle }, steel) end
  end
end

local wood = style == "office" and main(birch, white, walnut) or main(walnut, oak)
box({ W, D, 0.028 }, { 0, 0, top }, wood, { round = 0.006 })
if style == "office" then
  for side in sides() do frame({ D - 0.06, 0.04, top }, 0.035, { side * (W / 2 - 0.04), 0, 0 }, iron, { rz = 90 }) end
  box({ W - 0.1, 0.015, 0.28 }, { 0, D / 2 - 0.05, top - 0.3 }, white)
  drawers(W / 2 - 0.26, 0, white)
elseif style == "classic" then
  for side in sides() do
    drawers(side * (W / 2 - 0.2), 0.07, wood, true)
    box({ 0.385, D - 0.03, 0.075 }, { side * (W / 2 - 0.2), 0.005, 0 }, wood, { round = 0.008 })
  end
  box({ W - 0.7, D - 0.09, 0.08 }, { 0, 0.015, top - 0.08 }, wood)
  box({ W * 0.6, D * 0.62, 0.003 }, { 0, 0, H - 0.002 }, finish("leather", "#2f4a38"), { round = 0 })
else
  box({ W - 0.1, D - 0.08, 0.1 }, { 0, 0.01, top - 0.1 }, wood)
  legs(W / 2 - 0.12, D / 2 - 0.11, top - 0.09, 0.028, wood, 0.06)
  for x, width in cells(fitting(W, 0.6), W - 0.14) do
    front(width, 0.085, { x, y + 0.012, top - 0.092 }, cream)
    knob({ x, y - 0.008, top - 0.05 }, brass)
  end
end
surface({ W - 0.04, D - 0.04 }, { 0, 0, H })
