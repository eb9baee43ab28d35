--[[
about = "A door in its frame. Its depth is that of the wall, with the trim."
words = "entrance doorway"
size = [1, 0.16, 2.12]
min = [0.65, 0.12, 1.6]
max = [2.6, 0.6, 3.6]
styles = ["panelled", "glazed", "plank"]
mount = "wall"
clearance = 0.9
]]
local look = style == "plank" and main(weathered, walnut) or main(style == "glazed" and forest or white, navy, oak)
local trim, count = style == "plank" and walnut or white, W > 1.4 and 2 or 1
for side in sides() do box({ 0.07, D, H - 0.07 }, { side * (W / 2 - 0.035), 0, 0 }, trim, { round = 0.006 }) end
box({ W, D, 0.07 }, { 0, 0, H - 0.07 }, trim, { round = 0.006 })
for x, wide, n in cells(count, W - 0.14) do
  local tall, latch = H - 0.08, n == 1 and 1 or -1
  wide = wide - 0.005
  if style == "plank" then
    for at, board in cells(fitting(wide, 0.14), wide) do box({ board - 0.002, 0.04, tall }, { x + at, 0, 0.005 }, look, { round = 0.005 }) end
    for z in cells(2, tall * 1.3) do box({ wide * 0.7, 0.05, 0.05 }, { x - latch * wide * 0.15, 0, tall / 2 + z }, iron) end
  else
    frame({ wide, 0.042, tall }, 0.11, { x, 0, 0.005 }, look)
    box({ wide - 0.2, 0.04, 0.13 }, { x, 0, tall * 0.36 }, look)
    box({ 0.035, 0.038, tall - 0.2 }, { x, 0, 0.1 }, look, { scale = { style == "glazed" and 1 or 2.6, 1, 1 } })
    box({ wide - 0.2, 0.012, style == "glazed" and tall * 0.36 - 0.05 or tall - 0.2 }, { x, 0, 0.1 }, look)
    for side in sides() do
      local at, pane = x + side * (wide / 4 - 0.032), wide / 2 - 0.2
      if pane > 0.02 then box({ pane, 0.03, tall * 0.36 - 0.17 }, { at, 0, 0.145 }, look, { round = 0.008 }) end
      if style == "glazed" then box({ wide - 0.2, 0.03, 0.028 }, { x, 0, tall * (0.68 + side * 0.09) }, look)
      elseif pane > 0.02 then box({ pane, 0.03, tall * 0.64 - 0.295 }, { at, 0, tall * 0.36 + 0.16 }, look, { round = 0.008 }) end
    end
    if style == "glazed" then box({ wide - 0.2, 0.005, tall * 0.64 - 0.2 }, { x, 0, tall * 0.36 + 0.1 }, glass, { round = 0 }) end
  end
  for side in sides() do
    local at, metal = x + latch * (wide / 2 - 0.06), style == "plank" and iron or brass
    box({ 0.045, 0.006, 0.16 }, { at, side * 0.023, 0.9 }, metal)
    tube({ { at, 0, 1 }, { at, side * 0.052, 1 }, { at - latch * 0.11, side * 0.052, 1 } }, 0.008, metal, { bend = 0.015 })
  end
end
