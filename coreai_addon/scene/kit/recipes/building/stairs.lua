--[[
about = "A flight that rises towards the back. With a railing, it ends 0.9 m below its height."
aliases = ["staircase", "steps"]
words = "spiral"
size = [1, 3.9, 3.6]
min = [0.6, 0.5, 0.3]
max = [8, 12, 9]
styles = ["wooden", "open", "stone", "spiral"]
sizes.stone = [2, 1.6, 0.85]
sizes.spiral = [1.7, 1.7, 3.6]
clearance = 0.9
]]
local railed = style ~= "stone" and H > 1.2
local rise = railed and H - 0.9 or H
local count = max(style == "spiral" and 4 or 1, fitting(rise, 0.18))
local step, going = rise / count, D / count
local tread = style == "stone" and main(finish("concrete", "#b9b1a0"), marble) or main(oak, walnut)
if style == "spiral" then
  local r, rail = W / 2 - 0.02, {}
  return group({ 0, 0, 0 }, { scale = { 1, D / W, 1 } }, function()
    cylinder(0.055, H, { 0, 0, 0 }, iron)
    for n = 1, count do
      local angle = (n - 1) * max(24, 360 / count) - 90
      extrude(arc(0, 0, r + 0.02, angle - 14, angle + 14, { { 0, 0 } }), 0.04, { 0, 0, n * step - 0.04 }, tread)
      rail[n] = { r * cos(angle), r * sin(angle), n * step + 0.88 }
      if railed then tube({ { rail[n][1], rail[n][2], n * step - 0.03 }, rail[n] }, 0.009, iron) end
    end
    if railed and count > 1 then tube(rail, 0.02, iron, { curved = true }) end
  end)
end
local metal, x = style == "open" and iron or white, W / 2 - 0.04
for y, _, n in cells(count, D) do
  box({ W, going + (n > 1 and 0.025 or 0), 0.04 }, { 0, y - (n > 1 and 0.0125 or 0), n * step - 0.04 }, tread, { round = 0.008 })
  if style ~= "open" then box({ W - 0.03, going, n * step - 0.04 }, { 0, y + (n < count and 0.01 or 0), 0 }, style == "stone" and tread or white, { round = 0 }) end
  for side in sides() do
    if railed then box({ 0.022, 0.022, 0.86 }, { side * x, y, n * step }, metal, { round = 0 }) end
  end
end
for side in sides() do
  local first, last = (going - D) / 2, (D - going) / 2
  if style == "open" then
    extrude({ { -D / 2, 0 }, { first + going / 2, 0 }, { D / 2, max(0.01, rise - step - 0.1) }, { D / 2, rise - 0.04 }, { last, rise - 0.04 }, { -D / 2, step * 0.4 } },
      0.03, { side * (x - 0.08), 0, 0 }, iron, { plane = "side" })
  end
  if railed then
    tube({ { side * x, first, step + 0.86 }, { side * x, last, rise + 0.86 } }, 0.028, tread)
    for _, post in ipairs({ { first, step }, { last, rise } }) do box({ 0.07, 0.07, 0.9 }, { side * x, post[1], post[2] }, metal, { round = 0.006 }) end
  end
end
