--[[
about = "A made bed with pillows, a duvet and a throw. At 1 m wide it is a single bed."
aliases = ["double_bed"]
words = "sleep mattress single king queen"
size = [1.7, 2.15, 1.1]
min = [0.85, 1.6, 0.8]
max = [2.4, 2.5, 1.6]
styles = ["upholstered", "wooden", "iron"]
clearance = 0.6
]]
local look = style == "wooden" and main(oak, walnut) or style == "iron" and main(iron, brass, white) or main(wool, textiles[3], linen, textiles[4])
local back = D / 2
if style == "upholstered" then
  legs(W / 2 - 0.1, back - 0.1, 0.11, 0.03, walnut)
  box({ W - 0.07, D - 0.05, 0.22 }, { 0, -0.025, 0.1 }, look, { round = 0.03 })
  box({ W, 0.05, H - 0.12 }, { 0, back - 0.025, 0.1 }, look, { round = 0.02 })
  for x, width in cells(fitting(W, 0.24), W) do
    cushion({ width + 0.004, 0.1, H - 0.3 }, { x, back - 0.06, 0.3 }, look, { puff = 0.012 })
  end
elseif style == "wooden" then
  box({ W - 0.08, D - 0.04, 0.14 }, { 0, 0, 0.18 }, look)
  for x, y, _, far in corners(W / 2 - 0.03, back - 0.03) do box({ 0.06, 0.06, far > 0 and H or 0.42 }, { x, y, 0 }, look, { round = 0.008 }) end
  box({ W - 0.1, 0.035, 0.09 }, { 0, back - 0.03, H - 0.11 }, look)
  for x in cells(fitting(W, 0.11), W - 0.14) do cylinder(0.012, H - 0.4, { x, back - 0.03, 0.3 }, look, { round = 0 }) end
else
  box({ W - 0.06, D - 0.04, 0.05 }, { 0, 0, 0.27 }, look)
  for _, post in ipairs({ { back - 0.018, H - 0.018 }, { 0.018 - back, min(0.78, H - 0.1) } }) do
    local x, y, top = W / 2 - 0.018, post[1], post[2]
    tube({ { -x, y, 0 }, { -x, y, top }, { x, y, top }, { x, y, 0 } }, 0.018, look, { bend = 0.2 })
    for bar in cells(fitting(W, 0.15), W - 0.2) do tube({ { bar, y, 0.3 }, { bar, y, top - 0.005 } }, 0.007, look) end
  end
end
bedding(W - 0.04, D - 0.17, { 0, -0.025, 0.3 })
