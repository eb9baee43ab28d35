--[[
about = "An extractor hood for over a cooker."
aliases = ["cooker_hood", "extractor"]
size = [0.7, 0.5, 0.85]
min = [0.45, 0.35, 0.4]
mount = "wall"
elevation = 1.55
]]
local case, flue = main(steel, finish("copper"), white), D / 2 - 0.13
loft({ { W, D, 0.004 }, { W, D, 0.05 }, { 0.28, 0.26, 0.27, 0, flue }, { 0.28, 0.26, H, 0, flue } }, { 0, 0, 0 }, case, { bend = 0.004 })
for x, width in cells(2, W - 0.1) do box({ width - 0.02, D - 0.14, 0.006 }, { x, 0, 0 }, charcoal) end
for x in cells(4, 0.14) do disc(0.007, 0.003, { x, -D / 2, 0.027 }, iron) end
