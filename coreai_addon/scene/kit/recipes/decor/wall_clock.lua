--[[
about = "A round clock."
aliases = ["clock"]
words = "time kitchen classroom office"
size = [0.34, 0.045, 0.34]
proportional = true
mount = "wall"
elevation = 1.9
fields.hour = { default = 10.15, max = 24 }
]]
lathe({ { 0, 0 }, { 0.17, 0 }, { 0.17, 0.045 }, { 0.153, 0.045 }, { 0.153, 0.02 }, { 0, 0.02 } }, { 0, 0, 0 }, main(oak, iron, brass), { rx = 90, bend = 0.004, sides = 48 })
disc(0.154, 0.003, { 0, -0.02, 0 }, white, { round = 0 })
local function mark(from, to, width, degrees, y, look)
  group({ 0, y, 0 }, { ry = degrees }, function() box({ width, 0.002, to - from }, { 0, 0, from }, look, { round = 0 }) end)
end
for hour = 1, 12 do mark(hour % 3 == 0 and 0.11 or 0.125, 0.142, 0.006, hour * 30, -0.023, iron) end
mark(-0.015, 0.08, 0.011, fields.hour * 30, -0.027, iron)
mark(-0.02, 0.12, 0.007, fields.hour * 360, -0.03, iron)
mark(-0.03, 0.125, 0.002, 200, -0.033, rust)
disc(0.008, 0.013, { 0, -0.023, 0 }, brass)
