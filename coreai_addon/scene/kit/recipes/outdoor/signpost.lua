--[[
about = "A wooden finger post, or a round road sign."
aliases = ["sign", "road_sign"]
words = "street path direction"
size = [1.3, 0.4, 2.2]
styles = ["wooden", "road"]
sizes.road = [0.6, 0.08, 2.5]
proportional = true
]]
if style == "road" then
  cylinder(0.03, 2.45, { 0, 0.01, 0 }, steel)
  disc(0.3, 0.012, { 0, -0.02, 2.2 }, white)
  disc(0.28, 0.003, { 0, -0.032, 2.2 }, main(paint("#b8241c"), paint("#1f4f9c")), { round = 0 })
  return box({ 0.42, 0.004, 0.09 }, { 0, -0.036, 2.155 }, white, { round = 0 })
end
local wood = main(weathered)
loft({ { 0.1, 0.1, 0 }, { 0.1, 0.1, 2.14 }, { 0.01, 0.01, 2.2 } }, { 0, 0, 0 }, wood)
for n, turn in ipairs({ 12, 168, -22 }) do
  group({ 0, 0, 2.17 - n * 0.23 }, { rz = turn, ry = random(-3, 3) }, function()
    extrude({ { -0.08, 0 }, { 0.55, 0 }, { 0.66, 0.08 }, { 0.55, 0.16 }, { -0.08, 0.16 } }, 0.03, { 0, 0, 0 }, wood, { plane = "front" })
    for x, room in cells(low and 0 or 3, 0.42) do box({ room * random(0.6, 0.85), 0.032, 0.035 }, { 0.32 + x, 0, 0.063 }, cream, { round = 0 }) end
  end)
end
