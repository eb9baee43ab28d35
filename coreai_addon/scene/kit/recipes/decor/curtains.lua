--[[
about = "A pair of curtains on a pole."
aliases = ["curtain", "drapes"]
words = "window"
size = [2, 0.16, 2.4]
min = [0.6, 0.1, 0.6]
max = [8, 0.3, 6]
mount = "wall"
fields.open = { default = 0.55, max = 0.9, about = "The share of the width that is clear." }
]]
local cloth, top, swing = main(linen, textiles[3], textiles[2], cotton), H - 0.025, D * 0.3
local y, span = swing - D / 2, (W / 2 - 0.07) * (1 - fields.open)
local folds = min(24, fitting(W, 0.36))
tube({ { 0.03 - W / 2, y, top }, { W / 2 - 0.03, y, top } }, 0.012, iron)
for side in sides() do
  local phase = random(0, 360)
  ball(0.05, { side * (W / 2 - 0.025), y, top }, iron)
  tube({ { side * (W / 2 - 0.06), y, top }, { side * (W / 2 - 0.06), D / 2, top } }, 0.008, iron)
  sheet(folds * (low and 6 or 8), 6, function(u, v)
    local wave = sin(360 * folds * u + 90 + (1 - v) * 70 * sin(500 * u + phase))
    return { side * (W / 2 - 0.07 - span * u * (1 - 0.07 * sin(180 * v))), y + wave * swing * (1 - 0.35 * v), v * (top - 0.03) }
  end, cloth)
  for x in cells(low and 0 or folds, span) do ring(0.022, 0.004, { side * (W / 2 - 0.07 - span / 2 + x), y, top - 0.01 }, brass, { ry = 90, sides = 10 }) end
end
