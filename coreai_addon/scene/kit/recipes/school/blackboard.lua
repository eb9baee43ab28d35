--[[
about = "A board to write on, with a ledge."
aliases = ["chalkboard", "board"]
words = "classroom whiteboard office meeting"
size = [2.4, 0.08, 1.2]
min = [0.5, 0.06, 0.4]
styles = ["chalk", "whiteboard"]
mount = "wall"
elevation = 0.9
]]
local chalk = style == "chalk"
local edge, y = chalk and oak or steel, D / 2 - 0.015
box({ W - 0.02, 0.012, H - 0.02 }, { 0, y, 0.01 }, main(chalk and finish("concrete", "#2c4238") or china))
frame({ W, 0.03, H }, chalk and 0.045 or 0.02, { 0, y, 0 }, edge)
box({ W * 0.8, D - 0.02, 0.014 }, { 0, -0.01, 0.01 }, edge)
box({ 0.12, 0.035, 0.03 }, { W * 0.25, -0.015, 0.024 }, navy)
for n = 1, 3 do cylinder(0.006, 0.08, { n * 0.09 - W * 0.38, -0.015, 0.03 }, chalk and white or accents[n], { ry = 90, round = 0 }) end
if low then return end
local ink, face = chalk and white or navy, y - 0.006
for z, _, line in cells(4, H * 0.55) do
  local x = -W * 0.42
  for _ = 1, 2 + line % 3 do
    local word, long = {}, random(0.05, 0.1) * W
    for n = 0, 14 do word[n + 1] = { x + long * n / 14 + random(0, 0.008), face, H * 0.58 + z + n % 2 * H * random(0.01, 0.04) } end
    tube(word, 0.0025, ink, { sides = 3 })
    x = x + long + W * 0.02
  end
end
local r = min(W * 0.15, H * 0.25)
local triangle = {}
for x, z in around(3, r) do triangle[#triangle + 1] = { W * 0.27 + x, face, H * 0.56 + z } end
triangle[4] = triangle[1]
tube(triangle, 0.003, chalk and ochre or rust, { sides = 3 })
ring(r, 0.005, { W * 0.27, face, H * 0.56 }, ink, { rx = 90 })
