--[[
about = "A sunshade for a terrace or a garden."
aliases = ["umbrella"]
words = "cafe patio beach outdoor"
size = [2.4, 2.4, 2.45]
proportional = true
]]
local cloth = main(cotton, textiles[1], textiles[3])
cylinder(0.25, 0.07, { 0, 0, 0 }, finish("concrete"), { round = 0.02 })
tube({ { 0, 0, 0.05 }, { 0, 0, 2.41 } }, 0.022, oak)
ball(0.07, { 0, 0, 2.415 }, oak)
sheet(low and 24 or 64, 6, function(u, v)
  local out, between = 0.02 + 0.98 * min(1, v * 1.2), (360 * u) % 45
  local reach, sag = out * 1.2 * cos(22.5) / cos(between - 22.5), sin(between * 4)
  return { reach * cos(360 * u), -reach * sin(360 * u), 2.38 - 0.42 * out - 0.04 * sag * out - (v == 1 and 0.08 + 0.03 * sag or 0) }
end, cloth)
for x, y in around(8, 1.2, 0) do
  tube({ { 0, 0, 2.365 }, { x * 0.99, y * 0.99, 1.95 } }, 0.009, oak)
  tube({ { 0, 0, 1.85 }, { x * 0.45, y * 0.45, 2.175 } }, 0.007, oak)
end
