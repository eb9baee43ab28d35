--[[
about = "A serving counter for a shop, a bar or a café. Customers stand at its front."
aliases = ["bar_counter", "reception_desk", "checkout"]
words = "cafe store"
size = [2.2, 0.7, 1.02]
min = [0.7, 0.45, 0.8]
max = [8, 1.2, 1.25]
styles = ["slatted", "panelled", "tiled"]
clearance = 1.0
]]
local look = style == "slatted" and main(oak, walnut) or style == "panelled" and main(forest, navy, cream)
  or main(finish("tiles", "#3f6f66", { size = 0.35 }), finish("tiles", nil, { size = 0.35 }))
local y, tall = 0.12 - D / 2, H - 0.14
box({ W - 0.12, D - 0.2, 0.1 }, { 0, 0.05, 0 }, charcoal)
box({ W - 0.06, D - 0.14, tall }, { 0, 0.05, 0.1 }, look)
box({ W, D, 0.04 }, { 0, 0, H - 0.04 }, style == "slatted" and marble or oak, { round = 0.008 })
if style == "slatted" then
  for x, pitch in cells(low and 0 or fitting(W, 0.055), W - 0.06) do box({ pitch * 0.62, 0.024, tall }, { x, y - 0.01, 0.1 }, look) end
elseif style == "panelled" then
  for x, width in cells(fitting(W, 0.55), W - 0.06) do front(width, tall, { x, y, 0.1 }, look, true) end
end
tube({ { 0.08 - W / 2, y, 0.2 }, { 0.08 - W / 2, y - 0.1, 0.2 }, { W / 2 - 0.08, y - 0.1, 0.2 }, { W / 2 - 0.08, y, 0.2 } }, 0.015, brass, { bend = 0.05 })
surface({ W - 0.04, D - 0.04 }, { 0, 0, H })
