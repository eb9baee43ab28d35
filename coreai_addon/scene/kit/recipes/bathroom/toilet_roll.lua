--[[
about = "A roll of toilet paper on its holder."
aliases = ["toilet_paper"]
size = [0.155, 0.13, 0.16]
proportional = true
mount = "wall"
elevation = 0.62
]]
local paper = main(finish("plaster", "#f4f2ec", { name = "Paper" }))
disc(0.022, 0.008, { 0.06, 0.065, 0.105 }, chrome)
tube({ { 0.06, 0.065, 0.105 }, { 0.06, -0.01, 0.105 }, { -0.073, -0.01, 0.105 } }, 0.006, chrome, { bend = 0.012 })
lathe({ { 0.02, 0 }, { 0.055, 0 }, { 0.055, 0.1 }, { 0.02, 0.1 }, { 0.02, 0 } }, { -0.06, -0.01, 0.105 }, paper, { ry = 90 })
box({ 0.1, 0.001, 0.105 }, { -0.01, -0.0645, 0 }, paper, { round = 0 })
