--[[
about = "A chest of drawers."
aliases = ["chest_of_drawers", "drawers"]
words = "storage clothes"
size = [1.2, 0.48, 0.88]
min = [0.45, 0.3, 0.5]
styles = ["modern", "classic"]
clearance = 0.7
]]
local classic = style == "classic"
local look = classic and main(sage, white, navy) or main(oak, walnut)
local base, tall, y = carcass(look, classic)
for x, width in cells(fitting(W, 0.65), W - 0.07) do
  for z, height in cells(fitting(tall, 0.22), tall) do
    local middle = base + tall / 2 + z
    front(width, height, { x, y, middle - height / 2 }, look, classic)
    if classic then knob({ x, y - 0.018, middle }, brass) else handle(0.16, { x, y - 0.02, middle + height / 5 }, iron) end
  end
end
