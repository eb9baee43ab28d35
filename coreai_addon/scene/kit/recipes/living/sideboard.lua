--[[
about = "A long cupboard on legs."
aliases = ["cabinet", "cupboard", "credenza"]
words = "dining storage buffet"
size = [1.6, 0.45, 0.8]
min = [0.5, 0.3, 0.5]
styles = ["modern", "classic"]
clearance = 0.6
]]
local classic = style == "classic"
local look = classic and main(navy, sage, white) or main(walnut, oak)
local base, tall, y = carcass(look, classic)
local doors = fitting(W, 0.42)
for x, width, n in cells(doors, W - 0.07) do
  if classic then
    front(width, 0.15, { x, y, base + tall - 0.15 }, look)
    knob({ x, y - 0.02, base + tall - 0.075 }, brass)
  end
  local door = classic and tall - 0.15 or tall
  front(width, door, { x, y, base }, look, classic)
  knob({ x + (n % 2 * 2 - 1) * (width / 2 - 0.035), y - 0.02, base + door * 0.7 }, brass)
end
