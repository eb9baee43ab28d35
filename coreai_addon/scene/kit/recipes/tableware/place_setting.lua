--[[
about = "A mat with plates, cutlery, a napkin and a glass."
aliases = ["cutlery"]
words = "dining restaurant knife fork dinner"
size = [0.46, 0.33, 0.1]
proportional = true
mount = "surface"
]]
box({ 0.46, 0.33, 0.002 }, { 0, 0, 0 }, main(textiles[3], linen, textiles[4]), { round = 0 })
for n, look in ipairs({ china, glaze("#8fa9a0") }) do
  lathe({ { 0, 0 }, { 0.08, 0 }, { 0.125, 0.016 }, { 0.125, 0.02 }, { 0.08, 0.005 }, { 0, 0.005 } }, { 0, -0.02, n * 0.005 - 0.003 }, look, { bend = 0.004, scale = n == 1 and 1 or { 0.7, 0.7, 1.4 } })
end
box({ 0.075, 0.22, 0.006 }, { -0.175, -0.03, 0.002 }, cotton)
extrude({ { -0.006, -0.09 }, { 0.006, -0.09 }, { 0.003, 0.03 }, { 0.012, 0.045 }, { -0.012, 0.045 }, { -0.003, 0.03 } }, 0.003, { -0.175, -0.03, 0.008 }, chrome, { round = 0 })
for x in cells(4, 0.027) do box({ 0.003, 0.045, 0.003 }, { x - 0.175, 0.037, 0.008 }, chrome, { round = 0 }) end
extrude({ { -0.006, -0.1 }, { 0.006, -0.1 }, { 0.006, 0.1 }, { -0.008, 0.08 }, { -0.012, 0.005 }, { -0.004, 0 } }, 0.003, { 0.155, -0.04, 0.002 }, chrome, { round = 0 })
box({ 0.008, 0.14, 0.003 }, { 0.19, -0.07, 0.002 }, chrome)
blob({ 0.036, 0.055, 0.007 }, { 0.19, 0.02, 0.002 }, chrome)
lathe({ { 0, 0 }, { 0.028, 0 }, { 0.036, 0.098 }, { 0.034, 0.098 }, { 0.026, 0.008 }, { 0, 0.008 } }, { 0.17, 0.115, 0.0025 }, glass)
