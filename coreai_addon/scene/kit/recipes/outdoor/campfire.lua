--[[
about = "A wood fire in a ring of stones, which gives light."
aliases = ["bonfire", "fire_pit"]
words = "camp camping flames outdoor night"
size = [1.2, 1.2, 0.75]
proportional = true
lamp = true
]]
local stone = main(finish("stone"))
for x, y, angle in around(low and 8 or 12, W * 0.41) do
  blob({ W * 0.18, W * 0.22, H * random(0.17, 0.24) }, { x, y, 0 }, stone, { cuts = 12, sunk = 0.3, rz = angle })
end
cylinder(W * 0.36, 0.02, { 0, 0, 0 }, soil, { round = 0 })
for x, y in around(6, W * 0.27, 20) do tube({ { x, y, 0.05 }, { x * 0.1, y * 0.1, H * 0.55 } }, W * 0.035, bark, { sides = 6 }) end
local flame = fields.brightness > 0 and finish("glow", "#ff7a1e", { glow = 5 }) or charcoal
for x, y, _, n in around(7, W * 0.1) do
  local tall = H * (n == 1 and 1 or random(0.5, 0.85))
  tube({ { x, y, 0.05, W * 0.04 }, { x * 1.1, y * 1.1, tall * 0.35, W * 0.06 }, { x * 0.4, y * 0.7, tall * 0.7, W * 0.03 }, { x * 0.7, y * 0.3, tall, 0.002 } },
    0.05, flame, { curved = true, sides = 5 })
end
light({ 0, 0, H * 1.2 }, 160, { color = "#ff9040", radius = 0.12 })
