--[[
about = "A bedside table with drawers."
aliases = ["bedside_table"]
size = [0.48, 0.4, 0.55]
min = [0.3, 0.28, 0.4]
styles = ["modern", "classic"]
clearance = 0.4
]]
local classic = style == "classic"
local look = classic and main(white, sage, navy) or main(oak, walnut)
local base, tall, y = carcass(look, classic)
for z, height in cells(fitting(tall, 0.19), tall) do
  front(W - 0.07, height, { 0, y, base + (tall - height) / 2 + z }, look, classic)
  knob({ 0, y - 0.02, base + tall / 2 + z }, brass)
end
