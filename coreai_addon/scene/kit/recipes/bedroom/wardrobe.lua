--[[
about = "A tall cupboard for clothes."
aliases = ["closet", "armoire"]
words = "storage cupboard clothes"
size = [1.5, 0.6, 2.05]
min = [0.5, 0.4, 1.3]
max = [5, 0.9, 3]
styles = ["modern", "classic"]
clearance = 0.7
]]
local classic = style == "classic"
local look = classic and main(cream, sage, white) or main(oak, walnut, white)
local base, tall, y = carcass(look, classic)
for x, width, n in cells(fitting(W, 0.5), W - 0.07) do
  front(width, 0.26, { x, y, base }, look, classic)
  knob({ x, y - 0.018, base + 0.13 }, classic and brass or iron)
  front(width, tall - 0.26, { x, y, base + 0.26 }, look, classic)
  handle(classic and 0.12 or 0.35, { x + (n % 2 * 2 - 1) * (width / 2 - 0.035), y - 0.02, H * 0.54 }, classic and brass or iron, true)
end
