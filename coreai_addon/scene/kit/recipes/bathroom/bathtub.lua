--[[
about = "A bath with a tap."
aliases = ["bath", "tub"]
size = [1.7, 0.78, 0.76]
min = [1.1, 0.6, 0.6]
max = [2.4, 1.6, 1]
styles = ["freestanding", "clawfoot", "built_in"]
clearance = 0.6
]]
local rim, r = H - 0.18, D / 2
if style == "built_in" then
  loft({ { W, D, 0, 0.01 }, { W, D, rim, 0.01 }, { W - 0.2, D - 0.14, rim, 0.2 }, { W - 0.42, D - 0.28, 0.14, 0.16 } }, { 0, 0, 0 }, china, { bend = 0.02 })
  local tiles = main(finish("tiles", "#7fa39b", { size = 0.5 }), finish("tiles", nil, { size = 0.5 }))
  for side in sides() do
    box({ W + 0.004, 0.02, rim - 0.04 }, { 0, side * (r - 0.008), 0 }, tiles, { round = 0 })
    box({ 0.02, D - 0.036, rim - 0.04 }, { side * (W / 2 - 0.008), 0, 0 }, tiles, { round = 0 })
  end
  return tap(0.18, 0.15, { W / 2 - 0.25, r - 0.04, rim }, chrome)
end
local claw = style == "clawfoot"
local base = claw and 0.12 or 0
loft({ { W - 0.55, D - 0.32, base, r }, { W - 0.25, D - 0.12, base + 0.1, r }, { W - 0.04, D - 0.04, rim - 0.03, r }, { W - 0.05, D - 0.05, rim - 0.02, r },
  { W - 0.3, D - 0.16, base + 0.1, r }, { W - 0.55, D - 0.32, base + 0.02, r } }, { 0, 0, 0 }, claw and main(glaze("#2f4058"), china, glaze("#34503f")) or main(china), { bend = 0.08 })
loft({ { W - 0.62, D - 0.36, base + 0.06, r }, { W - 0.32, D - 0.19, base + 0.12, r }, { W - 0.08, D - 0.08, rim - 0.05, r },
  { W, D, rim - 0.04, r }, { W, D, rim, r }, { W - 0.13, D - 0.13, rim, r },
  { W - 0.36, D - 0.24, base + 0.16, r }, { W - 0.7, D - 0.42, base + 0.12, r } }, { 0, 0, 0 }, china, { bend = 0.025 })
for x, y, sx, sy in corners(W / 2 - 0.42, r - 0.2) do
  if claw then
    tube({ { x, y, 0.2, 0.05 }, { x + sx * 0.05, y + sy * 0.06, 0.13, 0.035 }, { x + sx * 0.05, y + sy * 0.05, 0.05, 0.018 },
      { x + sx * 0.07, y + sy * 0.07, 0.01, 0.028 } }, 0.03, brass, { curved = true })
  end
end
tap(0.18, 0.15, { 0, r - 0.035, rim }, claw and brass or chrome)
