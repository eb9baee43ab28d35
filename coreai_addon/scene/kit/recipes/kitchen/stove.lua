--[[
about = "A cooker with a gas hob and an oven."
aliases = ["cooker", "oven", "range"]
words = "appliance cooking"
size = [0.6, 0.64, 0.92]
min = [0.48, 0.5, 0.75]
max = [1.5, 0.8, 1.1]
styles = ["steel", "retro"]
clearance = 0.9
]]
local retro, y, top = style == "retro", 0.045 - D / 2, H - 0.025
local case, trim = retro and main(cream, forest, navy) or main(steel, white), retro and brass or chrome
box({ W - 0.04, D - 0.12, 0.08 }, { 0, 0.03, 0 }, iron)
box({ W, D - 0.045, top - 0.07 }, { 0, 0.0225, 0.06 }, case, { round = retro and 0.015 or 0.004 })
box({ W - 0.02, D - 0.065, 0.012 }, { 0, 0.0225, top - 0.012 }, screen)
for x, width in cells(fitting(W, 0.6), W - 0.02) do
  front(width, 0.13, { x, y, 0.075 }, case)
  front(width, top - 0.35, { x, y, 0.21 }, case)
  box({ width * (retro and 0.55 or 0.82), 0.006, (top - 0.35) * (retro and 0.45 or 0.62) }, { x, y - 0.02, retro and 0.33 or 0.27 }, screen)
  handle(width - 0.1, { x, y - 0.02, top - 0.19 }, trim)
end
local columns = fitting(W, 0.3)
for x in cells(columns * 2 + 1, W - 0.08) do disc(0.019, 0.028, { x, y, top - 0.075 }, retro and brass or iron) end
for x in cells(columns, W - 0.05) do
  for row in cells(2, D - 0.11) do
    cylinder(0.05, 0.008, { x, row + 0.02, top }, trim)
    cylinder(0.036, 0.015, { x, row + 0.02, top }, iron)
    for _, _, angle in around(low and 0 or 4, 1) do
      tube({ { 0.1, 0, 0 }, { 0.1, 0, 0.02 }, { 0, 0, 0.02 } }, 0.005, iron, { at = { x, row + 0.02, top }, rz = angle })
    end
    surface({ 0.2, 0.2 }, { x, row + 0.02, low and top + 0.015 or H })
  end
end
