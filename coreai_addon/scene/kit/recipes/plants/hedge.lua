--[[
about = "A clipped hedge."
words = "garden boundary maze outdoor"
size = [2.4, 0.7, 1.2]
min = [0.4, 0.3, 0.3]
max = [20, 3, 4]
]]
local area, inset = W * D + (W + D) * H * 2, low and 0 or 0.1
box({ W - inset, D - inset, H - inset / 2 }, { 0, 0, 0 }, low and main(greenery) or finish("foliage", "#223a1a"), { round = 0.1 })
if not low then leaves({ W, D, H }, { 0, 0, 0.02 }, main(greenery), { count = min(20000, floor(area * 520)), length = 0.085, square = 0.95 }) end
