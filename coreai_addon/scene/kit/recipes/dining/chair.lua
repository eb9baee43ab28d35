--[[
about = "A chair for a table."
aliases = ["dining_chair"]
words = "seat seating kitchen cafe"
size = [0.46, 0.52, 0.84]
min = [0.28, 0.3, 0.5]
max = [0.8, 0.8, 1.3]
styles = ["spindle", "upholstered", "bistro"]
clearance = 0.3
]]
local seat, x, back = min(0.46, H * 0.55), W / 2, D / 2
if style == "upholstered" then
  local cover = main(textiles[3], linen, tan, wool)
  legs(x - 0.06, back - 0.085, seat - 0.07, 0.02, walnut, 0.03)
  cushion({ W, D - 0.06, 0.1 }, { 0, -0.03, seat - 0.085 }, cover, { puff = 0.012 })
  cushion({ W - 0.02, 0.07, H - seat - 0.09 }, { 0, back - 0.075, seat + 0.09 }, cover, { rx = -8, puff = 0.008 })
  for side in sides() do
    tube({ { side * (x - 0.08), back - 0.09, seat - 0.08 }, { side * (x - 0.08), back - 0.03, seat + 0.2 } }, 0.014, walnut)
  end
elseif style == "bistro" then
  local wood, r = main(walnut, iron, rust), x - 0.015
  cylinder(r, 0.035, { 0, r - back, seat - 0.035 }, wood, { round = 0.012 })
  cylinder(r - 0.035, 0.004, { 0, r - back, seat - 0.002 }, fabric("#cfae78", "Cane"))
  ring(r * 0.86, 0.016, { 0, r - back, seat * 0.62 }, wood)
  local function hoop(half, top, from)
    local points = { from(-1), { -half * 0.8, back - 0.13, seat }, { -half, back - 0.05, seat + (top - seat) * 0.6 }, { -half * 0.6, back - 0.02, top - 0.025 } }
    points[5] = { 0, back - 0.013, top }
    for n = 4, 1, -1 do points[#points + 1] = { -points[n][1], points[n][2], points[n][3] } end
    tube(points, half / 16, wood, { curved = true })
  end
  hoop(x - 0.02, H - 0.013, function(side) return { side * (x - 0.04), back - 0.06, 0 } end)
  hoop(x * 0.45, H - 0.1, function(side) return { side * x * 0.36, back - 0.135, seat - 0.02 } end)
  for side in sides() do tube({ { side * (x - 0.015), 0.04 - back, 0 }, { side * r * 0.65, 0.1 - back, seat - 0.02 } }, 0.011, wood, { tip = 0.016 }) end
else
  local wood = main(oak, charcoal, walnut, sage)
  loft({ { W - 0.05, D - 0.11, seat - 0.032, 0.07 }, { W, D - 0.07, seat - 0.01, 0.09 }, { W - 0.008, D - 0.078, seat, 0.09 } }, { 0, -0.035, 0 }, wood)
  group({ 0, -0.015, 0 }, {}, function()
    legs(x - 0.08, back - 0.11, seat - 0.02, 0.019, wood, 0.055)
    for side in sides() do tube({ { side * (x - 0.05), 0.08 - back, seat * 0.45 }, { side * (x - 0.05), back - 0.08, seat * 0.45 } }, 0.009, wood) end
    tube({ { 0.05 - x, 0, seat * 0.45 }, { x - 0.05, 0, seat * 0.45 } }, 0.009, wood)
  end)
  local function bow(u) return back - 0.01 - 0.05 * u ^ 2 end
  local rail = {}
  for n = 0, 8 do
    local u = n / 4 - 1
    rail[n + 1], rail[18 - n] = { u * (x - 0.005), bow(u) - 0.01 }, { u * (x - 0.005), bow(u) + 0.01 }
  end
  extrude(rail, 0.075, { 0, 0, H - 0.075 }, wood, { round = 0.005 })
  for u in cells(6, 2) do tube({ { u * (x - 0.05), bow(u) - 0.085, seat - 0.01 }, { u * x, bow(u), H - 0.06 } }, 0.009, wood, { tip = 0.007 }) end
end
