--[[
about = "A slatted bench with iron ends."
aliases = ["garden_bench"]
words = "street seat seating"
size = [1.7, 0.62, 0.85]
min = [0.7, 0.5, 0.7]
max = [5, 0.75, 1]
styles = ["classic", "modern"]
sizes.modern = [1.8, 0.6, 0.8]
clearance = 0.6
]]
local wood, back, seat = main(oak, forest, weathered), D / 2, 0.43
for y, pitch in cells(5, D - 0.16) do box({ W - 0.02, pitch - 0.012, 0.03 }, { 0, y - 0.07, seat }, wood, { round = 0.006 }) end
group({ 0, back - 0.125, seat + 0.07 }, { rx = -14 }, function()
  local tall = H - seat - 0.06
  for z, pitch in cells(3, tall) do box({ W - 0.02, 0.028, pitch - 0.018 }, { 0, 0, z + (tall - pitch) / 2 + 0.01 }, wood, { round = 0.006 }) end
end)
local bays = fitting(W, 1.8)
for n = 0, bays do
  local x = (W - (style == "modern" and 0.4 or 0.04)) * (n / bays - 0.5)
  if style == "modern" then
    box({ 0.14, D - 0.06, seat }, { x, -0.03, 0 }, finish("concrete"), { round = 0.012 })
    box({ 0.06, 0.012, H - 0.38 }, { x, back - 0.135, 0.36 }, iron, { rx = -14 })
  else
    tube({ { x, back - 0.02, 0 }, { x, back - 0.12, 0.25 }, { x, back - 0.11, seat + 0.05 }, { x, back - 0.015, H - 0.02 } }, 0.02, iron, { curved = true })
    tube({ { x, 0.02 - back, 0 }, { x, 0.08 - back, 0.2 }, { x, 0.03 - back, seat }, { x, 0.03 - back, seat + 0.16 }, { x, 0.14 - back, seat + 0.22 },
      { x, back - 0.075, seat + 0.19 } }, 0.018, iron, { curved = true })
    tube({ { x, 0.03 - back, seat - 0.012 }, { x, back - 0.11, seat - 0.012 } }, 0.016, iron)
  end
end
surface({ W - 0.15, D - 0.22 }, { 0, -0.08, seat + 0.03 })
