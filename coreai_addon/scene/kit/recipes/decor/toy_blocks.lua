--[[
about = "A little castle of coloured wooden blocks."
aliases = ["toys", "building_blocks"]
words = "child kids nursery play"
size = [0.28, 0.15, 0.2]
proportional = true
mount = "surface"
]]
local colors = { main(rust, ochre), sage, navy, birch, cream }
local function block(x, y, level, width, number, turn)
  box({ width, 0.05, 0.05 }, { x, y, level * 0.05 }, colors[number], { round = 0.004, rz = turn or random(-5, 5) })
end
block(-0.06, 0.045, 0, 0.05, 1)
block(0.04, 0.045, 0, 0.05, 3)
block(-0.01, 0.045, 1, 0.16, 4)
block(-0.045, 0.045, 2, 0.05, 2)
block(0.11, -0.03, 0, 0.05, 2, 30)
block(-0.108, -0.042, 0, 0.05, 5, -20)
cylinder(0.024, 0.05, { 0.03, 0.045, 0.1 }, colors[5])
extrude({ { -0.04, 0 }, { 0.04, 0 }, { 0, 0.05 } }, 0.05, { -0.045, 0.045, 0.15 }, colors[1], { plane = "front", round = 0.003 })
