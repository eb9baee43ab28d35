--[[
about = "A round teapot."
words = "tea kitchen cafe"
size = [0.26, 0.155, 0.15]
proportional = true
mount = "surface"
]]
local look = main(glaze("#5f8f86"), china, iron)
lathe({ { 0, 0 }, { 0.045, 0 }, { 0.072, 0.03 }, { 0.076, 0.07 }, { 0.05, 0.112 }, { 0.035, 0.118 } }, { 0, 0, 0 }, look, { curved = true })
lathe({ { 0.041, 0.116 }, { 0.03, 0.127 }, { 0.006, 0.133 }, { 0.012, 0.143 }, { 0, 0.15 } }, { 0, 0, 0 }, look, { curved = true })
tube({ { -0.06, 0, 0.04 }, { -0.095, 0, 0.055 }, { -0.11, 0, 0.095 }, { -0.13, 0, 0.115 } }, 0.018, look, { tip = 0.007, curved = true })
tube({ { 0.06, 0, 0.095 }, { 0.1, 0, 0.108 }, { 0.12, 0, 0.075 }, { 0.1, 0, 0.042 }, { 0.068, 0, 0.034 } }, 0.0065, look, { curved = true })
