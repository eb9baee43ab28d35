--[[
about = "A narrow table with drawers, for a hall."
words = "entrance"
size = [1.2, 0.35, 0.8]
clearance = 0.5
]]
local wood = main(walnut, oak, forest)
box({ W, D, 0.025 }, { 0, 0, H - 0.025 }, wood)
box({ W - 0.06, D - 0.07, 0.11 }, { 0, 0.015, H - 0.135 }, wood)
for x, y in corners(W / 2 - 0.04, D / 2 - 0.04) do box({ 0.042, 0.042, H - 0.025 }, { x, y, 0 }, wood, { taper = 0.6 }) end
box({ W - 0.08, D - 0.08, 0.018 }, { 0, 0, 0.16 }, wood)
for x, width in cells(fitting(W, 0.55), W - 0.125) do
  front(width, 0.105, { x, 0.05 - D / 2, H - 0.132 }, wood)
  knob({ x, 0.03 - D / 2, H - 0.08 }, brass)
end
surface({ W, D }, { 0, 0, H })
