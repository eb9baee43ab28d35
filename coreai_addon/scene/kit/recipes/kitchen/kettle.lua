--[[
about = "A kettle with a spout and a handle."
words = "tea water"
size = [0.23, 0.19, 0.24]
proportional = true
mount = "surface"
]]
local body = main(glaze("#b8482c"), steel, finish("copper"), china)
lathe({ { 0, 0 }, { 0.088, 0 }, { 0.095, 0.03 }, { 0.08, 0.1 }, { 0.045, 0.135 }, { 0, 0.145 } }, { 0, 0, 0 }, body, { curved = true })
ring(0.046, 0.005, { 0, 0, 0.135 }, steel)
ball(0.026, { 0, 0, 0.155 }, walnut)
tube({ { -0.07, 0, 0.06 }, { -0.105, 0, 0.09 }, { -0.128, 0, 0.135 } }, 0.022, body, { tip = 0.01, curved = true })
tube({ { -0.06, 0, 0.115 }, { -0.07, 0, 0.228 }, { 0.07, 0, 0.228 }, { 0.06, 0, 0.115 } }, 0.004, steel, { bend = 0.04 })
tube({ { -0.04, 0, 0.228 }, { 0.04, 0, 0.228 } }, 0.012, walnut)
